"""The dataset's columns, and writing a config's rows as Parquet tables."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.fingerprint import Fingerprinter, Fingerprints, RowsOfSplit
from pbp_core.support.layout import ROWS_PER_GROUP, TABLES
from pbp_core.tracks import POOL_CONFIGS, splits_of
from pbp_dataset.manifest import table_path

COMPRESSION = "zstd"
# A group of rows is written and read whole, so those with long histories have fewer rows.
DEMONSTRATIONS_PER_GROUP = 30_000
Rows = Iterable[Mapping[str, Any]]

_TEXT = pa.string()
_STEPS = pa.list_(_TEXT)
_RECORDING = {"id": _TEXT, "scene": _TEXT, "instruction": _TEXT, "actions": _STEPS, "preference": _TEXT, "video": _TEXT}
_REQUEST = dict.fromkeys(("id", "level", "topic", "scene", "instruction", "scene_description"), _TEXT)
_SHOWN = {"demonstrations": pa.list_(pa.struct(_RECORDING)), "related": pa.list_(pa.bool_())}
_ANSWER = {"preference": _TEXT, "actions": _STEPS, "video": _TEXT, "world": _TEXT}
_HISTORY = {"demonstrations": pa.list_(pa.struct(_RECORDING | {"occasion": _TEXT, "topic": _TEXT}))}
_WISH = pa.struct({"topic": _TEXT, "preference": _TEXT, "kind": _TEXT, "held_out": pa.bool_()})
_PERSON = {"person": _TEXT, "twin": _TEXT, "occasion": _TEXT, "wishes": pa.list_(_WISH)}


def schema_of(config: str) -> pa.Schema:
    if config == "preferences":
        return pa.schema(dict.fromkeys(("preference", "level", "topic", "description"), _TEXT))
    if config in POOL_CONFIGS:
        return pa.schema(_REQUEST | _ANSWER)
    if config == "household":
        return pa.schema(_REQUEST | _SHOWN | _HISTORY | _ANSWER | _PERSON)
    return pa.schema(_REQUEST | _SHOWN | _ANSWER)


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
