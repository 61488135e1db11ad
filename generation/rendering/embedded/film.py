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
from generation.rendering.embedded.motion.timeline import Moment, Segment, State, Take
from generation.rendering.key_steps import key_steps, padded
from pbp_core.support.media import SIZE
from pbp_core.tasks.task import Task
from pbp_core.world.steps import Step, parse_step
from pbp_core.world.things import Thing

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
    return Painter(home, Physics(home.rooms.values()))


class Film:
    """A plan's frames, each drawn when it is asked for. Making one plans the whole motion, which needs no GL.

    The plan is the row's `actions`, and may be any that executes. An empty one gives a single frame of the start.
    `notes` has a line for each step at which the picture cannot follow the symbolic world.
    """

    def __init__(self, row: Mapping[str, Any], fps: int) -> None:
        self.fps = fps
        self._start = Task.from_json(row["world"]).world
        # Nothing that depends on the preference may colour the picture.
        self.ambience = ambience_for(json.dumps([row["scene"], *map(Thing.to_data, self._start.things.values())]))
        self.plan: list[Step] = []
        self.steps: list[list[Segment]] = []  # the segments of each
        self._trails: dict[int, Trail] = {}  # by size
        with _LOCK:
            self.painter = painter_for(row["scene"])
            self.home = self.painter.home
            self.physics = self.painter.physics
            self._choreographer = Choreographer(self.home, self._start)
            self.notes = [f"at the start: {trouble}" for trouble in self._choreographer.sites.troubles]
            self._takes = [Take(0, [self._choreographer.stillness()], first_frame=0, fps=0)]  # so just one frame
            for step in filter(None, map(parse_step, row["actions"])):
                self._act(step)

    def extended(self, step: Step) -> "Film":
        """The film of this plan and one more step. Only that step is planned, and this film stays as it is."""
        film = copy(self)
        film._choreographer = self._choreographer.copy()
        film._trails = {}
        with _LOCK:
            film._act(step)
        return film

    def _act(self, step: Step) -> None:
        """The lists are replaced, not changed, since a shorter film may share them."""
        segments, trouble = self._choreographer.act(step)
        number = len(self.plan)
        if self.plan:
            self._takes = [*self._takes, Take(number, segments, len(self), self.fps)]
        else:
            self._takes = [Take(number, segments, 0, self.fps)]
        self.plan = [*self.plan, step]
        self.steps = [*self.steps, segments]
        if trouble:
            self.notes = [*self.notes, f"step {number + 1} ({step}): {trouble}"]

    @property
    def detours(self) -> int:
        """How often the arm had to be steered round an obstacle."""
        return self._choreographer.mover.detours

    def __len__(self) -> int:
        return self._takes[-1].frames.stop

    def moment(self, index: int) -> Moment:
        frame = range(len(self))[index]  # as a list would take the index
        step = bisect_right(self._takes, frame, key=lambda take: take.frames.stop)
        return self._takes[step].time_of(frame).moment()

    def moments(self) -> Iterator[Moment]:
        return (take.time_of(frame).moment() for take in self._takes for frame in take.frames)

    def track(self) -> list[tuple[int, float, float, float]]:
        """The trajectory. For each frame: its step, and the base's x, y and heading."""
        return [(now.step, now.pose.x, now.pose.y, now.pose.yaw) for now in self.moments()]

    def key_frames(self, count: int) -> list[int]:
        """Exactly `count`, in order of time: the telling frame of each key step, and others if those are too few."""
        frames = [self._takes[step].telling_frame for step in key_steps(self._start, self.plan, count)]
        return padded(frames, len(self), count)

    def frames(self, indices: Iterable[int], view: str, size: int = SIZE) -> Iterator[Pixels]:
        """RGBA. A frame in which nothing has changed is the same array again."""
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
                pixels = self._draw(now, view, size)
                last_shown = shown
            yield pixels

    def pixels_of(self, index: int, names: Collection[str], size: int = SIZE) -> dict[str, int]:
        """How many pixels of a frame of the egocentric view show each of these objects and pieces of furniture."""
        now = self.moment(index)
        with self._posed(now) as canvas:
            return self.painter.pixels_of(canvas, self.painter.head_camera(), now.state, SEEN_BY_ITSELF, names, size)

    def handled_pixels(self) -> Iterator[Sighting]:
        """One for each step that handles something, in the last frame in which that is picked, changed or placed."""
        for step, take in enumerate(self._takes):
            index = take.last_frame(lambda segment: bool(segment.handled))
            if index is not None:
                thing = self.moment(index).handled
                yield Sighting(step, thing, self.pixels_of(index, [thing])[thing])

    @contextmanager
    def _posed(self, now: Moment) -> Iterator[Canvas]:
        with _LOCK, shared_canvas() as canvas:
            self.physics.arrange(now.state)
            self.physics.pose(now.pose)
            yield canvas

    def _draw(self, now: Moment, view: str, size: int = SIZE) -> Pixels:
        with self._posed(now) as canvas:
            room = self.home.room_at(now.pose.base)
            if view == "ego":
                camera = self.painter.head_camera()
                robot_bodies = SEEN_BY_ITSELF
            else:
                ending = self.steps[now.step][-1].end if self.steps else now.pose
                camera = third_person(room, now.pose, ending)
                robot_bodies = WHOLE_ROBOT
            rooms = visible_rooms(self.home, camera) | {room.id: WHOLE_SCREEN}
            return self.painter.paint(canvas, camera, rooms, now.state, robot_bodies, self.ambience, size)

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
            photograph = self.painter.paint(canvas, camera, regions, State({}, {}), (), self.ambience, size)
        return birdseye(camera, rooms, photograph, poses)
