"""A bar for each run that plans on `test`: its success, and its edit distance as in the paper's Figure 5."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pbp_eval.report.collection import CEILING, RunCollection
from pbp_eval.report.figures.plotting import (
    AXIS_LABELS,
    GREEN,
    ORANGE,
    YELLOW,
    Picture,
    as_png,
    means,
    panels,
    short_name,
    whiskers,
)
from pbp_eval.report.measures import DISTANCE, SUCCESS
from pbp_eval.report.scored_run import ScoredRun

BAR_COLOUR = "#7aa6d6"
REFERENCE_MARKS: dict[str, dict[str, Any]] = {
    "hedge": {"marker": "D", "color": ORANGE, "markersize": 8},
    "guess": {"marker": "s", "color": YELLOW, "markersize": 5, "markeredgecolor": "black"},
    CEILING: {"marker": "o", "color": GREEN},
}


def success_by_setting(collection: RunCollection) -> Picture | None:
    png = _bar_charts(collection, SUCCESS)
    note = "Higher is better, and hedge is the floor. Whiskers are 95% intervals."
    return Picture("figure_success", "Success by setting", note, png) if png else None


def distance_by_setting(collection: RunCollection) -> Picture | None:
    png = _bar_charts(collection, DISTANCE)
    note = "Lower is better. Whiskers are 95% intervals."
    return Picture("figure5", "Figure 5. Edit distance by setting", note, png) if png else None


def _bar_charts(collection: RunCollection, measure: str) -> bytes | None:
    """A panel for each config, as PNG."""
    runs_by_config: dict[str, list[ScoredRun]] = {}
    for run in collection.runs:
        if run.plans and run.split == "test":
            runs_by_config.setdefault(run.config, []).append(run)
    if not runs_by_config:
        return None
    most_bars = max(map(len, runs_by_config.values()))
    figure, axes = panels(1, len(runs_by_config), row_inches=1.6 + 0.5 * most_bars)
    for axis, runs in zip(axes.flat, runs_by_config.values(), strict=True):
        _draw_bars(axis, runs, collection, measure)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return as_png(figure)


def _draw_bars(axis: Any, runs: Sequence[ScoredRun], collection: RunCollection, measure: str) -> None:
    positions = range(len(runs))
    axis.barh(positions, means(runs, measure), height=0.6, xerr=whiskers(runs, measure), color=BAR_COLOUR)
    for agent, mark in REFERENCE_MARKS.items():
        if references := collection.reference_runs(agent, runs):
            axis.plot(means(references, measure), positions, linestyle="", label=agent, clip_on=False, **mark)
    if measure == DISTANCE:
        lengths = [fmean(len(row["actions"]) for row in run.rows) for run in runs]
        axis.plot(lengths, positions, "|", color="black", markersize=20, label="reference length")
    else:
        axis.set_xlim(0, 100)
    axis.set_yticks(positions, [f"{short_name(run)}\n{run.setting}, n={len(run.rows)}" for run in runs], fontsize=8)
    axis.set(title=runs[0].config, xlabel=AXIS_LABELS[measure], ylim=(len(runs) - 0.5, -0.5))
