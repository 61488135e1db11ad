"""Reading from an address which rows a page is about."""

from dataclasses import replace
from typing import NamedTuple

from starlette.datastructures import QueryParams

from pbp_core.support.errors import require_choice
from pbp_eval.viewer.library import Library, Listing, Place, no_such_run
from pbp_eval.viewer.selection import FILTERS, TRACK_FILTERS, Selection

# The filters whose values make sense only under one level or topic.
DEPENDENT_FILTERS = {"level": ("topic", "label", *TRACK_FILTERS), "topic": ("label",)}


class Reading(NamedTuple):
    """The selection that an address asks for, with a sentence for each part of it that had to give way."""

    selection: Selection
    remarks: list[str]


def read_selection(library: Library, asked: QueryParams) -> Reading:
    """The form adds `changed`: the menus that were just used. What contradicts those choices gives way."""
    remarks: list[str] = []
    listing = _listing(library, asked, remarks)
    filters = {name: _values(asked, name) for name in FILTERS}
    failures_only = bool(listing.run and asked.get("failures"))
    selection = Selection(listing, filters, asked.get("q", "").strip(), failures_only)
    for changed in asked.getlist("changed"):
        for name in DEPENDENT_FILTERS.get(changed, ()):
            if selection.filters[name] and selection.offered(name).isdisjoint(selection.filters[name]):
                remarks.append(f"The {name} filter was cleared, since this {changed} has no such {name}.")
                selection = replace(selection, filters={**selection.filters, name: []})
    return Reading(selection, remarks)


def search_elsewhere(library: Library, selection: Selection) -> list[Selection]:
    """The same search without any filter, in each level's first split that has a match."""
    places = [place for place in library.places() if place.split == "test"]
    if selection.searched_id:
        places += library.places_with(selection.searched_id)
    found: dict[str, Selection] = {}
    for place in places:
        other = Selection(library.of_split(place), search=selection.search)
        if place.level not in found and other.rows:
            found[place.level] = other
    return list(found.values())


def _listing(library: Library, asked: QueryParams, remarks: list[str]) -> Listing:
    """A run decides the level and the split, unless the user has just chosen another of those."""
    run = asked.get("run")
    if run and run not in library.runs:
        remarks.append(no_such_run(run))
    elif run:
        if {"level", "split"}.isdisjoint(asked.getlist("changed")):
            return library.of_run(run)
        remarks.append("The run is no longer shown, since it is of another split.")
    level = asked.get("level") or library.dataset.point_configs[0]
    require_choice("level", level, library.dataset.point_configs)
    split = asked.get("split") or "test"
    if split not in library.splits_of(level):
        remarks.append(f"{level} has no split {split}, so this is test.")
        split = "test"
    return library.of_split(Place(level, split))


def _values(asked: QueryParams, name: str) -> list[str]:
    return sorted({value for lines in asked.getlist(name) for value in lines.splitlines() if value})
