"""Whether OmniGibson would read every key of a configuration."""

import inspect
import re

from real import ContractError, og

MODALITIES = og.sensors.VisionSensor.all_modalities


def _only(given, known, where):
    if unknown := set(given) - set(known):
        raise ContractError(f"{where} has no {sorted(unknown)}")


def _parameters(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "kwargs")]


def _popped(method):
    return re.findall(r'\.pop\("(\w+)"', inspect.getsource(method))


def _sensor(kind, config, taken=()):
    _only(config, [*_parameters(og.sensors.create_sensor), *taken], "a sensor")
    _only([kind], og.sensors.REGISTERED_SENSORS, "the sensor registry")
    _only(config["sensor_kwargs"], _parameters(og.sensors.REGISTERED_SENSORS[kind].__init__), kind)
    _only(config.get("modalities", []), MODALITIES, "the modalities")


def _instance(config, registry, taken=()):
    _only([config["type"]], registry, "the registry")
    _only(config, ["type", *_parameters(registry[config["type"]].__init__), *taken], config["type"])


def check_environment(config):
    defaults = og.envs.Environment.default_config.fget(None)
    _only(config, defaults, "the configuration")
    _only(config["env"], defaults["env"], "env")
    for sensor in config["env"]["external_sensors"]:
        _sensor(sensor["sensor_type"], sensor, _popped(og.envs.Environment._load_external_sensors))
    _instance(config["scene"], og.REGISTERED_SCENES)
    for robot in config["robots"]:
        _instance(robot, og.REGISTERED_ROBOTS, _popped(og.envs.Environment._load_robots))
        _only(robot["obs_modalities"], MODALITIES, "the modalities")
        for kind, sensor in robot["sensor_config"].items():
            _sensor(kind, sensor)


def check_settings(names):
    _only(names, re.findall(r"^gm\.(\w+) =", inspect.getsource(inspect.getmodule(type(og.gm))), re.MULTILINE), "gm")
