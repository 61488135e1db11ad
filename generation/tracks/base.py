"""What `generation` knows of a track."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generation.recipe import Recipe
from generation.rules import Build, RowSource, Rule
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.tracks import Track


class Part(NamedTuple):
    """A piece of a build that one process can make alone.

    Attributes:
        make: Generates it, and tells its one argument of each amount of progress. It must be picklable.
        steps: What those amounts add up to.
        seconds: Roughly how long it takes in the default build, so that the longest can start first.
        configs: Those that it has whole.
        shares: Those of which it has some rows. The rows of all parts are joined in the order of their ids.
    """

    make: Callable[[Callable[[int], None]], RowSource]
    steps: int
    seconds: float
    configs: Sequence[str]
    shares: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class TrackGenerator:
    """How a track's rows are made and checked. The `card.md` in its folder is its part of the card's statistics.

    Attributes:
        core: Its splits, columns and options.
        parts: Returns the pieces of its build, or refuses a recipe that cannot be built.
        rules: What `pbp verify` checks.
        build_type: What the rules are given.
        read_file: For an imported track, turns the file that `pbp import` is given into rows.
    """

    core: Track
    parts: Callable[[Catalogue, Recipe], Sequence[Part]] = lambda catalogue, recipe: ()
    rules: Sequence[Rule] = ()
    build_type: type[Build] = Build
    read_file: Callable[[Path], Sequence[Row]] | None = None

    @property
    def card_template(self) -> str:
        return (Path(__file__).with_name(self.core.name) / "card.md").read_text(encoding="utf-8")
