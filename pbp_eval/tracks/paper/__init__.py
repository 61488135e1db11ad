"""The paper's three levels."""

from pbp_core.tracks import PAPER
from pbp_eval.tracks.base import EvalTrack

TRACK = EvalTrack(PAPER, floors=("hedge", "guess", "copy", "nearest"), ceiling="induction")
