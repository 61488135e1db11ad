"""A recording's motion as plain data, and its state at any frame."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from generation.rendering.assets.props import BLENDS, Look
from generation.rendering.assets.shapes import Colour
from generation.rendering.embedded.motion.arm import Pose

Position = tuple[float, float, float]


class Stream(NamedTuple):
    """Something being poured."""

    top: Position
    bottom: float
    colour: Colour


@dataclass(frozen=True)
class State:
    """Everything but the robot. `resting` gives each object's base and heading; `doors` run from 0, shut, to 1."""

    resting: Mapping[str, tuple[float, float, float, float]]
    looks: Mapping[str, Look]
    doors: Mapping[str, float] = field(default_factory=dict)
    stains: Mapping[str, tuple[Position, float]] = field(default_factory=dict)
    power: Mapping[str, bool] = field(default_factory=dict)
    held: str = ""
    stream: Stream | None = None

    def towards(self, other: "State", share: float) -> "State":
        if other is self:
            return self
        staged = round(share * BLENDS) / BLENDS
        return replace(
            self,
            looks={name: look.towards(other.looks[name], share) for name, look in self.looks.items()},
            doors={name: opening + (other.doors[name] - opening) * share for name, opening in self.doors.items()},
            stains={n: (at, size + (other.stains[n][1] - size) * staged) for n, (at, size) in self.stains.items()},
        )


class Segment(NamedTuple):
    """A stretch of motion. While it lasts, the robot picks, changes or places `handled`, which must be in view."""

    start: Pose
    end: Pose
    before: State
    after: State
    seconds: float
    eased: bool
    handled: str = ""


class Moment(NamedTuple):
    step: int
    pose: Pose
    state: State
    handled: str


def moments_of(steps: Sequence[Sequence[Segment]], fps: int) -> list[tuple[int, Segment, float]]:
    """For each frame: its step, its segment, and how far through that it is. A step ends on a frame."""
    frames = []
    for step, segments in enumerate(steps):
        ends = list(accumulate(segment.seconds for segment in segments))
        count = max(1, round(ends[-1] * fps))
        for frame in range(1, count + 1):
            time = ends[-1] * frame / count
            index = min(bisect_left(ends, time), len(ends) - 1)
            frames.append((step, segments[index], 1 - (ends[index] - time) / segments[index].seconds))
    return frames


def moment(step: int, segment: Segment, share: float) -> Moment:
    if segment.eased:
        share = share * share * (3 - 2 * share)
    pose, state = segment.start.towards(segment.end, share), segment.before.towards(segment.after, share)
    return Moment(step, pose, state, segment.handled)
