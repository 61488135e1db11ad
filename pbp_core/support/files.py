"""Writing files so that an interruption never leaves half of one, and hashing them."""

import errno
import hashlib
import uuid
from functools import lru_cache
from pathlib import Path

from pbp_core.support.errors import UserError

# Begins the name of a file that is still being written.
PARTIAL = ".partial-"


def write_bytes(path: Path, content: bytes) -> None:
    """Writes a file whole or not at all, and makes its folder. A failure is a `UserError` with the remedy."""
    temporary = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(content)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Make that place writable"
        raise UserError(f"Cannot write {path}: {error.strerror}. {remedy}, and run the same command again.") from None


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(path: Path) -> str:
    """Returns a short hash of a file, or of the files that lie directly in a folder, as a checkpoint's do."""
    files = sorted(file for file in path.iterdir() if file.name[0] != ".") if path.is_dir() else [path]
    hashes = [_cached_sha256(file.resolve(), file.stat().st_ctime_ns) for file in files if file.is_file()]
    return hashlib.sha256(" ".join(hashes).encode()).hexdigest()[:16]


@lru_cache
def _cached_sha256(path: Path, changed_at: int) -> str:
    return sha256_of(path)
