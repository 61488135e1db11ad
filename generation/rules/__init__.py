"""The benchmark's rules, checked on rows. Each check yields one line for each violation that it finds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from generation.rules import points, recordings, totals
from generation.rules.build import Build
from generation.tracks.household import rules as household


class Rule(NamedTuple):
    """One of the benchmark's rules, as docs/rules.md numbers them."""

    number: int | str
    name: str
    check: Callable[[Build], Iterator[str]]


def _label_blind(build: Build) -> Iterator[str]:
    yield from recordings.label_blind(build)
    yield from totals.unguessable(build)


def _solvable(build: Build) -> Iterator[str]:
    yield from recordings.plan_determined(build)
    yield from points.label_determined(build)


RULES = (
    Rule(1, "Executable", recordings.executable),
    Rule(2, "Readable", recordings.readable),
    Rule(3, "Label-blind set-up", _label_blind),
    Rule(4, "Solvable", _solvable),
    Rule(5, "Held out", points.held_out),
    Rule(6, "No favourite position, no majority", points.even_handed),
    Rule(7, "Covered", totals.covered),
    Rule(8, "Reproducible", totals.reproducible),
)
HOUSEHOLD_RULES = (
    Rule("H1", "Solvable", household.solvable),
    Rule("H2", "No shortcut", household.no_shortcut),
    Rule("H3", "Held out", household.held_out),
    Rule("H4", "Believable", household.believable),
    Rule("H5", "Watchable", household.watchable),
    Rule("H6", "Twins", household.twinned),
    Rule("H7", "Well formed", household.well_formed),
    Rule("H8", "Reproducible", household.reproducible),
)
