"""The tables and figures that only households have: by kind of wish, by length of history, and on asking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, ClassVar

from matplotlib.lines import Line2D

from pbp_core.tracks.household.habits import Kind
from pbp_eval.protocol.settings import PLAYED, AnswerProtocol
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import WHISKERS_NOTE, Curve, curves_panel, style_of
from pbp_eval.report.figures.plotting import Panel, ReportFigure, finish_panel, new_axis, whiskers
from pbp_eval.report.measures import DISTANCE, SATISFIED, SUCCESS, as_shown, axis_label
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.scores import by_split, compared, section_lines, split_ending
from pbp_eval.report.tables.table import Cell, Line, Number, ReportTables, score_cell
from pbp_eval.report.track_report import TrackReport, in_words, legend_name
from pbp_eval.tracks.household import TRACK

PAIR_SUCCESS = "pair_success"
WISHES_MET = "wishes_met"
MEASURES = (PAIR_SUCCESS, SUCCESS, WISHES_MET)
QUESTION_COUNTS = ("questions", "needless_questions")
HELD_OUT = "held_out"
# A page is too narrow for all kinds of wish, so they get two tables.
KINDS = {
    "": (Kind.PLAIN, Kind.OCCASION, Kind.EXCEPTION, Kind.CHANGE),
    "continued": (Kind.SLIP, Kind.ANALOGY, Kind.UNKNOWN, HELD_OUT),
}
NEEDS_HISTORIES = "runs of one agent and setting with --config household, on two of the splits short, test and long"
NEEDS_ASK = "a run with --config household --split ask"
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
    words: ClassVar = {
        **TrackReport.words,
        "short": "short history",
        "long": "long history",
        "ask": "incomplete history",
    }
    partial_credit = (SUCCESS, SATISFIED, DISTANCE, WISHES_MET)

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportTables]:
        return [_kinds_table(collection, runs), _history_table(collection, runs), _asking_table(collection, runs)]

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
        return [_history_figure(collection, runs), _asking_figure(_asking_runs(collection, runs))]

    def topic_measure(self, run: ScoredRun) -> str:
        return WISHES_MET

    def topic_values(self, run: ScoredRun) -> Iterator[tuple[str, str | None, float]]:
        for score in run.sample_scores:
            for wish, (_, holds) in zip(score.row["wishes"], score.wishes, strict=True):
                yield wish["topic"], score.unit, float(holds)


PART = HouseholdReport()


def _kinds_table(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportTables:
    note = "A wish's kind says how the history shows it. Held out are the wishes whose label the training set lacks."
    lines = []
    for own in by_split(runs):
        for ending, kinds in KINDS.items():
            measures = {"all kinds": WISHES_MET} | {in_words(own[0], kind): f"{WISHES_MET}_{kind}" for kind in kinds}
            columns = {title: {own[0].config: measure} for title, measure in measures.items()}
            table = f"{split_ending(own[0])} {ending}"
            lines += compared(collection, own, columns, table, partial(_wish_counts, kinds))
    return ReportTables("kinds", "Wishes met, by kind (%)", note, "a run with --config household", lines)


def _wish_counts(kinds: Sequence[str], run: ScoredRun) -> str:
    wishes = [wish for row in run.rows for wish in row["wishes"]]
    counts = Counter(wish["kind"] for wish in wishes)
    counts[HELD_OUT] = sum(wish["held_out"] for wish in wishes)
    shown = [f"{counts[kind]} {in_words(run, kind)}" for kind in kinds if counts[kind]]
    return ", ".join([f"{len(wishes)} wishes", *shown])


def _history_series(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """Returns each set of two or more runs that differ only in the length of the history, shortest first."""
    by_length = [run for split in HISTORY_SPLITS for run in runs if run.split == split]
    return [series for series in grouped(by_length, lambda run: (run.name, run.setting)) if len(series) > 1]


def _history_length(run: ScoredRun) -> int:
    """Returns the mean number of recordings."""
    return round(fmean(len(row["demonstrations"]) for row in run.rows))


def _history_table(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportTables:
    note = "The requests are the same at each length. A short history has only the recordings that bear on them."
    shown = [run for series in _history_series(runs) for run in series]
    shown.sort(key=lambda run: HISTORY_SPLITS.index(run.split))
    columns = {in_words(run, measure): {run.config: measure} for run in shown for measure in MEASURES}
    lines = compared(collection, shown, columns, own_term=lambda run: f"{_history_length(run)} recordings")
    return ReportTables("history", "Scores by length of history (%)", note, NEEDS_HISTORIES, lines)


def _history_figure(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportFigure:
    curves = []
    ticks: dict[int, str] = {}
    for number, series in enumerate(_history_series(runs)):
        places = [HISTORY_SPLITS.index(run.split) for run in series]
        curves.append(Curve(series, places, number))
        ticks |= {place: str(_history_length(run)) for place, run in zip(places, series, strict=True)}
    panels = [curves_panel(collection, curves, measure, "recordings", ticks) for measure in MEASURES if curves]
    return ReportFigure("figure_history", "Length of history", WHISKERS_NOTE, NEEDS_HISTORIES, panels)


def _asking_runs(collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Returns the runs on the split `ask`, and then those of the reference agents that ask, on the same rows."""
    runs = [run for run in runs if run.split == "ask"]
    played = [replace(run, protocol=AnswerProtocol.INTERACTIVE) for run in runs]
    references = [reference for agent in TRACK.askers["ask"] for reference in collection.reference_runs(agent, played)]
    return runs + list(dict.fromkeys(references))


