"""A space of text that works in Gymnasium's `AsyncVectorEnv`.

That class reads its shared memory once, and counts on getting a view of it. For the stock `Text` space it gets a copy,
so every observation would be the same blank text.
"""

from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import read_from_shared_memory


class SharedText(Text):
    """`Text`, whose shared memory is read afresh on each use."""


class _TextsInMemory(Sequence[str]):
    """The present observation of each environment. A copy of it is a plain tuple."""

    def __init__(self, space: Text, memory: Any, count: int) -> None:
        self._space, self._memory, self._count = space, memory, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return self._read()

    def _read(self) -> tuple[str, ...]:
        return tuple(read_from_shared_memory.dispatch(Text)(self._space, self._memory, self._count))


@read_from_shared_memory.register(SharedText)
def _view_of(space: SharedText, shared_memory: Any, n: int = 1) -> Sequence[str]:
    return _TextsInMemory(space, shared_memory, n)
