"""Continual learning: stays of one person's requests, in order."""

from pbp_core.tracks import CONTINUAL
from pbp_eval.tracks.base import EvalTrack

TRACK = EvalTrack(CONTINUAL, floors=("guess",), intermediates=("bayes",))
