"""How the requests of a stay follow one another."""

from pbp_core.tracks.continual.feedback import feedback_on
from pbp_core.tracks.continual.prior import prior
from pbp_eval.tracks.base import StayRules

PART = StayRules(prior().questions, feedback_on)
