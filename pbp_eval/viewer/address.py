"""What a page's address says: which list the user has chosen, and where in it they are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from pbp_core.support.errors import require_choice
from pbp_eval.viewer.index import SplitRef, ViewerIndex, no_such_run
from pbp_eval.viewer.selection import FILTERS, Selection, select

# The menus that decide which rows there are to filter.
SOURCES = ("run", "level", "split")


def query_string(parameters: Mapping[str, Any]) -> str:
    """Returns the parameters that have a value, as they stand in an address."""
    return urlencode({name: value for name, value in parameters.items() if value}, doseq=True)


@dataclass(frozen=True)
class Place:
    """Where the user is in a list. Every link carries it, so that there is a way back from any page.

    Attributes:
        selection: The list.
        page: Its page, counted from 1.
        row_id: The row at which the user left the list, if they opened one.
        answer: A run whose answers they have since turned to, if it is not the list's.
    """

    selection: Selection
    page: int = 1
    row_id: str = ""
    answer: str = ""

    @property
    def run(self) -> str:
        """The run that the user chose last."""
        return self.answer or self.selection.run

    @property
    def source(self) -> dict[str, str]:
        """The parameters of the whole list of that run or split, without filters."""
        return {"run": self.answer} if self.answer else {name: self.selection.parameters[name] for name in SOURCES}

    @property
    def query(self) -> str:
        """The query string that carries this place to another page."""
        page = self.page if self.page > 1 and not self.row_id else None
        return query_string({**self.selection.parameters, "page": page, "at": self.row_id, "answer": self.answer})

    @property
    def list_address(self) -> str:
        address = self.page_address(self.page)
        return f"{address}#row-{self.row_id}" if self.row_id else address

    def page_address(self, page: int) -> str:
        return f"/points?{query_string({**self.selection.parameters, 'page': page if page > 1 else None})}"

    def step_to(self, row_id: str) -> str:
        """Returns the address of a row of the list, which then is the place."""
        return f"/points/{row_id}?{replace(self, page=1, row_id='').query}"

    def visit(self, row_id: str, run: str = "") -> str:
        """Returns the address of any row or recording, or of another run's answer to it. The place stays as it is."""
        answer = "" if run and run == self.selection.listing.run else run or self.answer
        return f"/points/{row_id}?{replace(self, answer=answer).query}"

    def at(self, row_id: str) -> "Place":
        """Returns the place of a row in the same list."""
        return replace(self, page=self.selection.page_of(row_id), row_id=row_id)


def read_place(index: ViewerIndex, asked: QueryParams) -> tuple[Place, list[str]]:
    """Returns the place that an address asks for, with a sentence for each part of it that had to give way.

    The list's form adds `changed`: the menus that were just used, the latest last. What contradicts them gives way.
    """
    remarks: list[str] = []
    changed = asked.getlist("changed")
    selection = replace(
        _whole_list(index, asked, remarks),
        filters={name: _values(asked, name) for name in FILTERS},
        search=asked.get("q", "").strip(),
    )
    selection = replace(selection, failures_only=bool(selection.run and asked.get("failures")))
    for cause in reversed(changed):
        for name in FILTERS if cause in SOURCES else ["label"] if cause == "topic" else []:
            if selection.filters[name] and selection.offered(name).isdisjoint(selection.filters[name]):
                remarks.append(f"The {name} filter was cleared, since this {cause} has no such {name}.")
                selection = selection.without(name)
    # Another run on the same level lists the same rows, so the user can compare the two page by page.
    keeps_page = not changed or (changed == ["run"] and asked.get("level") == selection.listing.level and not remarks)
    page = _page_number(asked.get("page", ""), selection.page_count) if keeps_page else 1
    place = Place(selection, page, answer=_known_run(index, asked.get("answer", ""), remarks))
    return place.at(asked["at"]) if asked.get("at") else place, remarks


def _whole_list(index: ViewerIndex, asked: QueryParams, remarks: list[str]) -> Selection:
    """A run that was just chosen decides the level and the split. Otherwise, the run follows them."""
    run = _known_run(index, asked.get("run", ""), remarks)
    just_chosen = next((name for name in reversed(asked.getlist("changed")) if name in SOURCES), "")
    if run and just_chosen == "run":
        return Selection(index.of_run(run))
    own = index.split_of_run(run) if run else SplitRef(index.dataset.point_configs[0], "test")
    level, split = asked.get("level") or own.level, asked.get("split") or own.split
    require_choice("level", level, index.dataset.point_configs)
    split_ref = SplitRef(level, split if split in index.splits_of(level) else "test")
    selection = select(index, split_ref, run, any_split=just_chosen == "level" or not asked.get("split"))
    listing = selection.listing
    if asked.get("split") and listing.split != split:
        lacking = f"The agent has no run on {level}/{split}" if listing.run else f"{level} has no split {split}"
        remarks.append(f"{lacking}, so this is {listing.split}.")
    if listing.run and (setting := index.runs[listing.run].setting) != index.runs[run].setting:
        remarks.append(f"The agent has no {index.runs[run].setting} run here, so this is its {setting} run.")
    return selection


def _known_run(index: ViewerIndex, run: str, remarks: list[str]) -> str:
    if run and run not in index.runs:
        remarks.append(no_such_run(run))
        return ""
    return run


def _values(asked: QueryParams, name: str) -> list[str]:
    return sorted({value for lines in asked.getlist(name) for value in lines.splitlines() if value})


def _page_number(asked: str, pages: int) -> int:
    """Returns the nearest page that there is."""
    try:
        return min(max(1, int(asked)), pages)
    except ValueError:
        return 1
