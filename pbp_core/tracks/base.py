"""What every track declares."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Task, Wish

if TYPE_CHECKING:  # `pbp --help` reads the tracks, so declaring one loads no catalogue
    from pbp_core.preferences.catalogue import Catalogue

# A column's type is `str`, `int` or `bool`, a list of one type, or a dict of named types.
Columns = Mapping[str, Any]
DEMONSTRATION = {"id": str, "scene": str, "instruction": str, "actions": [str], "preference": str, "video": str}
REQUEST = dict.fromkeys(("id", "level", "topic", "scene", "instruction", "scene_description"), str)
ANSWER = {"preference": str, "actions": [str], "video": str, "world": str}
POINT = REQUEST | {"demonstrations": [DEMONSTRATION], "related": [bool]} | ANSWER


class BuildOption(NamedTuple):
    """A number that `pbp build` takes for one track. Without a `default`, it is one for each `test_points_each`."""

    name: str
    help: str
    lowest: int
    highest: int
    default: int | None = None
    test_points_each: int = 1


class ScoredRow(Protocol):
    """What a track's own scores are computed from."""

    id: str | None
    unit: str | None
    row: Mapping[str, Any]
    values: dict[str, float]
    wishes: Sequence[tuple[Wish, bool]]


class Trial(NamedTuple):
    """One value that goes into a rate. Trials of one `unit` are not independent, and those of one `item` count once."""

    unit: Hashable
    item: Hashable
    value: float


@dataclass(frozen=True, eq=False)
class Track:
    """One family of configs, with the terms on which agents are tested there."""

    name: str
    # The splits of each config. A config that has `test` holds test points.
    splits: Mapping[str, tuple[str, ...]]
    settings: tuple[str, ...]
    # With labels, an agent chooses among the catalogue's and is scored on that. Otherwise a preference is free text.
    has_labels: bool
    has_video: bool
    # How many steps an episode of each config may try. It is far above any reference plan, so it tells nothing.
    step_limits: Mapping[str, int]
    # The columns of each config, if it has others than those of every test point or of every pool.
    columns: Mapping[str, Columns] = field(default_factory=dict)
    # Those of its own columns that its scores are computed from.
    scored_columns: tuple[str, ...] = ()
    # Its options of `pbp build`. The first is its size, and 0 leaves the track out.
    options: tuple[BuildOption, ...] = ()
    # The settings that `pbp grid` runs on each split.
    grid: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Splits in which the plan could be copied from a demonstration, so that only labels are scored.
    label_only_splits: tuple[str, ...] = ()
    # Whether its rows come from `pbp import`. Otherwise `pbp build` makes them.
    imported: bool = False
    # The configs that hold its recordings.
    pools: tuple[str, ...] = ()
    # Whether a video agent is told the request of each recording that it watches.
    videos_have_requests: bool = True
    # The score by which plans are ranked, drawn and compared.
    headline: str = "success"
    # Whether each of its configs is a part of the PbP score.
    in_pbp_score: bool = False
    # Scores that reports show for this track alone, each with the title of its table.
    own_measures: Mapping[str, str] = field(default_factory=dict)
    # Splits that are only another name for the rows of a split.
    split_aliases: Mapping[str, str] = field(default_factory=dict)
    # The name of a row's unit, if rows come in units: `--limit` keeps a unit whole, and intervals count it as one draw.
    unit_of: Callable[[Mapping[str, Any]], str | None] = lambda row: None
    # Whether a run may have so few units that their spread is itself uncertain, which intervals then allow for.
    few_units: bool = False
    # Whether a unit's rows must be taken in order, with feedback between them. Tools that ask rows apart refuse it.
    sequential: bool = False
    # Its rates that are no mean over all rows: the trials of each, by its key.
    own_rates: Callable[[Sequence[ScoredRow]], Mapping[str, Sequence[Trial]]] = lambda rows: {}
    # Whether a row that was cut down, and has lost its `level`, is of this track. Later tracks are asked first.
    recognises: Callable[[Mapping[str, Any], Task], bool] = lambda row, task: False

    @property
    def point_configs(self) -> list[str]:
        return [config for config, splits in self.splits.items() if "test" in splits]

    @property
    def optional(self) -> bool:
        """Whether a dataset may lack it."""
        return self.imported or bool(self.options)

    def columns_of(self, config: str) -> Columns:
        return self.columns.get(config) or (REQUEST | ANSWER if config in self.pools else POINT)

    def choices(self, catalogue: "Catalogue", config: str) -> tuple[str, ...] | None:
        """The labels that an agent may choose from, if there is a closed list."""
        if not self.has_labels:
            return None
        return tuple(preference.label for preference in catalogue.preferences_of(config))

    def require_plannable(self, split: str) -> None:
        if split in self.label_only_splits:
            cause = f"The split `{split}` is for labels only, since its plans can be copied"
            raise UserError(f"{cause}. Choose another split.")
