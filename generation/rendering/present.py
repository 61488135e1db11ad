"""Pictures of a plan that is still being played."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from generation.rendering.job import film_of
from pbp_core.rows import Row
from pbp_core.support.media import FPS, SIZE, require_size
from pbp_core.support.progress import notice
from pbp_core.world.steps import parse_step

if TYPE_CHECKING:
    from generation.rendering.embedded.film import Film


class HeadCamera:
    """What the robot sees in one episode. It keeps its last film, so that each step's motion is planned once."""

    def __init__(self, row: Row) -> None:
        self._scene = row["scene"]
        self._world = row["world"]
        self._steps: tuple[str, ...] = ()
        self._film: Film | None = None
        self._notes_given: set[str] = set()

    def picture(self, steps: Sequence[str], size: int = SIZE) -> NDArray[np.uint8]:
        """RGB, once `steps` are done."""
        require_size(size)
        film = self._film_of(tuple(steps))
        for note in film.notes:
            if note not in self._notes_given:
                self._notes_given.add(note)
                notice(note)
        [pixels] = film.frames([len(film) - 1], "ego", int(size))
        return pixels[..., :3].copy()

    def _film_of(self, steps: tuple[str, ...]) -> "Film":
        film = self._film
        if film is None or steps[: len(self._steps)] != self._steps:
            film = film_of(self._scene, (), self._world, FPS)
            new_steps = steps
        else:
            new_steps = steps[len(self._steps) :]
        for step in filter(None, map(parse_step, new_steps)):
            film = film.extended(step)
        self._film = film
        self._steps = steps
        return film
