"""A bar for each run that plans on `test`: its headline score, and its edit distance as in the paper's Figure 5."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.plotting import (
    COLUMN_INCHES,
    GREEN,
    GREY,
    LINE_INCHES,
    ORANGE,
    Panel,
    ReportFigure,
    finish_panel,
    fitted,
    new_axis,
    whiskers,
)
from pbp_eval.report.measures import DISTANCE, as_shown, axis_label, merit, value_text
from pbp_eval.report.scored_run import ScoredRun, grouped, role_label
from pbp_eval.report.tables.scores import rows_in_words
from pbp_eval.report.track_report import legend_name

BAR_COLOUR = "#7aa6d6"
# The y axis counts lines of text. A bar takes one, and the marks under it another.
LINES_PER_BAR = 2.3
MARK_STYLE: dict[str, Any] = {"linestyle": "", "markersize": 6, "clip_on": False}
NOTE = "Whiskers are 95% intervals. The marks under each bar are for the same rows."
NEEDS = "a run that plans on the split test"


def bar_figures(collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
    runs = [run for run in runs if run.plans and run.split == "test"]
    # Bars that stand together invite comparison, so they are of the same rows.
    groups = grouped(runs, lambda run: (run.config, run.row_ids))
    success = [_bars_panel(collection, group, group[0].main_measure) for group in groups]
    distance = [_bars_panel(collection, group, DISTANCE) for group in groups]
    return [
        ReportFigure("figure_success", "Success by setting", f"Higher is better. {NOTE}", NEEDS, success),
        ReportFigure("figure5", "Figure 5. Edit distance by setting", f"Lower is better. {NOTE}", NEEDS, distance),
    ]


def _bars_panel(collection: RunCollection, runs: Sequence[ScoredRun], measure: str) -> Panel:
    """The best bar comes first. Each name stands above its bar, where it has the panel's whole width."""
    runs = sorted(runs, key=lambda run: -merit(measure, run.scores[measure]))
    labels = [_label(run, measure) for run in runs]
    positions = []
    bottom = 0.0
    for label in labels:
        bottom += len(label.splitlines())
        positions.append(bottom + 0.6)
        bottom += LINES_PER_BAR
    axis = new_axis(LINE_INCHES * bottom)
    for label, position in zip(labels, positions, strict=True):
        axis.text(0.01, position - 0.55, label, va="bottom", linespacing=1.2, transform=axis.get_yaxis_transform())
    reach = whiskers(measure, [run.estimate(measure) for run in runs])
    axis.barh(positions, _means(runs, measure), height=0.8, xerr=reach, color=BAR_COLOUR, error_kw={"linewidth": 1})
    legend = _draw_marks(axis, collection, runs, measure, [position + 0.85 for position in positions])
    axis.set(xlabel=axis_label(measure), yticks=[], ylim=(bottom, 0))
    axis.set_xlim(0, None if measure == DISTANCE else 100)
    return finish_panel(axis, f"{runs[0].config}; {rows_in_words(runs)}", legend, legend_columns=2)


def _label(run: ScoredRun, measure: str) -> str:
    return fitted(f"{legend_name(run)}: {value_text(measure, run.scores[measure])}", COLUMN_INCHES - 0.3)


def _means(runs: Sequence[ScoredRun], measure: str) -> list[float]:
    return [as_shown(measure, run.scores[measure]) for run in runs]


def _draw_marks(
    axis: Any, collection: RunCollection, runs: Sequence[ScoredRun], measure: str, positions: Sequence[float]
) -> list[Any]:
    """Their shapes let each show through the others. Returns them, for the legend."""
    floors = [collection.floor(run, measure) for run in runs]
    label = role_label("floor", floors)
    marks = axis.plot(_means(floors, measure), positions, label=label, marker="^", color=ORANGE, **MARK_STYLE)
    if ceilings := collection.ceilings(runs):
        style = {"label": role_label("ceiling", ceilings), "marker": "o", "color": GREEN, "fillstyle": "none"}
        marks += axis.plot(_means(ceilings, measure), positions, **style, **MARK_STYLE)
    for agent in runs[0].eval_track.intermediates:
        means = _means(collection.reference_runs(agent, runs), measure)
        marks += axis.plot(means, positions, label=agent, marker="x", color=GREY, **MARK_STYLE)
    if measure == DISTANCE:
        lengths = [fmean(len(row["actions"]) for row in run.rows) for run in runs]
        marks += axis.plot(lengths, positions, marker="|", color="black", label="reference length", **MARK_STYLE)
    return list(marks)
