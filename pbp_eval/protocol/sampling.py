"""What `--limit` takes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from math import ceil
from random import Random

from pbp_core.rows import Row, pair_of


def sample(rows: Sequence[Row], limit: int | None) -> list[Row]:
    """`limit` rows, dealt from each label in turn. A smaller sample is part of a larger one, in every split alike.

    Twins stay together, so an odd limit takes one row more.
    """
    if limit is None:
        return list(rows)
    if pairs := list(dict.fromkeys(filter(None, map(pair_of, rows)))):
        whole_pairs = set(Random(0).sample(pairs, len(pairs))[: ceil(limit / 2)])
        return [row for row in rows if pair_of(row) in whole_pairs]
    by_label: dict[str, list[str]] = defaultdict(list)
    for row in Random(0).sample(rows, len(rows)):
        by_label[row["preference"]].append(row["id"])
    dealt: list[str] = []
    for one_of_each_label in zip_longest(*by_label.values()):
        dealt += filter(None, one_of_each_label)
    chosen = set(dealt[:limit])
    return [row for row in rows if row["id"] in chosen]
