"""One recording, ready to be drawn: any frame, from any view."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from threading import RLock
from typing import Any, NamedTuple

from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.trail import Trail
from generation.rendering.embedded.drawing.ambience import ambience_for
from generation.rendering.embedded.drawing.birdseye import birdseye
from generation.rendering.embedded.drawing.cameras import overhead, overhead_scale, third_person
from generation.rendering.embedded.drawing.canvas import Canvas, Pixels, shared_canvas
from generation.rendering.embedded.drawing.culling import WHOLE_SCREEN, visible_rooms
from generation.rendering.embedded.drawing.painter import Painter
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.motion.choreography import Choreographer
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import Moment, State, frame_times
from pbp_core.tasks.task import Task
from pbp_core.world.steps import parse_step

WHOLE_ROBOT = tuple(LOOKS["robot"])
SEEN_BY_ITSELF = tuple(body for body in WHOLE_ROBOT if body not in ("head", "carriage"))

_LOCK = RLock()  # films share the canvas, and their scene's MuJoCo data
if sys.platform != "win32":
    # A child that was forked while another thread drew would wait for that thread for ever.
    os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)


class Sighting(NamedTuple):
    """How many `pixels` of the egocentric view show the `thing` that a step handles."""

    step: int
    thing: str
    pixels: int


@lru_cache(maxsize=50)
def painter_for(scene: str) -> Painter:
    home = home_for(scene)
    return Painter(home, Physics(home))


class Film:
    """A recording's frames, each drawn when it is asked for. Making one plans the whole motion, which needs no GL."""

    def __init__(self, row: Mapping[str, Any], fps: int) -> None:
        steps = [step for step in map(parse_step, row["actions"]) if step]
        with _LOCK:
            self.painter = painter_for(row["scene"])
            self.home = self.painter.home
            self.physics = self.painter.physics
            choreographer = Choreographer(self.home, self.physics, Task.from_json(row["world"]).world)
            self.steps = choreographer.act(steps)  # the segments of each
        self.detours = choreographer.mover.detours
        self._times = frame_times(self.steps, fps)
        self.ambience = ambience_for(row["scene"])
        self._trail: Trail | None = None

    def __len__(self) -> int:
        return len(self._times)

    def moment(self, index: int) -> Moment:
        return self._times[index].moment()

    def moments(self) -> Iterator[Moment]:
        return (time.moment() for time in self._times)

    def track(self) -> list[tuple[int, float, float, float]]:
        """The trajectory. For each frame: its step, and the base's x, y and heading."""
        return [(now.step, now.pose.x, now.pose.y, now.pose.yaw) for now in self.moments()]

    def frames(self, indices: Iterable[int], view: str) -> Iterator[Pixels]:
        """RGBA. A frame in which nothing has changed is the same array again."""
        if view == "map":
            self._trail = self._trail or self._draw_map()
            yield from map(self._trail.frame, indices)
            return
        last_shown = None
        for now in map(self.moment, indices):
            shot = now.step if view == "third" else None  # that camera may cut between steps
            shown = (now.pose, now.state, shot)
            if shown != last_shown:
                pixels = self._draw(now, view)
                last_shown = shown
            yield pixels

    def handled_pixels(self) -> Iterator[Sighting]:
        """One for each step that handles something, in the last frame in which that is picked, changed or placed."""
        last_of_step = {time.step: time for time in self._times if time.segment.handled}
        for time in last_of_step.values():
            now = time.moment()
            with self._posed(now) as canvas:
                camera = self.painter.head_camera()
                pixels = self.painter.pixels_of(canvas, camera, now.state, SEEN_BY_ITSELF, [now.handled])
            yield Sighting(now.step, now.handled, pixels[now.handled])

    @contextmanager
    def _posed(self, now: Moment) -> Iterator[Canvas]:
        with _LOCK, shared_canvas() as canvas:
            self.physics.arrange(now.state)
            self.physics.pose(now.pose)
            yield canvas

    def _draw(self, now: Moment, view: str) -> Pixels:
        with self._posed(now) as canvas:
            room = self.home.room_at(now.pose.base)
            if view == "ego":
                camera = self.painter.head_camera()
                robot_bodies = SEEN_BY_ITSELF
            else:
                last_segment = self.steps[now.step][-1]
                camera = third_person(room, now.pose, last_segment.end)
                robot_bodies = WHOLE_ROBOT
            rooms = visible_rooms(self.home, camera) | {room.id: WHOLE_SCREEN}
            return self.painter.paint(canvas, camera, rooms, now.state, robot_bodies, self.ambience)

    def _draw_map(self) -> Trail:
        """It frames the rooms that the robot visits, and shows all that fall inside that frame, without objects."""
        poses = [now.pose for now in self.moments()]
        visited = {self.home.room_at(pose.base) for pose in poses}
        camera = overhead(list(visited))
        half_span = 1 / overhead_scale(camera)
        centre = camera.eye.tolist()
        rooms = [room for room in self.home.rooms.values() if room.floor.grown(half_span).contains(centre)]
        regions = {room.id: WHOLE_SCREEN for room in rooms}
        with self._posed(self.moment(0)) as canvas:
            photograph = self.painter.paint(canvas, camera, regions, State({}, {}), (), self.ambience)
        return birdseye(camera, rooms, photograph, poses)
