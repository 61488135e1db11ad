"""The paper's three levels."""

from pbp_core.support.splits import DEFAULT_SHOTS, LEVELS, SHOTS, TRAINING_SPLITS
from pbp_core.tracks.base import Track

POINT_SPLITS = ("test", *(f"shot_{shots}" for shots in SHOTS), "direct", *TRAINING_SPLITS)
_LABEL_SETTINGS = ("preference", "preference-blind")
_SHOT_SETTINGS = (*_LABEL_SETTINGS, "two-stage", "two-stage-blind")
_SETTINGS = (*_LABEL_SETTINGS, "end-to-end", "two-stage", "two-stage-blind", "two-stage-gt")

PAPER = Track(
    name="paper",
    splits={
        **dict.fromkeys(LEVELS, POINT_SPLITS),
        "pool": ("main", "direct", *TRAINING_SPLITS),
        "preferences": ("main",),
    },
    columns={"preferences": dict.fromkeys(("preference", "level", "topic", "description"), str)},
    settings=_SETTINGS,
    grid={"test": _SETTINGS, "shot_0": _LABEL_SETTINGS, "direct": _LABEL_SETTINGS}
    | {f"shot_{shots}": _SHOT_SETTINGS for shots in SHOTS if shots not in (0, DEFAULT_SHOTS)},
    has_labels=True,
    has_video=True,
    in_pbp_score=True,
    step_limits={"action": 30, "option": 60, "sequence": 150},
    label_only_splits=("direct",),
    pools=("pool",),
    split_aliases={f"shot_{DEFAULT_SHOTS}": "test"},
)
