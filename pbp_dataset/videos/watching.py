"""Drawing videos for a caller who follows the progress, and may give up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from generation.rendering.render_spec import Render, RenderSpec, episode_of, open_episode, provenance, render_extra
from pbp_core.rows import Row
from pbp_core.support.media import EMBEDDED
from pbp_core.support.progress import notice
from pbp_core.world.steps import Step

if TYPE_CHECKING:
    from generation.rendering.embedded.episode_renderer import EpisodeRenderer
    from generation.rendering.encoding import Pixels

# Told, before each piece of work, what share of the video is drawn. If it raises, nothing is stored.
Watcher = Callable[[float], None]


@dataclass(frozen=True)
class WatchedSpec(RenderSpec):
    """A render job that calls `watch` before each frame."""

    watch: Watcher = field(kw_only=True)

    def _draw(self, row: Row, views: Sequence[str]) -> Render:
        episode = open_episode(row, self.fps)
        for note in episode.notes:
            notice(f"{row['id']}: {note}")
        made_by = provenance(self.backend, self.fps)
        videos = {
            view: _encode(episode, view, {"id": row["id"], "view": view, **made_by}, self.watch) for view in views
        }
        return Render(made_by, episode.trajectory(), videos)


def draw_plan(row: Row, plan: Sequence[Step], view: str, fps: int, watch: Watcher) -> tuple[bytes, "EpisodeRenderer"]:
    """The MP4 of any plan that executes in the row's world, and its film. Only the embedded back end can do this."""
    episode = episode_of(row["scene"], (), row["world"], fps)
    for step in plan:
        watch(0)
        episode = episode.extended(step)
    with render_extra():
        return _encode(episode, view, {"view": view, **provenance(EMBEDDED, fps)}, watch), episode


def _encode(episode: "EpisodeRenderer", view: str, comment: Mapping[str, object], watch: Watcher) -> bytes:
    from generation.rendering.encoding import encode

    def frames() -> Iterator["Pixels"]:
        for index, pixels in enumerate(episode.frames(range(len(episode)), view)):
            watch(index / len(episode))
            yield pixels

    return encode(frames(), episode.fps, comment)
