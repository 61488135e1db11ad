"""The paper's whole grid of experiments, and our blind settings beside it."""

from collections.abc import Iterator, Sequence

from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS
from pbp_core.tracks import PAPER
from pbp_eval.runs.runner import RunSpec

LABEL_SETTINGS = ("preference", "preference-blind")
SHOT_SETTINGS = (*LABEL_SETTINGS, "two-stage", "two-stage-blind")


def grid_jobs(levels: Sequence[str], limit: int | None) -> Iterator[RunSpec]:
    other_shots = [f"shot_{shots}" for shots in SHOTS if shots not in (0, DEFAULT_SHOTS)]
    settings_of_split = {"test": PAPER.settings, "shot_0": LABEL_SETTINGS, "direct": LABEL_SETTINGS}
    settings_of_split |= dict.fromkeys(other_shots, SHOT_SETTINGS)
    for level in levels:
        for split, settings in settings_of_split.items():
            yield from (RunSpec(level, split, setting, limit) for setting in settings)
