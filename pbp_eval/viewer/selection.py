"""A listing, narrowed by the filters and search words of an address."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

from pbp_core.rows import Row
from pbp_eval.tracks import EVAL_TRACKS
from pbp_eval.viewer.index import Listing, SplitRef, ViewerIndex
from pbp_eval.viewer.search import folded, matching
from pbp_eval.viewer.track_viewer import TrackViewer, viewer_of

ROWS_PER_PAGE = 50
TRACK_FILTERS = tuple(dict.fromkeys(name for track in EVAL_TRACKS for name in viewer_of(track).filters))
FILTERS = ("topic", "label", *TRACK_FILTERS, "scene")
# Shorter than six digits, it could be a word such as `bed` or `face`.
_ID_START = re.compile(r"[0-9a-f]{6,}")


class Option(NamedTuple):
    """One entry of a menu. A `value` that stands for several has one on each line."""

    value: str
    text: str
    is_chosen: bool


@dataclass(frozen=True)
class Selection:
    """The rows of a listing that the user asked for.

    `filters` has the values that each filter lets through, and none means all. A value that no row has stays in force.
    `waiting_run` is a chosen run whose agent has no run on this split. It stays chosen, for the next split that has.
    """

    listing: Listing
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    search: str = ""
    failures_only: bool = False
    waiting_run: str = ""

    @cached_property
    def rows(self) -> list[Row]:
        rows = [
            row for row in self.listing.rows if any(_passes(facet, self.filters) for facet in self._viewer.facets(row))
        ]
        if self.failures_only and self.listing.run:
            rows = [row for row in rows if self.listing.reviews[row["id"]].is_failure]
        if self.search:
            found = matching(self.search, self.listing.folded_texts.items())
            rows = [row for row in rows if row["id"] in found]
        return rows

    @property
    def run(self) -> str:
        """The address of the chosen run, whether or not it has answers here."""
        return self.listing.run or self.waiting_run

    @property
    def searched_id(self) -> str:
        """The search, if it is an id or the start of one."""
        word = folded(self.search).strip()
        return word if _ID_START.fullmatch(word) else ""

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of an address that leads back to this selection."""
        return {
            "level": self.listing.level,
            "split": self.listing.split,
            "run": self.run,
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
        return max(1, ceil(self.number_of(row_id) / ROWS_PER_PAGE))

    def number_of(self, row_id: str) -> int:
        """Returns the row's place in the list, counted from 1, or 0 if it is not there."""
        return self._ids.index(row_id) + 1 if row_id in self._ids else 0

    def neighbours(self, row_id: str) -> dict[str, str]:
        """The ids before and after a row, under the texts of their links."""
        number = self.number_of(row_id)
        neighbours = {}
        if number > 1:
            neighbours["Previous"] = self._ids[number - 2]
        if 0 < number < len(self._ids):
            neighbours["Next"] = self._ids[number]
        return neighbours

    def without(self, name: str) -> "Selection":
        """Returns this selection with one filter cleared."""
        return replace(self, filters={**self.filters, name: []})

    def loosened(self) -> dict[str, "Selection"]:
        """Returns the selections that lack one of this one's conditions and have rows, by the condition's name."""
        wider = {f"the {name} filter": self.without(name) for name, values in self.filters.items() if values}
        if self.failures_only:
            wider["“failures only”"] = replace(self, failures_only=False)
        if self.search:
            wider["the search"] = replace(self, search="")
        return {condition: selection for condition, selection in wider.items() if selection.rows}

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


def _passes(facet: Mapping[str, str], filters: Mapping[str, Sequence[str]]) -> bool:
    return all(facet.get(name) in values for name, values in filters.items() if values)


def select(index: ViewerIndex, split_ref: SplitRef, run: str, any_split: bool = False) -> Selection:
    """Returns a whole split, with the answers that the agent of `run` gave there, if it gave any.

    With `any_split`, the agent's run on another split of the level is better than none.
    """
    on_level = [other for other in index.runs_like(run) if index.split_of_run(other).level == split_ref.level]
    on_split = [other for other in on_level if index.split_of_run(other) == split_ref]
    if on_split or (on_level and any_split):
        return Selection(index.of_run((on_split or on_level)[0]))
    return Selection(index.of_split(split_ref), waiting_run=run)


def search_elsewhere(index: ViewerIndex, selection: Selection) -> list[Selection]:
    """Returns the same search without any filter, in each level's first list that has a match.

    The selection's own list is tried first, and a level's answers by the same agent before its bare rows.
    """
    split_refs = [split_ref for split_ref in index.all_splits() if split_ref.split == "test"]
    if selection.searched_id:
        split_refs += index.splits_with(selection.searched_id)
    whole_lists = [Selection(selection.listing, waiting_run=selection.waiting_run)]
    for split_ref in split_refs:
        whole_lists += [select(index, split_ref, selection.run, any_split) for any_split in (True, False)]
    # A run with `--limit` lacks some rows of its split.
    whole_lists += [Selection(index.of_split(split_ref)) for split_ref in split_refs if selection.run]
    found: dict[str, Selection] = {}
    for whole in whole_lists:
        other = replace(whole, search=selection.search)
        if other.listing.level not in found and other.rows:
            found[other.listing.level] = other
    return list(found.values())
