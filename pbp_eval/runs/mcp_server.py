"""An external run's tools, served by the Model Context Protocol on standard input and output."""

import inspect
import io
from collections.abc import Callable
from functools import wraps
from typing import Any

import PIL.Image
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError

from pbp_core import __version__
from pbp_core.support.errors import UserError
from pbp_eval.runs.external import ExternalRun

INSTRUCTIONS = (
    "This is a test. You are a robot in a home, and must do each request the way its user likes. Call `next_request`, "
    "answer with `step` or `submit_plan`, and repeat until no request is left. Each request can be tried only once, "
    "and has its own user unless it says that you stay with one. Use only what these tools tell you."
)


def mcp_server(run: ExternalRun) -> MCPServer[Any]:
    """Returns the server. While it runs, the `mcp` package sends all else that is printed to standard error."""
    server: MCPServer[Any] = MCPServer("pbp", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for method in run.next_request, run.watch, run.step, run.submit_plan:
        server.add_tool(_as_tool(method), description=inspect.getdoc(method), structured_output=False)
    return server


def _as_tool(method: Callable[..., Any]) -> Callable[..., Any]:
    # A coroutine that never waits, so that calls which arrive together are still done one after another.
    @wraps(method)
    async def tool(**arguments: Any) -> str | list[Image]:
        try:
            result = method(**arguments)
        except UserError as error:
            raise ToolError(str(error)) from None
        return result if isinstance(result, str) else list(map(_as_image, result))

    return tool


def _as_image(frame: Any) -> Image:
    file = io.BytesIO()
    PIL.Image.fromarray(frame).save(file, "JPEG", quality=90)
    return Image(data=file.getvalue(), format="jpeg")
