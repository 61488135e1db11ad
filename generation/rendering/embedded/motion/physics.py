"""Kinematics and collision, from MuJoCo. Nothing is simulated dynamically."""

from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from math import degrees, inf

import mujoco
import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import model_of
from generation.rendering.embedded.layout.furniture import DOOR_SWING
from generation.rendering.embedded.layout.geometry import Point
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.motion.arm import LONGEST_SLIDE, Pose, joints_of
from generation.rendering.embedded.motion.mjcf import DOOR, STAND_INS, UNDER_THE_FLOOR, home_xml
from generation.rendering.embedded.motion.sweep import swept_boxes
from generation.rendering.embedded.motion.timeline import State
from pbp_core.world.steps import kind_of, spoken

TOUCH = 0.004  # overlap up to this is contact, not collision
GRIPPER = ("hand", "left_finger", "right_finger", "held")
ROBOT = frozenset(("base", "carriage", "outer_boom", "middle_boom", "inner_boom", "wrist", "head", *GRIPPER))
_SPECK = 1e-3  # the size of what an empty hand holds
_BELOW_THE_FLOOR = (-inf, -inf, -inf, -inf, -inf, 0.0)  # see `_obstacle_boxes`
_IDENTITY = np.eye(4)


class Physics:
    """The MuJoCo model of `home_xml`. `arrange` sets the home's state, and `pose` the robot's."""

    def __init__(self, xml: str) -> None:
        self.model = mujoco.MjModel.from_xml_string(xml)
        self.data = mujoco.MjData(self.model)
        bodies = [self.model.body(number).name for number in range(self.model.nbody)]
        self._geom_owners = [bodies[body] for body in self.model.geom_bodyid]
        self._stand_in_geoms = [self._geom_owners.index(name) for name in STAND_INS]
        self._slide_joint = self.model.joint("slide").qposadr[0]
        self._held_geom = self.model.geom("held").id
        is_box = self.model.geom_type == mujoco.mjtGeom.mjGEOM_BOX.value
        self._furniture_geoms = np.flatnonzero(is_box & (self.model.geom_conaffinity > 0))  # with the walls
        with_doors = {body.removesuffix(DOOR) for body in bodies if body.endswith(DOOR)}
        self._hinge_joints = {name: self.model.joint(name).qposadr[0] for name in with_doors}
        # MuJoCo's look-ups are slow, and these are made for every frame.
        self._body = cache(self.data.body)
        self._joints = self.data.qpos
        self._fields_of_view = self.model.cam_fovy
        self._state = State({}, {})
        self._standing_in_for = self._state.resting
        self._hold("")

    @property
    def base(self) -> Point:
        """Where the robot stands."""
        x, y = self._joints[:2].tolist()
        return x, y

    def arrange(self, state: State) -> None:
        if state is self._state:
            return
        if state.doors is not self._state.doors:
            for name in self._hinge_joints.keys() & {*self._state.doors, *state.doors}:
                self._joints[self._hinge_joints[name]] = state.doors.get(name, 0) * DOOR_SWING
            vars(self).pop("_furniture_boxes", None)
        if state.doors is not self._state.doors or state.resting is not self._state.resting:
            vars(self).pop("_obstacle_boxes", None)
        if state.held != self._state.held:
            self._hold(state.held)
        self._state = state

    def _place_stand_ins(self) -> None:
        """Only collision needs them, so drawing does not pay for this."""
        resting = self._state.resting
        if resting is self._standing_in_for:
            return
        self._standing_in_for = resting
        self.data.mocap_pos[:] = UNDER_THE_FLOOR
        for index, (name, placement) in enumerate(resting.items()):
            model = model_of(kind_of(name))
            geom = self._stand_in_geoms[index]
            self._geom_owners[geom] = name
            self._resize(geom, model.radius, model.height / 2)
            self.data.mocap_pos[index] = placement.x, placement.y, placement.z + model.height / 2

    def _hold(self, name: str) -> None:
        """`_held_centre` is how far ahead of the fingertips the thing's centre is, and how far above."""
        if name:
            model = model_of(kind_of(name))
            self._resize(self._held_geom, model.radius, model.height / 2)
            self._held_centre = model.grasp_x, model.height / 2 - model.grasp_z
        else:
            self._resize(self._held_geom, _SPECK, _SPECK)
            self._held_centre = 0.0, 0.0

    def _resize(self, cylinder: int, radius: float, half_height: float) -> None:
        self.model.geom_size[cylinder, :2] = radius, half_height

    def pose(self, pose: Pose) -> None:
        joints = joints_of(pose, self._held_centre)
        self._joints[: len(joints)] = joints
        self._fields_of_view[0] = degrees(pose.field)
        mujoco.mj_kinematics(self.model, self.data)

    def obstacle(self, pose: Pose, touchable: Collection[str] = ()) -> str | None:
        """What is wrong with `pose`, if anything. The gripper and its load may touch the `touchable` things."""
        self._place_stand_ins()
        self.pose(pose)
        if self._joints[self._slide_joint] > LONGEST_SLIDE:
            return "the arm stretches beyond its reach"
        mujoco.mj_collision(self.model, self.data)
        if not self.data.ncon:
            return None
        contacts = self.data.contact
        for geoms, distance in zip(contacts.geom.tolist(), contacts.dist.tolist(), strict=True):
            thing, limb = (self._geom_owners[geom] for geom in geoms)
            if thing in ROBOT:
                thing, limb = limb, thing
            allowed = thing in touchable and limb in GRIPPER
            if distance < -TOUCH and not allowed:
                obstacle = "a wall or the floor" if thing == "world" else thing
                part = "load" if limb == "held" else spoken(limb)
                return f"the robot's {part} passes through {obstacle}"
        return None

    def is_surely_free(self, start: Pose, end: Pose) -> bool:
        """A quick test of the whole straight move. If it fails, the poses on the way may be free all the same."""
        boxes = swept_boxes(start, end, self._state.held)
        if boxes is None:
            return False
        overlaps = self._obstacle_boxes < np.array(boxes)[..., None]  # by box, side and obstacle
        return not overlaps.all(axis=1).any()

    @cached_property
    def _obstacle_boxes(self) -> Array:
        """A column for each obstacle: its lowest x, y and z, and then its highest, negated."""
        boxes = [_BELOW_THE_FLOOR]
        for name, (x, y, z, _) in self._state.resting.items():
            model = model_of(kind_of(name))
            radius = model.radius
            boxes.append((x - radius, y - radius, z, -x - radius, -y - radius, -z - model.height))
        return np.concatenate([self._furniture_boxes, np.array(boxes).T], axis=1)

    @cached_property
    def _furniture_boxes(self) -> Array:
        """The same for the walls, the furniture and its doors."""
        mujoco.mj_kinematics(self.model, self.data)
        geoms = self._furniture_geoms
        rotations = self.data.geom_xmat[geoms].reshape(-1, 3, 3)
        half_sides = np.einsum("gij,gj->ig", np.abs(rotations), self.model.geom_size[geoms])
        centres = self.data.geom_xpos[geoms].T
        return np.concatenate([centres - half_sides, -centres - half_sides])

    def transform_of(self, body: str) -> Array:
        """From the body's own frame to the home's, as a 4 x 4 matrix."""
        posed = self._body(body)
        matrix = _IDENTITY.copy()
        matrix[:3, :3] = posed.xmat.reshape(3, 3)
        matrix[:3, 3] = posed.xpos
        return matrix


@lru_cache(maxsize=64)
def physics_of(room: FurnishedRoom) -> Physics:
    """The arm works in one room at a time, and a check in a model of that alone is several times faster."""
    return Physics(home_xml([room]))
