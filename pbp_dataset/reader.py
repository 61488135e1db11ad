"""A built dataset, in a folder or on the Hub."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.layout import PLAYABLE
from pbp_core.tracks import IMPORTED_CONFIGS, track_of
from pbp_dataset.manifest import README, Manifest

_PART = r"\w([\w.-]{0,94}\w)?"
HUB_ID = re.compile(rf"(?!.*(--|\.\.|\.git$)){_PART}/{_PART}", re.ASCII)


@dataclass
class DatasetReader:
    """`name` is a folder's absolute path or, with `hub_revision`, a Hub id."""

    name: str
    hub_revision: str | None = None

    @classmethod
    def open(cls, data: str | os.PathLike[str]) -> "DatasetReader":
        folder = Path(data).expanduser()
        if (folder / README).is_file():
            return cls(str(folder.resolve()))
        if isinstance(data, str) and HUB_ID.fullmatch(data) and not folder.parent.exists():
            try:
                return cls.on_hub(data)
            except UserError as error:
                raise UserError(f"{data} is no folder (`{_build_command(data)}` makes one). {error}") from None
        raise UserError(f"There is no dataset at {data}. Run `{_build_command(data)}` first.")

    @classmethod
    def on_hub(cls, repo: str) -> "DatasetReader":
        """At its present commit, whatever is pushed later."""
        return cls(repo, _downloaded(repo, README, None).parent.name)  # the cache names a snapshot after its commit

    @cached_property
    def manifest(self) -> Manifest:
        manifest = Manifest.from_readme(self.file(README).read_text(encoding="utf-8-sig"))
        if manifest is None:
            raise UserError(f"{self.name} is not a PbP dataset. Run `pbp build`, or name another with --data.")
        return manifest

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.model_validate_json(self.file(self.manifest.catalogue).read_bytes())

    @property
    def point_configs(self) -> list[str]:
        """Those that agents are run on."""
        return [config for config, splits in self.manifest.files.items() if "test" in splits]

    def file(self, path: str) -> Path:
        if self.hub_revision:
            return _downloaded(self.name, path, self.hub_revision)
        if not Path(self.name, path).is_file():
            raise UserError(f"{self.name} lacks {path}. Run `{_build_command(self.name)}` again.")
        return Path(self.name, path)

    def require(self, config: str, split: str | None) -> None:
        if config in IMPORTED_CONFIGS and config not in self.manifest.files:
            raise UserError(f"{self.name} has no config {config} yet. Run `pbp import {config} FILE` first.")
        require_choice("config", config, self.manifest.files)
        if split is not None:
            require_choice("split", split, self.manifest.files[config])

    def require_points(self, config: str, split: str) -> None:
        if config not in IMPORTED_CONFIGS:
            require_choice("config", config, self.point_configs)
        self.require(config, split)

    def rows(self, config: str, split: str, columns: Sequence[str] | None = None) -> Iterator[Row]:
        self.require(config, split)
        path = self.file(self.manifest.files[config][split])
        with _reading(path):
            file = pq.ParquetFile(path)
            built = [name for name in file.schema_arrow.names if not name.endswith(PLAYABLE)]
            for batch in file.iter_batches(1000, columns=columns or built):
                yield from batch.to_pylist()

    def recording_ids(self) -> list[str]:
        return list(self._pool()[1])

    def recording(self, recording_id: str) -> Row:
        """A row of the pool."""
        table, positions = self._pool()
        position = positions.get(str(recording_id).strip().lower())
        if position is None:
            for config in [config for config in self.point_configs if not track_of(config).has_video]:
                rows = self.rows(config, "test", ["id", "demonstrations"])
                if any(shown["id"] == recording_id for row in rows for shown in (row, *row["demonstrations"])):
                    raise UserError(f"{recording_id} is of the config {config}, which has no video.")
            raise UserError(f"{self.name} has no recording {recording_id!r}. Take an id from a row or demonstration.")
        row: Row = table.slice(position, 1).to_pylist()[0]
        return row

    def _pool(self) -> tuple[pa.Table, dict[str, int]]:
        return _indexed(self._pool_files)

    @cached_property
    def _pool_files(self) -> tuple[Path, ...]:
        return tuple(map(self.file, self.manifest.files["pool"].values()))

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
            tables.append(pq.ParquetFile(path).read(use_threads=False))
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


def _downloaded(repo: str, path: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    from pbp_dataset.hub_errors import explaining_hub_errors

    with explaining_hub_errors(repo):
        return Path(hf_hub_download(repo, path, repo_type="dataset", revision=revision))
