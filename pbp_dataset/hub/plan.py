"""What a push will do, worked out without the network."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from pbp_core.support.errors import UserError
from pbp_core.support.layout import TABLES
from pbp_core.support.media import RenderFile
from pbp_core.tracks import track_of
from pbp_dataset import frame_tables
from pbp_dataset.build import card
from pbp_dataset.hub.archives import ARCHIVES, archive_size, pack, write_archive
from pbp_dataset.hub.index import IndexedRender, index_bytes, index_path, short_hash
from pbp_dataset.hub.tables import VideoAddresses, with_playable_columns
from pbp_dataset.hub.uploads import PushPlan, Upload
from pbp_dataset.manifest import FRAMES, README, FrameTables, Manifest
from pbp_dataset.reader import DatasetReader

RendersByPath = Mapping[str, IndexedRender]


@dataclass(frozen=True)
class RepoContents:
    """What a repo holds before a push."""

    # Each file's SHA-256, where the Hub tells it.
    files: Mapping[str, str | None] = field(default_factory=dict)
    renders: RendersByPath = field(default_factory=dict)
    card: str = ""
    # The checksums that its card gives for the tables.
    checksums: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)
    # Its config `frames` and the ids there, if it is of the recordings that are pushed.
    frames: FrameTables | None = None
    ids_with_frames: Collection[str] = ()

    def has_sound(self, table: str) -> bool:
        return table in self.checksums and self.files.get(table) == self.checksums[table]


def could_be_pushed(path: str) -> bool:
    """Whether a push could have made this file of a repo."""
    suffix = PurePosixPath(path).suffix
    if path.startswith(f"{TABLES}/"):
        return suffix == ".parquet" or path.startswith(f"{TABLES}/catalogue-")
    if path.startswith(f"{FRAMES}/"):
        return suffix == ".parquet"
    if path.startswith(f"{ARCHIVES}/"):
        return suffix == ".tar"
    return RenderFile.parse(path) is not None


def plan_push(
    dataset: DatasetReader, repo: str, local_renders: Iterable[IndexedRender], in_repo: RepoContents
) -> PushPlan:
    """Renders are only ever added: those that the repo has stay, whether or not the folder still has them."""
    root = dataset.media_root
    local = {render.path: render for render in local_renders}
    kept = _renders_to_keep(in_repo, local, set(dataset.recording_ids()))
    new_archives = list(pack(render for render in local.values() if render.path not in kept))
    renders = sorted([*kept.values(), *(member for members in new_archives for member in members)])
    playable = _playable_videos(
        render.file for render in renders if render.path in local or render.path in in_repo.files
    )

    manifest = dataset.manifest.model_copy(deep=True)
    tables = _table_uploads(dataset, manifest, _addresses(repo, playable), in_repo)
    others = [_file_upload(manifest.catalogue, dataset.catalogue_file())]
    others += [_file_upload(name, card.figure(name)) for name in card.FIGURES]
    if renders:
        manifest.renders = index_path(renders)
        others.append(_content_upload(manifest.renders, index_bytes(renders)))
    others += _frame_uploads(dataset, in_repo)
    manifest.frames = manifest.frames or in_repo.frames
    archives = [_archive_upload(root, members) for members in new_archives]

    uploads = _changed_videos(root, playable, local, in_repo) + tables
    # These names carry a hash of the content, so a file that is there is the right one.
    uploads += [upload for upload in (*archives, *others) if upload.path not in in_repo.files]
    new_card = card.render_card(root, dataset.manifest, manifest, repo, [render.file for render in renders])
    if new_card != in_repo.card:
        uploads.append(_content_upload(README, new_card.encode()))

    files = {README, *card.FIGURES, *manifest.paths, *(manifest.frames.paths if manifest.frames else ())}
    files.update(render.archive for render in renders)
    files.update(video.path for video in playable)
    outdated = sorted(path for path in in_repo.files if path not in files and could_be_pushed(path))
    sizes = dict(in_repo.sizes) | {upload.path: upload.size for upload in uploads}
    return PushPlan(uploads, outdated, files, peak_bytes=sum(sizes.values()))


def _renders_to_keep(in_repo: RepoContents, local: RendersByPath, recording_ids: Collection[str]) -> RendersByPath:
    """The repo's renders, less those of other builds, and those that the folder holds another version of."""
    kept = {}
    for path, pushed in in_repo.renders.items():
        file = pushed.file
        annotations = local.get(file.annotations.path, pushed)
        same_version = annotations.renderer_version == pushed.renderer_version and annotations.frames == pushed.frames
        same_content = local.get(path, pushed).sha256 == pushed.sha256
        if file.id in recording_ids and pushed.archive in in_repo.files and same_version and same_content:
            kept[path] = pushed
    return kept


