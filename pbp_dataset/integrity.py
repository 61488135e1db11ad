"""Telling a damaged table from a sound one.

A table is compared with its checksum. The first release wrote none, so its tables are compared with their config's
fingerprint. That takes seconds, so a success is remembered by the file's content.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.fingerprint import former_fingerprint
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import sha256_of
from pbp_core.support.layout import PLAYABLE

# A damaged Parquet file can raise any of these, depending on which byte it is.
TABLE_ERRORS = (pa.ArrowException, OSError, ValueError, TypeError, KeyError)
# What this process has checked, in case the cache cannot be written.
_checked: set[str] = set()


def damaged(*paths: Path, downloaded: bool) -> UserError:
    """The error for a dataset's file, or for several of which one at least is damaged."""
    names = " or ".join(map(str, paths))
    if not downloaded:
        return UserError(
            f"{names} is damaged. Copy it again, or repeat the `pbp build`, `import` or `pull` that made it."
        )
    # The Hub's cache holds links, and would only restore the link.
    targets = " and ".join(str(path.resolve()) for path in paths)
    return UserError(f"{names} is damaged. Delete {targets} to download it again; if that fails too, push it again.")


@contextmanager
def reading(path: Path, downloaded: bool) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Make it readable.") from None
    except TABLE_ERRORS:
        raise damaged(path, downloaded=downloaded) from None


def read_table(path: Path) -> pa.Table:
    """By its groups of rows, since one array can hold only 2 GB of text."""
    return pa.concat_tables(stored_groups(path))


def stored_groups(path: Path, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """Read without threads, which a forked DataLoader worker would not have."""
    with pq.ParquetFile(path) as file:
        for number in range(file.num_row_groups):
            yield file.read_row_group(number, columns, use_threads=False)


def built_columns(path: Path) -> list[str]:
    """Those that the fingerprint covers. The Hub's copy of a table has more."""
    return [name for name in pq.read_schema(path).names if not name.endswith(PLAYABLE)]


def stored_rows(path: Path, columns: Sequence[str] | None = None) -> Iterator[Row]:
    """By default with the columns as built."""
    for group in stored_groups(path, columns or built_columns(path)):
        yield from group.to_pylist()


def fingerprint_of(config: str, tables: Mapping[str, Path], downloaded: bool) -> str:
    """Returns the fingerprint of a whole config of format 1. `tables` has the file of each of its splits."""

    def rows_of(split: str) -> Iterator[Row]:
        with reading(tables[split], downloaded):
            yield from stored_rows(tables[split])

    return former_fingerprint(config, rows_of)


def agrees_with_pool(path: Path, pool: Mapping[str, Mapping[str, Any]]) -> bool:
    """A table of test points only repeats what the pool says of its queries and demonstrations."""
    for point in stored_rows(path):
        query: dict[str, Any] = dict(point)
        demonstrations = query.pop("demonstrations", None) or []
        related = query.pop("related", None)
        for recording in (query, *demonstrations):
            if recording is None:
                return False
            original = pool.get(recording.get("id", ""), {})
            if any(value != original.get(column) for column, value in recording.items()):
                return False
        if related != [shown["preference"] == query["preference"] for shown in demonstrations]:
            return False
    return True


def is_known_sound(path: Path) -> bool:
    key = _key(path)
    with suppress(OSError):
        return key in _checked or (_records() / key).exists()
    return False


def remember_sound(path: Path) -> None:
    """For a file without a checksum that has passed a slower check."""
    key = _key(path)
    _checked.add(key)
    with suppress(OSError):
        (_records() / key).touch()


def _key(path: Path) -> str:
    """The name says what the file should hold, so that one sound file cannot stand in for another."""
    return hashlib.sha256(f"{path.name} {sha256_of(path)}".encode()).hexdigest()


def _records() -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("pbp", "sound-files")
