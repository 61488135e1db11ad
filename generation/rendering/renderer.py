"""The interface that every back end implements. `backends.py` finds one by its name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from generation.rendering.frame_source import FrameSource, Pixels, Trajectory
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE

# Told, before each piece of work, what share of a video is drawn. If it raises, the render is given up.
Watcher = Callable[[float], None]

# Packages that the `render` extra leaves out on other systems, for which they have no wheels.
ONLY_ON = {
    "decord": "Linux, Windows and Apple silicon",
    "embreex": "x86-64 Linux, Windows and macOS",
    "moderngl": "x86-64 Linux, Windows and Apple silicon",
    "mujoco": "Linux, Windows and Apple silicon",
}


class Capability(Enum):
    """What a back end may offer beyond whole videos of recordings. Each value completes "It cannot ..."."""

    ON_DEMAND = "draw on demand"
    ANY_PLAN = "draw an agent's own plans"
    LIVE_CAMERA = "draw an episode in progress"
    GEOMETRY = "give depth, segmentation, objects or cameras"
    OWN_PYTHON = "run in a Python environment of its own"


class Render(NamedTuple):
    """One recording as it was drawn. `notes` names each step whose picture departs from the symbolic world."""

    provenance: Mapping[str, Any]
    trajectory: Trajectory
    videos: Mapping[str, bytes]  # the MP4 of each view
    notes: Sequence[str] = ()


class LiveCamera(Protocol):
    """The robot's head camera in one episode."""

    def picture(self, steps: Sequence[str], size: int = SIZE) -> Pixels:
        """Returns what it sees once `steps` are done, as RGB."""


@dataclass(frozen=True)
class Renderer(ABC):
    """A back end. Callers ask what it `can` do, never what it is called.

    One that has `OWN_PYTHON` runs in the interpreter `python`, and writes its output to the folder `logs`.
    """

    name: ClassVar[str]
    capabilities: ClassVar[frozenset[Capability]]
    python: str | None = None
    logs: Path = Path()

    def can(self, capability: Capability) -> bool:
        return capability in self.capabilities

    def require(self, capability: Capability, remedy: str) -> None:
        if not self.can(capability):
            raise self._refusal(capability, remedy)

    def require_ready(self) -> None:
        """Refuses a wrong set-up, before any work is begun."""
        if self.python:
            self.require(Capability.OWN_PYTHON, "Leave out --omnigibson-python, or add --backend.")

    def workers_for(self, cores: int) -> int:
        """Returns how many processes should render at once."""
        return cores

    @abstractmethod
    def render(self, row: Row, views: Sequence[str], fps: int, watch: Watcher | None = None) -> Render:
        """Draws the row's `actions` as whole videos. With `ANY_PLAN`, they may be any that execute in its world."""

    def episode(self, row: Row, fps: int) -> FrameSource:
        """Plans the motion of the row's `actions`, which needs no GL. This takes `ON_DEMAND`."""
        raise self._refusal(Capability.ON_DEMAND)

    def pixel_key(self) -> str:
        """Returns a name for all that decides an episode's pixels besides its row: code, libraries and driver.

        It raises `UserError` if nothing can be drawn here. This takes `ON_DEMAND`.
        """
        raise self._refusal(Capability.ON_DEMAND)

    def live_camera(self, row: Row) -> LiveCamera:
        """Returns a camera for an episode in the row's world. This takes `LIVE_CAMERA`."""
        raise self._refusal(Capability.LIVE_CAMERA)

    def check_setup(self, row: Row, render: Callable[[], object]) -> Iterator[str]:
        """Calls `render`, and yields the lines that a bug report needs. This takes `OWN_PYTHON`."""
        raise self._refusal(Capability.OWN_PYTHON)

    def _refusal(self, capability: Capability, remedy: str = "Choose another back end.") -> UserError:
        return UserError(f"The {self.name} back end cannot {capability.value}. {remedy}")


@contextmanager
def render_extra() -> Iterator[None]:
    """Turns a missing package into one line that says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = "Install PbP with its `render` extra"
        if error.name in ONLY_ON:
            remedy += f", which has it only on {ONLY_ON[error.name]}"
        raise UserError(f"Rendering needs {error.name}. {remedy}.") from None
