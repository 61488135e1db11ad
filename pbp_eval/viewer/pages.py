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
from pbp_eval.viewer.browsing import FILTERS, Library, Listing
from pbp_eval.viewer.sunburst import wedges

PAGE_ROWS = 50
_TEMPLATES = Environment(
    loader=PackageLoader("pbp_eval.viewer"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters["query"] = lambda values: urlencode({k: v for k, v in values.items() if v}, doseq=True)


class Pages:
    def __init__(self, library: Library, pixels: Pixels) -> None:
        self.library, self.pixels = library, pixels

    def routes(self) -> list[Route]:
        return [
            Route("/", self.catalogue),
            Route("/points", self.points),
            Route("/points/{id}", self.point),
            Route("/renders/{id}/{view}", self.render, methods=["POST"]),
            Route("/renders/{id}/{view}", self.video),
        ]

    def catalogue(self, request: Request) -> Response:
        levels = {level: self.library.dataset.catalogue.preferences_of(level) for level in LEVELS}
        bursts = {
            level: (len(preferences), wedges(preferences)) for level, preferences in levels.items() if preferences
        }
        return self._page("catalogue", bursts=bursts)

    def points(self, request: Request) -> Response:
        listing, chosen = self._chosen(request)
        rows = listing.filtered({name: chosen[name] for name in FILTERS}, bool(chosen["failures"]))
        asked, pages = request.query_params.get("page", ""), max(1, ceil(len(rows) / PAGE_ROWS))
        page = min(max(1, int(asked[:9])), pages) if asked.isdecimal() else 1
        shown = rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        return self._page("points", listing=listing, chosen=chosen, rows=shown, count=len(rows), page=page, pages=pages)

    def point(self, request: Request) -> Response:
        listing, chosen = self._chosen(request)
        name = request.path_params["id"]
        row = next((row for row in listing.rows if row["id"] == name), None)
        if row is None:
            raise UserError(f"There is no test point {name[:40]!r} in {listing.level}/{listing.split}.")
        ids = [other["id"] for other in listing.filtered({n: chosen[n] for n in FILTERS}, bool(chosen["failures"]))]
        at = ids.index(name) if name in ids else -2
        around = {text: ids[at + step] for text, step in (("Previous", -1), ("Next", 1)) if 0 <= at + step < len(ids)}
        return self._page("point", row=row, chosen=chosen, review=listing.reviews.get(name), around=around, views=VIEWS)

    def render(self, request: Request) -> Response:
        """Answers once the video exists, with each frame's step."""
        name, view = request.path_params["id"], request.path_params["view"]
        try:
            self.pixels.video(name, view)
        except UserError:
            raise
        except Exception as error:  # one recording's failure, as in a batch
            raise UserError(f"This recording could not be rendered ({type(error).__name__}: {error}).") from None
        return JSONResponse({"fps": self.pixels.fps, "steps": self.pixels.annotations(name)["step"].to_pylist()})

    def video(self, request: Request) -> Response:
        require_choice("view", request.path_params["view"], VIEWS)
        path = self.pixels.held(request.path_params["id"], request.path_params["view"])
        # The folder of videos may be a link to a larger disk, but no link inside it is followed out.
        if not path or not path.resolve().is_relative_to((self.pixels.dataset.media_root / "videos").resolve()):
            raise UserError("The dataset's folder holds no such video.")
        return FileResponse(path)

    def refusal(self, request: Request, error: Exception) -> Response:
        if request.method == "POST":
            return JSONResponse({"error": str(error)}, 404)
        return self._page("refusal", 404, message=str(error))

    def _chosen(self, request: Request) -> tuple[Listing, Mapping[str, Any]]:
        """A filter that is of another level than the one now chosen is dropped."""
        asked = request.query_params
        level = asked.get("level") or self.library.dataset.point_configs[0]
        self.library.dataset.require(level, None)
        split = asked.get("split", "") if asked.get("split") in self.library.dataset.manifest.files[level] else "test"
        listing = self.library.listing(level, split, asked.get("run", ""))
        chosen: dict[str, Any] = {"level": listing.level, "split": listing.split, "run": listing.run}
        chosen |= {name: [value for value in listing.choices(name) if value in asked.getlist(name)] for name in FILTERS}
        return listing, chosen | {"failures": listing.run and asked.get("failures", "")}

    def _page(self, template: str, status: int = 200, **values: Any) -> Response:
        html = _TEMPLATES.get_template(f"{template}.html").render(library=self.library, **values)
        return HTMLResponse(html.encode(errors="replace"), status)  # a reply may hold half a surrogate pair
