"""Sending a dataset, or the metric's Space, to the Hub."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from filelock import FileLock
from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, get_token

from pbp_core.support.errors import UserError
from pbp_core.support.layout import WORKSHOP
from pbp_core.support.progress import progress
from pbp_dataset.build.card import CLIP
from pbp_dataset.hub.index import Entry, read_index
from pbp_dataset.hub.plan import COMMIT_FILES, Plan, Published, Upload, is_ours, plan_push
from pbp_dataset.hub_errors import talking_to_hub
from pbp_dataset.manifest import README, Manifest
from pbp_dataset.reader import HUB_ID, DatasetReader
from pbp_dataset.renders import survey


def require_repo_id(repo: str) -> None:
    if not HUB_ID.fullmatch(repo):
        raise UserError(f"{repo!r} is no Hub id. Give it as user/name, in letters, digits, - and _.")


def dry_run(dataset: DatasetReader, repo: str) -> Plan:
    """The plan for an empty repo. Nothing is hashed, so archives will get other names."""
    plan = plan_push(dataset, repo, _local(dataset, repo, hashed=False), Published())
    plan.require_limits()
    return plan


def push(dataset: DatasetReader, repo: str, public: bool, say: Callable[[str], None]) -> int:
    """The number of commits made."""
    entries, staging = _local(dataset, repo, hashed=True), dataset.media_root / WORKSHOP / "push"
    with FileLock(f"{staging}.lock"):
        with talking_to_hub(repo):
            remote = Remote(repo, "dataset", public)
            published = _published(remote)
        plan = plan_push(dataset, repo, entries, published)
        plan.require_limits()
        commits = list(plan.commits())
        for number, uploads in enumerate(commits, 1):
            say(
                f"Commit {number} of {len(commits)}: {len(uploads)} files, {sum(u.size for u in uploads) / 1e6:,.0f} MB"
            )
            try:
                staging.mkdir(exist_ok=True)
                remote.commit(list(_staged(uploads, staging)), f"Add {len(uploads)} files")
            except OSError as error:
                raise UserError(f"Cannot prepare the upload: {error}. Mend that, and run this again.") from None
            finally:
                shutil.rmtree(staging, ignore_errors=True)
        for start in range(0, len(plan.stale), COMMIT_FILES - 1):
            paths = plan.stale[start : start + COMMIT_FILES - 1]
            remote.commit([CommitOperationDelete(path) for path in paths], "Remove files that the card no longer names")
        remote.finish()
    return remote.commits


def push_space(repo: str, files: Mapping[str, str], mark: str, public: bool) -> int:
    """A Space that exists must be empty, or have `mark` in its card."""
    with talking_to_hub(repo):
        remote = Remote(repo, "space", public)
        # The Hub starts a new Space off with files of its own.
        if remote.existed and remote.files and mark not in remote.card:
            raise UserError(f"The Space {repo} exists and is not PbP's metric. Choose another name.")
    remote.commit([CommitOperationAdd(path, text.encode()) for path, text in files.items()], "Add the metric")
    remote.finish()
    return remote.commits


class Remote:
    """A repo, made if need be. Each commit builds on the last, so that two pushes cannot undo each other."""

    def __init__(self, repo: str, kind: str, public: bool) -> None:
        if not get_token():
            raise UserError("Pushing needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
        self.repo, self.kind, self.api, self.commits = repo, kind, HfApi(), 0
        self.existed = self.api.repo_exists(repo, repo_type=kind)
        sdk = "static" if kind == "space" else None
        self.api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True, space_sdk=sdk)
        info = self.api.repo_info(repo, repo_type=kind)
        if not public and not info.private:
            raise UserError(f"{repo} is public. Pass --public to push to it, or choose another name.")
        self.head, self._opening = info.sha, public and info.private
        tree = self.api.list_repo_tree(repo, recursive=True, revision=self.head, repo_type=kind)
        self.files = {file.path: file.lfs.sha256 if file.lfs else None for file in tree if isinstance(file, RepoFile)}
        self.files.pop(".gitattributes", None)
        self.card = self.download(README).read_text("utf-8-sig", errors="replace") if README in self.files else ""

    def download(self, path: str) -> Path:
        return Path(self.api.hf_hub_download(self.repo, path, repo_type=self.kind, revision=self.head))

    def commit(self, operations: Sequence[CommitOperation], message: str) -> None:
        with talking_to_hub(self.repo):
            made = self.api.create_commit(
                self.repo, operations, commit_message=message, repo_type=self.kind, parent_commit=self.head
            )
        self.commits += made.oid != self.head
        self.head = made.oid

    def finish(self) -> None:
        if self._opening:
            with talking_to_hub(self.repo):
                self.api.update_repo_settings(self.repo, private=False, repo_type=self.kind)


def _published(remote: Remote) -> Published:
    manifest = Manifest.from_readme(remote.card)
    if not manifest and not all(is_ours(path) or path == CLIP for path in remote.files):
        raise UserError(f"{remote.repo} exists and is not a PbP dataset. Choose another name.")
    index = manifest and manifest.renders
    return Published(remote.files, read_index(remote.download(index)) if index else {}, remote.card)


def _local(dataset: DatasetReader, repo: str, hashed: bool) -> list[Entry]:
    require_repo_id(repo)
    if dataset.hub_revision:
        raise UserError(f"--data must be a folder here. Run `pbp pull {dataset.name}` first.")
    found, entries = survey(dataset), []
    for name, fault in found.faults.items():
        raise UserError(f"{name.path} {fault}. Delete it and render it again; `pbp verify` lists all such files.")
    with progress("Reading videos", len(found.sound)) as advance:
        for name, take in found.sound.items():
            with (dataset.media_root / name.path).open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest() if hashed else ""
                entries.append(Entry(name.path, file.seek(0, 2), checksum, *take))
            advance(1)
    return entries


def _staged(uploads: Sequence[Upload], staging: Path) -> Iterator[CommitOperationAdd]:
    for path, _, source in uploads:
        staged = staging / path.replace("/", "-")
        if callable(source):
            source(staged)
        yield CommitOperationAdd(path, staged if callable(source) else source)
