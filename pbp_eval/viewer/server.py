"""Serving the viewer to this machine alone."""

import socket
from collections.abc import Callable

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


def serve(pages: Pages, port: int, announce: Callable[[str], None]) -> None:
    app = Starlette(
        routes=[*pages.routes(), Mount("/static", StaticFiles(packages=[("pbp_eval.viewer", "static")]))],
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
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])
