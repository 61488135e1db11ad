"""The same egocentric frames from MuJoCo's own renderer, for comparison.

It gets the easiest version of the job: the same shapes without the cuts made for baking, merged by room and colour,
and no anti-aliasing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from unittest.mock import patch

import mujoco
import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.drawing.baked_room import chunks_of
from generation.rendering.embedded.drawing.painter import Item
from generation.rendering.embedded.film import SEEN_BY_ITSELF, Film
from generation.rendering.embedded.layout import furniture, shell
from generation.rendering.embedded.layout.home import CEILING
from pbp_core.support.media import SIZE


class Baseline:
    def __init__(self, film: Film, indices: Sequence[int]) -> None:
        self.film, spec = film, mujoco.MjSpec()
        spec.visual.global_.offwidth = spec.visual.global_.offheight = SIZE
        spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 1024
        spec.stat.extent, spec.visual.map.znear = 5, 0.01
        spec.visual.map.shadowscale = 1
        spec.visual.headlight.ambient = [0.5] * 3
        spec.worldbody.add_light(dir=[0, 0, -1], cutoff=70, exponent=0, diffuse=[0.4] * 3)
        spec.worldbody.add_body(mocap=True).add_camera(fovy=film.physics.model.cam_fovy[0], xyaxes=[0, -1, 0, 0, 0, 1])
        furniture._shape.cache_clear()
        with patch.object(furniture, "BAKING_CELL", np.inf), patch.multiple(shell, CELL=np.inf, WALL_BANDS=[CEILING]):
            for room in film.home.rooms.values():
                _add(spec, spec.worldbody, [part for chunk in chunks_of(room) for part in chunk])
            self.bodies: dict[Any, int] = {}
            for index in indices:
                for item in self._items(index):
                    if (item.owner, item.key) not in self.bodies:
                        self.bodies[item.owner, item.key] = len(self.bodies) + 1
                        _add(spec, spec.worldbody.add_body(mocap=True), item.parts())
        furniture._shape.cache_clear()
        self.model = spec.compile()
        self.data, self.renderer = mujoco.MjData(self.model), mujoco.Renderer(self.model, SIZE, SIZE)

    def _items(self, index: int) -> list[Item]:
        film, now = self.film, self.film.moment(index)
        film.physics.arrange(now.state)
        film.physics.pose(now.pose)
        items = [
            item for room in film.home.rooms.values() for item in film.painter.room_items(room, now.state, room.pieces)
        ]
        return [item for item in items if item.owner] + list(film.painter.robot_items(now.state, SEEN_BY_ITSELF))

    def frame(self, index: int, shadows: bool) -> Any:
        self.data.mocap_pos[:] = 0, 0, -10
        places = [(self.bodies[item.owner, item.key], item.place) for item in self._items(index)]
        for body, place in [*places, (0, self.film.physics.frame_of("head"))]:
            self.data.mocap_pos[body] = place[:3, 3]
            mujoco.mju_mat2Quat(self.data.mocap_quat[body], place[:3, :3].flatten())
        self.model.light_pos[0] = *self.film.home.room_at(self.data.mocap_pos[0]).floor.centre, CEILING - 0.1
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        self.renderer.update_scene(self.data, 0)
        self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        return self.renderer.render()


def _add(spec: Any, body: Any, parts: Iterable[Part]) -> None:
    by_colour = defaultdict(list)
    for part in parts:
        by_colour[tuple(channel // 8 * 8 + 7 for channel in part.colour)].append(part.mesh)
    for colour, same in by_colour.items():
        mesh, name = meshes.joined(same), f"mesh{len(spec.meshes)}"
        faces = mesh.faces.flatten().tolist()
        added = spec.add_mesh(
            name=name, uservert=mesh.points.flatten(), userface=faces, usernormal=mesh.normals.flatten()
        )
        added.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, rgba=np.array(colour) / 255, contype=0, conaffinity=0
        )
