"""TidyBot's scenarios. There is no ceiling, since no rule reads real people's preferences."""

from pbp_core.tracks import TIDYBOT
from pbp_eval.tracks.base import EvalTrack

TRACK = EvalTrack(TIDYBOT, floors=("guess", "copy", "nearest"))
