"""A listing, narrowed by the filters and search words of an address."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from string import punctuation
from typing import Any, NamedTuple

from starlette.datastructures import QueryParams

from pbp_core.rows import Row
from pbp_core.support.errors import require_choice
from pbp_eval.tracks import EVAL_TRACKS
from pbp_eval.viewer.index import Listing, SplitRef, ViewerIndex, no_such_run
from pbp_eval.viewer.track_viewer import TrackViewer, viewer_of

ROWS_PER_PAGE = 50
TRACK_FILTERS = tuple(dict.fromkeys(name for track in EVAL_TRACKS for name in viewer_of(track).filters))
FILTERS = ("topic", "label", *TRACK_FILTERS, "scene")
# Shorter than six digits, it could be a word such as `bed` or `face`.
_ID_START = re.compile(r"[0-9a-f]{6,}")
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys(punctuation, " "))


class Option(NamedTuple):
    """One entry of a menu. A `value` that stands for several has one on each line."""

    value: str
    text: str
    is_chosen: bool


@dataclass(frozen=True)
class Selection:
    """The rows of a listing that the user asked for.

    `filters` has the values that each filter lets through, and none means all. A value that no row has stays in force.
    """

    listing: Listing
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    search: str = ""
    failures_only: bool = False

    @cached_property
    def rows(self) -> list[Row]:
        rows = [
            row for row in self.listing.rows if any(_passes(facet, self.filters) for facet in self._viewer.facets(row))
        ]
        if self.failures_only:
            rows = [row for row in rows if self.listing.reviews[row["id"]].is_failure]
        return list(filter(self._matches_search, rows)) if self.search else rows

    @property
    def searched_id(self) -> str:
        """The search, if it is an id or the start of one."""
        return self.search.lower() if _ID_START.fullmatch(self.search.lower()) else ""

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of an address that leads back to this selection."""
        return {
            "level": self.listing.level,
            "split": self.listing.split,
            "run": self.listing.run,
            **self.filters,
            "q": self.search,
            "failures": "on" if self.failures_only else "",
        }

    @property
    def page_count(self) -> int:
        return max(1, ceil(len(self.rows) / ROWS_PER_PAGE))

    def rows_on(self, page: int) -> list[Row]:
        return self.rows[(page - 1) * ROWS_PER_PAGE : page * ROWS_PER_PAGE]

    def page_of(self, row_id: str) -> int:
        return self._ids.index(row_id) // ROWS_PER_PAGE + 1 if row_id in self._ids else 1

    def neighbours(self, row_id: str) -> dict[str, str]:
        """The ids before and after a row, under the texts of their links."""
        if row_id not in self._ids:
            return {}
        position = self._ids.index(row_id)
        neighbours = {}
        if position > 0:
            neighbours["Previous"] = self._ids[position - 1]
        if position + 1 < len(self._ids):
            neighbours["Next"] = self._ids[position + 1]
        return neighbours

    def offered(self, name: str) -> set[str]:
        """The values of a filter that the listing has. Of labels, only those of the chosen topics."""
        wider = {"topic": self.filters["topic"]} if name == "label" else {}
        facets = (facet for row in self.listing.rows for facet in self._viewer.facets(row))
        return {facet[name] for facet in facets if name in facet and _passes(facet, wider)}

    def menu(self, name: str) -> list[Option]:
        """Whatever the filter is set to is one of the options, so the form sends it back unchanged."""
        chosen = list(self.filters[name])
        offered = self.offered(name)
        options = [Option("", "any", not chosen)]
        if len(chosen) > 1:
            options.append(Option("\n".join(chosen), f"{len(chosen)} chosen", True))
        elif chosen and chosen[0] not in offered:
            options.append(Option(chosen[0], f"{chosen[0]} (no rows)", True))
        return options + [Option(value, value, [value] == chosen) for value in sorted(offered)]

    @cached_property
    def _viewer(self) -> TrackViewer:
        return viewer_of(self.listing.track)

    @cached_property
    def _ids(self) -> list[str]:
        return [row["id"] for row in self.rows]

    def _matches_search(self, row: Row) -> bool:
        """Each word must begin the id, or a word of the row's texts."""
        texts = self._viewer.search_texts(row)
        for facet in self._viewer.facets(row):
            texts += facet.values()
        if review := self.listing.reviews.get(row["id"]):
            texts += [review.first_reason, *review.score.missed, *review.score.harms]
        words_of_row = _spaced(" ".join([row["id"], *texts]))
        return all(_spaced(word) in words_of_row for word in self.search.split())


def _passes(facet: Mapping[str, str], filters: Mapping[str, Sequence[str]]) -> bool:
    return all(facet.get(name) in values for name, values in filters.items() if values)


def _spaced(text: str) -> str:
    """Lower case, with one space before each word and no punctuation. `Coffee_table` is two words."""
    return " " + " ".join(text.lower().translate(_PUNCTUATION_TO_SPACES).split())


# The filters whose values make sense only under one level or topic.
DEPENDENT_FILTERS = {"level": ("topic", "label", *TRACK_FILTERS), "topic": ("label",)}


class ParsedSelection(NamedTuple):
    """The selection that an address asks for, with a sentence for each part of it that had to give way."""

    selection: Selection
    remarks: list[str]


def read_selection(index: ViewerIndex, asked: QueryParams) -> ParsedSelection:
    """The form adds `changed`: the menus that were just used. What contradicts those choices gives way."""
    remarks: list[str] = []
    listing = _listing(index, asked, remarks)
    filters = {name: _values(asked, name) for name in FILTERS}
    failures_only = bool(listing.run and asked.get("failures"))
    selection = Selection(listing, filters, asked.get("q", "").strip(), failures_only)
    for changed in asked.getlist("changed"):
        for name in DEPENDENT_FILTERS.get(changed, ()):
            if selection.filters[name] and selection.offered(name).isdisjoint(selection.filters[name]):
                remarks.append(f"The {name} filter was cleared, since this {changed} has no such {name}.")
                selection = replace(selection, filters={**selection.filters, name: []})
    return ParsedSelection(selection, remarks)


def search_elsewhere(index: ViewerIndex, selection: Selection) -> list[Selection]:
    """The same search without any filter, in each level's first split that has a match."""
    split_refs = [split_ref for split_ref in index.all_splits() if split_ref.split == "test"]
    if selection.searched_id:
        split_refs += index.splits_with(selection.searched_id)
    found: dict[str, Selection] = {}
    for split_ref in split_refs:
        other = Selection(index.of_split(split_ref), search=selection.search)
        if split_ref.level not in found and other.rows:
            found[split_ref.level] = other
    return list(found.values())


def _listing(index: ViewerIndex, asked: QueryParams, remarks: list[str]) -> Listing:
    """A run decides the level and the split, unless the user has just chosen another of those."""
    run = asked.get("run")
    if run and run not in index.runs:
        remarks.append(no_such_run(run))
    elif run:
        if {"level", "split"}.isdisjoint(asked.getlist("changed")):
            return index.of_run(run)
        remarks.append("The run is no longer shown, since it is of another split.")
    level = asked.get("level") or index.dataset.point_configs[0]
    require_choice("level", level, index.dataset.point_configs)
    split = asked.get("split") or "test"
    if split not in index.splits_of(level):
        remarks.append(f"{level} has no split {split}, so this is test.")
        split = "test"
    return index.of_split(SplitRef(level, split))


def _values(asked: QueryParams, name: str) -> list[str]:
    return sorted({value for lines in asked.getlist(name) for value in lines.splitlines() if value})
