"""A generated benchmark as a `datasets` builder.

`pbp build` writes the same row groups with the same schema, but spares its workers the import of `datasets`.
"""

from collections.abc import Iterator
from typing import Any

import datasets
import pyarrow as pa

from generation.rules import RowSource
from pbp_core.tracks import TRACK_OF_CONFIG, splits_of
from pbp_dataset.build.tables import row_groups, schema_of


class Pbp(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    """One config of a generated track."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in TRACK_OF_CONFIG]  # noqa: RUF012 - the library's interface

    def __init__(self, benchmark: RowSource, **options: Any) -> None:
        self.benchmark = benchmark
        super().__init__(**options)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=datasets.Features.from_arrow_schema(schema_of(self.config.name)))

    def _split_generators(self, dl_manager: object = None) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, {"split": split}) for split in splits_of(self.config.name)]

    def _generate_tables(self, split: str) -> Iterator[tuple[datasets.builder.Key, pa.Table]]:
        config = self.config.name
        for number, rows in enumerate(row_groups(self.benchmark.rows(config, split))):
            yield datasets.builder.Key(0, number), pa.Table.from_pylist(rows, schema_of(config))
