"""Writing a config's rows as Parquet tables."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.fingerprint import Fingerprinter, Fingerprints, RowsOfSplit
from pbp_core.support.layout import ROWS_PER_GROUP, TABLES
from pbp_core.tracks import splits_of, track_of
from pbp_dataset.manifest import table_path

COMPRESSION = "zstd"
# A group of rows is written and read whole, so those with long histories have fewer rows.
DEMONSTRATIONS_PER_GROUP = 30_000
Rows = Iterable[Mapping[str, Any]]

_SCALARS = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}


def schema_of(config: str) -> pa.Schema:
    return pa.schema(_arrow_type(track_of(config).columns_of(config)))


def _arrow_type(declared: Any) -> pa.DataType:
    if isinstance(declared, Mapping):
        return pa.struct({name: _arrow_type(inner) for name, inner in declared.items()})
    return pa.list_(_arrow_type(*declared)) if isinstance(declared, list) else _SCALARS[declared]


def row_groups(rows: Rows) -> Iterator[list[Mapping[str, Any]]]:
    group = []
    demonstrations = 0
    for row in rows:
        group.append(row)
        demonstrations += len(row.get("demonstrations", ()))
        if len(group) == ROWS_PER_GROUP or demonstrations >= DEMONSTRATIONS_PER_GROUP:
            yield group
            group = []
            demonstrations = 0
    if group:
        yield group


def write_config(
    folder: Path, config: str, rows_of: RowsOfSplit, former_rows_of: RowsOfSplit = lambda split: ()
) -> Fingerprints:
    """Write each split to its `table_path` under `folder`. `former_rows_of` is as `Fingerprinter.finish` takes it."""
    schema = schema_of(config)
    fingerprinter = Fingerprinter(config)
    config_folder = folder / TABLES / config
    config_folder.mkdir(parents=True)
    for split in splits_of(config):
        with pq.ParquetWriter(config_folder / split, schema, compression=COMPRESSION) as file:
            for rows in row_groups(rows_of(split)):
                fingerprinter.add(split, rows)
                file.write_table(pa.Table.from_pylist(rows, schema))
    fingerprints = fingerprinter.finish(former_rows_of)
    # The files' names carry the fingerprints, which are known only now.
    for split in splits_of(config):
        (config_folder / split).replace(folder / table_path(config, split, fingerprints.of_splits[split]))
    return fingerprints
