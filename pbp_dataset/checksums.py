"""A checksum inside each rendered file, so that it goes wherever the file is copied.

It is an MP4 `free` box with the SHA-256 of the rest of the file. In a video it comes last, where players skip it.
In annotations it comes just before the Parquet footer, where no offset points.
The first release wrote none, and only this module knows that.
"""

import hashlib
from importlib.util import find_spec
from pathlib import Path

from pbp_core.support.files import write_bytes
from pbp_dataset.integrity import is_known_sound, remember_sound

_LABEL = b"pbp-sha256:"
_BOX_HEADER_BYTES = 8  # the box's length, then its type
_BOX_BYTES = _BOX_HEADER_BYTES + len(_LABEL) + 64
_BOX_HEADER = _BOX_BYTES.to_bytes(4) + b"free"
_PARQUET_END_BYTES = 8  # the footer's length, then `PAR1`


def write_with_checksum(path: Path, content: bytes) -> None:
    position = _end_of_box(path, content)
    write_bytes(path, content[:position] + _box_for(content) + content[position:])


def is_intact(path: Path) -> bool:
    """Returns whether a video or its annotations are as they were written."""
    content = path.read_bytes()
    end = _end_of_box(path, content)
    box = content[end - _BOX_BYTES : end]
    # Either of its two marks will do, so that damage to one does not make the file pass for one without a checksum.
    if box.startswith(_BOX_HEADER) or box.startswith(_LABEL, _BOX_HEADER_BYTES):
        return box == _box_for(content[: end - _BOX_BYTES] + content[end:])
    if path.suffix != ".mp4":
        return content.endswith(b"PAR1")
    return _is_complete_video(content) and (not find_spec("av") or is_known_sound(path) or _decodes(path))


def _box_for(content: bytes) -> bytes:
    return _BOX_HEADER + _LABEL + hashlib.sha256(content).hexdigest().encode()


def _end_of_box(path: Path, content: bytes) -> int:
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


def _decodes(path: Path) -> bool:
    """Without a checksum, only decoding can show a changed bit. That is slow, so a success is remembered."""
    import av

    try:
        with av.open(path, format="mp4", metadata_errors="replace") as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_count = 1
            stream.codec_context.options = {"err_detect": "explode"}  # by default the decoder conceals errors
            if sum(not frame.is_corrupt for frame in container.decode(stream)) != stream.frames:
                return False
    except (av.FFmpegError, IndexError, AttributeError):  # the last, for a stream of no known codec
        return False
    remember_sound(path)
    return True
