"""One recording, ready to be drawn: any frame, from any view."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any

from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.trail import Trail
from generation.rendering.embedded.drawing.birdseye import birdseye
from generation.rendering.embedded.drawing.cameras import WHOLE, overhead, third_person, visible_rooms
from generation.rendering.embedded.drawing.canvas import Canvas, Pixels, shared_canvas
from generation.rendering.embedded.drawing.painter import Painter
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.choreography import Choreographer
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import Moment, State, moment, moments_of
from pbp_core.tasks.task import Task
from pbp_core.world.steps import parse_step

WHOLE_ROBOT = tuple(LOOKS["robot"])
SEEN_BY_ITSELF = tuple(body for body in WHOLE_ROBOT if body not in ("head", "carriage"))
_TURNS = RLock()  # films share the canvas, and their scene's MuJoCo data


@lru_cache(maxsize=50)
def painter_for(scene: str) -> Painter:
    home = home_for(scene)
    return Painter(home, Physics(home))


class Film:
    """Making one plans the whole motion, which needs no GL."""

    def __init__(self, row: Mapping[str, Any], fps: int) -> None:
        with _TURNS:
            self.painter = painter_for(row["scene"])
            self.home, self.physics = self.painter.home, self.painter.physics
            choreographer = Choreographer(self.home, self.physics, Task.from_json(row["world"]).world)
            self.steps = choreographer.act([step for step in map(parse_step, row["actions"]) if step])
        self.detours = choreographer.mover.detours
        self._frames = moments_of(self.steps, fps)

    def __len__(self) -> int:
        return len(self._frames)

    def moment(self, index: int) -> Moment:
        return moment(*self._frames[index])

    def track(self) -> list[tuple[int, float, float, float]]:
        return [(now.step, *now.pose[:3]) for now in map(self.moment, range(len(self)))]

    def frames(self, indices: Iterable[int], view: str) -> Iterator[Pixels]:
        """RGBA. A frame in which nothing has changed is the same array again."""
        if view == "map":
            yield from map(self._birdseye.frame, indices)
            return
        last = None
        for now in map(self.moment, indices):
            # The third-person camera may cut between steps.
            shown = (now.pose, now.state, now.step if view == "third" else None)
            if shown != last:
                last, pixels = shown, self._draw(now, view)
            yield pixels

    def handled_pixels(self) -> Iterator[tuple[int, str, int]]:
        """For each step that handles something: the step, the thing, and its pixels in the egocentric view.

        They are counted in the last frame in which it is being picked, changed or placed.
        """
        last = {step: index for index, (step, segment, _) in enumerate(self._frames) if segment.handled}
        for now in map(self.moment, last.values()):
            with self.posed(now) as canvas:
                pixels = self.painter.pixels_of(
                    canvas, self.painter.head_camera(), now.state, SEEN_BY_ITSELF, now.handled
                )
            yield now.step, now.handled, pixels

    @contextmanager
    def posed(self, now: Moment) -> Iterator[Canvas]:
        with _TURNS, shared_canvas() as canvas:
            self.physics.arrange(now.state)
            self.physics.pose(now.pose)
            yield canvas

    def _draw(self, now: Moment, view: str) -> Pixels:
        room = self.home.room_at(now.pose)
        with self.posed(now) as canvas:
            if view == "ego":
                camera, robot = self.painter.head_camera(), SEEN_BY_ITSELF
            else:
                camera, robot = third_person(room, now.pose, self.steps[now.step][-1].end), WHOLE_ROBOT
            rooms = visible_rooms(self.home, camera) | {room.id: WHOLE}
            return self.painter.paint(canvas, camera, rooms, now.state, robot)

    @cached_property
    def _birdseye(self) -> Trail:
        poses = [Pose(x, y, yaw) for _, x, y, yaw in self.track()]
        camera = overhead(list(dict.fromkeys(map(self.home.room_at, poses))))
        reach = 1 / camera.matrix[0, 0]
        rooms = [room for room in self.home.rooms.values() if room.floor.grown(reach).contains(camera.eye.tolist())]
        with self.posed(self.moment(0)) as canvas:
            photograph = self.painter.paint(canvas, camera, {room.id: WHOLE for room in rooms}, State({}, {}), ())
        return birdseye(camera, rooms, photograph, poses)
