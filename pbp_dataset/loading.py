"""Finding a dataset, and opening it with `datasets`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pbp_dataset.reader import Stored

DEFAULT_FOLDER = Path("pbp")
Data = str | os.PathLike[str] | None


def load(config: str, split: str | None = None, data: Data = None) -> Any:
    """A `datasets.Dataset` or, without `split`, a `DatasetDict`.

    `data` is a folder or a Hub id. Without it: `./pbp` if there, else the default build, cached on first use.
    """
    import datasets

    stored = locate(data)
    stored.require(config, re.sub(r"\[[^]]*\]", "", split).split("+")[0] if split else None)
    return datasets.load_dataset(stored.name, config, split=split, revision=stored.hub_revision)


def locate(data: Data) -> "Stored":
    from pbp_dataset.reader import Stored

    if data is not None:
        return Stored.open(data)
    return Stored.open(DEFAULT_FOLDER if (DEFAULT_FOLDER / "README.md").exists() else _cached_build())


def _cached_build() -> Path:
    from huggingface_hub import cached_assets_path

    from pbp_core.support.layout import REVISION

    folder = cached_assets_path("pbp", "default") / f"revision-{REVISION}"
    if not (folder / "README.md").exists():
        from generation.recipe import Recipe
        from pbp_dataset.build.export import build

        build(folder, Recipe())
    return folder
