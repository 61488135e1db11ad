"""A repo on the Hub, as a push sees it."""

import time
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import CommitInfo, CommitOperation, HfApi, RepoFile, get_token

from pbp_core.support.errors import UserError
from pbp_core.support.progress import notice
from pbp_dataset.hub_errors import explaining_hub_errors, rate_limit_wait
from pbp_dataset.manifest import README

# The limit on commits lifts within an hour. One that outlasts this is of another kind, and needs the user.
MAX_WAIT_SECONDS = 3 * 3600


class HubRepo:
    """A repo to push to, made if need be. Each commit builds on the last, so that two pushes cannot undo each other."""

    def __init__(self, name: str, repo_type: str, public: bool) -> None:
        if not get_token():
            raise UserError("Pushing needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
        self.name = name
        self.commits_made = 0
        self._type = repo_type
        self._should_be_public = public
        self._api = HfApi()

        self.existed = self._api.repo_exists(name, repo_type=repo_type)
        sdk = "static" if repo_type == "space" else None
        self._api.create_repo(name, repo_type=repo_type, private=not public, exist_ok=True, space_sdk=sdk)
        info = self._api.repo_info(name, repo_type=repo_type)
        if not public and not info.private:
            raise UserError(f"{name} is public. Pass --public to push to it, or choose another name.")
        self.is_private = bool(info.private)
        self.head = info.sha

        tree = self._api.list_repo_tree(name, recursive=True, revision=self.head, repo_type=repo_type)
        files = [entry for entry in tree if isinstance(entry, RepoFile) and entry.path != ".gitattributes"]
        # Each file's SHA-256, which the Hub tells only for large files.
        self.files = {file.path: file.lfs.sha256 if file.lfs else None for file in files}
        self.sizes = {file.path: file.size for file in files}
        self.card = self.download(README).read_text("utf-8-sig", errors="replace") if README in self.files else ""

    def download(self, path: str) -> Path:
        return Path(self._api.hf_hub_download(self.name, path, repo_type=self._type, revision=self.head))

    def commit(self, operations: Sequence[CommitOperation], message: str) -> None:
        with explaining_hub_errors(self.name):
            commit = self._commit_when_allowed(operations, message)
        if commit.oid != self.head:  # the client makes no commit that would change nothing
            self.commits_made += 1
        self.head = commit.oid

    def make_public_if_asked(self) -> None:
        if self._should_be_public and self.is_private:
            with explaining_hub_errors(self.name):
                self._api.update_repo_settings(self.name, private=False, repo_type=self._type)

    def _commit_when_allowed(self, operations: Sequence[CommitOperation], message: str) -> CommitInfo:
        """Wait out rate limits. The client marks the files that it has uploaded, and does not send them again."""
        waited = 0
        while True:
            try:
                return self._api.create_commit(
                    self.name, operations, commit_message=message, repo_type=self._type, parent_commit=self.head
                )
            except Exception as error:
                seconds = rate_limit_wait(error)
                if seconds is None or waited + seconds > MAX_WAIT_SECONDS:
                    raise
            notice(f"The Hub's rate limit was reached. Waiting {seconds} seconds, then going on.")
            time.sleep(seconds + 1)  # the Hub rounds to whole seconds
            waited += seconds
