"""A checksum inside each rendered file, so that it goes wherever the file is copied.

The seal is an MP4 `free` box with the SHA-256 of the rest of the file. In a video it comes last, where players skip it.
In annotations it comes just before the Parquet footer, where no offset points. The first release wrote no seals.
"""

import hashlib
from pathlib import Path

from pbp_core.support.files import write_bytes

_LABEL = b"pbp-sha256:"
_BOX_HEADER_BYTES = 8  # the box's length, then its type
_SEAL_BYTES = _BOX_HEADER_BYTES + len(_LABEL) + 64
_BOX_HEADER = _SEAL_BYTES.to_bytes(4) + b"free"
_PARQUET_END_BYTES = 8  # the footer's length, then `PAR1`


def add_checksum(path: Path) -> None:
    """Only for a file that was just rendered, since a seal vouches for whatever it finds."""
    content = path.read_bytes()
    if not has_checksum(path, content):
        position = _end_of_seal(path, content)
        write_bytes(path, content[:position] + _seal_for(content) + content[position:])


def has_checksum(path: Path, content: bytes) -> bool:
    """Either of its two marks will do, so that damage to one does not make the file pass for unsealed."""
    end = _end_of_seal(path, content)
    seal = content[end - _SEAL_BYTES : end]
    return seal.startswith(_BOX_HEADER) or seal.startswith(_LABEL, _BOX_HEADER_BYTES)


def is_intact(path: Path, content: bytes) -> bool:
    """Whether a file matches its seal. One without a seal need only be complete."""
    if not has_checksum(path, content):
        return _is_complete_video(content) if path.suffix == ".mp4" else content.endswith(b"PAR1")
    end = _end_of_seal(path, content)
    start = end - _SEAL_BYTES
    return content[start:end] == _seal_for(content[:start] + content[end:])


def _seal_for(content: bytes) -> bytes:
    return _BOX_HEADER + _LABEL + hashlib.sha256(content).hexdigest().encode()


def _end_of_seal(path: Path, content: bytes) -> int:
    if path.suffix == ".mp4":
        return len(content)
    footer_bytes = int.from_bytes(content[-_PARQUET_END_BYTES:-4], "little")
    return len(content) - _PARQUET_END_BYTES - footer_bytes


def _is_complete_video(content: bytes) -> bool:
    """An MP4 is a run of boxes, of which `moov` is written last."""
    position = 0
    box_types = set()
    while position < len(content):
        length = int.from_bytes(content[position : position + 4])
        if length < _BOX_HEADER_BYTES:
            return False
        box_types.add(content[position + 4 : position + _BOX_HEADER_BYTES])
        position += length
    return position == len(content) and b"moov" in box_types
