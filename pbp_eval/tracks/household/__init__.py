"""Households: people with many habits, in pairs of twins."""

from pbp_core.tracks import HOUSEHOLD
from pbp_eval.tracks.base import EvalTrack

TRACK = EvalTrack(
    HOUSEHOLD,
    floors=("hedge", "latest", "majority"),
    intermediates=("heuristic",),
    ceiling="induction",
    askers={"ask": ("asker", "induction")},
)
