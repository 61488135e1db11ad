"""A built dataset, in a folder or on the Hub."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
        with _reading(path):
            for batch in pq.ParquetFile(path).iter_batches(1000, columns=columns):
                yield from batch.to_pylist()

    def recording_ids(self) -> list[str]:
        return list(self._pool()[1])

    def recording(self, recording_id: str) -> dict[str, Any]:
        """What it takes to draw a recording of the pool."""
        table, positions = self._pool()
        position = positions.get(str(recording_id).strip().lower())
        if position is None:
            raise UserError(f"{self.name} has no recording {recording_id!r}. Take an id from a row or demonstration.")
        row: dict[str, Any] = table.slice(position, 1).to_pylist()[0]
        return row

    def _pool(self) -> tuple[pa.Table, dict[str, int]]:
        return _indexed(tuple(map(self.file, self.manifest.files["pool"].values())))

    @property
    def media_root(self) -> Path:
        """Where renders are kept: in the dataset's folder or, for one on the Hub, in the assets cache."""
        if not self.hub_revision:
            return Path(self.name)
        from huggingface_hub import cached_assets_path

        return cached_assets_path("pbp", self.name)


@lru_cache(maxsize=2)
def _indexed(paths: tuple[Path, ...]) -> tuple[pa.Table, dict[str, int]]:
    """Safe to keep, since a file's name carries its fingerprint."""
    tables = []
    for path in paths:
        with _reading(path):
            # Without threads, which a forked DataLoader worker would not have.
            tables.append(pq.ParquetFile(path).read(["id", "scene", "actions", "world"], use_threads=False))
    table = pa.concat_tables(tables)
    return table, {name: position for position, name in enumerate(table["id"].to_pylist())}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError):
        raise UserError(f"{path} is damaged. Run `pbp build` again.") from None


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
