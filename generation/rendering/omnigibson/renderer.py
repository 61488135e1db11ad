"""OmniGibson as a back end: one recording through the worker, to videos."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from generation.rendering.assets.trail import Trail
from generation.rendering.encoding import Encoder, encode
from generation.rendering.frame_source import Trajectory
from generation.rendering.omnigibson.episode_spec import episode_spec
from generation.rendering.omnigibson.worker.releases import RELEASES
from generation.rendering.omnigibson.worker.wire import RecordingError
from generation.rendering.omnigibson.worker_process import WorkerProcess, interpreter
from generation.rendering.renderer import Capability, Render, Renderer, Watcher
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import OMNIGIBSON, SIZE, provenance

LOG_LINES = 25  # that a failed check of the set-up shows
WALL_COLOUR = (51, 54, 59)
FURNITURE_COLOUR = (176, 160, 140)
FLOOR_COLOUR = (242, 240, 234)
MAP_MARGIN = 2.5  # metres of the map that show around the robot's path
_workers: dict[str, WorkerProcess] = {}


class OmniGibsonRenderer(Renderer):
    """BEHAVIOR's own simulator, which runs as a worker in its own environment."""

    name = OMNIGIBSON
    capabilities = frozenset([Capability.OWN_PYTHON])

    def require_ready(self) -> None:
        interpreter(self.python)

    def workers_for(self, cores: int) -> int:
        return 1  # a single simulator fills a GPU

    def render(self, row: Row, views: Sequence[str], fps: int, watch: Watcher | None = None) -> Render:
        """It fails unless the simulator agrees with the symbolic world after every step."""
        worker = self._worker_for(row["scene"])
        if worker.problem:
            raise UserError(worker.problem)
        release = worker.facts["omnigibson"]
        made_by = provenance(self.name, fps) | {"simulator": release}
        comments = {view: {"id": row["id"], "view": view, **made_by} for view in views}
        encoders = {view: Encoder(fps, comments[view]) for view in views if view != "map"}
        poses = []
        for message, images in worker.perform(episode_spec(row, list(encoders), fps, RELEASES[release].inventory)):
            if message["type"] == "floor_map":
                floor_map = np.frombuffer(images["floor_map"], np.uint8).reshape(message["rows"], -1)
                cell_size = message["cell_size"]
                continue
            if watch:
                watch(message["step"] / len(row["actions"]))
            poses.append((message["step"], *message["pose"]))
            for view, encoder in encoders.items():
                encoder.add(np.frombuffer(images[view], np.uint8).reshape(SIZE, SIZE, 4))
        videos = {view: encoder.finish() for view, encoder in encoders.items()}
        if "map" in views:
            trail = _trail(floor_map, cell_size, poses)
            videos["map"] = encode(map(trail.frame, range(len(poses))), fps, comments["map"])
        return Render(made_by, poses, videos)

    def check_setup(self, row: Row, render: Callable[[], object]) -> Iterator[str]:
        worker = self._worker_for(row["scene"])
        yield from (f"{name:<12}{fact}" for name, fact in {**worker.facts, "log": worker.log}.items())
        if worker.problem:
            raise UserError(worker.problem)
        yield f"{'recording':<12}{row['id']} in {row['scene']}: {', '.join(row['actions'])}"
        try:
            render()
        except RecordingError as error:
            yield from worker.log.read_text(errors="replace").splitlines()[-LOG_LINES:]
            raise UserError(f"The recording failed: {error}. Put all of the above in a bug report.") from None
        finally:
            worker.close()

    def _worker_for(self, scene: str) -> WorkerProcess:
        """Returns this process's worker: the same while the scene is, and a new one after a crash."""
        python = interpreter(self.python)
        if python in _workers and not _workers[python].can_serve(scene):
            _workers.pop(python).close()
        if python not in _workers:
            _workers[python] = WorkerProcess(python, self.logs)
        return _workers[python]


def _trail(floor_map: Any, cell_size: float, poses: Trajectory) -> Trail:
    """The square of the map that the robot moves in. `floor_map` has a row for each y, and its middle at the origin."""
    places = np.array([(x, y) for _, x, y, _ in poses])
    low, high = places.min(axis=0), places.max(axis=0)
    middle = (low + high) / 2
    span = float((high - low).max()) + 2 * MAP_MARGIN
    left, bottom = (middle - span / 2) / cell_size + len(floor_map) / 2
    right, top = (middle + span / 2) / cell_size + len(floor_map) / 2
    palette = np.array([WALL_COLOUR, FURNITURE_COLOUR, FLOOR_COLOUR], np.uint8)
    whole = Image.fromarray(palette[floor_map])
    shown = whole.transform((SIZE, SIZE), Image.Transform.EXTENT, (left, top, right, bottom), fillcolor=WALL_COLOUR)
    return Trail(shown, (middle[0], middle[1]), SIZE / span, [(x, y, heading) for _, x, y, heading in poses])
