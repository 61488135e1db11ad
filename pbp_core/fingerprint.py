"""Fingerprints: hashes of rows, which do not depend on how the rows are stored."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import former_splits_of

Rows = Iterable[Mapping[str, object]]
RowsOfSplit = Callable[[str], Rows]
_CANONICAL = json.JSONEncoder(sort_keys=True, check_circular=False)
_DIGITS = 16


class Fingerprints(NamedTuple):
    """One config's fingerprints.

    `former` is the single one that generator revision 1 gave the whole config, with its former `train` and
    `validation`. The runs of that time name their rows by it.
    """

    of_splits: dict[str, str]
    former: str


class Fingerprinter:
    """Hashes one config's rows as they are written, split after split."""

    def __init__(self, config: str) -> None:
        self._config = config
        self._of_splits: dict[str, hashlib._Hash] = {}
        self._former = hashlib.sha256()

    def add(self, split: str, rows: Rows) -> None:
        own = self._of_splits.setdefault(split, hashlib.sha256())
        for row in rows:
            text = _CANONICAL.encode(row).encode()
            own.update(text)
            if split not in TRAINING_SPLITS:
                self._add_former(split, text)

    def finish(self, former_rows: RowsOfSplit) -> Fingerprints:
        """Returns the fingerprints. `former_rows` is asked for the former `train` and `validation`, if it had any."""
        for split in former_splits_of(self._config):
            if split in TRAINING_SPLITS:
                for row in former_rows(split):
                    self._add_former(split, _CANONICAL.encode(row).encode())
        of_splits = {split: own.hexdigest()[:_DIGITS] for split, own in self._of_splits.items()}
        return Fingerprints(of_splits, self._former.hexdigest()[:_DIGITS])

    def _add_former(self, split: str, text: bytes) -> None:
        self._former.update(b'["%b", %b]' % (split.encode(), text))


def fingerprint(rows: Rows) -> str:
    """Returns the fingerprint of one split's rows."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(_CANONICAL.encode(row).encode())
    return digest.hexdigest()[:_DIGITS]


def former_fingerprint(config: str, rows_of: RowsOfSplit) -> str:
    """Returns the fingerprint of a whole config that revision 1 made."""
    fingerprinter = Fingerprinter(config)
    for split in former_splits_of(config):
        if split not in TRAINING_SPLITS:
            fingerprinter.add(split, rows_of(split))
    return fingerprinter.finish(rows_of).former
