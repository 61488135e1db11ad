"""Pictures of a plan that is still being played."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from generation.rendering.render_spec import episode_of
from pbp_core.rows import Row
from pbp_core.support.media import FPS, SIZE, require_size
from pbp_core.support.progress import notice
from pbp_core.world.steps import parse_step

if TYPE_CHECKING:
    from generation.rendering.embedded.episode_renderer import EpisodeRenderer


class LiveCamera:
    """What the robot sees in one episode. It keeps its last renderer, so that each step's motion is planned once."""

    def __init__(self, row: Row) -> None:
        self._scene = row["scene"]
        self._world = row["world"]
        self._steps: tuple[str, ...] = ()
        self._episode: EpisodeRenderer | None = None
        self._notes_given: set[str] = set()

    def picture(self, steps: Sequence[str], size: int = SIZE) -> NDArray[np.uint8]:
        """RGB, once `steps` are done."""
        require_size(size)
        episode = self._episode_of(tuple(steps))
        for note in episode.notes:
            if note not in self._notes_given:
                self._notes_given.add(note)
                notice(note)
        [pixels] = episode.frames([len(episode) - 1], "ego", int(size))
        return pixels[..., :3].copy()

    def _episode_of(self, steps: tuple[str, ...]) -> "EpisodeRenderer":
        episode = self._episode
        if episode is None or steps[: len(self._steps)] != self._steps:
            episode = episode_of(self._scene, (), self._world, FPS)
            new_steps = steps
        else:
            new_steps = steps[len(self._steps) :]
        for step in filter(None, map(parse_step, new_steps)):
            episode = episode.extended(step)
        self._episode = episode
        self._steps = steps
        return episode
