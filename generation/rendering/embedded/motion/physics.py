"""A home and the robot as a MuJoCo model, for kinematics and collision. Nothing is simulated dynamically."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.resources import files

import mujoco
import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import model_of
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.layout.furniture import DOOR_SWING, Piece
from generation.rendering.embedded.layout.home import CEILING, WALL, Home
from generation.rendering.embedded.layout.shell import wall_spans
from generation.rendering.embedded.motion.arm import Pose, joints_of
from generation.rendering.embedded.motion.timeline import State
from pbp_core.world.steps import kind_of

MAX_OBJECTS = 20
TOUCH = 0.004  # overlap up to this is contact, not collision
GRIPPER = ("hand", "left_finger", "right_finger", "held")
_SOLID = 'contype="0" conaffinity="1" group="3"'
_IDENTITY = np.eye(4)
_AWAY = (0.0, 0.0, -10.0)


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4f}" for value in values)


def _box(centre: Iterable[float], half: Iterable[float]) -> str:
    return f'<geom type="box" pos="{_numbers(centre)}" size="{_numbers(half)}" {_SOLID}/>'


def _boxes(parts: Iterable[Part], origin: Array | float = 0.0) -> Iterator[str]:
    for part in parts:
        low, high = part.bounds
        if np.sort(high - low)[1] > 0.025:  # wires and knobs are no obstacle
            yield _box((low + high) / 2 - origin, (high - low) / 2 + 1e-4)


def _piece(piece: Piece) -> Iterator[str]:
    yield f'<body name="{piece.id}" pos="{_numbers((*piece.origin, 0))}" euler="0 0 {piece.yaw}">'
    yield from _boxes(piece.parts() + piece.parts("off"))
    if "hinge" in piece.markers:
        hinge, axis = piece.point("hinge"), "-1 0 0" if piece.has_lid else "0 0 -1"
        yield f'<body name="{piece.id}/door" pos="{_numbers(hinge)}"><joint name="{piece.id}" axis="{axis}"/>'
        yield from _boxes(piece.parts("door"), hinge)
        yield "</body>"
    yield "</body>"


def home_xml(home: Home) -> str:
    bodies = [f'<geom type="plane" size="0 0 1" {_SOLID}/>']
    for room in home.rooms.values():
        for wall, start, end, bottom in wall_spans(room):
            rect = wall.rect(start, end, -WALL / 2, 0)
            half = ((rect.right - rect.left) / 2, (rect.far - rect.near) / 2, (CEILING - bottom) / 2)
            bodies.append(_box((*rect.centre, bottom + half[2]), half))
    for piece in home.pieces.values():
        bodies += _piece(piece) if piece.kind != "rug" else ()
    # Objects differ by recording, so they borrow these. Only shrinking a geom keeps MuJoCo's bounding volumes true.
    stand_in = f'<geom type="cylinder" size="0.12 0.12" {_SOLID}/>'
    bodies += [
        f'<body name="object/{i}" mocap="true" pos="{_numbers(_AWAY)}">{stand_in}</body>' for i in range(MAX_OBJECTS)
    ]
    robot = (files("generation.rendering.embedded.motion") / "robot.xml").read_text(encoding="utf-8")
    return robot.replace("</worldbody>", "\n".join([*bodies, "</worldbody>"]))


class Physics:
    def __init__(self, home: Home) -> None:
        self.model = mujoco.MjModel.from_xml_string(home_xml(home))
        self.data = mujoco.MjData(self.model)
        self._names = [self.model.body(body).name for body in self.model.geom_bodyid]
        self._objects = [self._names.index(f"object/{index}") for index in range(MAX_OBJECTS)]
        self._held = self.model.geom("held").id
        self._hinges = {p.id: self.model.joint(p.id).qposadr[0] for p in home.pieces.values() if "hinge" in p.markers}
        self._body = cache(self.data.body)
        self._qpos, self._state = self.data.qpos, State({}, {})
        self._held_centre = (0.0, 0.0)

    def arrange(self, state: State) -> None:
        if state is self._state:
            return
        if state.doors is not self._state.doors:
            for name in {*self._state.doors, *state.doors}:
                self._qpos[self._hinges[name]] = state.doors.get(name, 0) * DOOR_SWING
        if state.resting is not self._state.resting:
            self.data.mocap_pos[:] = _AWAY
            for index, (name, (x, y, z, _)) in enumerate(state.resting.items()):
                model, geom = model_of(kind_of(name)), self._objects[index]
                self._names[geom] = name
                self.model.geom_size[geom, :2] = model.radius, model.height / 2
                self.data.mocap_pos[index] = x, y, z + model.height / 2
        self.model.geom_size[self._held, :2], self._held_centre = 1e-3, (0.0, 0.0)
        if state.held:
            model = model_of(kind_of(state.held))
            self.model.geom_size[self._held, :2] = model.radius, model.height / 2
            self._held_centre = model.grasp[0], model.height / 2 - model.grasp[1]
        self._state = state

    def pose(self, pose: Pose) -> bool:
        """Whether the arm can reach so."""
        joints = joints_of(pose, self._held_centre)
        if joints:
            self._qpos[: len(joints)] = joints
            mujoco.mj_kinematics(self.model, self.data)
        return bool(joints)

    def obstacle(self, pose: Pose, touchable: Collection[str] = ()) -> str | None:
        """What is in the way of `pose`, if anything. The gripper and its load may touch the `touchable` things."""
        if not self.pose(pose):
            return "the limit of the arm's reach"
        mujoco.mj_collision(self.model, self.data)
        if self.data.ncon:
            contacts = self.data.contact
            for pair, distance in zip(contacts.geom.tolist(), contacts.dist.tolist(), strict=True):
                other, own = sorted((self._names[geom] for geom in pair), key=_ROBOT.__contains__)
                if distance < -TOUCH and not (other in touchable and own in GRIPPER):
                    return f"{'a wall or the floor' if other == 'world' else other}, against the robot's {own}"
        return None

    def frame_of(self, body: str) -> Array:
        """The body's pose, as a 4 x 4 matrix."""
        found, matrix = self._body(body), _IDENTITY.copy()
        matrix[:3, :3], matrix[:3, 3] = found.xmat.reshape(3, 3), found.xpos
        return matrix


_ROBOT = frozenset(("base", "carriage", "upper_arm", "forearm", "wrist", "head", *GRIPPER))
