"""Serving the viewer to this machine alone."""

import os
import socket
from collections.abc import Callable
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from pbp_core.support.errors import UserError
from pbp_eval.tracks import EVAL_TRACKS
from pbp_eval.viewer.pages import Pages

HOST = "127.0.0.1"
HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'", "X-Content-Type-Options": "nosniff"}


async def _own_pages_only(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Another site that is open in the same browser must not be able to start renders."""
    if request.method == "POST" and request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return PlainTextResponse("Only the viewer's own pages may ask for renders.", 403)
    response = await call_next(request)
    response.headers.update(HEADERS)
    return response


class _Server(uvicorn.Server):
    """A server that stops at once on Ctrl+C."""

    def __init__(self, app: Starlette, clean_up: Callable[[], None]) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning"))
        self._clean_up = clean_up

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # An ordinary exit would wait for threads that score a run or plan a motion, whose results nobody will see.
        self._clean_up()
        os._exit(128 + sig)


def serve(pages: Pages, port: int, announce: Callable[[str], None]) -> None:
    folders = {f"/static/{track.core.name}": track.folder / "static" for track in EVAL_TRACKS}
    folders["/static"] = Path(__file__).with_name("static")
    files = [Mount(path, StaticFiles(directory=folder)) for path, folder in folders.items() if folder.is_dir()]
    app = Starlette(
        routes=[*pages.routes(), *files],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_own_pages_only),
        ],
        exception_handlers={UserError: pages.refusal},
    )
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UserError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    announce(f"http://{HOST}:{listener.getsockname()[1]}/")
    _Server(app, pages.videos.close).run([listener])
