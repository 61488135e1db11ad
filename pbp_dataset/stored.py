"""A built dataset, in a folder or on the Hub."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.catalogue import Catalogue
from pbp_core.errors import UserError, require_choice
from pbp_dataset.manifest import README, Manifest

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass
class Stored:
    """`name` is a folder's absolute path or, with `hub_revision`, a Hub id."""

    name: str
    hub_revision: str | None = None

    @classmethod
    def open(cls, data: str | os.PathLike[str]) -> "Stored":
        folder = Path(data).expanduser()
        if (folder / README).is_file():
            return cls(str(folder.resolve()))
        if isinstance(data, str) and _HUB_ID.fullmatch(data) and not folder.parent.exists():
            return cls(data, _hub_revision(data))
        raise UserError(f"There is no dataset at {data}. Run `{_build_command(data)}` first.")

    @cached_property
    def manifest(self) -> Manifest:
        manifest = Manifest.from_readme(self.file(README).read_text(encoding="utf-8-sig"))
        if manifest is None:
            raise UserError(f"{self.name} is not a PbP dataset. Run `pbp build`, or name another with --data.")
        return manifest

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.model_validate_json(self.file(self.manifest.catalogue).read_bytes())

    def file(self, path: str) -> Path:
        if self.hub_revision:
            from huggingface_hub import hf_hub_download

            return Path(hf_hub_download(self.name, path, repo_type="dataset", revision=self.hub_revision))
        if not Path(self.name, path).is_file():
            raise UserError(f"{self.name} lacks {path}. Run `{_build_command(self.name)}` again.")
        return Path(self.name, path)

    def require(self, config: str, split: str | None) -> None:
        require_choice("config", config, self.manifest.files)
        if split is not None:
            require_choice("split", split, self.manifest.files[config])

    def rows(self, config: str, split: str, columns: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        self.require(config, split)
        path = self.file(self.manifest.files[config][split])
        try:
            for batch in pq.ParquetFile(path).iter_batches(1000, columns=columns):
                yield from batch.to_pylist()
        except (pa.ArrowException, OSError):
            raise UserError(f"{path} is damaged. Run `{_build_command(self.name)}` again.") from None


def _build_command(data: str | os.PathLike[str]) -> str:
    return "pbp build" if Path(data).resolve() == Path("pbp").resolve() else f"pbp build --data {data}"


def _hub_revision(repo: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        readme = hf_hub_download(repo, README, repo_type="dataset")
    except OSError as error:
        raise UserError(
            f"{repo} is no folder, and the Hub did not serve it ({type(error).__name__}). "
            f"Check the name and your login, or run `{_build_command(repo)}`."
        ) from None
    return Path(readme).parent.name  # the cache names a snapshot after its commit
