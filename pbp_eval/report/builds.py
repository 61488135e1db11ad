"""The builds of the dataset over which `--average-seeds` averages."""

from collections.abc import Sequence
from pathlib import Path

from pbp_core.support.errors import UserError
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_dataset.manifest import README
from pbp_dataset.reader import DatasetReader
from pbp_eval.report.collection import RunCollection, run_folders


def collect_across_seeds(paths: Sequence[Path], data: Sequence[str]) -> RunCollection:
    """Each run is matched by its fingerprint to one of `data`, or else to a folder that the runs were made on."""
    recorded = [record.data for folder in run_folders(paths) if (record := folder.record())]
    still_there = [place for place in recorded if (Path(place).expanduser() / README).is_file()]
    places = list(dict.fromkeys([*data, *still_there])) or ["pbp"]
    collection = RunCollection(paths, *map(DatasetReader.open, places))

    first, *others = dict.fromkeys(run.dataset for run in collection.runs)
    for other in others:
        _require_only_seed_differs(first, other)
    for split in TRAINING_SPLITS:  # the test splits are the same in every revision
        if len({bool(run.dataset.training_overlap(run.config)) for run in collection.runs if run.split == split}) > 1:
            raise UserError(f"Some runs are on an earlier build's `{split}`, which has other rows. Leave those out.")
    if len({run.seed for run in collection.runs}) < 2:
        raise UserError("All these runs are on builds with one seed. Add other seeds' runs, or drop --average-seeds.")
    return collection


def _require_only_seed_differs(first: DatasetReader, second: DatasetReader) -> None:
    of_first, of_second = (
        {**dataset.manifest.recipe, "catalogue": dataset.manifest.catalogue} for dataset in (first, second)
    )
    for key in sorted(of_first.keys() & of_second.keys() - {"seed"}):
        if of_first[key] != of_second[key]:
            cause = f"{first.name} and {second.name} differ in {key} ({of_first[key]} and {of_second[key]})"
            raise UserError(f"{cause}. Only builds that differ in nothing but --seed are averaged.")
