"""Finding a dataset, and opening it with `datasets`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pbp_dataset.reader import DatasetReader

DEFAULT_FOLDER = Path("pbp")
Data = str | os.PathLike[str] | None


def load(config: str, split: str | None = None, data: Data = None) -> Any:
    """A `datasets.Dataset` or, without `split`, a `DatasetDict`. Its files are checked, and read into memory.

    `data` is a folder or a Hub id. Without it: `./pbp` if there, else the default build, cached on first use.
    """
    from pbp_dataset.as_datasets import load_config, load_slices

    dataset = locate(data, config)
    return load_slices(dataset, config, str(split)) if split else load_config(dataset, config)


def locate(data: Data, config: str | None = None) -> "DatasetReader":
    """`config` is the one that is about to be read. A cached build from before that existed is given it."""
    from pbp_dataset.reader import DatasetReader

    if data is not None:
        return DatasetReader.open(data)
    if (DEFAULT_FOLDER / "README.md").exists():
        return DatasetReader.open(DEFAULT_FOLDER)
    return DatasetReader.open(_cached_build(config))


def _cached_build(config: str | None) -> Path:
    from huggingface_hub import cached_assets_path

    from pbp_core.support.layout import REVISION
    from pbp_core.tracks import IMPORTED_CONFIGS, TRACK_OF_CONFIG
    from pbp_dataset.reader import DatasetReader

    folder = cached_assets_path("pbp", "default") / f"revision-{REVISION}"
    # An earlier revision's build is built over, so that its videos and imported configs are kept.
    with suppress(OSError):  # there is none, or this revision has its own
        folder.with_name(f"revision-{REVISION - 1}").rename(folder)
    if not (folder / "README.md").exists():
        _build(folder, {})
    manifest = DatasetReader.open(folder).manifest
    is_missing = config in TRACK_OF_CONFIG and config not in IMPORTED_CONFIGS and config not in manifest.files
    if is_missing or manifest.revision < REVISION:
        _build(folder, manifest.recipe)
    return folder


def _build(folder: Path, arguments: Mapping[str, Any]) -> None:
    from generation.recipe import Recipe
    from pbp_dataset.build.export import build

    build(folder, Recipe.from_dict(arguments))
