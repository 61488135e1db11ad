"""The tables and figures that only households have: by kind of wish, by length of history, and on asking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, ClassVar

from matplotlib.lines import Line2D

from pbp_core.tracks.household.habits import Kind
from pbp_eval.protocol.settings import PLAYED, AnswerProtocol
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import WHISKERS_NOTE, Curve, curves_panel, style_of
from pbp_eval.report.figures.plotting import Panel, ReportFigure, finish_panel, new_axis, whiskers
from pbp_eval.report.measures import DISTANCE, SATISFIED, SUCCESS, as_shown, axis_label, estimate_text, value_text
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import TrackReport
from pbp_eval.tracks.household import TRACK

PAIR_SUCCESS = "pair_success"
WISHES_MET = "wishes_met"
MEASURES = (PAIR_SUCCESS, SUCCESS, WISHES_MET)
QUESTION_COUNTS = ("questions", "needless_questions")
HELD_OUT = "held_out"
# The same rows, from the shortest history to the longest.
HISTORY_SPLITS = ("short", "test", "long")
HOLLOW_MARK: dict[str, Any] = {"markersize": 8, "fillstyle": "none", "linestyle": ""}


class HouseholdReport(TrackReport):
    """The part of a report that counts pairs and wishes, where the other tracks count rows."""

    roles: ClassVar = {
        **TrackReport.roles,
        "latest": "follows the most recent way",
        "majority": "follows the most frequent way",
        "heuristic": "stacks cheap rules, but never reads an occasion",
    }
    partial_credit = (SUCCESS, SATISFIED, DISTANCE, WISHES_MET)

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[Table]:
        return [_kinds_table(collection, runs), _history_table(runs), _asking_table(_asking_runs(collection, runs))]

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
        return [_history_figure(collection, runs), _asking_figure(_asking_runs(collection, runs))]

    def topic_measure(self, run: ScoredRun) -> str:
        return WISHES_MET

    def topic_values(self, run: ScoredRun) -> Iterator[tuple[str, str | None, float]]:
        for score in run.sample_scores:
            for wish, (_, holds) in zip(score.row["wishes"], score.wishes, strict=True):
                yield wish["topic"], score.unit, float(holds)


PART = HouseholdReport()


def _kinds_table(collection: RunCollection, runs: Sequence[ScoredRun]) -> Table:
    header = ("agent", "run", "kind", "wishes", "score (95%)", *TRACK.shown_agents)
    note = (
        f"A wish's kind says how the history shows it. {HELD_OUT} gathers the wishes of any kind whose label occurs "
        "nowhere in train."
    )
    lines = [line for run in runs for line in _kind_lines(collection, run)]
    return Table("kinds", "Wishes met, by kind (%)", note, header, lines, grouped_by=["agent", "run"])


def _kind_lines(collection: RunCollection, run: ScoredRun) -> Iterator[list[str]]:
    wishes = [wish for row in run.rows for wish in row["wishes"]]
    counts = Counter(wish["kind"] for wish in wishes)
    counts[HELD_OUT] = sum(wish["held_out"] for wish in wishes)
    references = [reference for agent in TRACK.shown_agents for reference in collection.reference_runs(agent, [run])]
    for kind in *Kind, HELD_OUT:
        if counts[kind]:
            measure = f"{WISHES_MET}_{kind}"
            score = estimate_text(measure, run.estimate(measure))
            of_references = [value_text(measure, reference.scores[measure]) for reference in references]
            yield [run.name, f"{run.split}, {run.setting}", str(kind), str(counts[kind]), score, *of_references]


def _history_series(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """Returns each set of two or more runs that differ only in the length of the history, shortest first."""
    by_length = [run for split in HISTORY_SPLITS for run in runs if run.split == split]
    return [series for series in grouped(by_length, lambda run: (run.name, run.setting)) if len(series) > 1]


def _history_length(run: ScoredRun) -> int:
    """Returns the mean number of recordings."""
    return round(fmean(len(row["demonstrations"]) for row in run.rows))


def _history_table(runs: Sequence[ScoredRun]) -> Table:
    header = ("agent", "setting", "split", "recordings", "rows", *(f"{measure} (95%)" for measure in MEASURES))
    note = "The requests and right answers are the same in each split. short has only the recordings that bear on them."
    lines = []
    for series in _history_series(runs):
        for run in series:
            scores = [estimate_text(measure, run.estimate(measure)) for measure in MEASURES]
            lines.append([run.name, run.setting, run.split, str(_history_length(run)), str(len(run.rows)), *scores])
    return Table("history", "Scores by length of history (%)", note, header, lines, grouped_by=["agent", "setting"])


def _history_figure(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportFigure:
    curves = []
    ticks: dict[int, str] = {}
    for number, series in enumerate(_history_series(runs)):
        places = [HISTORY_SPLITS.index(run.split) for run in series]
        curves.append(Curve(series, places, number))
        ticks |= {place: f"{run.split} ({_history_length(run)})" for place, run in zip(places, series, strict=True)}
    panels = [curves_panel(collection, curves, measure, "split (recordings)", ticks) for measure in MEASURES if curves]
    return ReportFigure("figure_history", "Length of history", WHISKERS_NOTE, panels)


def _asking_runs(collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Returns the runs on the split `ask`, and then those of the reference agents that ask, on the same rows."""
    runs = [run for run in runs if run.split == "ask"]
    played = [replace(run, protocol=AnswerProtocol.INTERACTIVE) for run in runs]
    references = [reference for agent in TRACK.askers["ask"] for reference in collection.reference_runs(agent, played)]
    return runs + list(dict.fromkeys(references))


def _mean_questions(run: ScoredRun, measure: str = "questions") -> float | None:
    """Only an interactive agent can ask. The mean is `None` if its plans came from a file, which keeps no questions."""
    return run.scores.get(measure) if run.protocol in PLAYED else 0.0


def _asking_table(runs: Sequence[ScoredRun]) -> Table:
    header = ("agent", "setting", "rows", "pair_success (95%)", "success (95%)", *QUESTION_COUNTS)
    note = (
        "On the split ask. Scores are in percent. Questions are per row, and fewer are better; only an interactive "
        "agent can ask. Of the reference agents, asker asks about everything, and induction only what it must."
    )
    lines = []
    for run in runs:
        counts = [_mean_questions(run, measure) for measure in QUESTION_COUNTS]
        questions = ["not recorded" if count is None else f"{count:.2f}" for count in counts]
        scores = [estimate_text(measure, run.estimate(measure)) for measure in (PAIR_SUCCESS, SUCCESS)]
        lines.append([run.name, run.setting, str(len(run.rows)), *scores, *questions])
    return Table("asking", "Asking", note, header, lines)


def _asking_figure(runs: Sequence[ScoredRun]) -> ReportFigure:
    questions_of = {run: count for run in runs if (count := _mean_questions(run)) is not None}
    note = "Up and to the left is better. Whiskers are 95% intervals. Marks are hollow, so that equal ones all show."
    panels = [_questions_panel(questions_of)] if questions_of else []
    return ReportFigure("figure_questions", "Questions asked, and pair success", note, panels)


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
        xlabel="questions per row", ylabel=axis_label(PAIR_SUCCESS), xlim=(-0.05 * most, 1.05 * most), ylim=(-5, 105)
    )
    return finish_panel(axis, "household, ask", legend)
