"""What `--limit` takes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from random import Random

from pbp_core.rows import Row
from pbp_core.tracks import track_of


def sample(rows: Sequence[Row], limit: int | None) -> list[Row]:
    """Returns `limit` rows, in their stored order. A smaller sample is part of a larger one, in every split alike.

    Where a track's rows come in units, it takes whole units until it has `limit` rows or more.
    """
    if limit is None:
        return list(rows)
    chosen = {row["id"] for row in in_sample_order(rows, limit)}
    return [row for row in rows if row["id"] in chosen]


def in_sample_order(rows: Sequence[Row], limit: int | None = None) -> list[Row]:
    """Returns the rows of `sample`, in an order whose every beginning is a smaller sample, unless it parts a unit."""
    taken: list[Row] = []
    for draw in _draws(rows):
        if limit is not None and len(taken) >= limit:
            break
        taken += draw
    return taken


def _draws(rows: Sequence[Row]) -> list[list[Row]]:
    """Returns whole units in a shuffled order or, where there are none, single rows dealt from each label in turn."""
    unit_of = track_of(rows[0]["level"]).unit_of
    units: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if unit := unit_of(row):
            units[unit].append(row)
    if units:
        return Random(0).sample(list(units.values()), len(units))
    by_label: dict[str, list[Row]] = defaultdict(list)
    for row in Random(0).sample(rows, len(rows)):
        by_label[row["preference"]].append(row)
    return [[row] for one_of_each_label in zip_longest(*by_label.values()) for row in one_of_each_label if row]
