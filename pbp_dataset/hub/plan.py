"""What a push will do, worked out without the network."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.errors import UserError
from pbp_core.support.layout import TABLES
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_dataset.build import card
from pbp_dataset.hub.archives import ARCHIVES, archive_size, packed, write_archive
from pbp_dataset.hub.index import Entry, digest, index_bytes
from pbp_dataset.hub.tables import with_players
from pbp_dataset.manifest import README, table_path
from pbp_dataset.reader import DatasetReader

# The Hub's documented limits; each must stay above the count.
REPO_FILES, FOLDER_ENTRIES, COMMIT_FILES, FILE_BYTES = 100_000, 10_000, 100, 20 * 10**9
COMMIT_BYTES = 5 * 10**9  # a commit's archives lie on the disk until it is made


class Upload(NamedTuple):
    """`source` is the content, a file, or a function that writes that file to the path given."""

    path: str
    size: int
    source: bytes | Path | Callable[[Path], object]


@dataclass(frozen=True)
class Published:
    """What a repo holds: each file's SHA-256 where the Hub tells it, the index of renders, and the card."""

    files: Mapping[str, str | None] = field(default_factory=dict)
    renders: Mapping[str, Entry] = field(default_factory=dict)
    card: str = ""


@dataclass(frozen=True)
class Plan:
    """`files` are all that the dataset then consists of. The card is the last upload, and `stale` files go after it."""

    uploads: Sequence[Upload]
    stale: Sequence[str]
    files: Collection[str]

    def commits(self) -> Iterator[list[Upload]]:
        batch: list[Upload] = []
        for upload in self.uploads:
            if batch and (len(batch) + 1 == COMMIT_FILES or sum(u.size for u in batch) + upload.size > COMMIT_BYTES):
                yield batch
                batch = []
            batch.append(upload)
        if batch:
            yield batch

    def require_limits(self) -> None:
        entries = {path for file in map(PurePosixPath, self.files) for path in (file, *file.parents[:-1])}
        for what, count, limit in [
            ("files", len(self.files), REPO_FILES),
            ("entries in a folder", max(Counter(entry.parent for entry in entries).values()), FOLDER_ENTRIES),
            ("bytes in a file", max((upload.size for upload in self.uploads), default=0), FILE_BYTES),
        ]:
            if count >= limit:
                raise UserError(f"The Hub takes under {limit:,} {what}, and this has {count:,}. Push a smaller build.")


def is_ours(path: str) -> bool:
    """Whether a push could have made this file."""
    folder, suffix = path.partition("/")[0], PurePosixPath(path).suffix
    kinds = (TABLES, ".parquet"), (ARCHIVES, ".tar")
    return (folder, suffix) in kinds or path.startswith(f"{TABLES}/catalogue-") or bool(RenderFile.parse(path))


def plan_push(dataset: DatasetReader, repo: str, local: Iterable[Entry], published: Published) -> Plan:
    """Renders are only ever added: those that the repo has stay, whether or not the folder still has them."""
    root, own = dataset.media_root, {entry.path: entry for entry in local}
    renders = _kept(published, own, set(dataset.recording_ids()))
    uploads = []
    for members in packed(entry for entry in own.values() if entry.path not in renders):
        uploads.append(
            Upload(members[0].archive, archive_size(members), partial(write_archive, root=root, members=members))
        )
        renders |= {member.path: member for member in members}
    loose = _loose(entry.name for entry in renders.values() if entry.path in own or entry.path in published.files)
    videos = [
        Upload(path, own[path].size, root / path)
        for path in sorted(name.path for name in loose)
        if path in own and published.files.get(path) != own[path].sha256
    ]

    players: dict[str, dict[str, str]] = defaultdict(dict)
    for name in sorted(loose):
        players[name.backend][name.id] = f"hf://datasets/{repo}@main/{name.path}"
    manifest = dataset.manifest.model_copy(deep=True)
    uploads += _tables(dataset, manifest.files, dict(sorted(players.items())))
    if renders:
        entries = sorted(renders.values())
        manifest.renders, index = f"{TABLES}/renders-{digest(*entries)}.parquet", index_bytes(entries)
        uploads.append(Upload(manifest.renders, len(index), index))
    for path, source in ((manifest.catalogue, dataset.file(manifest.catalogue)), (card.CLIP, card.clip())):
        uploads.append(Upload(path, source.stat().st_size, source))
    # Names carry a hash of the content, so a file that is there is the right one.
    uploads = videos + [upload for upload in uploads if upload.path not in published.files]

    text = card.render_card(root, dataset.manifest, manifest, repo, [entry.name for entry in renders.values()])
    if text != published.card:
        uploads.append(Upload(README, len(text.encode()), text.encode()))
    files = {README, card.CLIP, *manifest.paths, *(e.archive for e in renders.values()), *(n.path for n in loose)}
    return Plan(uploads, sorted(filter(is_ours, published.files.keys() - files)), files)


def _kept(published: Published, own: Mapping[str, Entry], ids: Collection[str]) -> dict[str, Entry]:
    """Less those of other builds, and those that the folder holds another version of."""
    kept = {}
    for path, entry in published.renders.items():
        name = entry.name
        notes = own.get(name._replace(kind=ANNOTATIONS).path, entry)
        same_take = (notes.renderer_version, notes.frames) == (entry.renderer_version, entry.frames)
        same_file = own.get(path, entry).sha256 == entry.sha256
        if name.id in ids and entry.archive in published.files and same_take and same_file:
            kept[path] = entry
    return kept


def _loose(names: Iterable[RenderFile]) -> list[RenderFile]:
    """The viewer plays only whole files, so each recording's egocentric video is also one, at its lowest rate."""
    fastest_first = sorted((name for name in names if name.kind == "ego"), key=lambda name: -name.fps)
    return list({(name.id, name.backend): name for name in fastest_first}.values())


def _tables(
    dataset: DatasetReader, files: dict[str, dict[str, str]], players: dict[str, dict[str, str]]
) -> Iterator[Upload]:
    """`files` is changed to name them."""
    edition = digest(players)
    for config, splits in files.items():
        for split, path in splits.items():
            source = dataset.file(path)
            if players and config in (*LEVELS, "pool"):
                splits[split] = table_path(config, split, f"{dataset.manifest.fingerprints[config]}-{edition}")
                yield Upload(splits[split], source.stat().st_size, partial(_write_table, source, players))
            else:
                yield Upload(path, source.stat().st_size, source)


def _write_table(source: Path, players: Mapping[str, Mapping[str, str]], target: Path) -> None:
    target.write_bytes(with_players(source, players))
