"""A config's tables as `datasets` objects.

They are read into memory, not through `load_dataset`. That would answer from its own cache, which nothing checks, show
three progress bars for each split, and take a folder's name for a glob pattern.
"""

import glob
import hashlib
from typing import Any

import datasets
from datasets.arrow_reader import ReadInstruction

from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import FPS, require_options, require_size
from pbp_core.support.progress import notice
from pbp_core.tracks import TRACK_OF_CONFIG
from pbp_dataset import frame_tables
from pbp_dataset.integrity import read_table
from pbp_dataset.manifest import FRAMES
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.frames_column import RecordingFrames, with_frames


def frames_feature(
    dataset: DatasetReader, config: str, count: int, size: int, sampling: str, view: str, backend: str
) -> RecordingFrames:
    """Mistakes are refused now, not when a row is read in some worker."""
    _splits(dataset, config)
    track = TRACK_OF_CONFIG.get(config)
    if not (track and track.has_video and config in (*track.point_configs, *track.pools)):
        raise UserError(f"The config {config} has no recordings to draw. Leave out `frames`.")
    choice = FrameChoice.of(count, sampling)
    require_size(size)
    require_options([view], backend, FPS)
    return RecordingFrames(dataset.name, dataset.hub_revision, backend, choice.count, int(size), sampling, view)


def load_rows(dataset: DatasetReader, config: str, slices: str | None, frames: RecordingFrames | None) -> Any:
    """`slices` is a split, or an expression of `datasets` such as `train[:10%]+validation`, or `None` for all."""
    splits = _splits(dataset, config)

    def load_split(split: str) -> Any:
        require_choice("split", split, splits)
        rows = _load_frames(dataset, split) if config == FRAMES else _load_split(dataset, config, split)
        return with_frames(rows, frames) if frames else rows

    if slices is None:
        # This bar follows the user's settings for `datasets`.
        bar = datasets.utils.tqdm(splits, desc=f"Loading {config}", unit="split", leave=False)
        return datasets.DatasetDict({split: load_split(split) for split in bar})
    if slices in splits:
        return load_split(slices)
    parts = []
    for expression in slices.split("+"):
        split, _, _ = expression.strip().partition("[")
        whole = load_split(split)
        try:
            [span] = ReadInstruction.from_spec(expression.strip()).to_absolute({split: len(whole)})
        except ValueError:
            raise UserError(
                f"Cannot read the split {slices!r}. Write a part of one as test[:5] or test[:10%]."
            ) from None
        parts.append(whole.select(range(span.from_, span.to)))
    return datasets.concatenate_datasets(parts, info=parts[0].info, split=slices)


def _splits(dataset: DatasetReader, config: str) -> list[str]:
    if config == FRAMES:
        return list(frame_tables.require_frames(dataset).files)
    dataset.require(config, None)
    return list(dataset.manifest.files[config])


def _load_frames(dataset: DatasetReader, split: str) -> Any:
    """These are too large for memory, so they do go through the cache of `datasets`."""
    paths = [frame_tables.checked_file(dataset, path) for path in frame_tables.require_frames(dataset).files[split]]
    return datasets.Dataset.from_parquet([glob.escape(str(path)) for path in paths], datasets.NamedSplit(split))


def _load_split(dataset: DatasetReader, config: str, split: str) -> Any:
    path = dataset.table_file(config, split)
    if split == "train" and (overlap := dataset.training_overlap(config)):
        notice(overlap)
    info = datasets.DatasetInfo(dataset_name="pbp", config_name=config)
    # `datasets` would otherwise hash the whole table. The file's name carries a fingerprint of its rows.
    fingerprint = hashlib.sha256(path.name.encode()).hexdigest()[:16]
    with dataset.reading(path):
        return datasets.Dataset(read_table(path), info, datasets.NamedSplit(split), fingerprint=fingerprint)
