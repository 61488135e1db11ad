"""Sending a dataset, or the metric's Space, to the Hub."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock
from huggingface_hub import CommitOperationAdd, CommitOperationDelete

from pbp_core.support.errors import UserError
from pbp_core.support.files import sha256_of
from pbp_core.support.layout import SCRATCH
from pbp_core.support.progress import notice, progress
from pbp_dataset import frame_tables
from pbp_dataset.build.card import FIGURES
from pbp_dataset.hub.index import IndexedRender, read_index
from pbp_dataset.hub.plan import RepoContents, could_be_pushed, plan_push
from pbp_dataset.hub.repo import HubRepo
from pbp_dataset.hub.uploads import PushPlan, Upload, total_size
from pbp_dataset.hub_errors import explaining_hub_errors
from pbp_dataset.manifest import README, Manifest
from pbp_dataset.reader import HUB_ID, DatasetReader
from pbp_dataset.render_checks import survey_renders


def require_repo_id(name: str) -> None:
    if not HUB_ID.fullmatch(name):
        raise UserError(f"{name!r} is no Hub id. Give it as user/name, in letters, digits, - and _.")


def dry_run(dataset: DatasetReader, name: str) -> PushPlan:
    """The plan for an empty repo. Videos are not hashed, so archives will get other names."""
    require_repo_id(name)
    plan = plan_push(dataset, name, _local_renders(dataset, hashed=False), RepoContents())
    plan.require_limits()
    return plan


def push(dataset: DatasetReader, name: str, public: bool, say: Callable[[str], None]) -> int:
    """Returns the number of commits made."""
    require_repo_id(name)
    renders = _local_renders(dataset, hashed=True)
    staging = dataset.media_root / SCRATCH / "push"
    with FileLock(f"{staging}.lock"):
        with explaining_hub_errors(name):
            repo = HubRepo(name, "dataset", public)
            contents = _contents_of(repo, dataset)
        plan = plan_push(dataset, name, renders, contents)
        plan.require_limits()
        for warning in plan.warnings(repo.is_private):
            notice(warning)
        if contents.frames and dataset.manifest.frames and contents.frames.of != dataset.manifest.frames.of:
            say(f"The repo's config frames has {contents.frames.of}. This replaces it.")
        batches = plan.upload_batches()
        for number, uploads in enumerate(batches, 1):
            say(f"Commit {number} of {len(batches)}: {len(uploads)} files, {total_size(uploads) / 1e6:,.0f} MB")
            _commit_uploads(repo, uploads, staging)
        for paths in plan.deletion_batches():
            repo.commit([CommitOperationDelete(path) for path in paths], "Remove files that the card no longer names")
        repo.make_public_if_asked()
    return repo.commits_made


def push_space(name: str, files: Mapping[str, str], mark: str, public: bool) -> int:
    """Returns the number of commits made. A Space that exists must be empty, or have `mark` in its card."""
    with explaining_hub_errors(name):
        repo = HubRepo(name, "space", public)
    # The Hub starts a new Space off with files of its own.
    if repo.existed and repo.files and mark not in repo.card:
        raise UserError(f"The Space {name} exists and is not PbP's metric. Choose another name.")
    repo.commit([CommitOperationAdd(path, text.encode()) for path, text in files.items()], "Add the metric")
    repo.make_public_if_asked()
    return repo.commits_made


def _contents_of(repo: HubRepo, dataset: DatasetReader) -> RepoContents:
    manifest = Manifest.from_readme(repo.card, f"the {README} of {repo.name}")
    if manifest is None:
        # An interrupted first push leaves files, but no card.
        if not all(could_be_pushed(path) or path in FIGURES for path in repo.files):
            raise UserError(f"{repo.name} exists and is not a PbP dataset. Choose another name.")
        return RepoContents(repo.files, card=repo.card, sizes=repo.sizes)
    renders = read_index(repo.download(manifest.renders)) if manifest.renders else {}
    frames = manifest.frames if dataset.manifest.can_list_frames_of(manifest) else None
    ids = frame_tables.read_index(DatasetReader(repo.name, repo.head), frames.index) if frames else {}
    return RepoContents(repo.files, renders, repo.card, manifest.checksums, repo.sizes, frames, ids)


def _local_renders(dataset: DatasetReader, hashed: bool) -> list[IndexedRender]:
    if dataset.hub_revision:
        raise UserError(f"--data must be a folder here. Run `pbp pull {dataset.name}` first.")
    dataset.require_sound()
    survey = survey_renders(dataset)
    if survey.faults:
        file, fault = next(iter(survey.faults.items()))
        raise UserError(f"{file.path} {fault}. Delete it and render it again; `pbp verify` lists all such files.")
    renders = []
    with progress("Reading videos", len(survey.sound)) as advance:
        for file, version in survey.sound.items():
            path = dataset.media_root / file.path
            checksum = sha256_of(path) if hashed else ""
            renders.append(IndexedRender(file.path, path.stat().st_size, checksum, version.renderer, version.frames))
            advance(1)
    return renders


def _commit_uploads(repo: HubRepo, uploads: Sequence[Upload], staging: Path) -> None:
    try:
        staging.mkdir(exist_ok=True)
        repo.commit([_stage(upload, staging) for upload in uploads], f"Add {len(uploads)} files")
    except OSError as error:
        raise UserError(f"Cannot prepare the upload: {error}. Mend that, and run this again.") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _stage(upload: Upload, staging: Path) -> CommitOperationAdd:
    if not callable(upload.source):
        return CommitOperationAdd(upload.path, upload.source)
    staged = staging / upload.path.replace("/", "-")
    upload.source(staged)
    return CommitOperationAdd(upload.path, staged)
