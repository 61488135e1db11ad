"""Text as the networks take it: bags of symbols, such as "on table" or "cook < wash", each with a learnt vector."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

UNKNOWN = 0
_ID = re.compile(r"_\d+\b")


def words_of(text: str) -> list[str]:
    """An id counts as its kind, so `coffee_table_2` is two words."""
    return re.findall(r"[a-z]+|\d+", without_numbers(text).lower())


def without_numbers(text: str) -> str:
    return _ID.sub("", text)


def request_symbols(request: str | None) -> list[str]:
    words = words_of(request or "")
    return [f"asked {symbol}" for symbol in (*words, *map(" ".join, pairwise(words)))]


def preference_symbols(preference: str | None) -> list[str]:
    """Words, their places and their order, so that what `fruit on bed` teaches also serves `toys on bed`."""
    symbols = []
    for wish in (preference or "").split("; "):
        words = words_of(wish)
        symbols += [wish, *words]
        symbols += [f"{word} at {place}" for place, word in enumerate(words)]
        symbols += [f"{earlier} < {later}" for earlier, later in combinations(words, 2)]
    return [f"wished {symbol}" for symbol in symbols]


class Bags(NamedTuple):
    """Several bags: the `numbers` of all their symbols in a row, and the `sizes` of the bags."""

    numbers: Any
    sizes: Any

    @classmethod
    def joined(cls, several: Sequence["Bags"]) -> "Bags":
        return cls(*(np.concatenate(column) for column in zip(*several, strict=True)))


class Vocabulary:
    """The numbers of symbols. One that starts empty grows with each new symbol; any other takes it as UNKNOWN."""

    def __init__(self, symbols: Sequence[str] = ()) -> None:
        self._grows = not symbols
        self._numbers = {symbol: number for number, symbol in enumerate(symbols or [""])}

    @property
    def symbols(self) -> list[str]:
        return list(self._numbers)

    def bags(self, bags: Iterable[Sequence[str]]) -> Bags:
        numbers: list[int] = []
        sizes = []
        known = self._numbers
        for bag in bags:
            if self._grows:
                numbers += [known.setdefault(symbol, len(known)) for symbol in bag]
            else:
                numbers += [known.get(symbol, UNKNOWN) for symbol in bag]
            sizes.append(len(bag))
        return Bags(np.array(numbers, np.int32), np.array(sizes, np.int32))


class BagEmbedding(nn.Module):  # type: ignore[misc]
    """The sum of the vectors of each bag's symbols. An unknown symbol adds nothing."""

    def __init__(self, symbols: int, width: int, spread: float = 0.1) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(symbols, width) * spread)

    def forward(self, bags: Bags, dropout: float = 0.0) -> Any:
        """In training, that share of the symbols is taken as unknown."""
        numbers = torch.as_tensor(bags.numbers, dtype=torch.long, device=self.vectors.device)
        if dropout and self.training:
            numbers = numbers.masked_fill(torch.rand(len(numbers), device=numbers.device) < dropout, UNKNOWN)
        sizes = torch.as_tensor(bags.sizes, dtype=torch.long, device=self.vectors.device)
        starts = sizes.cumsum(0) - sizes
        return nn.functional.embedding_bag(numbers, self.vectors, starts, mode="sum", padding_idx=UNKNOWN)
