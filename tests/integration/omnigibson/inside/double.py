"""A double of the running simulator, specced from the real classes. Maps and A* are the real ones.

`python double.py START SOCKET` runs the worker against it. The file `fault` in the assets' folder makes it misbehave.
Where the installed version is given as 3.7.2, it takes on that release's known differences.
"""

import json
import os
import runpy
import sys
import time
from importlib.metadata import version
from itertools import product
from pathlib import Path
from types import FunctionType, SimpleNamespace

import numpy as np
import torch
from config_keys import check_environment
from house import lay_out
from real import ContractError, Double, assigned, inventory, like, og, simulator_class
from scipy.spatial.transform import Rotation

ASSETS = Path(og.gm.DATASET_PATH)
STATES = og.object_states
# Fetch's arm, as its URDF has it: each joint's name, origin and axis.
ARM = [
    ("torso_lift", (-0.086875, 0, 0.37743), None),
    ("shoulder_pan", (0.119525, 0, 0.34858), "z"),
    ("shoulder_lift", (0.117, 0, 0.06), "y"),
    ("upperarm_roll", (0.219, 0, 0), "x"),
    ("elbow_flex", (0.133, 0, 0), "y"),
    ("forearm_roll", (0.197, 0, 0), "x"),
    ("wrist_flex", (0.1245, 0, 0), "y"),
    ("wrist_roll", (0.1385, 0, 0), "x"),
]
world = SimpleNamespace(things=[], fault="", frames=0, tinted=False)


def tensor(values):
    return torch.from_numpy(np.array(values, np.float32))


class Posed:
    _position, _quaternion = np.zeros(3), np.array([0.0, 0, 0, 1])

    def set_position_orientation(self, position=None, orientation=None):
        assert abs(float(orientation.norm()) - 1) < 1e-3
        self._position, self._quaternion = position.numpy().astype(float), orientation.numpy().astype(float)

    def get_position_orientation(self):
        return tensor(self._position), tensor(self._quaternion)


class Mesh(Double, real=og.prims.VisualGeomPrim):
    def __setattr__(self, name, value):
        assert value.shape == (3,)
        assert name != "scale" or value.min() > 0
        super().__setattr__(name, value)


class Material(Double, real=og.prims.material_prim.MaterialPrim):
    is_glass = False

    def __setattr__(self, name, value):
        if name == "diffuse_tint" and (value != 1).any():
            world.tinted = True
        super().__setattr__(name, value)


class Glass(Double, real=og.prims.material_prim.MaterialPrim):
    is_glass = True

    def __setattr__(self, name, value):
        raise ContractError(f"the shader of glass has no {name}")


class SwitchMarker(Double, real=og.prims.VisualGeomPrim):
    visible = True


class Link(Double, real=og.prims.RigidPrim):
    def __init__(self, owner, name, boxes):
        self._owner, self._name, self._boxes = owner, name, np.array(boxes).reshape(-1, 2, 3)
        self._have(prim_path=f"/{owner.name}/{name}", visual_meshes={"visuals": Mesh()})

    @property
    def _position(self):
        if self._name != "drawer":
            return self._owner._position
        return self._owner._position + np.array([0, 0.3, 0]) * np.sign(self._boxes[0, 0, 1]) * self._owner._joint

    def get_position_orientation(self):
        half = 0.7 * self._owner._joint * (self._name == "door")
        return tensor(self._position), tensor([0, 0, np.sin(half), np.cos(half)])


class State:
    def __init__(self, kind):
        self.kind, self.value = kind, False

    def set_value(self, *args, **kwargs):
        like(self.kind._set_value)(lambda *_, **__: None)(self, *args, **kwargs)
        self.value = args[0] and world.fault != self.kind.__name__
        return True

    def get_value(self, *args):
        return like(self.kind._get_value)(lambda _: self.value)(self, *args)


class Switch(State):
    def __init__(self, owner):
        super().__init__(STATES.ToggledOn)
        assert "visual_marker" in assigned(self.kind)
        self.owner, self.visual_marker = owner, SwitchMarker()


class Door(State):
    def __init__(self, owner):
        self.kind, self.owner = STATES.Open, owner

    value = property(
        lambda self: self.owner._joint > 0.05, lambda self, wide: setattr(self.owner, "_joint", float(wide))
    )


class Body(Posed):
    _joint, _ready = 0.0, True

    def _build(self, name, links, **more):
        self._have(name=name, visible=True, states={}, materials={Material(), Glass()}, **more)
        self._have(links={link: Link(self, link, boxes) for link, boxes in links.items()})

    @property
    def root_link(self):
        assert self._ready, "an object is used before the step that initialises it"
        return self.links["base"]

    @property
    def aabb(self):
        corners = np.concatenate(
            [link._boxes.reshape(-1, 3) + link._position - self._position for link in self.links.values()]
        )
        corners = Rotation.from_quat(self._quaternion).apply(corners) + self.root_link._position
        return tensor(corners.min(axis=0)), tensor(corners.max(axis=0))

    def keep_still(self):
        pass


