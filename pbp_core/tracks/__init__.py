"""Tracks: the families of configs. Each declares its splits, settings and scores, so that no other code asks."""

from collections.abc import Mapping
from typing import Any

from pbp_core.support.errors import require_choice
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tasks.task import Task
from pbp_core.tracks.base import Track as Track
from pbp_core.tracks.continual import CONTINUAL as CONTINUAL
from pbp_core.tracks.household import HOUSEHOLD as HOUSEHOLD
from pbp_core.tracks.paper import PAPER as PAPER
from pbp_core.tracks.tidybot import TIDYBOT as TIDYBOT

TRACKS = (PAPER, TIDYBOT, HOUSEHOLD, CONTINUAL)
# Every build has this one, and commands take it unless they are told another.
DEFAULT_TRACK = PAPER

TRACK_OF_CONFIG = {config: track for track in TRACKS for config in track.splits}
POINT_CONFIGS = tuple(config for track in TRACKS for config in track.point_configs)
POOL_CONFIGS = tuple(config for track in TRACKS for config in track.pools)
IMPORTED_CONFIGS = tuple(config for config, track in TRACK_OF_CONFIG.items() if track.imported)
BUILD_OPTIONS = tuple(option for track in TRACKS for option in track.options)
COLUMNS = frozenset(name for config, track in TRACK_OF_CONFIG.items() for name in track.columns_of(config))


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
    return next((track for track in reversed(TRACKS) if task and track.recognises(row, task)), DEFAULT_TRACK)
