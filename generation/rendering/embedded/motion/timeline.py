"""A recording's motion as plain data, and its state at any frame."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from generation.rendering.assets.props import Look, in_stages
from generation.rendering.assets.shapes import Colour
from generation.rendering.embedded.motion.arm import Pose

Position = tuple[float, float, float]


class Placement(NamedTuple):
    """Where the base of an object is, and its heading."""

    x: float
    y: float
    z: float
    yaw: float


class Stain(NamedTuple):
    """Dirt on furniture. Its `size` shrinks from 1 to 0 as it is wiped."""

    position: Position
    size: float

    def towards(self, other: "Stain", share: float) -> "Stain":
        return Stain(self.position, self.size + (other.size - self.size) * in_stages(share))


class Stream(NamedTuple):
    """Something being poured."""

    top: Position
    bottom: float
    colour: Colour


@dataclass(frozen=True)
class State:
    """Everything in the home but the robot, by id. `doors` run from 0, shut, to 1.

    What is `resting` is placed in the home's frame. What is `riding` on or in the `held` thing is placed in its frame.
    """

    resting: Mapping[str, Placement]
    looks: Mapping[str, Look]
    doors: Mapping[str, float] = field(default_factory=dict)
    stains: Mapping[str, Stain] = field(default_factory=dict)
    power: Mapping[str, bool] = field(default_factory=dict)
    held: str = ""
    riding: Mapping[str, Placement] = field(default_factory=dict)
    stream: Stream | None = None

    def towards(self, other: "State", share: float) -> "State":
        if other is self:
            return self
        return replace(
            self,
            looks={name: look.towards(other.looks[name], share) for name, look in self.looks.items()},
            doors={name: opening + (other.doors[name] - opening) * share for name, opening in self.doors.items()},
            stains={name: stain.towards(other.stains[name], share) for name, stain in self.stains.items()},
        )


class Segment(NamedTuple):
    """A stretch of motion. While it lasts, the robot picks, changes or places `handled`, which must be in view."""

    start: Pose
    end: Pose
    before: State
    after: State
    seconds: float
    eased: bool  # whether it starts and ends slowly
    handled: str = ""
    is_key: bool = False  # whether it ends in the picture that says most about its step


class Moment(NamedTuple):
    """All that one frame shows."""

    step: int
    pose: Pose
    state: State
    handled: str


class FrameTime(NamedTuple):
    """When a frame is taken: in which step and segment, and after what `share` of that segment's time."""

    step: int
    segment: Segment
    share: float

    def moment(self) -> Moment:
        step, segment, share = self
        if segment.eased:
            share = share * share * (3 - 2 * share)  # smoothstep
        pose = segment.start.towards(segment.end, share)
        state = segment.before.towards(segment.after, share)
        return Moment(step, pose, state, segment.handled)


class StepFrames:
    """The frames of one step, numbered as in the whole episode. A step has at least one frame, and ends on one."""

    def __init__(self, step: int, segments: Sequence[Segment], first_frame: int, fps: int) -> None:
        self._step = step
        self._segments = segments
        self._ends = list(accumulate(segment.seconds for segment in segments))
        count = max(1, round(self._ends[-1] * fps))
        self.frames = range(first_frame, first_frame + count)

    def time_of(self, frame: int) -> FrameTime:
        time = self._ends[-1] * (frame - self.frames.start + 1) / len(self.frames)
        index = min(bisect_left(self._ends, time), len(self._ends) - 1)
        segment = self._segments[index]
        share_left = (self._ends[index] - time) / segment.seconds
        return FrameTime(self._step, segment, 1 - share_left)

    @property
    def key_frame(self) -> int:
        """The last frame of its last key segment or, without one, of the step."""
        return next((frame for frame in reversed(self.frames) if self.time_of(frame).segment.is_key), self.frames[-1])
