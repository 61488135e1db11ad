"""One recording, ready to be drawn: any frame, from any view."""

import json
import os
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from threading import RLock
from typing import Any

from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.trail import Trail
from generation.rendering.embedded import scene_cache
from generation.rendering.embedded.drawing.ambience import ambience_for
from generation.rendering.embedded.drawing.cameras import Camera, overhead, overhead_scale, third_person
from generation.rendering.embedded.drawing.canvas import Canvas, shared_canvas
from generation.rendering.embedded.drawing.culling import WHOLE_SCREEN, Region, visible_rooms
from generation.rendering.embedded.drawing.map_view import map_view
from generation.rendering.embedded.drawing.scene_renderer import SceneRenderer
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.motion.mjcf import home_xml
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.primitives import MotionPlanner
from generation.rendering.embedded.motion.timeline import Moment, Segment, State, StepFrames
from generation.rendering.frame_source import Calibration, FrameSource, Geometry, Pixels, Trajectory
from generation.rendering.key_steps import key_steps, padded
from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE
from pbp_core.tasks.task import Task
from pbp_core.world.steps import Step, parse_step
from pbp_core.world.things import Thing

WHOLE_ROBOT = tuple(LOOKS["robot"])
SEEN_BY_ITSELF = tuple(body for body in WHOLE_ROBOT if body not in ("head", "carriage"))

_LOCK = RLock()  # episodes share the canvas, and their scene's MuJoCo data
if sys.platform != "win32":
    # A child that was forked while another thread drew would wait for that thread for ever.
    os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)


@lru_cache(maxsize=50)
def load_scene(scene: str) -> SceneRenderer:
    home = home_for(scene)
    xml = scene_cache.cached(f"{scene}/physics", lambda: home_xml(home.rooms.values()).encode())
    return SceneRenderer(home, Physics(xml.decode()))


def driver_name() -> str:
    with _LOCK, shared_canvas() as canvas:
        return f"{canvas.device} {canvas.gl.info['GL_VERSION']}"


