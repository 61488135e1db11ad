"""Finding a dataset, and opening it with `datasets`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pbp_core.support.errors import UserError
from pbp_core.support.media import DEFAULT_BACKEND, EVEN, SIZE

if TYPE_CHECKING:
    from pbp_dataset.reader import DatasetReader

DEFAULT_FOLDER = Path("pbp")
Data = str | os.PathLike[str] | None


def load(
    config: str,
    split: str | None = None,
    data: Data = None,
    *,
    frames: int | None = None,
    size: int = SIZE,
    sampling: str = EVEN,
    view: str = "ego",
    backend: str = DEFAULT_BACKEND,
) -> Any:
    """Returns a config's rows, from any working folder.

    Each table is checked for damage and read into memory, so the results of `map` are not cached on disk. Unlike
    `datasets.load_dataset`, this works under a folder whose name has a `[`.

    Args:
        config: Such as `sequence` or `pool`.
        split: Such as `test`, or a part of one, such as `train[:10%]`.
        data: A folder or a Hub id. Without it, `./pbp` is used if it is there. Otherwise the default build is made on
            first use, in the Hugging Face assets cache, and kept up to date.
        frames: With this, each row and each demonstration gains `frames`, a list of so many PIL images. They are drawn
            when the row is read, so a row with a history of 60 draws 61 recordings, and `rows["id"]` draws none.
        size: As for `pbp_dataset.frames`, like `sampling`, `view` and `backend`.

    Returns:
        A `datasets.Dataset` or, without `split`, a `DatasetDict`.

    Note:
        With `frames`, `with_format("torch")` gives tensors, and a `DataLoader`'s workers may be forked or spawned.
        Mesa's threads would not survive a fork, so PbP sets `LP_NUM_THREADS=0` and each process draws on one core. The
        column holds only ids, in a type that stock `datasets` does not know. So before `save_to_disk` or `push_to_hub`,
        `map` the pictures into a new column and drop the old ones, or use `pbp render --frames`.

    Example:
        `pbp_dataset.load("action", "train", frames=8, size=224)[0]["frames"]`
    """
    from pbp_dataset.as_datasets import frames_feature, load_rows

    if frames is None and (size, sampling, view, backend) != (SIZE, EVEN, "ego", DEFAULT_BACKEND):
        raise UserError("`size`, `sampling`, `view` and `backend` are those of the frames. Add `frames=8`.")
    dataset = locate(data, config)
    feature = None if frames is None else frames_feature(dataset, config, frames, size, sampling, view, backend)
    return load_rows(dataset, config, str(split) if split else None, feature)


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
