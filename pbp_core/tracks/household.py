"""Households: people with many habits, in pairs of twins."""

from pbp_core.rows import pair_of
from pbp_core.support.splits import HOUSEHOLD_SPLITS, TRAINING_SPLITS
from pbp_core.tracks.base import Track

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
    recognises=lambda task: bool(task.wishes),
)
