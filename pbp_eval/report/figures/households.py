"""The figures that only households have: scores against the length of the history, and against questions."""

from typing import Any

from matplotlib.lines import Line2D

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import WHISKERS_NOTE, Curve, curves_panel, style_of
from pbp_eval.report.figures.plotting import AXIS_LABELS, Panel, Picture, finish_panel, new_axis, whiskers
from pbp_eval.report.households import HISTORY_SPLITS, asking_runs, history_length, history_series, mean_questions
from pbp_eval.report.measures import PAIR_SUCCESS, SUCCESS, WISHES_MET, as_shown
from pbp_eval.report.scored_run import ScoredRun

HOLLOW_MARK: dict[str, Any] = {"markersize": 8, "fillstyle": "none", "linestyle": ""}


def scores_by_history(collection: RunCollection) -> Picture:
    curves = []
    ticks: dict[int, str] = {}
    for number, series in enumerate(history_series(collection)):
        places = [HISTORY_SPLITS.index(run.split) for run in series]
        curves.append(Curve(series, places, number))
        ticks |= {place: f"{run.split} ({history_length(run)})" for place, run in zip(places, series, strict=True)}
    measures = (PAIR_SUCCESS, SUCCESS, WISHES_MET) if curves else ()
    panels = [curves_panel(collection, curves, measure, "split (recordings)", ticks) for measure in measures]
    return Picture("figure_history", "Length of history", WHISKERS_NOTE, panels)


def success_by_questions(collection: RunCollection) -> Picture:
    questions_of = {run: count for run in asking_runs(collection) if (count := mean_questions(run)) is not None}
    note = "Up and to the left is better. Whiskers are 95% intervals. Marks are hollow, so that equal ones all show."
    panels = [_questions_panel(questions_of)] if questions_of else []
    return Picture("figure_questions", "Questions asked, and pair success", note, panels)


def _questions_panel(questions_of: dict[ScoredRun, float]) -> Panel:
    axis = new_axis(3.0, 2.0)
    legend = []
    for number, (run, questions) in enumerate(questions_of.items()):
        style = style_of(number) | HOLLOW_MARK
        reach = whiskers(PAIR_SUCCESS, [run.estimate(PAIR_SUCCESS)])
        axis.errorbar(questions, as_shown(PAIR_SUCCESS, run.scores[PAIR_SUCCESS]), reach, elinewidth=0.7, **style)
        legend.append(Line2D([], [], label=f"{run.name}, {run.setting}, n={len(run.rows)}", **style))
    most = max(1, *questions_of.values())
    axis.set(
        xlabel="questions per row", ylabel=AXIS_LABELS[PAIR_SUCCESS], xlim=(-0.05 * most, 1.05 * most), ylim=(-5, 105)
    )
    return finish_panel(axis, "household, ask", legend)
