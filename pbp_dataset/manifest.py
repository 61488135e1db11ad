"""What a built dataset says of itself.

It stands in the YAML header of the folder's README, beside the list of files that `datasets` reads, so that one rename
switches every reader from an old build to a new one. File names carry the fingerprint, because `datasets` keys its
cache on names, and would otherwise serve old rows after a rebuild. The catalogue is stored beside the tables, and the
header has `custom: true` if it is a user's own. `checksums` has the SHA-256 of each table, and `header_checksum` covers
the header. Builds of the first release have neither, so their tables are checked against the fingerprints.

Format 1 has one fingerprint for each whole config, and its pools have no `train` or `validation`. Its runs name their
rows by those fingerprints, so every build still states them, as `former_fingerprints`. The pools' `main` splits keep
some recordings that only that format's `train` and `validation` use, so that no video is lost.
"""

import hashlib
import json
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, Field

from pbp_core.fingerprint import Fingerprints
from pbp_core.support.errors import UserError
from pbp_core.support.layout import TABLES
from pbp_core.tracks import POOL_CONFIGS, TRACK_OF_CONFIG, former_splits_of, splits_of

FORMAT = 2
README = "README.md"
FRAMES = "frames"  # a config, and the folder of its files
FRAMES_FORMAT = 1
_HEADER_CHECKSUM = "header_checksum"
_RECIPE_FIELDS = {"seed", "recordings", "test_points", "related"}
# A card may come from anyone, and these are read, written, deleted and uploaded.
_Word = Annotated[str, Field(pattern=r"^\w+$")]
_File = Annotated[str, Field(pattern=rf"^{TABLES}/(\w+/)?\w[\w.-]*$")]
_FramesFile = Annotated[str, Field(pattern=rf"^{FRAMES}/\w[\w-]*/\w[\w-]*\.parquet$")]


def table_path(config: str, split: str, fingerprint: str) -> str:
    """`datasets` keys its cache on file names, not content, so the names carry the fingerprint."""
    return f"{TABLES}/{config}/{split}-{fingerprint}.parquet"


class FrameSet(BaseModel, frozen=True):
    """Which frames of each recording the config `frames` holds, and what drew them."""

    format: int = FRAMES_FORMAT
    backend: _Word
    renderer_version: int
    view: _Word
    count: int
    size: int
    sampling: _Word

    @property
    def folder(self) -> str:
        return f"{FRAMES}/{self.backend}{self.renderer_version}-{self.view}-{self.sampling}-{self.count}x{self.size}"

    def __str__(self) -> str:
        chosen = f"{self.count} {self.sampling} frames of {self.view} at size {self.size}"
        return f"{chosen} from {self.backend} renderer {self.renderer_version}"


class FrameTables(BaseModel):
    """The config `frames`. Unlike the others, it has many files a split, and need not have every recording."""

    of: FrameSet
    recordings: int
    index: _FramesFile
    files: dict[_Word, list[_FramesFile]]

    @property
    def paths(self) -> list[str]:
        return [self.index, *(path for paths in self.files.values() for path in paths)]


