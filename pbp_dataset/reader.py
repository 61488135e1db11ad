"""A built dataset, in a folder or on the Hub."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from pbp_core.fingerprint import fingerprint
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.files import sha256_of
from pbp_core.support.layout import REVISION
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import BUILD_OPTIONS, DEFAULT_TRACK, POINT_CONFIGS, TRACK_OF_CONFIG, TRACKS, Track, track_of
from pbp_dataset import integrity
from pbp_dataset.manifest import README, Manifest

_PART = r"\w([\w.-]{0,94}\w)?"
HUB_ID = re.compile(rf"(?!.*(--|\.\.|\.git$)){_PART}/{_PART}", re.ASCII)


@dataclass(unsafe_hash=True)
class DatasetReader:
    """A built dataset's manifest, catalogue and rows. It reads no file without checking it for damage.

    `name` is a folder's absolute path or, with `hub_revision`, a Hub id.
    """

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
        snapshot = _download(repo, README, None).parent
        return cls(repo, hub_revision=snapshot.name)  # the cache names a snapshot after its commit

    @cached_property
    def manifest(self) -> Manifest:
        manifest = Manifest.read(self.file(README))
        if manifest is None:
            raise UserError(
                f"{self.name} is not a PbP dataset, or its {README} is damaged. "
                "Run `pbp build`, or name another with --data."
            )
        return manifest

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.model_validate_json(self.catalogue_file().read_bytes())

    @property
    def point_configs(self) -> list[str]:
        """Those that agents are run on."""
        return [config for config, splits in self.manifest.files.items() if "test" in splits]

    @property
    def tracks_with_pools(self) -> list[Track]:
        """Those of its tracks that have recordings to film. The default track is the first."""
        return [track for track in TRACKS if any(config in self.manifest.files for config in track.pools)]

    def catalogue_file(self) -> Path:
        """Checked against its name, which ends in the start of its SHA-256."""
        path = self.file(self.manifest.catalogue)
        with self.reading(path):
            checksum = sha256_of(path)
        if not checksum.startswith(path.stem.removeprefix("catalogue-")):
            raise self._damaged(path)
        return path

    def table_file(self, config: str, split: str) -> Path:
        """Checked against its checksum or, if it has none, its config's fingerprint."""
        self.require(config, split)
        table = self.manifest.files[config][split]
        path = self.file(table)
        checksum = self.manifest.checksums.get(table)
        with self.reading(path):
            is_sound = sha256_of(path) == checksum if checksum else integrity.is_known_sound(path)
        if is_sound:
            return path
        if checksum:
            raise self._damaged(path)
        self._require_fingerprint(config)
        return path

    def require_sound(self, except_config: str | None = None) -> None:
        """Check the catalogue and every table."""
        self.catalogue_file()
        for config, splits in self.manifest.files.items():
            if config != except_config:
                for split in splits:
                    self.table_file(config, split)

    def reading(self, path: Path) -> AbstractContextManager[None]:
        """A context in which a failure to read `path` is reported as damage to it."""
        return integrity.reading(path, downloaded=bool(self.hub_revision))

    def file(self, path: str) -> Path:
        """Unchecked."""
        if self.hub_revision:
            return _download(self.name, path, self.hub_revision)
        if not Path(self.name, path).is_file():
            raise UserError(
                f"{self.name} lacks {path}, which its {README} lists. Run `{_build_command(self.name)}` again."
            )
        return Path(self.name, path)

    def require(self, config: str, split: str | None) -> None:
        track = None if config in self.manifest.files else TRACK_OF_CONFIG.get(config)
        if track and track.imported:
            raise UserError(f"{self.name} has no config {config} yet. Run `pbp import {config} FILE` first.")
        if track and track.optional:
            remedy = self._how_to_build_again("to add it", track)
            raise UserError(f"{self.name} was built without the {track.name} track. {remedy}")
        require_choice("config", config, self.manifest.files)
        if split is not None:
            require_choice("split", split, self.manifest.files[config])

    def require_points(self, config: str, split: str) -> None:
        if config not in POINT_CONFIGS or not track_of(config).optional:
            require_choice("config", config, self.point_configs)
        self.require(config, split)

    def training_overlap(self, config: str) -> str | None:
        """Returns the cause and the remedy, in one line, if the config's `train` shares recordings with its tests."""
        if config in self.manifest.fingerprints or "train" not in self.manifest.files[config]:
            return None
        cause = f"{self.name} is an earlier build, whose `train` shares recordings with its test splits"
        return f"{cause}. {self._how_to_build_again('to build it again')}"

    def require_trainable(self, config: str, split: str = "train") -> None:
        """Refuses to let a model learn from a `train` that overlaps the tests."""
        self.require_points(config, split)
        if split == "train" and (overlap := self.training_overlap(config)):
            raise UserError(overlap)

    def fingerprint(self, config: str, split: str) -> str:
        """Returns the hash of a split's rows. Format 1 does not state it, so there it is computed."""
        self.require(config, split)
        if config in self.manifest.fingerprints:
            return self.manifest.fingerprints[config][split]
        return _computed_fingerprint(self, config, split, self.manifest.former_fingerprints[config])

    def former_fingerprint(self, config: str, split: str) -> str | None:
        """Returns the fingerprint that PbP 0.1.0 recorded for a run on these very rows, if it had them."""
        is_new = split in TRAINING_SPLITS and config in self.manifest.fingerprints
        return None if is_new else self.manifest.former_fingerprints[config]

    def has_rows(self, config: str, split: str, recorded: str) -> bool:
        """Returns whether a run that recorded this fingerprint was made on the split as it is here."""
        if config not in self.manifest.files:
            return False
        return recorded == self.former_fingerprint(config, split) or recorded == self.fingerprint(config, split)

    def rows(self, config: str, split: str, columns: Sequence[str] | None = None) -> Iterator[Row]:
        path = self.table_file(config, split)
        with self.reading(path):
            yield from integrity.stored_rows(path, columns)

    def recording_ids(self, track: Track | None = None) -> list[str]:
        """Those of one track or, by default, of all."""
        tracks = [track] if track else self.tracks_with_pools
        return [recording_id for each in tracks for recording_id in self._pool_of(each).position_of]

    def recording(self, recording_id: str) -> Row:
        """A row of any track's pool. A pool is read, or downloaded, only if those before it lack the id."""
        for track in self.tracks_with_pools:
            if row := self._pool_of(track).row(str(recording_id).strip().lower()):
                return row
        raise self._unknown_recording(recording_id)

    @property
    def media_root(self) -> Path:
        """Where renders are kept: in the dataset's folder or, for one on the Hub, in the assets cache."""
        if not self.hub_revision:
            return Path(self.name)
        from huggingface_hub import cached_assets_path

        return cached_assets_path("pbp", self.name)

    def _how_to_build_again(self, purpose: str, adding: Track | None = None) -> str:
        """Returns advice with a command that gives the same test splits again, and the track that it is `adding`."""
        recipe = self.manifest.recipe
        defaults = {option.name: option.default for option in BUILD_OPTIONS}
        options = {name: value for name, value in recipe.items() if value != defaults.get(name)}
        if adding:  # the default size follows the test points, and may come to nothing
            size = adding.options[0]
            options[size.name] = None if (recipe["test_points"] or 0) >= size.test_points_each else 1
        words = [f"--{name.replace('_', '-')} {value}" for name, value in options.items() if value is not None]
        if self.manifest.custom:
            words.append("--catalogue FILE")
        if self.hub_revision or self.manifest.revision > REVISION:
            return f"Run `pbp build --data DIR {' '.join(words)}` {purpose}, as another dataset."
        command = " ".join([_build_command(self.name), *words])
        return f"Run `{command}` {purpose}. Your videos, and your runs on test splits, stay valid."

    @cached_property
    def _pools(self) -> dict[Track, "_Pool"]:
        """Those that were read so far."""
        return {}

    def _pool_of(self, track: Track) -> "_Pool":
        if track not in self._pools:
            for config in track.pools:
                self.require(config, None)
            tables = tuple((config, split) for config in track.pools for split in self.manifest.files[config])
            paths = [self.file(self.manifest.files[config][split]) for config, split in tables]
            self._pools[track] = _read_pool(self, tables, tuple((path, path.stat().st_mtime_ns) for path in paths))
        return self._pools[track]

    def _unknown_recording(self, recording_id: str) -> UserError:
        for config in self.point_configs:
            if not track_of(config).has_video:
                rows = self.rows(config, "test", ["id", "demonstrations"])
                if any(shown["id"] == recording_id for row in rows for shown in (row, *row["demonstrations"])):
                    return UserError(f"{recording_id} is of the config {config}, which has no video.")
        return UserError(f"{self.name} has no recording {recording_id!r}. Take an id from a row or demonstration.")

    def _require_fingerprint(self, config: str) -> None:
        tables = {split: self.file(table) for split, table in self.manifest.files[config].items()}
        found = integrity.fingerprint_of(config, tables, bool(self.hub_revision))
        if found == self.manifest.former_fingerprints[config]:
            for path in tables.values():
                integrity.remember_sound(path)
            return
        # One fingerprint covers all the splits, so it does not say which is damaged.
        suspects = [path for path in tables.values() if not integrity.is_known_sound(path)]
        if len(suspects) > 1 and config in DEFAULT_TRACK.point_configs:
            pool = {row["id"]: row for row in self._pool_of(DEFAULT_TRACK).table.to_pylist()}
            suspects = [path for path in suspects if not integrity.agrees_with_pool(path, pool)] or suspects
        raise self._damaged(*suspects)

    def _damaged(self, *paths: Path) -> UserError:
        return integrity.damaged(*paths, downloaded=bool(self.hub_revision))


