"""The viewer's routes. No path in a request ever names a file: videos are looked up by id and view."""

from collections.abc import Mapping
from math import ceil
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import VIEWS
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.viewer.browsing import COLUMN_OF_FILTER, Library, Selection
from pbp_eval.viewer.sunburst import sunburst

ROWS_PER_PAGE = 50


def _query_string(parameters: Mapping[str, Any]) -> str:
    return urlencode({name: value for name, value in parameters.items() if value}, doseq=True)


_TEMPLATES = Environment(
    loader=PackageLoader("pbp_eval.viewer"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters["query"] = _query_string


class Pages:
    """The handlers of all routes."""

    def __init__(self, library: Library, pixels: Pixels) -> None:
        self.library = library
        self.pixels = pixels

    def routes(self) -> list[Route]:
        return [
            Route("/", self.catalogue),
            Route("/points", self.points),
            Route("/points/{id}", self.point),
            Route("/renders/{id}/{view}", self.render, methods=["POST"]),
            Route("/renders/{id}/{view}", self.video),
        ]

    def catalogue(self, request: Request) -> Response:
        sunbursts = {}
        for level in LEVELS:
            if preferences := self.library.dataset.catalogue.preferences_of(level):
                sunbursts[level] = (len(preferences), sunburst(preferences))
        return self._page("catalogue", sunbursts=sunbursts)

    def points(self, request: Request) -> Response:
        selection = self._selection(request)
        rows = selection.rows
        pages = max(1, ceil(len(rows) / ROWS_PER_PAGE))
        page = _page_number(request.query_params.get("page", ""), pages)
        first = (page - 1) * ROWS_PER_PAGE
        return self._page(
            "points",
            listing=selection.listing,
            chosen=selection.parameters,
            rows=rows[first : first + ROWS_PER_PAGE],
            count=len(rows),
            page=page,
            pages=pages,
        )

    def point(self, request: Request) -> Response:
        selection = self._selection(request)
        listing = selection.listing
        row_id = request.path_params["id"]
        row = next((row for row in listing.rows if row["id"] == row_id), None)
        if row is None:
            raise UserError(f"There is no test point {row_id[:40]!r} in {listing.level}/{listing.split}.")
        return self._page(
            "point",
            row=row,
            chosen=selection.parameters,
            review=listing.reviews.get(row_id),
            neighbours=selection.neighbours(row_id),
            views=VIEWS,
        )

    def render(self, request: Request) -> Response:
        """Answers once the video exists, with each frame's step."""
        recording_id = request.path_params["id"]
        view = request.path_params["view"]
        require_choice("view", view, VIEWS)
        try:
            # The page asks for each view in turn, and a later one must not replace one that it is playing.
            for needed in VIEWS if self.pixels.is_outdated(recording_id) else [view]:
                self.pixels.video(recording_id, needed)
        except UserError:
            raise
        except Exception as error:  # one recording's failure, as in a batch
            raise UserError(f"This recording could not be rendered ({type(error).__name__}: {error}).") from None
        steps = self.pixels.annotations(recording_id)["step"].to_pylist()
        return JSONResponse({"fps": self.pixels.fps, "steps": steps})

    def video(self, request: Request) -> Response:
        require_choice("view", request.path_params["view"], VIEWS)
        path = self.pixels.held(request.path_params["id"], request.path_params["view"])
        # The folder of videos may be a link to a larger disk, but no link inside it is followed out.
        videos = (self.pixels.dataset.media_root / "videos").resolve()
        if not path or not path.resolve().is_relative_to(videos):
            raise UserError("The dataset's folder holds no such video.")
        return FileResponse(path, headers={"Cache-Control": "no-cache"})  # it may be brought up to date

    def refusal(self, request: Request, error: Exception) -> Response:
        if request.method == "POST":
            return JSONResponse({"error": str(error)}, 404)
        return self._page("refusal", 404, message=str(error))

    def _selection(self, request: Request) -> Selection:
        """On a change of level, the form still sends the old level's split and filters. Those that do not fit go."""
        asked = request.query_params
        dataset = self.library.dataset
        level = asked.get("level") or dataset.point_configs[0]
        dataset.require(level, None)
        split = asked.get("split", "")
        if split not in dataset.manifest.files[level]:
            split = "test"
        listing = self.library.listing(level, split, asked.get("run", ""))
        filters = {
            name: [value for value in listing.values_of(name) if value in asked.getlist(name)]
            for name in COLUMN_OF_FILTER
        }
        return Selection(listing, filters, failures_only=bool(listing.run and asked.get("failures")))

    def _page(self, template: str, status: int = 200, **values: Any) -> Response:
        html = _TEMPLATES.get_template(f"{template}.html").render(library=self.library, **values)
        return HTMLResponse(html.encode(errors="replace"), status)  # a reply may hold half a surrogate pair


def _page_number(asked: str, pages: int) -> int:
    """The nearest page that there is."""
    try:
        return min(max(1, int(asked)), pages)
    except ValueError:
        return 1
