"""What a recording's pixels are like, and where they lie, relative to the dataset's root."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal, NamedTuple

from pbp_core.support.errors import UserError, require_choice

SIZE = 512  # of a stored video
SMALLEST_SIZE = 16
LARGEST_SIZE = 2048
VIEWS = ("ego", "third", "map")
RGB = "rgb"
CHANNELS = (RGB, "depth", "segmentation")
FRAME_RATES = (8, 30)
FPS = 8
DEFAULT_COUNT = 8
# How frames are chosen: evenly spaced, or showing the results of the steps that change the world.
Sampling = Literal["even", "key"]
EVEN: Sampling = "even"
KEY: Sampling = "key"
SAMPLINGS = (EVEN, KEY)
EMBEDDED = "embedded"
OMNIGIBSON = "omnigibson"
DEFAULT_BACKEND = EMBEDDED
# Each with its renderer version. Raise that whenever the same recording comes to look or move differently.
BACKENDS = {EMBEDDED: 3, OMNIGIBSON: 1}
RENDER_FORMAT = 1
ANNOTATIONS = "annotations"
_PATH = re.compile(r"videos/([a-z]+)/([0-9]{1,3})fps/[0-9a-f]{2}/([0-9a-f]{16})\.(?:(ego|third|map)\.mp4|parquet)")


def require_options(views: Iterable[str], backend: str, fps: int) -> None:
    for view in views:
        require_choice("view", view, VIEWS)
    require_choice("back end", backend, BACKENDS)
    require_choice("frame rate", str(fps), list(map(str, FRAME_RATES)))


def provenance(backend: str, fps: int) -> dict[str, Any]:
    """Returns what every render, and every run that saw one, records of how it was made."""
    return {"format": RENDER_FORMAT, "backend": backend, "renderer_version": BACKENDS[backend], "fps": fps}


def is_whole_number(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def require_whole_number(name: str, value: Any, least: int, most: int) -> None:
    if not is_whole_number(value) or not least <= value <= most:
        raise UserError(f"`{name}` must be a whole number from {least} to {most}, not {value!r}.")


def require_size(size: Any) -> None:
    require_whole_number("size", size, SMALLEST_SIZE, LARGEST_SIZE)


class RenderFile(NamedTuple):
    """One file of a render. `kind` is a view, or `ANNOTATIONS`."""

    id: str
    kind: str
    backend: str
    fps: int

    @property
    def path(self) -> str:
        # The Hub allows 10,000 files a folder, hence the level of folders named by the id's first two digits.
        stem = f"videos/{self.backend}/{self.fps}fps/{self.id[:2]}/{self.id}"
        return f"{stem}.parquet" if self.kind == ANNOTATIONS else f"{stem}.{self.kind}.mp4"

    @property
    def annotations(self) -> "RenderFile":
        """The annotations that go with this file."""
        return self._replace(kind=ANNOTATIONS)

    @classmethod
    def parse(cls, path: str) -> "RenderFile | None":
        found = _PATH.fullmatch(path)
        if not found:
            return None
        backend, fps, recording_id, view = found.groups()
        file = cls(recording_id, view or ANNOTATIONS, backend, int(fps))
        return file if file.path == path else None


def video_path(recording_id: str, view: str = "ego", backend: str = EMBEDDED, fps: int = FPS) -> str:
    return RenderFile(recording_id, view, backend, fps).path
