"""The table and the figure that only stays have: all their scores side by side, and learning curves."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, ClassVar

from pbp_core.tracks.continual.prior import prior
from pbp_eval.protocol.settings import marked
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.cost import TOKENS
from pbp_eval.report.figures.curves import style_of
from pbp_eval.report.figures.plotting import GREY, Panel, ReportFigure, finish_panel, new_axis
from pbp_eval.report.measures import DISTANCE, SATISFIED, SUCCESS, as_shown, axis_label
from pbp_eval.report.scored_run import ScoredRun, grouped, role_label
from pbp_eval.report.tables.scores import section_lines
from pbp_eval.report.tables.table import Cell, Line, Number, ReportTables, score_cell
from pbp_eval.report.track_report import in_words
from pbp_eval.runs.estimates import Estimate
from pbp_eval.tracks.household.report import WISHES_MET, HouseholdReport
from pbp_metric.intervals import interval

SUCCESS_LATE = "success_late"
MEASURES = (SUCCESS, SUCCESS_LATE, WISHES_MET)
REQUESTS_PER_POINT = 5
WIDEST_SHIFT = 3  # in requests. Curves are shifted sideways, so that equal ones all show.
# The role of each reference agent that is shown, and its line in a figure.
REFERENCES = {"guess": ("floor", "--"), "bayes": ("reference", ":")}
REFERENCES_NOTE = "The floor is guess. The agent bayes knows the declared prior, but is no proven ceiling."
NEEDS = "a run with --config continual"


class ContinualReport(HouseholdReport):
    """The part of a report that follows stays. Topics are scored by their wishes, as those of households are."""

    roles: ClassVar = {
        "guess": "learns nothing, but asks its questions",
        "bayes": "follows the likeliest way under the declared prior, and is no proven ceiling",
    }
    words: ClassVar = {**HouseholdReport.words, SUCCESS_LATE: "late success"}
    # An agent that learns nothing can raise `success_late` by saving its questions for the end.
    partial_credit = (SUCCESS_LATE, SATISFIED, DISTANCE, WISHES_MET)

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportTables]:
        note = (
            f"Scores are in percent, and late success is that on the last {prior().late_requests} requests. "
            f"Questions are per request, so {prior().questions / prior().requests:.2f} means that all "
            f"{prior().questions} were asked. {REFERENCES_NOTE}"
        )
        lines = []
        for own in _comparable(runs):
            references = [
                Line({"agent": role_label(REFERENCES[run.agent][0], [run]), **_cells(run)}, is_reference=True)
                for run in _references(collection, own[0])
            ]
            lines += section_lines([([run], _cells(run)) for run in own], references, _terms(own[0]))
        return [ReportTables("stays", "Learning in a stay", note, NEEDS, lines)]

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
        note = (
            f"Each point covers {REQUESTS_PER_POINT} requests of every stay, and is shifted a little sideways. "
            f"Bands are 95% intervals. A curve may start high, while questions are left. {REFERENCES_NOTE}"
        )
        panels = [_learning_panel(collection, group) for group in _comparable(runs)]
        return [ReportFigure("figure_learning", "Learning curves", note, NEEDS, panels)]


PART = ContinualReport()


def learning_curve(run: ScoredRun) -> dict[float, Estimate]:
    """Returns the success of each stretch of requests, by the number of its middle request, counted from 1."""
    stretches = defaultdict(list)
    for score in run.sample_scores:
        stretches[score.row["position"] // REQUESTS_PER_POINT].append((score.values[SUCCESS], score.unit, score.id))
    curve = {}
    for number, trials in sorted(stretches.items()):
        values, stays, requests = zip(*trials, strict=True)
        middle = number * REQUESTS_PER_POINT + (REQUESTS_PER_POINT + 1) / 2
        curve[middle] = Estimate(fmean(values), *interval(values, stays, 0, 1, requests, few_groups=True))
    return curve


def _comparable(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    return grouped(runs, lambda run: (run.row_ids, run.protocol))


def _terms(run: ScoredRun) -> list[str]:
    stays = len({row["person"] for row in run.rows})
    return [in_words(run, run.split), f"{stays} {'stay' if stays == 1 else 'stays'}"]


def _references(collection: RunCollection, run: ScoredRun) -> list[ScoredRun]:
    return [reference for agent in REFERENCES for reference in collection.reference_runs(agent, [run])]


def _cells(run: ScoredRun) -> dict[str, Cell]:
    return {
        **{in_words(run, measure): score_cell(measure, run.estimate(measure)) for measure in MEASURES},
        "questions": Number(f"{run.scores['questions']:.2f}") if "questions" in run.scores else "not recorded",
        "tokens a row": Number(f"{run.scores[TOKENS]:,.0f}") if TOKENS in run.scores else "",
    }


def _learning_panel(collection: RunCollection, runs: Sequence[ScoredRun]) -> Panel:
    axis = new_axis()
    legend = []
    for number, run in enumerate(runs):
        style = style_of(number) | {"markersize": 3.5, "linewidth": 1.2}
        requests, means, lows, highs = _in_percent(learning_curve(run))
        requests = [request + WIDEST_SHIFT * (number - (len(runs) - 1) / 2) / len(runs) for request in requests]
        axis.fill_between(requests, lows, highs, color=style["color"], alpha=0.13, linewidth=0)
        legend += axis.plot(requests, means, label=run.name, **style)
    for reference in _references(collection, runs[0]):
        role, dashes = REFERENCES[reference.agent]
        requests, means, _, _ = _in_percent(learning_curve(reference))
        legend += axis.plot(requests, means, dashes, color=GREY, linewidth=1.2, label=role_label(role, [reference]))
    legend.append(axis.axvspan(*prior().change, color="#f0f0f0", zorder=0, label="where habits may change"))
    axis.set(xlabel="request", ylabel=axis_label(SUCCESS), xlim=(0, prior().requests), ylim=(-4, 104))
    return finish_panel(axis, marked("; ".join(_terms(runs[0])), runs[0].protocol), legend)


def _in_percent(curve: dict[float, Estimate]) -> list[Any]:
    """Returns the requests, the means, and the intervals' lower and upper ends."""
    return [list(curve), *([as_shown(SUCCESS, value) for value in part] for part in zip(*curve.values(), strict=True))]
