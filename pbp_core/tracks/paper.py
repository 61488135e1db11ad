"""The paper's three levels."""

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.splits import DEFAULT_SHOTS, POINT_SPLITS, TRAINING_SPLITS
from pbp_core.tracks.base import Track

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
    in_pbp_score=True,
    step_limits={"action": 30, "option": 60, "sequence": 150},
    label_only_splits=("direct",),
    pools=("pool",),
    split_aliases={f"shot_{DEFAULT_SHOTS}": "test"},
)
