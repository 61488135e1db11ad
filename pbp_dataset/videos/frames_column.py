"""The column `frames` that `load` adds. It stores a recording's id, and gives its pictures when a row is read."""

import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from datasets.features.features import register_feature
from datasets.fingerprint import Hasher
from datasets.table import array_cast
from PIL import Image

from pbp_core.support.media import BACKENDS
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.video_store import VideoStore

_TO_DRAW = "pbp:"


@dataclass
class RecordingFrames:
    """A feature of `datasets`. Unlike a transform, it survives `with_format`, and costs other columns nothing.

    It is stored as a list of `Image` is, so that it can hold the pictures that a function of `map` returns. Until then
    a cell has one entry, whose path is `_TO_DRAW` and the recording's id.
    """

    data: str
    hub_revision: str | None
    backend: str
    count: int
    size: int
    sampling: str
    view: str
    pa_type: ClassVar[Any] = pa.list_(datasets.Image.pa_type)
    _type: str = field(default="RecordingFrames", init=False, repr=False)

    def __call__(self) -> Any:
        return self.pa_type

    def decode_example(self, cell: list[dict[str, Any]], token_per_repo_id: Any = None) -> list[Image.Image]:
        if not cell or not (cell[0]["path"] or "").startswith(_TO_DRAW):
            return [datasets.Image().decode_example(picture, token_per_repo_id) for picture in cell]
        store, choice = _store(self.data, self.hub_revision, self.backend), FrameChoice.of(self.count, self.sampling)
        frames = store.frames(cell[0]["path"].removeprefix(_TO_DRAW), choice, self.view, self.size)
        return [Image.fromarray(frame) for frame in frames]

    def encode_example(self, cell: list[Any]) -> list[dict[str, Any]]:
        return [datasets.Image().encode_example(picture) for picture in cell]

    def cast_storage(self, storage: pa.Array) -> pa.Array:
        return array_cast(storage, self.pa_type)


with warnings.catch_warnings(action="ignore"):  # that the function is experimental
    register_feature(RecordingFrames, RecordingFrames.__name__)


@lru_cache(maxsize=4)
def _store(data: str, hub_revision: str | None, backend: str) -> VideoStore:
    return VideoStore(DatasetReader(data, hub_revision), backend)


def with_frames(rows: Any, feature: RecordingFrames) -> Any:
    """Returns a `Dataset`, which has no mapping of indices, with `frames` in each row and each demonstration."""
    _store.cache_clear()  # the dataset may have been built again
    features = datasets.Features({**rows.features, "frames": feature})
    columns = {name: rows.data.table[name] for name in rows.column_names} | {
        "frames": _cells(rows.data.table["id"].combine_chunks())
    }
    if "demonstrations" in features:
        features["demonstrations"] = datasets.List({**features["demonstrations"].feature, "frames": feature})
        chunks = map(_with_cells, columns["demonstrations"].chunks)
        columns["demonstrations"] = pa.chunked_array(chunks, features.arrow_schema.field("demonstrations").type)
    info = rows.info.copy()
    info.features = features
    fingerprint = Hasher.hash([rows._fingerprint, repr(feature), BACKENDS[feature.backend]])
    return datasets.Dataset(pa.table(columns, features.arrow_schema), info, rows.split, fingerprint=fingerprint)


def _cells(ids: pa.Array) -> pa.ListArray:
    paths = pc.binary_join_element_wise(_TO_DRAW, ids, "")
    entries = pa.StructArray.from_arrays([pa.nulls(len(ids), pa.binary()), paths], ["bytes", "path"])
    return pa.ListArray.from_arrays(np.arange(len(ids) + 1, dtype=np.int32), entries)


def _with_cells(lists: pa.ListArray) -> pa.ListArray:
    shown = lists.values
    names = [member.name for member in shown.type]
    extended = pa.StructArray.from_arrays([*shown.flatten(), _cells(shown.field("id"))], [*names, "frames"])
    return pa.ListArray.from_arrays(lists.offsets, extended)
