"""What `--limit` takes."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, zip_longest
from random import Random

from pbp_core.rows import Row
from pbp_core.tracks import track_of


def sample(rows: Sequence[Row], limit: int | None) -> list[Row]:
    """`limit` rows, dealt from each label in turn. A smaller sample is part of a larger one, in every split alike.

    Where a track's rows come in units, it takes whole units until it has `limit` rows or more.
    """
    if limit is None:
        return list(rows)
    unit_of = track_of(rows[0]["level"]).unit_of
    if sizes := Counter(filter(None, map(unit_of, rows))):
        units = Random(0).sample(list(sizes), len(sizes))
        whole = set(units[: bisect_left(list(accumulate(sizes[unit] for unit in units)), limit) + 1])
        return [row for row in rows if unit_of(row) in whole]
    by_label: dict[str, list[str]] = defaultdict(list)
    for row in Random(0).sample(rows, len(rows)):
        by_label[row["preference"]].append(row["id"])
    dealt: list[str] = []
    for one_of_each_label in zip_longest(*by_label.values()):
        dealt += filter(None, one_of_each_label)
    chosen = set(dealt[:limit])
    return [row for row in rows if row["id"] in chosen]
