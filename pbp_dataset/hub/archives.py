"""Plain tar files of renders, whose layout is known before they are written."""

import tarfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pbp_dataset.hub.index import Entry, digest

ARCHIVES = "archives"
ARCHIVE_BYTES = 2 * 10**9


def packed(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """The members of each archive, placed. An archive holds one kind of file, so that a view can be fetched alone."""

    def shelf(entry: Entry) -> str:
        name = entry.name
        return f"{ARCHIVES}/{name.backend}-{name.fps}fps-{name.kind}"

    for stem, alike in groupby(sorted(entries, key=lambda entry: (shelf(entry), entry.path)), shelf):
        members: list[Entry] = []
        for entry in alike:
            if members and _end(members) + entry.size > ARCHIVE_BYTES:
                yield _named(stem, members)
                members = []
            members.append(entry._replace(offset=_end(members) + tarfile.BLOCKSIZE))
        yield _named(stem, members)


def _end(members: Sequence[Entry]) -> int:
    return members[-1].offset + members[-1].size + -members[-1].size % tarfile.BLOCKSIZE if members else 0


def _named(stem: str, members: Sequence[Entry]) -> list[Entry]:
    archive = f"{stem}-{digest(*members)}.tar"
    return [member._replace(archive=archive) for member in members]


def archive_size(members: Sequence[Entry]) -> int:
    closed = _end(members) + 2 * tarfile.BLOCKSIZE
    return closed + -closed % tarfile.RECORDSIZE


def write_archive(path: Path, root: Path, members: Sequence[Entry]) -> None:
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:
        for member in members:
            header = tarfile.TarInfo(member.path)  # with no owner or time, so the same files give the same bytes
            header.size = member.size
            with (root / member.path).open("rb") as file:
                archive.addfile(header, file)