class DatasetObject(Body, Double, real=og.objects.DatasetObject, init=True):
    def __init__(self, name, category, model, bounding_box=(1, 1, 1), abilities=(), visual_only=False):
        half = np.array(bounding_box) / 2
        off_centre = half * (0.3, 0, 0.2)
        self._build(name, {"base": [[off_centre - half, off_centre + half]]}, category=category, model=model)
        for ability in abilities:
            self.states.update({kind: State(kind) for kind in STATES.factory.get_states_for_ability(ability)})
        self._solid = not visual_only

    def get_joint_positions(self):
        return tensor([self._joint])

    def set_joint_positions(self, positions):
        self._joint = 0.0 if world.fault == "jammed" else float(positions[0])

    def set_position_orientation(self, position=None, orientation=None):
        floating = 0.1 * (world.fault == "floating" and position[2] > 0)
        Posed.set_position_orientation(self, position + tensor([0, 0, floating]), orientation)


class PrimitiveObject(Body, Double, real=og.objects.PrimitiveObject, init=True):
    def __init__(self, name, primitive_type, visual_only):
        assert primitive_type in og.utils.constants.PRIMITIVE_MESH_TYPES
        self._build(name, {"base": []}, category="object")


class LightObject(Body, Double, real=og.objects.LightObject, init=True):
    def __init__(self, name, light_type, radius, intensity):
        assert light_type in self._real.LIGHT_TYPES
        self._build(name, {"base": []}, category="light", intensity=intensity)


class VisionSensor(Posed, Double, real=og.sensors.VisionSensor):
    def __init__(self, config):
        self._shape = config["sensor_kwargs"]["image_height"], config["sensor_kwargs"]["image_width"], 4

    def get_obs(self):
        return {"rgb": torch.full(self._shape, world.frames % 200, dtype=torch.uint8)}, {}


class Fetch(Posed, Double, real=og.robots.Fetch):
    default_arm = "0"

    def __init__(self, config):
        real = SimpleNamespace(default_arm="0")
        names = {
            part: getattr(self._real, f"{part}_joint_names").fget(real) for part in ("trunk", "camera", "arm", "finger")
        }
        self._names = [*names["camera"], *names["finger"]["0"], *names["trunk"], *names["arm"]["0"]]
        self._joints = np.zeros(len(self._names))

        def indices(some):
            return torch.tensor([self._names.index(name) for name in some])

        self._have(trunk_control_idx=indices(names["trunk"]), camera_control_idx=indices(names["camera"]))
        self._have(
            arm_control_idx={"0": indices(names["arm"]["0"])}, gripper_control_idx={"0": indices(names["finger"]["0"])}
        )
        self._have(sensors={"robot:eyes:Camera:0": VisionSensor(config["sensor_config"]["VisionSensor"])})

    def set_joint_positions(self, positions, indices):
        assert positions.shape == indices.shape
        self._joints[indices.numpy()] = positions.numpy()

    def keep_still(self):
        pass

    def get_eef_position(self):
        position, frame = self._position, Rotation.from_quat(self._quaternion)
        for name, origin, axis in ARM:
            value = self._joints[self._names.index(f"{name}_joint")]
            position = position + frame.apply(origin) + (0, 0, 0 if axis else value)
            frame = frame * Rotation.from_euler(axis, value) if axis else frame
        return tensor(position + frame.apply((0.16645, 0, 0)))


class Scene(Double, real=og.scenes.InteractiveTraversableScene):
    def __init__(self, config, robots):
        folder = ASSETS / "scenes" / config["scene_model"]
        self._rooms = {}
        for number, (category, model, room, position, links) in enumerate(lay_out(config["scene_model"], folder)):
            thing = DatasetObject(name=f"{category}_{number}", category=category, model=model)
            thing._build(thing.name, links)
            thing._position = position
            if len(links) > 1:
                thing.states[STATES.Open] = Door(thing)
            if "window" not in category and "_tv" not in category:
                thing.states[STATES.ToggledOn] = Switch(thing)
            self._rooms.setdefault(room, []).append(thing)
            world.things.append(thing)
        self._trav_map = og.maps.traversable_map.TraversableMap(
            config["trav_map_resolution"],
            config["default_erosion_radius"],
            waypoint_resolution=config["waypoint_resolution"],
        )
        self._trav_map.load_map(str(folder / "layout"))
        seg_map = og.maps.segmentation_map.SegmentationMap(str(folder), config["seg_map_resolution"])
        self._have(scene_dir=str(folder), trav_map=self._trav_map, seg_map=seg_map, robots=robots, objects=world.things)
        self._have(object_registry=like(og.utils.registry_utils.Registry.__call__)(Scene._look_up).__get__(self))

    get_shortest_path = og.scenes.InteractiveTraversableScene.get_shortest_path

    def _look_up(self, key, value, default_val=None):
        if key != "in_rooms" or key not in self._real.object_registry_group_keys.fget(None):
            raise ContractError(f"objects are not grouped by {key}")
        return set(self._rooms[value]) if value in self._rooms else default_val

    def add_object(self, obj):
        assert all(thing.name != obj.name for thing in world.things)
        obj._ready = False
        world.things.append(obj)

    def reset(self):
        for thing in world.things:
            thing._joint = 0.0
        fault = ASSETS / "fault"
        world.fault, *later = fault.read_text().split(",") if fault.exists() else [""]
        fault.write_text(",".join(later))


