"""For each track: its prompts, its reference agents, and its parts of the report and the viewer."""

from pbp_core.tracks import Track
from pbp_eval.tracks import continual, household, paper, tidybot
from pbp_eval.tracks.base import EvalTrack as EvalTrack

EVAL_TRACKS = (paper.TRACK, tidybot.TRACK, household.TRACK, continual.TRACK)


def eval_track(track: Track) -> EvalTrack:
    """Returns what `pbp_eval` adds to a track of `pbp_core`."""
    return next(known for known in EVAL_TRACKS if known.core is track)


def reference_names() -> list[str]:
    """Returns the names of all tracks' reference agents."""
    return list(dict.fromkeys(name for track in EVAL_TRACKS for name in track.reference_agents))
