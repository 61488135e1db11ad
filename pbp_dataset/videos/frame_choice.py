"""Which of a video's frames are asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import DEFAULT_COUNT, EVEN, KEY, SAMPLINGS, is_whole_number, require_whole_number

MAX_FRAMES = 1024


@dataclass(frozen=True)
class FrameChoice:
    """The `count`, `sampling` and `indices` of a call for frames, checked."""

    count: int
    sampling: str
    indices: tuple[int, ...] | None

    @classmethod
    def of(cls, count: Any, sampling: Any, indices: Any = None) -> "FrameChoice":
        require_whole_number("count", count, 1, MAX_FRAMES)
        require_choice("sampling", sampling, SAMPLINGS)
        if indices is None:
            return cls(int(count), sampling, None)
        numbers = _frame_numbers(indices)
        if sampling != EVEN or count not in (DEFAULT_COUNT, len(numbers)):
            raise UserError("`indices` says exactly which frames to take. Leave out `count` and `sampling`.")
        return cls(len(numbers), sampling, numbers)

    def among(self, length: int, key_frames: Callable[[int], list[int]]) -> list[int]:
        """The chosen ones of a video's `length` frames. `key_frames` takes a count."""
        import numpy as np

        last = length - 1
        if self.indices is not None:
            if outside := [index for index in self.indices if not 0 <= index <= last]:
                raise UserError(f"This recording has no frame {outside[0]}. Choose `indices` from 0 to {last}.")
            return list(self.indices)
        if self.sampling == KEY:
            return key_frames(self.count)
        return list(np.linspace(0, last, self.count).round().astype(int).tolist())


def _frame_numbers(indices: Any) -> tuple[int, ...]:
    if hasattr(indices, "tolist"):  # an array or a tensor
        indices = indices.tolist()
    elif hasattr(indices, "to_pylist"):  # a column of the annotations
        indices = indices.to_pylist()
    numbers = tuple(indices) if isinstance(indices, Iterable) else ()
    if not numbers or not all(map(is_whole_number, numbers)):
        raise UserError(f"`indices` must list one whole number or more, as in [0, 5], not {repr(indices)[:60]}.")
    return tuple(map(int, numbers))
