"""`pbp render --frames`: drawing a few frames of each recording into the config `frames`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from generation.rendering.backends import renderer_for
from generation.rendering.renderer import Capability, Renderer
from pbp_core.rows import Row
from pbp_core.support.media import FPS, RGB
from pbp_core.support.progress import notice
from pbp_dataset import frame_tables
from pbp_dataset.build.folder import editing, publish_frames
from pbp_dataset.manifest import FrameSet
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.video_store import draw_frames

RECORDINGS_PER_FILE = 100  # about ten seconds of work, which is all that a killed worker loses


@dataclass(frozen=True)
class FramesSpec:
    """A request for one set of frames, in the dataset whose folder is `root`."""

    root: Path
    frame_set: FrameSet

    @property
    def renderer(self) -> Renderer:
        return renderer_for(self.frame_set.backend)

    @property
    def outputs(self) -> list[str]:
        return [self.frame_set.folder]

    def require_valid(self) -> None:
        self.renderer.require(Capability.ON_DEMAND, "Leave out --backend, or --frames.")

    def unfinished(self, rows: Sequence[Row]) -> list[Row]:
        """Returns the rows that are in no sound file, each with its `split`. Damaged files are named and deleted."""
        dataset = DatasetReader(str(self.root))
        todo = {row["id"]: row for row in rows}
        parts = frame_tables.survey_parts(dataset, self.frame_set)
        for path in frame_tables.part_files(self.root, self.frame_set):
            ids = parts.get(path.relative_to(self.root).as_posix(), [])
            if ids and todo.keys().isdisjoint(ids):  # another shard's, and all of them are gigabytes
                continue
            if frame_tables.is_intact(path):
                for name in ids:
                    todo.pop(name, None)
            elif path.exists():
                notice(f"{path} is damaged, so it is rendered again.")
                path.unlink(missing_ok=True)
        split_of = frame_tables.splits_by_id(dataset)
        with_splits: list[Any] = [{**row, "split": split_of[name]} for name, row in todo.items()]
        return with_splits

    def batches(self, rows: Sequence[Any]) -> Iterator[Sequence[Row]]:
        """Yields the rows of each file. They are of one split, and of few scenes."""
        ordered = sorted(rows, key=lambda row: (row["split"], row["scene"], row["id"]))
        for _, group in groupby(ordered, key=lambda row: row["split"]):
            of_split = list(group)
            for start in range(0, len(of_split), RECORDINGS_PER_FILE):
                yield of_split[start : start + RECORDINGS_PER_FILE]

    def render(self, row: Row) -> list[bytes]:
        wanted = self.frame_set
        choice = FrameChoice.of(wanted.count, wanted.sampling)
        return frame_tables.as_jpegs(draw_frames(wanted.backend, FPS, row, choice, wanted.view, wanted.size, RGB))

    def keep(self, rendered: Sequence[tuple[Any, list[bytes]]]) -> dict[str, str]:
        jpegs_of = {row["id"]: jpegs for row, jpegs in rendered}
        frame_tables.write_part(self.root, self.frame_set, rendered[0][0]["split"], jpegs_of)
        return {}

    def finish(self) -> None:
        with editing(self.root):
            publish_frames(self.root, self.frame_set)
