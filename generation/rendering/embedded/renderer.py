"""The embedded simulator as a back end."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from generation.rendering.embedded.scene_cache import PACKAGES, SOURCES, source_key
from generation.rendering.encoding import encode
from generation.rendering.frame_source import Pixels
from generation.rendering.renderer import Capability, Render, Renderer, Watcher, render_extra
from pbp_core.rows import Row
from pbp_core.support.media import EMBEDDED, FPS, SIZE, provenance, require_size
from pbp_core.support.progress import notice
from pbp_core.world.steps import parse_step

if TYPE_CHECKING:
    from generation.rendering.embedded.episode_renderer import EpisodeRenderer


class EmbeddedRenderer(Renderer):
    """The simulator that runs inside the calling process, on a plain CPU."""

    name = EMBEDDED
    capabilities = frozenset(Capability) - {Capability.OWN_PYTHON}

    def render(self, row: Row, views: Sequence[str], fps: int, watch: Watcher | None = None) -> Render:
        episode = _extended(_start_of(row, fps), row["actions"], watch) if watch else self.episode(row, fps)
        made_by = provenance(self.name, fps)

        def frames(view: str) -> Iterator[Pixels]:
            for index, pixels in enumerate(episode.frames(range(len(episode)), view)):
                if watch:
                    watch(index / len(episode))
                yield pixels

        videos = {view: encode(frames(view), fps, {"id": row["id"], "view": view, **made_by}) for view in views}
        return Render(made_by, episode.trajectory(), videos, episode.notes)

    def episode(self, row: Row, fps: int) -> "EpisodeRenderer":
        return episode_of(row["scene"], tuple(row["actions"]), row["world"], fps)

    def pixel_key(self) -> str:
        return _pixel_key()

    def live_camera(self, row: Row) -> "HeadCamera":
        return HeadCamera(row)


class HeadCamera:
    """What the robot sees in one episode. It keeps the motion so far, so that each step is planned once."""

    def __init__(self, row: Row) -> None:
        self._row = row
        self._steps: tuple[str, ...] = ()
        self._episode: EpisodeRenderer | None = None
        self._notes_given: set[str] = set()

    def picture(self, steps: Sequence[str], size: int = SIZE) -> Pixels:
        require_size(size)
        if self._episode is None or tuple(steps[: len(self._steps)]) != self._steps:
            self._episode, self._steps = _start_of(self._row, FPS), ()
        self._episode, self._steps = _extended(self._episode, steps[len(self._steps) :]), tuple(steps)
        for note in self._episode.notes:
            if note not in self._notes_given:
                self._notes_given.add(note)
                notice(note)
        [pixels] = self._episode.frames([-1], "ego", int(size))
        return pixels[..., :3].copy()


@lru_cache(maxsize=8)
def episode_of(scene: str, actions: tuple[str, ...], world: str, fps: int) -> "EpisodeRenderer":
    with render_extra():
        from generation.rendering.embedded.episode_renderer import EpisodeRenderer

    return EpisodeRenderer({"scene": scene, "actions": actions, "world": world}, fps)


@cache
def _pixel_key() -> str:
    with render_extra():
        from generation.rendering.embedded.episode_renderer import driver_name

    sources, packages = [Path(__file__).parents[1], *SOURCES], [*PACKAGES, "moderngl", "mujoco", "ompl", "pillow"]
    return f"{driver_name()} {source_key(sources, packages)}"


def _start_of(row: Row, fps: int) -> "EpisodeRenderer":
    return episode_of(row["scene"], (), row["world"], fps)


def _extended(episode: "EpisodeRenderer", actions: Sequence[str], watch: Watcher | None = None) -> "EpisodeRenderer":
    for step in filter(None, map(parse_step, actions)):
        if watch:
            watch(0)
        episode = episode.extended(step)
    return episode
