"""What `--limit` takes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from random import Random

from pbp_eval.protocol.settings import Row


def sample(rows: Sequence[Row], limit: int | None) -> list[Row]:
    """`limit` rows, dealt from each label in turn. A smaller sample is part of a larger one, in every split alike."""
    if limit is None:
        return list(rows)
    by_label: dict[str, list[str]] = defaultdict(list)
    for row in Random(0).sample(rows, len(rows)):
        by_label[row["preference"]].append(row["id"])
    dealt = [row_id for turn in zip_longest(*by_label.values()) for row_id in turn if row_id]
    chosen = set(dealt[:limit])
    return [row for row in rows if row["id"] in chosen]
