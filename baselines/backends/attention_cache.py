"""A key-value cache that grows in place. The stock one copies itself for every token."""

from typing import Any

from transformers.cache_utils import DynamicLayer

SPARE_TOKENS = 64


class GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """`keys` and `values`, `[row, head, token, width]`, are views of the start of larger stores."""

    def __init__(self) -> None:
        super().__init__()
        self._stores: list[Any] = []

    def update(self, keys: Any, values: Any, *args: Any, **options: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        self.resize(len(keys), start + keys.shape[2], (keys, values))
        self.keys[:, :, start:], self.values[:, :, start:] = keys, values
        return self.keys, self.values

    def resize(self, rows: int, tokens: int, like: tuple[Any, Any]) -> None:
        """What is held stays. What is added is undefined, but finite, so that a mask can hide it."""
        if not self._stores or rows > len(self._stores[0]) or tokens > self._stores[0].shape[2]:
            old = self._stores
            self._stores = [x.new_zeros(rows, x.shape[1], tokens + SPARE_TOKENS, x.shape[3]) for x in like]
            for store, held in zip(self._stores, old, strict=False):
                store[: len(held), :, : held.shape[2]] = held[:rows, :, : store.shape[2]]
        self.keys, self.values = (store[:rows, :, :tokens] for store in self._stores)
        self.device, self.is_initialized = self.keys.device, True

    def keep_first(self, tokens: int) -> None:
        if self._stores:
            self.keys, self.values = self.keys[:, :, :tokens], self.values[:, :, :tokens]

    def keep_rows(self, rows: list[int]) -> None:
        """Row `n` becomes what row `rows[n]` was. No row may be both moved and overwritten."""
        for target, source in enumerate(rows):
            if target != source:
                self.keys[target], self.values[target] = self.keys[source], self.values[source]
        self.keys, self.values = self.keys[: len(rows)], self.values[: len(rows)]