class EpisodeRenderer(FrameSource):
    """A plan's frames, each drawn when it is asked for. Making one plans the whole motion, which needs no GL.

    The plan is the row's `actions`, and may be any that executes. An empty one gives a single frame of the start.
    `notes` has a line for each step at which the picture cannot follow the symbolic world.
    """

    def __init__(self, row: Mapping[str, Any], fps: int) -> None:
        self.fps = fps
        self._start = Task.from_json(row["world"]).world
        self.things = [thing.id for thing in self._start.things.values() if "room" not in thing.traits]
        # Nothing that depends on the preference may colour the picture.
        self.ambience = ambience_for(json.dumps([row["scene"], *map(Thing.to_data, self._start.things.values())]))
        self.plan: list[Step] = []
        self.steps: list[list[Segment]] = []  # the segments of each
        self._trails: dict[int, Trail] = {}  # by size
        with _LOCK:
            self.scene = load_scene(row["scene"])
            self.home = self.scene.home
            self.physics = self.scene.physics
            self.planner = MotionPlanner(self.home, self._start)
            self.notes = [f"at the start: {trouble}" for trouble in self.planner.sites.troubles]
            self._step_frames = [StepFrames(0, [self.planner.stillness()], first_frame=0, fps=0)]  # so just one frame
            for step in filter(None, map(parse_step, row["actions"])):
                self._add_step(step)

    def extended(self, step: Step) -> "EpisodeRenderer":
        """Returns this episode with one more step. Only that step is planned, and this episode stays as it is."""
        episode = copy(self)
        episode.planner = self.planner.copy()
        episode._trails = {}
        with _LOCK:
            episode._add_step(step)
        return episode

    def _add_step(self, step: Step) -> None:
        """The lists are replaced, not changed, since a shorter episode may share them."""
        segments, trouble = self.planner.plan_step(step)
        number = len(self.plan)
        if self.plan:
            self._step_frames = [*self._step_frames, StepFrames(number, segments, len(self), self.fps)]
        else:
            self._step_frames = [StepFrames(number, segments, 0, self.fps)]
        self.plan = [*self.plan, step]
        self.steps = [*self.steps, segments]
        if trouble:
            self.notes = [*self.notes, f"step {number + 1} ({step}): {trouble}"]

    def __len__(self) -> int:
        return self._step_frames[-1].frames.stop

    def moment(self, index: int) -> Moment:
        frame = range(len(self))[index]  # as a list would take the index
        step = bisect_right(self._step_frames, frame, key=lambda step_frames: step_frames.frames.stop)
        return self._step_frames[step].time_of(frame).moment()

    def moments(self) -> Iterator[Moment]:
        return (
            step_frames.time_of(frame).moment() for step_frames in self._step_frames for frame in step_frames.frames
        )

    def trajectory(self) -> Trajectory:
        return [(now.step, now.pose.x, now.pose.y, now.pose.yaw) for now in self.moments()]

    def key_frames(self, count: int) -> list[int]:
        frames = [self._step_frames[step].key_frame for step in key_steps(self._start, self.plan, count)]
        return padded(frames, len(self), count)

    def frames(self, indices: Iterable[int], view: str, size: int = SIZE) -> Iterator[Pixels]:
        if view == "map":
            if size not in self._trails:
                self._trails[size] = self._draw_map(size)
            yield from map(self._trails[size].frame, indices)
            return
        last_shown = None
        for now in map(self.moment, indices):
            shot = now.step if view == "third" else None  # that camera may cut between steps
            shown = (now.pose, now.state, shot)
            if shown != last_shown:
                with self._posed(now) as canvas:
                    pixels = self.scene.draw(canvas, *self._view(now, view), self.ambience, size)
                last_shown = shown
            yield pixels

    def geometry(self, index: int, view: str, size: int = SIZE) -> Geometry:
        now = self.moment(index)
        with self._posed(now) as canvas:
            return self.scene.geometry(canvas, *self._view(now, view), self.things, size)

    def calibration(self, index: int, view: str, size: int = SIZE) -> Calibration:
        now = self.moment(index)
        with _LOCK:
            self.physics.pose(now.pose)
            camera, *_ = self._view(now, view)
        return camera.calibration(size)

    def pixels_of(self, index: int, names: Collection[str], size: int = SIZE) -> dict[str, int]:
        """Returns how many pixels of a frame of the egocentric view show each of these things."""
        shown = self.geometry(index, "ego", size).segmentation
        return {name: int((shown == self.things.index(name) + 1).sum()) for name in names}

    @contextmanager
    def _posed(self, now: Moment) -> Iterator[Canvas]:
        with _LOCK, shared_canvas() as canvas:
            self.physics.arrange(now.state)
            self.physics.pose(now.pose)
            yield canvas

    def _view(self, now: Moment, view: str) -> tuple[Camera, dict[str, Region], State, tuple[str, ...]]:
        """Returns the camera, and the rooms, state and bodies of the robot that it sees. The robot must be posed."""
        room = self.home.room_at(now.pose.base)
        if view == "ego":
            camera, robot_bodies = self.scene.head_camera(), SEEN_BY_ITSELF
        elif view == "third":
            ending = self.steps[now.step][-1].end if self.steps else now.pose
            camera, robot_bodies = third_person(room, now.pose, ending), WHOLE_ROBOT
        else:
            raise UserError(f"The {view} view is a diagram, without depth, objects or a camera. Choose ego or third.")
        return camera, visible_rooms(self.home, camera) | {room.id: WHOLE_SCREEN}, now.state, robot_bodies

    def _draw_map(self, size: int) -> Trail:
        """It frames the rooms that the robot visits, and shows all that fall inside that frame, without objects."""
        poses = [now.pose for now in self.moments()]
        visited = {self.home.room_at(pose.base) for pose in poses}
        camera = overhead(list(visited))
        half_span = 1 / overhead_scale(camera)
        centre = camera.eye.tolist()
        rooms = [room for room in self.home.rooms.values() if room.floor.grown(half_span).contains(centre)]
        regions = {room.id: WHOLE_SCREEN for room in rooms}
        with self._posed(self.moment(0)) as canvas:
            picture = self.scene.draw(canvas, camera, regions, State({}, {}), (), self.ambience, size)
        return map_view(camera, rooms, picture, poses)
