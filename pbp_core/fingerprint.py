"""The fingerprint of a config."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping

from pbp_core.tracks import splits_of

_CANONICAL = json.JSONEncoder(sort_keys=True, check_circular=False)


class Fingerprint:
    """A hash of a config's rows. It does not depend on how they are stored."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, split: str, rows: Iterable[Mapping[str, object]]) -> None:
        for row in rows:
            self._hash.update(_CANONICAL.encode([split, row]).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]

    @classmethod
    def of(cls, config: str, rows: Callable[[str, str], Iterable[Mapping[str, object]]]) -> str:
        """`rows(config, split)` gives each split's rows."""
        fingerprint = cls()
        for split in splits_of(config):
            fingerprint.add(split, rows(config, split))
        return str(fingerprint)
