"""The tables as the Hub has them: with a column for each back end, which its viewer can play."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.layout import PLAYABLE
from pbp_dataset.integrity import built_columns, stored_groups

# For each back end, the address of each recording's video.
VideoAddresses = Mapping[str, Mapping[str, str]]


def with_playable_columns(path: Path, addresses: VideoAddresses) -> bytes:
    """The table at `path` with just these playable columns. With no addresses, it is as it was built."""
    from datasets import Features, Video

    built = built_columns(path)
    features = Features.from_arrow_schema(pq.read_schema(path))
    features = Features({name: features[name] for name in built})
    for backend in addresses:
        # Not decoded, which would need torchcodec just to read a row.
        features[backend + PLAYABLE] = Video(decode=False)
    content = io.BytesIO()
    with pq.ParquetWriter(content, features.arrow_schema, compression="zstd") as file:
        for group in stored_groups(path, built):
            columns = {name: group[name] for name in built}
            for backend, address_of in addresses.items():
                columns[backend + PLAYABLE] = pa.array(_cells(group["id"].to_pylist(), address_of), Video.pa_type)
            file.write_table(pa.table(columns, features.arrow_schema))
    return content.getvalue()


def _cells(recording_ids: Iterable[str], address_of: Mapping[str, str]) -> list[dict[str, str] | None]:
    return [{"path": address_of[name]} if name in address_of else None for name in recording_ids]
