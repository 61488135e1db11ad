"""What programs can rely on, as plain data. `python surface.py` prints it, to pin a release."""

import dataclasses
import importlib
import inspect
import json
from importlib.metadata import entry_points

import gymnasium
import typer

import pbp_core
from pbp_cli.main import app

PACKAGES = ("pbp_core", "pbp_dataset", "pbp_metric", "pbp_eval")
BASELINES = {
    "apprentice": "Apprentice",
    "dag_opt": "DagOpt",
    "eilev": "Eilev",
    "gpt4": "Gpt4",
    "gpt4v": "Gpt4V",
    "llama3": "Llama3",
    "llava_next": "LlavaNext",
    "vivit": "Vivit",
    "vlm": "Vlm",
}


def parameters(function):
    """Each name, in order, with whether it must be given."""
    named = inspect.signature(function).parameters.values()
    return {p.name: p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in named}


def commands():
    """Each command's flags and arguments, with whether they must be given."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        found[name] = {f"argument {number}": argument.required for number, argument in enumerate(arguments, 1)}
        for option in command.params:
            if option not in arguments:
                found[name] |= dict.fromkeys([*option.opts, *option.secondary_opts], option.required)
    return found


def exports():
    found = {"pbp_core.Demonstration.frames": parameters(pbp_core.Demonstration.frames)}
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            exported = getattr(package, name)
            if inspect.isfunction(exported) or dataclasses.is_dataclass(exported):
                found[f"{package.__name__}.{name}"] = parameters(exported)
    environment = gymnasium.envs.registration.load_env_creator(gymnasium.spec("PbP-v0").entry_point)
    found["pbp_eval:PbP-v0"] = parameters(environment)
    return found


def baseline_options():
    """What `--set` takes."""
    return {
        script: parameters(getattr(importlib.import_module(f"baselines.{script}"), name))
        for script, name in BASELINES.items()
    }


def lm_eval_tasks():
    folder = importlib.import_module("baselines.harnesses").__path__[0]
    from lm_eval.tasks import TaskManager

    return sorted(TaskManager(include_path=f"{folder}/lm_eval_tasks", include_defaults=False).all_tasks)


def inspect_task():
    from inspect_ai._util.registry import registry_lookup

    entry_points(group="inspect_ai")["pbp"].load()
    return parameters(registry_lookup("task", "pbp/pbp"))


if __name__ == "__main__":
    parts = (commands, exports, baseline_options, lm_eval_tasks, inspect_task)
    print(json.dumps({part.__name__: part() for part in parts}, indent=1))