def _playable_videos(files: Iterable[RenderFile]) -> list[RenderFile]:
    """The viewer plays only whole files, so each egocentric video is also sent as one, at its lowest rate."""
    lowest_rate: dict[tuple[str, str], RenderFile] = {}
    for file in sorted(files, key=lambda file: file.fps):
        if file.kind == "ego":
            lowest_rate.setdefault((file.id, file.backend), file)
    return sorted(lowest_rate.values())


def _addresses(repo: str, playable: Iterable[RenderFile]) -> VideoAddresses:
    addresses: dict[str, dict[str, str]] = defaultdict(dict)
    for video in playable:
        addresses[video.backend][video.id] = f"hf://datasets/{repo}@main/{video.path}"
    return dict(sorted(addresses.items()))


def _changed_videos(
    root: Path, playable: Iterable[RenderFile], local: RendersByPath, in_repo: RepoContents
) -> list[Upload]:
    videos = sorted(local[video.path] for video in playable if video.path in local)
    changed = [video for video in videos if in_repo.files.get(video.path) != video.sha256]
    return [Upload(video.path, video.size, root / video.path) for video in changed]


def _table_uploads(
    dataset: DatasetReader, manifest: Manifest, addresses: VideoAddresses, in_repo: RepoContents
) -> list[Upload]:
    """The tables that the repo lacks. `manifest` is changed to the names and checksums that they will have there."""
    edition = short_hash(repr((addresses,)))
    manifest.checksums = {}
    uploads = []
    for config, splits in manifest.files.items():
        lists_recordings = track_of(config).has_video and config != "preferences"
        is_playable = bool(addresses) and lists_recordings
        for split in splits:
            source = dataset.table_file(config, split)
            if is_playable:
                splits[split] = manifest.table_path(config, split, edition)
            path = splits[split]
            if in_repo.has_sound(path):
                manifest.checksums[path] = in_repo.checksums[path]
                continue
            with dataset.reading(source):
                content = with_playable_columns(source, addresses) if is_playable else source.read_bytes()
            manifest.checksums[path] = hashlib.sha256(content).hexdigest()
            if in_repo.files.get(path) != manifest.checksums[path]:
                uploads.append(_content_upload(path, content))
    return uploads


def _frame_uploads(dataset: DatasetReader, in_repo: RepoContents) -> list[Upload]:
    """Returns the files of the folder's config `frames`. They replace the repo's, so they must not lack any of it."""
    own = dataset.manifest.frames
    if own is None:
        return []
    if in_repo.frames and in_repo.frames.of == own.of:
        own_ids = frame_tables.read_index(dataset, own.index)
        if lacking := sum(name not in own_ids for name in in_repo.ids_with_frames):
            raise UserError(f"This folder lacks the frames of {lacking} recordings of the repo. Run `pbp pull` first.")
    return [_file_upload(path, frame_tables.checked_file(dataset, path)) for path in own.paths]


def _archive_upload(root: Path, members: list[IndexedRender]) -> Upload:
    return Upload(members[0].archive, archive_size(members), partial(write_archive, root=root, members=members))


def _file_upload(path: str, source: Path) -> Upload:
    return Upload(path, source.stat().st_size, source)


def _content_upload(path: str, content: bytes) -> Upload:
    return Upload(path, len(content), content)
