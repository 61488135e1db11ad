"""The `datasets` builder: the one declaration of the dataset's features."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import datasets
import pyarrow as pa
from datasets import Features, List, Value

from generation.tracks.paper.benchmark import Benchmark
from pbp_core.support.layout import ROWS_PER_GROUP
from pbp_core.tracks import PAPER

_TEXT = Value("string")
_STEPS = List(_TEXT)
_DEMONSTRATION = {
    "id": _TEXT,
    "scene": _TEXT,
    "instruction": _TEXT,
    "actions": _STEPS,
    "preference": _TEXT,
    "video": _TEXT,
}
_POINT = {
    **dict.fromkeys(("id", "level", "topic", "scene", "instruction", "scene_description"), _TEXT),
    "demonstrations": List(_DEMONSTRATION),
    "related": List(Value("bool")),
    "preference": _TEXT,
    "actions": _STEPS,
    "video": _TEXT,
    "world": _TEXT,
}
POINT_FEATURES = Features(_POINT)
_OTHER_FEATURES = {
    "pool": {name: feature for name, feature in _POINT.items() if name not in ("demonstrations", "related")},
    "preferences": dict.fromkeys(("preference", "level", "topic", "description"), _TEXT),
}


class Pbp(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    """One config of a generated benchmark."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in PAPER.splits]  # noqa: RUF012 - the library's interface

    def __init__(self, benchmark: Benchmark, **options: Any) -> None:
        self.benchmark = benchmark
        super().__init__(**options)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=Features(_OTHER_FEATURES.get(self.config.name, _POINT)))

    def _split_generators(self, dl_manager: object = None) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, {"split": split}) for split in PAPER.splits[self.config.name]]

    def _generate_tables(self, split: str) -> Iterator[tuple[datasets.builder.Key, pa.Table]]:
        for number, (_, table) in enumerate(self.batches(split)):
            yield datasets.builder.Key(0, number), table

    def batches(self, split: str) -> Iterator[tuple[list[Mapping[str, object]], pa.Table]]:
        """The split's rows, a row group at a time, each with its table."""
        rows = self.benchmark.rows(self.config.name, split)
        while batch := list(islice(rows, ROWS_PER_GROUP)):
            yield batch, pa.Table.from_pylist(batch, self.info.features.arrow_schema)
