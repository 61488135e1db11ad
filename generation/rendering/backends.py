"""The registry of back ends. Their versions are in `pbp_core/support/media.py`, since stored files state them."""

from pathlib import Path

from generation.rendering.embedded.renderer import EmbeddedRenderer
from generation.rendering.omnigibson.renderer import OmniGibsonRenderer
from generation.rendering.renderer import Renderer
from pbp_core.support.errors import require_choice
from pbp_core.support.media import DEFAULT_BACKEND

RENDERERS: dict[str, type[Renderer]] = {backend.name: backend for backend in (EmbeddedRenderer, OmniGibsonRenderer)}


def renderer_for(backend: str = DEFAULT_BACKEND, python: str | None = None, logs: Path = Path()) -> Renderer:
    """Returns the back end of that name. Nothing of the `render` extra is imported until it is put to work."""
    require_choice("back end", backend, RENDERERS)
    return RENDERERS[backend](python, logs)
