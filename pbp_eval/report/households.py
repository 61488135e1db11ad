"""Which runs on households are shown together, in both a table and a figure."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.report.collection import ASKERS, ASKING_SPLIT, RunCollection
from pbp_eval.report.measures import PAIR_SUCCESS, QUESTIONS
from pbp_eval.report.scored_run import ScoredRun

# The same rows, from the shortest history to the longest.
HISTORY_SPLITS = ("short", "test", "long")


def history_series(collection: RunCollection) -> list[list[ScoredRun]]:
    """Each set of two or more runs that differ only in the length of the history, shortest first."""
    alike = defaultdict(list)
    for split in HISTORY_SPLITS:
        for run in collection.runs:
            if run.split == split and PAIR_SUCCESS in run.scores:
                alike[run.name, run.setting].append(run)
    return [series for series in alike.values() if len(series) > 1]


def history_length(run: ScoredRun) -> int:
    """On average, in recordings."""
    return round(fmean(len(row["demonstrations"]) for row in run.rows))


def asking_runs(collection: RunCollection) -> list[ScoredRun]:
    """The runs on the split for asking, and after them those of the reference agents that ask, on the same rows."""
    runs = [run for run in collection.runs if run.split == ASKING_SPLIT]
    played = [replace(run, protocol=AnswerProtocol.INTERACTIVE) for run in runs]
    references = [reference for agent in ASKERS for reference in collection.reference_runs(agent, played)]
    return runs + list(dict.fromkeys(references))


def mean_questions(run: ScoredRun, measure: str = QUESTIONS) -> float | None:
    """Only an interactive agent can ask. `None` if its plans came from a file, which keeps no questions."""
    if run.protocol != AnswerProtocol.INTERACTIVE:
        return 0.0
    return run.scores.get(measure)
