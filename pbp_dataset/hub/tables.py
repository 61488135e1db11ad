"""The tables as the Hub has them: with a column for each back end, which its viewer can play."""

import io
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.layout import PLAYABLE, ROWS_PER_GROUP
from pbp_dataset.integrity import read_table

# For each back end, the address of each recording's video.
VideoAddresses = Mapping[str, Mapping[str, str]]


def with_playable_columns(path: Path, addresses: VideoAddresses) -> bytes:
    """The table at `path` with just these playable columns. With no addresses, it is as it was built."""
    from datasets import Features, Video

    table = read_table(path)
    features = Features.from_arrow_schema(table.schema)
    features = Features({name: feature for name, feature in features.items() if not name.endswith(PLAYABLE)})
    columns = {name: table[name] for name in features}
    for backend, address_of in addresses.items():
        # Not decoded, which would need torchcodec just to read a row.
        features[backend + PLAYABLE] = Video(decode=False)
        ids = table["id"].to_pylist()
        cells = [{"path": address_of[recording_id]} if recording_id in address_of else None for recording_id in ids]
        columns[backend + PLAYABLE] = pa.array(cells, Video.pa_type)
    file = io.BytesIO()
    pq.write_table(pa.table(columns, features.arrow_schema), file, ROWS_PER_GROUP, compression="zstd")
    return file.getvalue()
