"""The tables that only households have: by kind of wish, by length of history, and on asking."""

from collections import Counter
from collections.abc import Iterator

from pbp_core.preferences.household.habits import Kind
from pbp_eval.report.collection import CEILING, RunCollection
from pbp_eval.report.households import asking_runs, history_length, history_series, mean_questions
from pbp_eval.report.measures import (
    NEEDLESS_QUESTIONS,
    PAIR_SUCCESS,
    QUESTIONS,
    SUCCESS,
    WISHES_MET,
    estimate_text,
    value_text,
)
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table
from pbp_eval.tracks.household import TRACK

HELD_OUT = "held_out"
REFERENCES = TRACK.shown_agents


def by_kind(collection: RunCollection) -> Table:
    header = ("agent", "run", "kind", "wishes", "score (95%)", *REFERENCES)
    note = (
        f"A wish's kind says how the history shows it. {HELD_OUT} gathers the wishes of any kind whose label occurs "
        "nowhere in train."
    )
    lines = [line for run in collection.runs if WISHES_MET in run.scores for line in _kind_lines(collection, run)]
    return Table("kinds", "Wishes met, by kind (%)", note, header, lines, grouped_by=["agent", "run"])


def _kind_lines(collection: RunCollection, run: ScoredRun) -> Iterator[list[str]]:
    wishes = [wish for row in run.rows for wish in row["wishes"]]
    counts = Counter(wish["kind"] for wish in wishes)
    counts[HELD_OUT] = sum(wish["held_out"] for wish in wishes)
    references = [reference for agent in REFERENCES for reference in collection.reference_runs(agent, [run])]
    for kind in *Kind, HELD_OUT:
        if counts[kind]:
            measure = f"{WISHES_MET}_{kind}"
            score = estimate_text(measure, run.estimate(measure))
            of_references = [value_text(measure, reference.scores[measure]) for reference in references]
            yield [run.name, f"{run.split}, {run.setting}", str(kind), str(counts[kind]), score, *of_references]


def by_history(collection: RunCollection) -> Table:
    measures = (PAIR_SUCCESS, SUCCESS, WISHES_MET)
    header = ("agent", "setting", "split", "recordings", "rows", *(f"{measure} (95%)" for measure in measures))
    note = "The requests and right answers are the same in each split. short has only the recordings that bear on them."
    lines = []
    for series in history_series(collection):
        for run in series:
            scores = [estimate_text(measure, run.estimate(measure)) for measure in measures]
            lines.append([run.name, run.setting, run.split, str(history_length(run)), str(len(run.rows)), *scores])
    return Table("history", "Scores by length of history (%)", note, header, lines, grouped_by=["agent", "setting"])


def asking(collection: RunCollection) -> Table:
    header = ("agent", "setting", "rows", "pair_success (95%)", "success (95%)", QUESTIONS, NEEDLESS_QUESTIONS)
    note = (
        "On the split ask. Scores are in percent. Questions are per row, and fewer are better; only an interactive "
        f"agent can ask. Of the reference agents, asker asks about everything, and {CEILING} only what it must."
    )
    lines = []
    for run in asking_runs(collection):
        counts = [mean_questions(run, measure) for measure in (QUESTIONS, NEEDLESS_QUESTIONS)]
        questions = ["not recorded" if count is None else f"{count:.2f}" for count in counts]
        scores = [estimate_text(measure, run.estimate(measure)) for measure in (PAIR_SUCCESS, SUCCESS)]
        lines.append([run.name, run.setting, str(len(run.rows)), *scores, *questions])
    return Table("asking", "Asking", note, header, lines)
