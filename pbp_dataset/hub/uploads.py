"""The uploads of a push, and how they fit the Hub's limits."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pbp_core.support.errors import UserError

# The Hub's documented limits. A count must stay under its limit.
REPO_FILES = 100_000
FOLDER_ENTRIES = 10_000
COMMIT_FILES = 100
FILE_BYTES = 20 * 10**9
# Limits that slow or stop a push, but not for every account.
COMMITS_PER_HOUR = 128
FREE_PRIVATE_BYTES = 100 * 10**9
# Our own limit, since a commit's archives lie on the local disk until it is made.
COMMIT_BYTES = 5 * 10**9


class Upload(NamedTuple):
    """One file to send. `source` is its content, a local file, or a function that writes it to a given path."""

    path: str
    size: int
    source: bytes | Path | Callable[[Path], object]


def total_size(uploads: Iterable[Upload]) -> int:
    return sum(upload.size for upload in uploads)


@dataclass(frozen=True)
class PushPlan:
    """What a push sends and deletes. The card is the last upload, and `outdated` files are deleted after it."""

    uploads: Sequence[Upload]
    outdated: Sequence[str]
    # All that the dataset consists of afterwards.
    files: Collection[str]
    # The size of the repo's files before the outdated ones go.
    peak_bytes: int

    def upload_batches(self) -> list[list[Upload]]:
        """One for each commit."""
        batches: list[list[Upload]] = []
        for upload in self.uploads:
            if batches and _has_room(batches[-1], upload):
                batches[-1].append(upload)
            else:
                batches.append([upload])
        return batches

    def deletion_batches(self) -> list[Sequence[str]]:
        """One for each commit."""
        length = COMMIT_FILES - 1
        return [self.outdated[start : start + length] for start in range(0, len(self.outdated), length)]

    @property
    def commit_count(self) -> int:
        return len(self.upload_batches()) + len(self.deletion_batches())

    def warnings(self, private: bool) -> list[str]:
        warnings = []
        if self.commit_count > COMMITS_PER_HOUR:
            hours = (self.commit_count - 1) // COMMITS_PER_HOUR
            warnings.append(
                f"Warning: this takes {self.commit_count} commits, and the Hub allows {COMMITS_PER_HOUR} an hour, "
                f"so it lasts {hours} h or more. The push waits when it must, and goes on by itself."
            )
        if private and self.uploads and self.peak_bytes > FREE_PRIVATE_BYTES:
            warnings.append(
                f"Warning: the repo will hold {self.peak_bytes / 1e9:,.0f} GB, and a free account has "
                f"{FREE_PRIVATE_BYTES / 1e9:.0f} GB of private storage in all. Without a paid plan the Hub will stop "
                "the push: use a public repo, or push fewer videos."
            )
        return warnings

    def require_limits(self) -> None:
        files = set(map(PurePosixPath, self.files))
        folders = {folder for file in files for folder in file.parents if folder.name}
        entries_by_folder = Counter(entry.parent for entry in files | folders)
        largest_file = max((upload.size for upload in self.uploads), default=0)
        _require_under(REPO_FILES, "files", len(files))
        _require_under(FOLDER_ENTRIES, "entries in a folder", max(entries_by_folder.values()))
        _require_under(FILE_BYTES, "bytes in a file", largest_file)


def _has_room(batch: Sequence[Upload], upload: Upload) -> bool:
    return len(batch) + 1 < COMMIT_FILES and total_size(batch) + upload.size <= COMMIT_BYTES


def _require_under(limit: int, what: str, count: int) -> None:
    if count >= limit:
        raise UserError(f"The Hub takes under {limit:,} {what}, and this has {count:,}. Push a smaller build.")
