"""The dataset's configs and splits, and the fingerprint of a config."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

# Raise this whenever the same recipe comes to give other rows. `pbp verify` can rebuild only its own revision.
REVISION = 1
# Made before anything else, so that a folder whose first build was killed is still known to be ours.
WORKSHOP = ".pbp"
TABLES = "data"
ROWS_PER_GROUP = 500
PLAYABLE = "_video"  # ends the name of a column that only the Hub's copy has
SHOTS = (0, 1, 2, 3, 5)
DEFAULT_SHOTS = 3
_POINT_SPLITS = ("test", *(f"shot_{shots}" for shots in SHOTS), "direct", "train", "validation")
SPLITS: dict[str, tuple[str, ...]] = {
    "action": _POINT_SPLITS,
    "option": _POINT_SPLITS,
    "sequence": _POINT_SPLITS,
    "pool": ("main", "direct"),
    "preferences": ("main",),
}
TIDYBOT = "tidybot"
IMPORTED = {TIDYBOT: ("test",)}


class Fingerprint:
    """A hash of a config's rows. It does not depend on how they are stored."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, split: str, rows: Iterable[Mapping[str, Any]]) -> None:
        for row in rows:
            self._hash.update(json.dumps([split, row], sort_keys=True).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]

    @classmethod
    def of(cls, config: str, rows: Callable[[str, str], Iterable[Mapping[str, Any]]]) -> str:
        fingerprint = cls()
        for split in (SPLITS | IMPORTED)[config]:
            fingerprint.add(split, rows(config, split))
        return str(fingerprint)
