"""The viewer's routes. No path in a request ever names a file: videos are looked up by id and view."""

from dataclasses import replace
from pathlib import Path
from time import time
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined, Template
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from pbp_core.support.errors import UserError
from pbp_core.support.media import VIEWS
from pbp_dataset.videos.video_store import VideoStore
from pbp_eval.tracks import EVAL_TRACKS
from pbp_eval.viewer.address import Place, query_string, read_place
from pbp_eval.viewer.index import Listing, SplitRef, ViewerIndex
from pbp_eval.viewer.selection import Selection, search_elsewhere
from pbp_eval.viewer.track_viewer import viewer_of
from pbp_eval.viewer.videos import Videos

_OF_TRACKS = PrefixLoader({track.core.name: FileSystemLoader(track.folder / "templates") for track in EVAL_TRACKS})
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("pbp_eval.viewer"), _OF_TRACKS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["query"] = query_string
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
        place, _ = read_place(self.index, request.query_params)
        return self._page(
            "home.html", place, track_viewers={track.core.name: viewer_of(track) for track in EVAL_TRACKS}
        )

    def search(self, request: Request) -> Response:
        """From any page. It leads to the first list that has a match and keeps the run, or else to the user's own."""
        place, _ = read_place(self.index, request.query_params)
        selection = place.selection
        if self._is_recording(selection.searched_id):
            return RedirectResponse(f"/points/{selection.searched_id}?{query_string(place.source)}")
        if not selection.rows:
            elsewhere = [other for other in search_elsewhere(self.index, selection) if other.run or not selection.run]
            selection = min(elsewhere, key=lambda other: not other.listing.run, default=selection)
        return RedirectResponse(Place(selection).list_address)

    def points(self, request: Request) -> Response:
        place, remarks = read_place(self.index, request.query_params)
        selection = place.selection
        return self._track_page(
            "points",
            place,
            selection.listing,
            remarks=remarks,
            elsewhere=search_elsewhere(self.index, selection) if selection.search else [],
            is_recording=self._is_recording(selection.searched_id),
        )

    def point(self, request: Request) -> Response:
        """The id alone is enough. The rest of the address says which list the user came from."""
        row_id = request.path_params["id"].strip().lower()
        place, remarks = read_place(self.index, request.query_params)
        split_ref = self.index.split_of(row_id, place.selection.listing.split_ref)
        if split_ref is None:
            return self._page("recording.html", place, row=self.index.dataset.recording(row_id[:40]))
        listing = self._listing_with(row_id, split_ref, place)
        if place.run and not listing.run:
            remarks.append(f"{self.index.runs[place.run].name} did not answer this test point.")
        if not place.row_id:
            if split_ref != place.selection.listing.split_ref:
                place = replace(place, selection=Selection(listing, waiting_run="" if listing.run else place.run))
            place = place.at(row_id)
        row = self.index.whole_row(listing.split_ref, row_id)
        return self._track_page("point", place, listing, row=row, review=listing.reviews.get(row_id), remarks=remarks)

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
        try:
            place, _ = read_place(self.index, request.query_params)
        except UserError:
            place = None
        return self._page("refusal.html", place, 404, message=str(error))

    def _listing_with(self, row_id: str, split_ref: SplitRef, place: Place) -> Listing:
        """Returns the run whose answer to a row of this split is to be shown, or else the bare split."""
        own = place.selection.listing
        if place.answer or split_ref == own.split_ref:
            runs = [place.answer or own.run]
        else:
            runs = self.index.runs_like(place.run)
        answered = self.index.runs_with(row_id)
        run = next((run for run in runs if run in answered), None)
        return self.index.of_run(run) if run else self.index.of_split(split_ref)

    def _is_recording(self, recording_id: str) -> bool:
        return bool(recording_id) and recording_id in self.index.dataset.recording_ids()

    def _track_page(self, template: str, place: Place, listing: Listing, **values: Any) -> Response:
        """Renders the template of the listing's track, if it has one of that name, and otherwise the viewer's."""
        track = listing.track
        names: list[str | Template] = [f"{track.core.name}/{template}.html", f"{template}.html"]
        return self._page(names, place, listing=listing, track_viewer=viewer_of(track), **values)

    def _page(
        self, template: str | list[str | Template], place: Place | None, status: int = 200, **values: Any
    ) -> Response:
        shared = {
            "index": self.index,
            "place": place,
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