class Manifest(BaseModel):
    """How a dataset was built, which files it consists of, and the hashes that show damage to them."""

    format: int = FORMAT
    revision: int
    recipe: dict[str, int | None]
    catalogue: _File
    # A hash of each split's rows, however they are stored. A config that was written in format 1 has none.
    fingerprints: dict[_Word, dict[_Word, _Word]] = {}
    # The one hash that each whole config has in format 1, by which the runs of that time name their rows.
    former_fingerprints: dict[_Word, _Word] = {}
    # The table of each config and split.
    files: dict[_Word, dict[_Word, _File]] = {}
    # Whether the catalogue is a user's.
    custom: bool = False
    # On the Hub, the index of what the archives hold.
    renders: _File | None = None
    frames: FrameTables | None = None
    # The SHA-256 of each table. The first release wrote none.
    checksums: dict[_File, _Word] = {}

    @classmethod
    def read(cls, readme: Path) -> "Manifest | None":
        """`None` if the README is not a PbP dataset's."""
        return cls.from_readme(readme.read_text("utf-8-sig", errors="replace"), str(readme))

    @classmethod
    def from_readme(cls, text: str, name: str = README) -> "Manifest | None":
        """`None` if the README is not a PbP dataset's. Messages call it `name`."""
        header = deepcopy(_yaml_header(text))
        if not isinstance(header, dict) or not isinstance(header.get("pbp"), dict):
            return None
        fields = header["pbp"]
        if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
            raise UserError(f"{name} states format {fields['format']}, which needs a newer PbP. Upgrade it.")
        try:
            files = {
                config["config_name"]: {file["split"]: file["path"] for file in config["data_files"]}
                for config in header["configs"]
            }
            if FRAMES in fields:
                fields[FRAMES]["files"] = files.pop(FRAMES)
            manifest = cls(files=files, **(_from_format_1(fields) if fields["format"] == 1 else fields))
            is_sound = manifest.format == FORMAT and _matches_checksum(files, fields) and manifest._is_consistent()
        except (KeyError, TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise UserError(f"The header of {name} is damaged or was altered. Restore it, or delete it and build.")
        return manifest

    def header(self) -> dict[str, Any]:
        unset = [name for name in ("custom", "renders", FRAMES, "checksums") if not getattr(self, name)]
        fields = self.model_dump(exclude={"files", *unset})
        fields[_HEADER_CHECKSUM] = _header_checksum(self.files, fields)
        files = self.files | ({FRAMES: fields[FRAMES].pop("files")} if self.frames else {})
        configs = [
            {"config_name": config, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
            for config, splits in files.items()
        ]
        return {"configs": configs, "pbp": fields}

    def table_path(self, config: str, split: str, edition: str = "") -> str:
        """Returns where a build keeps a table. On the Hub, an `edition` may follow the fingerprint."""
        own = self.fingerprints[config][split] if config in self.fingerprints else self.former_fingerprints[config]
        return table_path(config, split, f"{own}-{edition}" if edition else own)

    def add_config(self, config: str, written: Fingerprints) -> None:
        """Lists a config that was just written."""
        self.fingerprints[config], self.former_fingerprints[config] = written
        self.files[config] = {split: self.table_path(config, split) for split in written.of_splits}

    def keeps_recordings_of(self, other: "Manifest") -> bool:
        """In the tracks that both have. A pool of format 1 may gain `train` and `validation`, but not lose them."""
        return all(
            other.former_fingerprints[config] == self.former_fingerprints[config]
            and other.fingerprints.get(config) in (None, self.fingerprints.get(config))
            for config in POOL_CONFIGS
            if config in other.files and config in self.files
        )

    def can_list_frames_of(self, other: "Manifest") -> bool:
        """Returns whether this has all of the other's recordings, in the same splits."""
        return self.keeps_recordings_of(other) and other.files.keys() & POOL_CONFIGS <= self.files.keys()

    def take_config(self, other: "Manifest", config: str) -> None:
        """Adds a config, which this manifest lacks, as `other` has it."""
        self.files[config] = other.files[config]
        self.former_fingerprints[config] = other.former_fingerprints[config]
        if config in other.fingerprints:
            self.fingerprints[config] = other.fingerprints[config]

    @property
    def tables(self) -> list[str]:
        return [path for splits in self.files.values() for path in splits.values()]

    @property
    def paths(self) -> set[str]:
        paths = {self.catalogue, *self.tables}
        if self.renders:
            paths.add(self.renders)
        if self.frames:  # but not its pictures, which are costly, and so never deleted from a folder
            paths.add(self.frames.index)
        return paths

    def _is_consistent(self) -> bool:
        """The header states most things twice, which shows damage even where it has no checksum."""
        if self.files.keys() != self.former_fingerprints.keys() or not self.recipe.keys() >= _RECIPE_FIELDS:
            return False
        for config, splits in self.files.items():
            expected_splits = splits_of if config in self.fingerprints else former_splits_of
            if config in TRACK_OF_CONFIG and tuple(splits) != expected_splits(config):
                return False
            for split, path in splits.items():
                # On the Hub, a table's name may go on after the fingerprint.
                stem = self.table_path(config, split).removesuffix(".parquet")
                if not path.startswith(stem) or not path.endswith(".parquet"):
                    return False
        return True


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"format": FORMAT, "fingerprints": {}, "former_fingerprints": fields["fingerprints"]}


@lru_cache(maxsize=4)  # each call for frames opens the dataset anew
def _yaml_header(text: str) -> object:
    if not text.startswith("---"):
        return None
    header, _, _ = text.partition("\n---")
    try:
        return yaml.load(header, yaml.CSafeLoader)
    except yaml.YAMLError:
        return None


def _header_checksum(files: dict[str, dict[str, str]], fields: dict[str, Any]) -> str:
    """It leaves out the card's prose, licence and tags, which its owner may edit."""
    covered = {name: value for name, value in fields.items() if name != _HEADER_CHECKSUM}
    return hashlib.sha256(json.dumps([files, covered], sort_keys=True).encode()).hexdigest()[:16]


def _matches_checksum(files: dict[str, dict[str, str]], fields: dict[str, Any]) -> bool:
    if _HEADER_CHECKSUM not in fields:
        return "checksums" not in fields  # no release writes these without the header's
    return bool(fields[_HEADER_CHECKSUM] == _header_checksum(files, fields))