@dataclass(frozen=True)
class _Pool:
    """One track's recordings, and the position of each id among them."""

    table: pa.Table
    position_of: dict[str, int]

    def row(self, recording_id: str) -> Row | None:
        position = self.position_of.get(recording_id)
        if position is None:
            return None
        row: Row = self.table.slice(position, 1).to_pylist()[0]
        return row


@lru_cache(maxsize=2 * len(TRACKS))  # all pools of two datasets
def _read_pool(
    dataset: DatasetReader, splits: tuple[tuple[str, str], ...], modified_times: tuple[tuple[Path, int], ...]
) -> _Pool:
    """`splits` are pairs of config and split.

    Each call of `frames` opens the dataset anew, so the pool is kept until `modified_times` change.
    """
    tables = []
    for config, split in splits:
        path = dataset.table_file(config, split)
        with dataset.reading(path):
            tables.append(integrity.read_table(path))
    table = pa.concat_tables(tables, promote_options="permissive")
    return _Pool(table, {recording_id: position for position, recording_id in enumerate(table["id"].to_pylist())})


@lru_cache(maxsize=64)
def _computed_fingerprint(dataset: DatasetReader, config: str, split: str, of_config: str) -> str:
    """`of_config` keeps the result from outliving a rebuild."""
    return fingerprint(dataset.rows(config, split))


def _build_command(data: str | os.PathLike[str]) -> str:
    if Path(data).resolve() == Path("pbp").resolve():
        return "pbp build"
    return f"pbp build --data {shlex.quote(str(data))}"


def _download(repo: str, path: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    from pbp_dataset.hub_errors import explaining_hub_errors

    no_bar: Any = partial(tqdm, disable=True)  # a config is nine small files
    with explaining_hub_errors(repo):
        return Path(hf_hub_download(repo, path, repo_type="dataset", revision=revision, tqdm_class=no_bar))
