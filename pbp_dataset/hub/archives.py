"""Plain tar files of renders, whose layout is known before they are written."""

import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pbp_dataset.hub.index import IndexedRender, hash_of_renders

ARCHIVES = "archives"
ARCHIVE_BYTES = 2 * 10**9


def pack(renders: Iterable[IndexedRender]) -> Iterator[list[IndexedRender]]:
    """The members of each archive, with their `archive` and `offset` filled in.

    An archive holds one kind of file, so that a view can be fetched alone.
    """
    by_prefix = defaultdict(list)
    for render in sorted(renders):
        file = render.file
        by_prefix[f"{ARCHIVES}/{file.backend}-{file.fps}fps-{file.kind}"].append(render)
    for prefix in sorted(by_prefix):
        members: list[IndexedRender] = []
        for render in by_prefix[prefix]:
            if members and _bytes_used(members) + render.size > ARCHIVE_BYTES:
                yield _with_archive_name(prefix, members)
                members = []
            after_header = _bytes_used(members) + tarfile.BLOCKSIZE
            members.append(render._replace(offset=after_header))
        yield _with_archive_name(prefix, members)


def archive_size(members: Sequence[IndexedRender]) -> int:
    end_marker = 2 * tarfile.BLOCKSIZE
    return _round_up(_bytes_used(members) + end_marker, tarfile.RECORDSIZE)


def write_archive(path: Path, root: Path, members: Sequence[IndexedRender]) -> None:
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:
        for member in members:
            header = tarfile.TarInfo(member.path)  # with no owner or time, so the same files give the same bytes
            header.size = member.size
            with (root / member.path).open("rb") as file:
                archive.addfile(header, file)


def _bytes_used(members: Sequence[IndexedRender]) -> int:
    if not members:
        return 0
    last = members[-1]
    return last.offset + _round_up(last.size, tarfile.BLOCKSIZE)


def _round_up(size: int, block: int) -> int:
    return (size + block - 1) // block * block


def _with_archive_name(prefix: str, members: Sequence[IndexedRender]) -> list[IndexedRender]:
    archive = f"{prefix}-{hash_of_renders(members)}.tar"
    return [member._replace(archive=archive) for member in members]
