"""A config's tables as `datasets` objects.

They are read into memory, not through `load_dataset`. That would answer from its own cache, which nothing checks, show
three progress bars for each split, and take a folder's name for a glob pattern.
"""

import hashlib
from typing import Any

import datasets
from datasets.arrow_reader import ReadInstruction

from pbp_core.support.errors import UserError
from pbp_core.support.progress import notice
from pbp_dataset.integrity import read_table
from pbp_dataset.reader import DatasetReader


def load_config(dataset: DatasetReader, config: str) -> Any:
    """A `DatasetDict` of all its splits."""
    dataset.require(config, None)
    # This bar follows the user's settings for `datasets`.
    splits = datasets.utils.tqdm(
        list(dataset.manifest.files[config]), desc=f"Loading {config}", unit="split", leave=False
    )
    return datasets.DatasetDict({split: _load_split(dataset, config, split) for split in splits})


def load_slices(dataset: DatasetReader, config: str, slices: str) -> Any:
    """One `Dataset`. `slices` is a split, or an expression of `datasets` such as `train[:10%]+validation`."""
    dataset.require(config, None)
    if slices in dataset.manifest.files[config]:
        return _load_split(dataset, config, slices)
    parts = []
    for expression in slices.split("+"):
        split, _, _ = expression.strip().partition("[")
        whole = _load_split(dataset, config, split)
        try:
            [span] = ReadInstruction.from_spec(expression.strip()).to_absolute({split: len(whole)})
        except ValueError:
            raise UserError(
                f"Cannot read the split {slices!r}. Write a part of one as test[:5] or test[:10%]."
            ) from None
        parts.append(whole.select(range(span.from_, span.to)))
    return datasets.concatenate_datasets(parts, info=parts[0].info, split=slices)


def _load_split(dataset: DatasetReader, config: str, split: str) -> Any:
    path = dataset.table_file(config, split)
    if split == "train" and (overlap := dataset.training_overlap(config)):
        notice(overlap)
    info = datasets.DatasetInfo(dataset_name="pbp", config_name=config)
    # `datasets` would otherwise hash the whole table. The file's name carries a fingerprint of its rows.
    fingerprint = hashlib.sha256(path.name.encode()).hexdigest()[:16]
    with dataset.reading(path):
        return datasets.Dataset(read_table(path), info, datasets.NamedSplit(split), fingerprint=fingerprint)
