"""Finding a dataset, and opening it with `datasets`."""

import os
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

    dataset = locate(data)
    return load_slices(dataset, config, str(split)) if split else load_config(dataset, config)


def locate(data: Data) -> "DatasetReader":
    from pbp_dataset.reader import DatasetReader

    if data is not None:
        return DatasetReader.open(data)
    if (DEFAULT_FOLDER / "README.md").exists():
        return DatasetReader.open(DEFAULT_FOLDER)
    return DatasetReader.open(_cached_build())


def _cached_build() -> Path:
    from huggingface_hub import cached_assets_path

    from pbp_core.support.layout import REVISION

    folder = cached_assets_path("pbp", "default") / f"revision-{REVISION}"
    if not (folder / "README.md").exists():
        from generation.recipe import Recipe
        from pbp_dataset.build.export import build

        build(folder, Recipe())
    return folder
