"""One recording through the worker, to videos."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from generation.rendering.assets.trail import Trail
from generation.rendering.encoding import Encoder, encode
from generation.rendering.omnigibson.episode_spec import episode_spec
from generation.rendering.omnigibson.worker.releases import RELEASES
from generation.rendering.omnigibson.worker_process import WorkerProcess
from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE

FramePoses = list[tuple[int, float, float, float]]  # for each frame: its step, and the robot's x, y and heading
WALL_COLOUR = (51, 54, 59)
FURNITURE_COLOUR = (176, 160, 140)
FLOOR_COLOUR = (242, 240, 234)
MAP_MARGIN = 2.5  # metres of the map that show around the robot's path
_workers: dict[str, WorkerProcess] = {}


def worker_for(python: str, logs: Path, scene: str) -> WorkerProcess:
    """This process's worker: the same while the scene is, and a new one after a crash."""
    worker = _workers.get(python)
    if worker:
        if worker.can_serve(scene):
            return worker
        worker.close()
    _workers[python] = WorkerProcess(python, logs)
    return _workers[python]


def record(
    worker: WorkerProcess,
    row: Mapping[str, Any],
    views: Sequence[str],
    fps: int,
    metadata_for: Callable[[str], Mapping[str, Any]],
) -> tuple[FramePoses, dict[str, bytes]]:
    """The robot's poses and each view's video, if the simulator agreed with the symbolic world after every step."""
    if worker.problem:
        raise UserError(worker.problem)
    release = RELEASES[worker.facts["omnigibson"]]
    cameras = [view for view in views if view != "map"]
    episode = episode_spec(row, cameras, fps, release.inventory)
    encoders = {view: Encoder(fps, metadata_for(view)) for view in cameras}
    poses = FramePoses()
    for message, images in worker.perform(episode):
        if message["type"] == "floor_map":
            floor_map = np.frombuffer(images["floor_map"], np.uint8).reshape(message["rows"], -1)
            cell_size = message["cell_size"]
        else:
            poses.append((message["step"], *message["pose"]))
            for view, encoder in encoders.items():
                encoder.add(np.frombuffer(images[view], np.uint8).reshape(SIZE, SIZE, 4))
    videos = {view: encoder.finish() for view, encoder in encoders.items()}
    if "map" in views:
        trail = _trail(floor_map, cell_size, poses)
        frames = (trail.frame(index) for index in range(len(poses)))
        videos["map"] = encode(frames, fps, metadata_for("map"))
    return poses, videos


def _trail(floor_map: Any, cell_size: float, poses: FramePoses) -> Trail:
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
