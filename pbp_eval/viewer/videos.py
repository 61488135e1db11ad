"""The videos that pages play: the dataset's recordings, and agents' plans."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

from generation.rendering.backends import renderer_for
from generation.rendering.renderer import Capability, Watcher
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.files import write_bytes
from pbp_core.support.media import VIEWS
from pbp_core.world.steps import Step
from pbp_dataset.videos.video_store import VideoStore
from pbp_eval.viewer.render_queue import RenderQueue

CLOSING_SECONDS = 1


class PlanKey(NamedTuple):
    """What the video of a plan depends on. Runs that agree on a plan share it."""

    row_id: str
    steps: Sequence[Step]
    view: str


class DrawnPlan(NamedTuple):
    """The video of a plan, and what a player needs to know of it."""

    path: Path
    facts: dict[str, Any]


class Videos:
    """All videos, drawn on request. Recordings stay in the dataset's folder, and plans only until the viewer stops.

    The `ask_` methods answer as `RenderQueue.ask` does. A result has `fps`, and each frame's step under `steps`.
    """

    def __init__(self, store: VideoStore) -> None:
        self.store = store
        chosen = renderer_for(store.backend)
        self.plan_renderer = chosen if chosen.can(Capability.ANY_PLAN) else renderer_for()
        self._queue = RenderQueue()
        self._plans: dict[PlanKey, DrawnPlan] = {}
        self._plan_folder: Path | None = None
        self._folder_lock = Lock()

    def ask_for_recording(self, recording_id: str, view: str, seen: float) -> dict[str, Any]:
        require_choice("view", view, VIEWS)
        return self._queue.ask((recording_id, view), partial(self._draw_recording, recording_id, view), seen)

    def ask_for_plan(self, row: Row, steps: Sequence[Step], view: str, seen: float) -> dict[str, Any]:
        require_choice("view", view, VIEWS)
        key = PlanKey(row["id"], tuple(steps), view)
        return self._queue.ask(key, partial(self._draw_plan, row, key), seen)

    def file_of_recording(self, recording_id: str, view: str) -> Path:
        require_choice("view", view, VIEWS)
        path = self.store.held(recording_id, view)
        # The folder of videos may be a link to a larger disk, but no link inside it is followed out.
        videos = (self.store.dataset.media_root / "videos").resolve()
        if not path or not path.resolve().is_relative_to(videos):
            raise UserError("The dataset's folder holds no such video.")
        return path

    def file_of_plan(self, row: Row, steps: Sequence[Step], view: str) -> Path:
        drawn = self._plans.get(PlanKey(row["id"], tuple(steps), view))
        if not drawn:
            raise UserError("This plan has not been rendered. Open its page.")
        return drawn.path

    def close(self) -> None:
        self._queue.close(CLOSING_SECONDS)
        if self._plan_folder:
            shutil.rmtree(self._plan_folder, ignore_errors=True)

    def _draw_recording(self, recording_id: str, view: str, watch: Watcher) -> dict[str, Any]:
        # The page asks for each view in turn, and a later one must not replace one that it is playing.
        for needed in VIEWS if self.store.is_outdated(recording_id) else [view]:
            if not self.store.held(recording_id, needed):
                watch(0)  # planning the motion cannot be paused, so it does not begin out of turn
            self.store.video(recording_id, needed, watch)
        return {"fps": self.store.fps, "steps": self.store.annotations(recording_id)["step"].to_pylist()}

    def _draw_plan(self, row: Row, key: PlanKey, watch: Watcher) -> dict[str, Any]:
        if key not in self._plans:
            watch(0)
            played = row.copy()
            played["actions"] = list(map(str, key.steps))
            render = self.plan_renderer.render(played, [key.view], self.store.fps, watch)
            path = self._new_plan_file()
            write_bytes(path, render.videos[key.view])
            facts = {"fps": self.store.fps, "steps": [step for step, *_ in render.trajectory], "notes": render.notes}
            self._plans[key] = DrawnPlan(path, facts)
        return self._plans[key].facts

    def _new_plan_file(self) -> Path:
        with self._folder_lock:
            self._plan_folder = self._plan_folder or Path(mkdtemp(prefix="pbp-view-"))
            return self._plan_folder / f"{uuid4().hex}.mp4"
