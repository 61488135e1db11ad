"""What a track adds to the viewer. Its `viewer.py` subclasses `TrackViewer`, and names an instance `PART`.

Its folder `templates/` may hold a `point.html` or a `points.html`, which extends the viewer's page of that name, and a
`home.html`, which is a section of the first page. They know the instance as `track_viewer`. The files in its folder
`static/` are served under `/static/NAME/`.
"""

from collections.abc import Sequence
from typing import ClassVar

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_eval.tracks import EvalTrack


class TrackViewer:
    """A track's part of the viewer."""

    # The list's menus that only this track has. Each is a key of its facets.
    filters: ClassVar[Sequence[str]] = ()

    def facets(self, row: Row) -> list[dict[str, str]]:
        """Returns the row's values for the filters. A row is listed if one of its facets passes them all."""
        return [{"topic": row["topic"], "label": row["preference"], "scene": row["scene"]}]

    def search_texts(self, row: Row) -> list[str]:
        """Returns the texts in which a search looks, beside the id, the facets and a run's verdict."""
        return [row["instruction"], row["topic"], *row["actions"]]

    def rule(self, catalogue: Catalogue, label: str) -> str:
        """Returns what a label asks for, if that is known. `catalogue` is the dataset's."""
        preference = catalogue.preferences.get(label)
        return preference.description if preference else ""


def viewer_of(track: EvalTrack) -> TrackViewer:
    """Returns the track's part of the viewer."""
    return track.part("viewer", TrackViewer())
