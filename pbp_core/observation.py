"""What an agent is shown. Whatever a setting withholds is `None`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from pbp_core.errors import UserError


@dataclass(frozen=True)
class Demonstration:
    """One recording of the robot fulfilling a request in the user's way."""

    instruction: str | None
    actions: tuple[str, ...] | None
    preference: str | None
    # No field, so that it stays out of `repr`, `==` and `asdict`.
    _draw: ClassVar[Any] = None

    def frames(self, count: int = 8, view: str = "ego") -> Any:
        """Evenly spaced frames, as a uint8 array `[count, 512, 512, 3]`. `view` is ego, third or map."""
        if self._draw is None:
            raise UserError("This demonstration was not made by `pbp run`. Use pbp_dataset.frames(id) instead.")
        return self._draw(count, view)


def drawn_by(draw: Callable[[int, str], Any], demonstration: Demonstration) -> Demonstration:
    object.__setattr__(demonstration, "_draw", draw)
    return demonstration


@dataclass(frozen=True)
class Observation:
    """One test point, as far as the setting reveals it."""

    instruction: str | None
    scene_description: str | None
    demonstrations: tuple[Demonstration, ...]
    query: Demonstration | None
    choices: tuple[str, ...] | None
    preference: str | None
    primitives: str | None
