"""Sharing recordings out among machines."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files

from pbp_core.rows import Row
from pbp_core.support.errors import UserError

MAX_SHARDS = 10_000
# Frames a step in each scene: walks in the largest take over twice as long as in the smallest.
PACES: dict[str, int] = json.loads((files("pbp_dataset.videos") / "paces.json").read_bytes())


def shards(rows: Sequence[Row], count: int) -> list[list[Row]]:
    """Runs of the rows in the order of their scenes, of about equal work. Only a scene at a cut is loaded twice."""
    ordered = sorted(rows, key=lambda row: (row["scene"], row["id"]))
    total_work = sum(map(_work, ordered))
    work_before = 0
    parts: list[list[Row]] = [[] for _ in range(count)]
    for row in ordered:
        # A recording goes to the part in which its middle lies. Doubling keeps the sum in whole numbers.
        twice_middle = 2 * work_before + _work(row)
        parts[twice_middle * count // (2 * total_work)].append(row)
        work_before += _work(row)
    return parts


def _work(row: Row) -> int:
    return max(1, len(row["actions"])) * PACES[row["scene"]]


def shard(rows: Sequence[Row], which: str) -> list[Row]:
    """`which` is `I/N`. Shard N is shard 0, so that counting from either 0 or 1 covers all."""
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", which)
    index, count = map(int, found.groups()) if found else (0, 0)
    if not (1 <= count <= MAX_SHARDS and index <= count):
        raise UserError(f"--shard takes I/N, such as 2/8, with I at most N and N at most {MAX_SHARDS}, not {which!r}.")
    return shards(rows, count)[index % count]