class Environment(Double, real=og.Environment, init=True):
    def __init__(self, configs):
        check_environment(configs)
        print("Loading", configs["scene"]["scene_model"])
        sensors = {sensor["name"]: VisionSensor(sensor) for sensor in configs["env"]["external_sensors"]}
        self._have(scene=Scene(configs["scene"], list(map(Fetch, configs["robots"]))), external_sensors=sensors)
        world.viewer_camera = og.gm.RENDER_VIEWER_CAMERA  # the real simulator reads this as it starts
        og.sim = Simulator()


class Simulator(Double, real=simulator_class()):
    def step(self):
        for thing in reversed(world.things):
            thing._ready = True
        if world.fault == "crash":
            os.abort()
        if world.fault == "hang":
            time.sleep(600)

    def render(self):
        world.frames += 1
        switches = [thing.states[STATES.ToggledOn] for thing in world.things if STATES.ToggledOn in thing.states]
        in_the_picture = {
            "switch markers": any(switch.visual_marker.visible for switch in switches),
            "viewer camera": world.viewer_camera,
            "tint": world.tinted,
        }
        (ASSETS / "last_picture.json").write_text(json.dumps(in_the_picture))


@like(og.utils.sampling_utils.raytest)
def raytest(start_point, end_point, only_closest):
    """Upright rays only."""
    (x, y, start), end = start_point.tolist(), float(end_point[2])
    found = []
    for thing in world.things:
        near_enough = thing.category == "floors" or abs(thing._position[0] - x) < 1
        for link in thing.links.values() if near_enough and getattr(thing, "_solid", False) else ():
            at = link._position
            for (left, near, bottom), (right, far, top) in (link._boxes + at).tolist():
                if left <= x <= right and near <= y <= far and bottom <= max(start, end) and top >= min(start, end):
                    z = min(max(start, bottom), top)
                    hit = {"position": tensor([x, y, z]), "normal": tensor([0, 0, np.sign(start - end) * (z != start)])}
                    found.append(hit | {"hit": True, "distance": abs(z - start), "rigidBody": link.prim_path})
    return found


def differ_as_3_7_2():
    """What was read in that release's repository. Nothing holds these to the real 3.7.2 package."""
    og.gm.DATA_PATH = str(ASSETS)
    for name in "behavior-1k-assets/scenes", "omnigibson-robot-assets":
        (ASSETS / name).mkdir(parents=True, exist_ok=True)
    (ASSETS / "omnigibson.key").touch()

    del Material.is_glass, Glass.is_glass
    Glass.__setattr__ = lambda self, name, value: None

    soft_reset = Scene.reset

    def reset(self, hard=True):
        if hard:
            raise ContractError("a hard reset removes the objects that were added after loading")
        soft_reset(self)

    Scene.reset = reset

    def set_switch(self, on):
        if on and self.owner.category == "microwave" and self.owner.states[STATES.Open].value:
            return False
        return State.set_value(self, on)

    Switch.set_value = set_switch


def run_a_star_on_arrays():
    """The real function visits every cell of the map, which takes seconds with tensors. Its code stays as it is."""
    real = og.maps.traversable_map.astar
    arrays = SimpleNamespace(arange=np.arange, cartesian_prod=product, tensor=torch.tensor)
    search = FunctionType(real.__code__, real.__globals__ | {"th": arrays}, argdefs=real.__defaults__)
    og.maps.traversable_map.astar = lambda cells, start, goal: search(cells.numpy(), start, goal)


def install():
    run_a_star_on_arrays()
    for name in inventory("object_inventory")["providers"] if not (ASSETS / "objects").exists() else ():
        ASSETS.joinpath("objects", *name.rsplit("-", 1)).mkdir(parents=True)
    (ASSETS / "metadata").mkdir(exist_ok=True)
    (ASSETS / "metadata/room_categories.txt").write_text("room\n")
    og.Environment, og.sensors.VisionSensor, og.utils.sampling_utils.raytest = Environment, VisionSensor, raytest
    for double in DatasetObject, PrimitiveObject, LightObject:
        setattr(og.objects, double.__name__, double)
    os.environ["ISAAC_PATH"] = "none: this is the tests' double"
    torch.cuda.is_available = lambda: True
    torch.cuda.device_count = lambda: 1
    torch.cuda.get_device_properties = lambda index: SimpleNamespace(name="No GPU", total_memory=0, major=8, minor=6)
    if version("omnigibson") == "3.7.2":
        differ_as_3_7_2()


if __name__ == "__main__":
    install()
    sys.argv = sys.argv[-2:]
    runpy.run_path(sys.argv[0], run_name="__main__")
