"""One recording through the worker, to videos."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from generation.rendering.assets.trail import Trail
from generation.rendering.encoding import Encoder, encode
from generation.rendering.omnigibson.jobs import job_for
from generation.rendering.omnigibson.session import Session
from generation.rendering.omnigibson.worker.releases import RELEASES
from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE

Track = list[tuple[int, float, float, float]]
WALL, FURNITURE, FLOOR = (51, 54, 59), (176, 160, 140), (242, 240, 234)
MARGIN = 2.5  # metres of the plan that show around the robot's path
_sessions: dict[str, Session] = {}


def session_for(python: str, logs: Path, scene: str) -> Session:
    """This process's worker: the same while the scene is, and a new one after a crash."""
    session = _sessions.get(python)
    if not session or not session.alive or session.scene not in ("", scene):
        if session:
            session.close()
        session = _sessions[python] = Session(python, logs)
    return session


def shoot(
    session: Session,
    row: Mapping[str, Any],
    views: Sequence[str],
    fps: int,
    described: Callable[[str], Mapping[str, Any]],
) -> tuple[Track, dict[str, bytes]]:
    """Nothing is returned unless the simulator agreed with the symbolic world after every step."""
    if session.problem:
        raise UserError(session.problem)
    cameras = [view for view in views if view != "map"]
    job = job_for(row, cameras, fps, RELEASES[session.facts["omnigibson"]].inventory)
    encoders, track = {view: Encoder(fps, described(view)) for view in cameras}, Track()
    for message, images in session.perform(job):
        if message["type"] == "plan":
            plan, cell = np.frombuffer(images["plan"], np.uint8).reshape(message["cells"], -1), message["cell"]
        else:
            track.append((message["step"], *message["pose"]))
            for view, encoder in encoders.items():
                encoder.add(np.frombuffer(images[view], np.uint8).reshape(SIZE, SIZE, 4))
    videos = {view: encoder.finish() for view, encoder in encoders.items()}
    if "map" in views:
        videos["map"] = encode(map(_trail(plan, cell, track).frame, range(len(track))), fps, described("map"))
    return track, videos


def _trail(plan: Any, cell: float, track: Track) -> Trail:
    """`plan` has a row for each y, and its middle at the origin."""
    poses = np.array(track)[:, 1:]
    low, high = poses[:, :2].min(axis=0), poses[:, :2].max(axis=0)
    middle, span = (low + high) / 2, float((high - low).max()) + 2 * MARGIN
    (left, bottom), (right, top) = ((middle + side * span / 2) / cell + len(plan) / 2 for side in (-1, 1))
    picture = Image.fromarray(np.array([WALL, FURNITURE, FLOOR], np.uint8)[plan])
    shown = picture.transform((SIZE, SIZE), Image.Transform.EXTENT, (left, top, right, bottom), fillcolor=WALL)
    return Trail(shown, (middle[0], middle[1]), SIZE / span, poses.tolist())