def _mean_questions(run: ScoredRun, measure: str = "questions") -> float | None:
    """Only an interactive agent can ask. The mean is `None` if its plans came from a file, which keeps no questions."""
    return run.scores.get(measure) if run.protocol in PLAYED else 0.0


def _asking_table(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportTables:
    note = (
        "Scores are in percent. Questions are per row, and fewer are better; only an interactive agent can ask. Of the "
        "reference agents, asker asks about everything, and induction only what it must."
    )
    lines = []
    for own in grouped(
        (run for run in runs if run.split == "ask"), lambda run: (run.setting, run.protocol, run.row_ids)
    ):
        references = [
            Line({"agent": run.name, **_asking_cells(run)}, is_reference=True)
            for run in _asking_runs(collection, own[:1])[1:]
        ]
        terms = [in_words(own[0], "ask"), in_words(own[0], own[0].setting)]
        lines += section_lines([([run], _asking_cells(run)) for run in own], references, terms)
    return ReportTables("asking", "Asking", note, NEEDS_ASK, lines)


def _asking_cells(run: ScoredRun) -> dict[str, Cell]:
    cells: dict[str, Cell] = {in_words(run, key): score_cell(key, run.estimate(key)) for key in (PAIR_SUCCESS, SUCCESS)}
    for key in QUESTION_COUNTS:
        count = _mean_questions(run, key)
        cells[in_words(run, key)] = "not recorded" if count is None else Number(f"{count:.2f}")
    return cells


def _asking_figure(runs: Sequence[ScoredRun]) -> ReportFigure:
    questions_of = {run: count for run in runs if (count := _mean_questions(run)) is not None}
    note = "Up and to the left is better. Whiskers are 95% intervals. Marks are hollow, so that equal ones all show."
    panels = [_questions_panel(questions_of)] if questions_of else []
    return ReportFigure("figure_questions", "Questions asked, and pair success", note, NEEDS_ASK, panels)


def _questions_panel(questions_of: dict[ScoredRun, float]) -> Panel:
    axis = new_axis()
    legend = []
    for number, (run, questions) in enumerate(questions_of.items()):
        style = style_of(number) | HOLLOW_MARK
        reach = whiskers(PAIR_SUCCESS, [run.estimate(PAIR_SUCCESS)])
        axis.errorbar(questions, as_shown(PAIR_SUCCESS, run.scores[PAIR_SUCCESS]), reach, elinewidth=0.7, **style)
        legend.append(Line2D([], [], label=f"{legend_name(run)}, n={len(run.rows)}", **style))
    most = max(1, *questions_of.values())
    axis.set(
        xlabel="questions per row", ylabel=axis_label(PAIR_SUCCESS), xlim=(-0.05 * most, 1.05 * most), ylim=(-5, 105)
    )
    return finish_panel(axis, "household; incomplete history", legend)
