"""Adding a config of others' data to a built dataset."""

import io
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from generation.tracks import GENERATORS
from pbp_core.fingerprint import fingerprint, former_fingerprint
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.files import write_bytes
from pbp_core.tracks import splits_of
from pbp_dataset.build.folder import editing, manifest_in, publish
from pbp_dataset.build.tables import COMPRESSION, schema_of
from pbp_dataset.manifest import table_path
from pbp_dataset.reader import DatasetReader


def read_source(config: str, file: Path) -> Sequence[Row]:
    """Returns the rows that another project's file gives for one of the imported configs."""
    readers = {each.core.name: each.read_file for each in GENERATORS if each.read_file}
    require_choice("source", config, readers)
    return readers[config](file)


def add_config(folder: Path, config: str, rows: Sequence[Row]) -> str:
    """Store `rows` as `config`, in place of any earlier import of that name. Returns their fingerprint."""
    if not manifest_in(folder):
        raise UserError(f"There is no dataset at {folder} to import into. Run `pbp build --data {folder}` first.")
    [split] = splits_of(config)
    of_rows = fingerprint(rows)
    path = table_path(config, split, of_rows)
    parquet = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(list(rows), schema_of(config)), parquet, compression=COMPRESSION)
    with editing(folder):
        manifest = manifest_in(folder)
        assert manifest
        DatasetReader.open(folder).require_sound(except_config=config)
        manifest.files[config] = {split: path}
        manifest.fingerprints[config] = {split: of_rows}
        manifest.former_fingerprints[config] = former_fingerprint(config, lambda split: rows)
        write_bytes(folder / path, parquet.getvalue())
        publish(folder, manifest)
    return of_rows
