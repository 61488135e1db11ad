"""Tracks: the families of configs. All that differs between them is declared here, so that no other code asks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import LEVELS
from pbp_core.rows import pair_of
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.splits import HOUSEHOLD_SPLITS, POINT_SPLITS, TRAINING_SPLITS
from pbp_core.tasks.task import Task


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
    # Scores that reports show for this track alone, each with the title of its table.
    own_measures: Mapping[str, str] = field(default_factory=dict)
    # Splits that are only another name for the rows of a split.
    split_aliases: Mapping[str, str] = field(default_factory=dict)
    # The name of a row's unit, if rows come in units: `--limit` keeps a unit whole, and intervals count it as one draw.
    unit_of: Callable[[Mapping[str, Any]], str | None] = lambda row: None

    @property
    def point_configs(self) -> list[str]:
        return [config for config, splits in self.splits.items() if "test" in splits]

    def choices(self, catalogue: Catalogue, config: str) -> tuple[str, ...] | None:
        """The labels that an agent may choose from, if there is a closed list."""
        if not self.has_labels:
            return None
        return tuple(preference.label for preference in catalogue.preferences_of(config))

    def require_plannable(self, split: str) -> None:
        if split in self.label_only_splits:
            cause = f"The split `{split}` is for labels only, since its plans can be copied"
            raise UserError(f"{cause}. Choose another split.")


PAPER = Track(
    name="paper",
    splits={
        **dict.fromkeys(LEVELS, POINT_SPLITS),
        "pool": ("main", "direct", *TRAINING_SPLITS),
        "preferences": ("main",),
    },
    settings=("preference", "preference-blind", "end-to-end", "two-stage", "two-stage-blind", "two-stage-gt"),
    has_labels=True,
    has_video=True,
    step_limits={"action": 30, "option": 60, "sequence": 150},
    label_only_splits=("direct",),
    pools=("pool",),
    split_aliases={"shot_3": "test"},
)
TIDYBOT = Track(
    name="tidybot",
    splits={"tidybot": ("test",)},
    settings=("end-to-end", "two-stage-blind", "two-stage-gt"),
    has_labels=False,
    has_video=False,
    step_limits={"tidybot": 300},
    imported=True,
    own_measures={"preference_progress": "TidyBot. Objects placed as the person wanted (%)"},
)
HOUSEHOLD = Track(
    name="household",
    splits={"household": HOUSEHOLD_SPLITS, "household_pool": ("main", *TRAINING_SPLITS)},
    settings=("end-to-end", "two-stage-blind", "two-stage-gt"),
    has_labels=False,
    has_video=True,
    step_limits={"household": 150},
    pools=("household_pool",),
    videos_have_requests=False,
    headline="pair_success",
    unit_of=pair_of,
    own_measures={
        "pair_success": "Households. Pairs of twins in which both plans succeed (%)",
        "wishes_met": "Households. Wishes met (%)",
    },
)
TRACKS = (PAPER, TIDYBOT, HOUSEHOLD)

TRACK_OF_CONFIG = {config: track for track in TRACKS for config in track.splits}
POINT_CONFIGS = tuple(config for track in TRACKS for config in track.point_configs)
POOL_CONFIGS = tuple(config for track in TRACKS for config in track.pools)
IMPORTED_CONFIGS = tuple(config for config, track in TRACK_OF_CONFIG.items() if track.imported)


def track_of(config: str) -> Track:
    require_choice("config", config, TRACK_OF_CONFIG)
    return TRACK_OF_CONFIG[config]


def splits_of(config: str) -> tuple[str, ...]:
    return track_of(config).splits[config]


def former_splits_of(config: str) -> tuple[str, ...]:
    """Returns the splits that it has in a build of generator revision 1, whose pools were not divided for training."""
    return tuple(split for split in splits_of(config) if config not in POOL_CONFIGS or split not in TRAINING_SPLITS)


def track_of_row(row: Mapping[str, Any]) -> Track:
    """A row's `level` is the name of its config.

    The metric also takes rows that were cut down to their answers and `world`. That tells their track too.
    """
    if row.get("level") in TRACK_OF_CONFIG:
        return TRACK_OF_CONFIG[row["level"]]
    task = Task.from_json(row["world"]) if row.get("world") else None
    if task and task.wishes:
        return HOUSEHOLD
    return TIDYBOT if task and task.names else PAPER
