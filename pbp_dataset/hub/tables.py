"""The tables as the Hub has them: with a column for each back end, which its viewer can play."""

import io
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.layout import PLAYABLE, ROWS_PER_GROUP


def with_players(path: Path, players: Mapping[str, Mapping[str, str]]) -> bytes:
    """`players[backend][id]` is a video's address. With no players, the table is as it was built."""
    from datasets import Features, Video

    table = pq.read_table(path)
    features = Features.from_arrow_schema(table.schema)
    features = Features({name: feature for name, feature in features.items() if not name.endswith(PLAYABLE)})
    columns = {name: table[name] for name in features}
    for backend, addresses in players.items():
        # Not decoded, which would need torchcodec just to read a row.
        features[backend + PLAYABLE] = Video(decode=False)
        cells = [{"path": addresses[name]} if name in addresses else None for name in table["id"].to_pylist()]
        columns[backend + PLAYABLE] = pa.array(cells, Video.pa_type)
    file = io.BytesIO()
    pq.write_table(pa.table(columns, features.arrow_schema), file, ROWS_PER_GROUP, compression="zstd")
    return file.getvalue()
