"""The viewer's routes. No path in a request ever names a file: videos are looked up by id and view."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from time import time
from typing import Any
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined, Template
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from pbp_core.support.errors import UserError
from pbp_core.support.media import VIEWS
from pbp_dataset.videos.video_store import VideoStore
from pbp_eval.tracks import EVAL_TRACKS
from pbp_eval.viewer.index import ViewerIndex
from pbp_eval.viewer.selection import Selection, read_selection, search_elsewhere
from pbp_eval.viewer.track_viewer import viewer_of
from pbp_eval.viewer.videos import Videos


def _query_string(parameters: Mapping[str, Any]) -> str:
    return urlencode({name: value for name, value in parameters.items() if value}, doseq=True)


_OF_TRACKS = PrefixLoader({track.core.name: FileSystemLoader(track.folder / "templates") for track in EVAL_TRACKS})
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("pbp_eval.viewer"), _OF_TRACKS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["query"] = _query_string
_TEMPLATES.globals.update(VIEWS=VIEWS)


class Pages:
    """The handlers of all routes."""

    def __init__(self, index: ViewerIndex, store: VideoStore) -> None:
        self.index = index
        self.videos = Videos(store)

    def routes(self) -> list[Route]:
        return [
            Route("/", self.home),
            Route("/search", self.search),
            Route("/points", self.points),
            Route("/points/{id}", self.point),
            Route("/renders/{id}/{view}", self.recording_video),
            Route("/renders/{id}/{view}", self.render, methods=["POST"]),
            Route("/renders/{id}/{view}/progress", self.recording_progress, methods=["POST"]),
            Route("/renders/{id}/runs/{run}/{view}", self.plan_video),
            Route("/renders/{id}/runs/{run}/{view}/progress", self.plan_progress, methods=["POST"]),
        ]

    def home(self, request: Request) -> Response:
        return self._page("home.html", track_viewers={track.core.name: viewer_of(track) for track in EVAL_TRACKS})

    def search(self, request: Request) -> Response:
        """From any page. It leads to the first level that has a match."""
        selection, _ = read_selection(self.index, request.query_params)
        if self._is_recording(selection.searched_id):
            return RedirectResponse(f"/points/{selection.searched_id}")
        found = next(iter(search_elsewhere(self.index, selection)), selection)
        return RedirectResponse(f"/points?{_query_string(found.parameters)}")

    def points(self, request: Request) -> Response:
        selection, remarks = read_selection(self.index, request.query_params)
        return self._track_page(
            "points",
            selection,
            remarks=remarks,
            page=_page_number(request.query_params.get("page", ""), selection.page_count),
            elsewhere=search_elsewhere(self.index, selection) if selection.search else [],
            is_recording=self._is_recording(selection.searched_id),
        )

    def point(self, request: Request) -> Response:
        """The id alone is enough. The rest of the address says which list the user came from."""
        row_id = request.path_params["id"].strip().lower()
        selection, remarks = read_selection(self.index, request.query_params)
        listing = selection.listing
        if row_id not in listing.reviews:
            if listing.run:
                remarks.append(f"{self.index.runs[listing.run].name} did not answer this test point.")
            split_ref = self.index.split_of(row_id, listing.split_ref)
            if split_ref is None:
                return self._page("recording.html", row=self.index.dataset.recording(row_id[:40]))
            if split_ref == listing.split_ref:
                selection = replace(selection, listing=self.index.of_split(split_ref), failures_only=False)
            else:
                selection = Selection(self.index.of_split(split_ref))
        return self._point_page(row_id, selection, remarks)

    def recording_progress(self, request: Request) -> Response:
        path = request.path_params
        return JSONResponse(self.videos.ask_for_recording(path["id"], path["view"], _seen(request)))

    def render(self, request: Request) -> Response:
        """As `recording_progress`, but it answers only once the video exists."""
        path = request.path_params
        seen = int(1000 * time())
        while True:
            answer = self.videos.ask_for_recording(path["id"], path["view"], seen)
            if "progress" not in answer:
                return JSONResponse(answer)

    def recording_video(self, request: Request) -> Response:
        return _video(self.videos.file_of_recording(request.path_params["id"], request.path_params["view"]))

    def plan_progress(self, request: Request) -> Response:
        path = request.path_params
        review = self.index.review(path["run"], path["id"])
        return JSONResponse(self.videos.ask_for_plan(review.row, review.steps_done, path["view"], _seen(request)))

    def plan_video(self, request: Request) -> Response:
        path = request.path_params
        review = self.index.review(path["run"], path["id"])
        return _video(self.videos.file_of_plan(review.row, review.steps_done, path["view"]))

    def refusal(self, request: Request, error: Exception) -> Response:
        if request.method == "POST":
            return JSONResponse({"error": str(error)}, 404)
        return self._page("refusal.html", 404, message=str(error))

    def _point_page(self, row_id: str, selection: Selection, remarks: list[str]) -> Response:
        row = self.index.whole_row(selection.listing.split_ref, row_id)
        return self._track_page(
            "point", selection, row=row, review=selection.listing.reviews.get(row_id), remarks=remarks
        )

    def _is_recording(self, recording_id: str) -> bool:
        return bool(recording_id) and recording_id in self.index.dataset.recording_ids()

    def _track_page(self, template: str, selection: Selection, **values: Any) -> Response:
        """Renders the template of the selection's track, if it has one of that name, and otherwise the viewer's."""
        track = selection.listing.track
        names: list[str | Template] = [f"{track.core.name}/{template}.html", f"{template}.html"]
        return self._page(names, selection=selection, track_viewer=viewer_of(track), **values)

    def _page(self, template: str | list[str | Template], status: int = 200, **values: Any) -> Response:
        shared = {
            "index": self.index,
            "backend": self.videos.store.backend,
            "plan_backend": self.videos.plan_renderer.name,
        }
        html = _TEMPLATES.get_or_select_template(template).render(**shared, **values)
        return HTMLResponse(html.encode(errors="replace"), status)  # a reply may hold half a surrogate pair


def _video(path: Path) -> Response:
    return FileResponse(path, headers={"Cache-Control": "no-cache"})  # the same address may come to mean another


def _seen(request: Request) -> int:
    """When the user last turned to the page that asks, in milliseconds since 1970."""
    try:
        return int(request.query_params.get("seen", ""))
    except ValueError:
        raise UserError("`seen` must be a whole number.") from None


def _page_number(asked: str, pages: int) -> int:
    """The nearest page that there is."""
    try:
        return min(max(1, int(asked)), pages)
    except ValueError:
        return 1
