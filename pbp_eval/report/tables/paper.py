"""The figures that the paper published, for the column that stands beside ours."""

from collections.abc import Sequence
from importlib.resources import files
from statistics import fmean

import yaml

from pbp_eval.report.scored_run import ScoredRun

PAPER_LEVELS = ("option", "sequence")
_PUBLISHED = yaml.safe_load((files("pbp_eval.report.tables") / "paper.yaml").read_bytes())


def published_cell(runs: Sequence[ScoredRun], measure: str) -> str:
    """The paper's figure for one agent and setting, as the mean over the levels of `runs`. Empty if it has none."""
    first = runs[0]
    model = _PUBLISHED.get(first.agent, {})
    figures = model.get(f"{first.split} {first.setting}")
    if not figures or measure != first.paper_measure or first.config not in PAPER_LEVELS:
        return ""
    by_level = dict(zip(PAPER_LEVELS, figures, strict=True))
    return f"{fmean(by_level[run.config] for run in runs):.2f} ({model['name']})"
