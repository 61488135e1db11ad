"""The same egocentric frames from MuJoCo's own renderer, for comparison.

It gets the easiest version of the job: the same shapes without the cuts made for baking, merged by room and colour,
with no textures and no anti-aliasing. Our renderer works out where each thing stands while it is timed. MuJoCo's is
timed both with that work, and with it done beforehand.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

import mujoco
import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.drawing.baked_room import fixed_parts
from generation.rendering.embedded.drawing.baking import LAMP_HEIGHT
from generation.rendering.embedded.drawing.items import Item, robot_items, room_items
from generation.rendering.embedded.episode_renderer import SEEN_BY_ITSELF, EpisodeRenderer
from generation.rendering.embedded.layout import furniture, shell
from generation.rendering.embedded.layout.geometry import CEILING
from pbp_core.support.media import SIZE

CAMERA_BODY = 0  # the first of the movable bodies
IMMOVABLE = -1  # MuJoCo's number for a body that is not one of those
LONGER_THAN_ANY_ROOM = 1000
HIDDEN_GROUP = 5  # of geoms, which MuJoCo leaves out of its scene


class Shot(NamedTuple):
    """What MuJoCo's model and data are set to for one frame."""

    positions: np.ndarray  # of the movable bodies
    quaternions: np.ndarray
    geom_groups: np.ndarray
    field_of_view: float
    light: tuple[float, float, float]


class MujocoRenderer:
    """A MuJoCo model of all that shows in these frames of an episode, and MuJoCo's renderer for it."""

    def __init__(self, episode: EpisodeRenderer, indices: Sequence[int]) -> None:
        self.episode = episode
        self._bodies: dict[tuple[str, Hashable], int] = {}  # a movable one for each owner and key of an item
        spec = _lit_stage()
        with _without_cuts():
            for room in episode.home.rooms.values():
                _add(spec, spec.worldbody, [part for _, part in fixed_parts(room)])
            for index in indices:
                for item in self._items(index):
                    if (item.owner, item.key) not in self._bodies:
                        self._bodies[item.owner, item.key] = CAMERA_BODY + 1 + len(self._bodies)
                        _add(spec, spec.worldbody.add_body(mocap=True), item.parts())
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.renderer = mujoco.Renderer(self.model, SIZE, SIZE)
        self._shots = {index: self._shot(index) for index in indices}

    def _items(self, index: int) -> list[Item]:
        """Without those that nobody owns: our drawn shadows, and streams."""
        now = self.episode.moment(index)
        physics = self.episode.physics
        physics.arrange(now.state)
        physics.pose(now.pose)
        items = []
        for room in self.episode.home.rooms.values():
            items += [item for item in room_items(physics, now.state, room, room.pieces) if item.owner]
        return [*items, *robot_items(physics, now.state, SEEN_BY_ITSELF)]

    def _shot(self, index: int) -> Shot:
        places = {self._bodies[item.owner, item.key]: item.place for item in self._items(index)}
        places[CAMERA_BODY] = self.episode.physics.transform_of("head")
        positions = self.data.mocap_pos.copy()
        quaternions = self.data.mocap_quat.copy()
        for body, place in places.items():
            positions[body] = place[:3, 3]
            mujoco.mju_mat2Quat(quaternions[body], place[:3, :3].flatten())
        shown = np.isin(self.model.body_mocapid[self.model.geom_bodyid], [IMMOVABLE, *places])
        groups = np.where(shown, 0, HIDDEN_GROUP)
        light = (*self.episode.home.room_at(positions[CAMERA_BODY]).floor.centre, LAMP_HEIGHT)
        return Shot(positions, quaternions, groups, float(self.episode.physics.model.cam_fovy[0]), light)

    def frame(self, index: int, shadows: bool, posed_before: bool = False) -> np.ndarray:
        shot = self._shots[index] if posed_before else self._shot(index)
        self.data.mocap_pos[:] = shot.positions
        self.data.mocap_quat[:] = shot.quaternions
        self.model.geom_group[:] = shot.geom_groups
        self.model.cam_fovy[0] = shot.field_of_view
        self.model.light_pos[0] = shot.light
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        self.renderer.update_scene(self.data, camera=0)
        self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        return self.renderer.render()


def _lit_stage() -> Any:
    """An empty model, with one lamp and a movable camera."""
    spec = mujoco.MjSpec()
    spec.visual.global_.offwidth = spec.visual.global_.offheight = SIZE
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 1024
    spec.stat.extent = 5
    spec.visual.map.znear = 0.01
    spec.visual.map.shadowscale = 1
    spec.visual.headlight.ambient = [0.5] * 3
    spec.worldbody.add_light(dir=[0, 0, -1], cutoff=70, exponent=0, diffuse=[0.4] * 3)
    spec.worldbody.add_body(mocap=True).add_camera(xyaxes=[0, -1, 0, 0, 0, 1])
    return spec


@contextmanager
def _without_cuts() -> Iterator[None]:
    """Shapes made in this block keep their faces whole."""
    furniture._shape.cache_clear()
    whole_shell = patch.multiple(shell, CELL=np.inf, PATCH=LONGER_THAN_ANY_ROOM, WALL_BANDS=[CEILING])
    with patch.object(furniture, "BAKING_CELL", np.inf), whole_shell:
        yield
    furniture._shape.cache_clear()


def _add(spec: Any, body: Any, parts: Iterable[Part]) -> None:
    """As one mesh for each colour, where colours that differ by less than 8 in 256 count as one."""
    by_colour = defaultdict(list)
    for part in parts:
        by_colour[tuple(channel // 8 * 8 + 7 for channel in part.colour)].append(part.mesh)
    for colour, alike in by_colour.items():
        mesh = meshes.joined(alike)
        name = f"mesh{len(spec.meshes)}"
        faces = mesh.faces.flatten().tolist()
        added = spec.add_mesh(
            name=name, uservert=mesh.points.flatten(), userface=faces, usernormal=mesh.normals.flatten()
        )
        added.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, rgba=np.array(colour) / 255, contype=0, conaffinity=0
        )
