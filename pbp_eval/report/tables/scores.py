"""Tables of one measure each: every run's score, beside the floors, the ceiling and the paper's figure."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from pbp_core.tracks import TRACKS
from pbp_eval.report.collection import CEILING, RunCollection
from pbp_eval.report.measures import (
    ACCURACY,
    DISTANCE,
    HARMFUL,
    SATISFIED,
    SUCCESS,
    estimate_text,
    value_text,
    with_direction,
)
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.paper import PAPER_LEVELS, published_cell
from pbp_eval.report.tables.table import Table
from pbp_eval.runs.estimates import mean_of

HEADER = ("agent", "level", "split", "setting", "rows", "score (95%)")
ROLES = {
    "hedge": "looks at no demonstration",
    "guess": "follows a random rival",
    "copy": "copies a random demonstration",
    "nearest": "copies the most similar demonstration",
    "latest": "follows the most recent way",
    "majority": "follows the most frequent way",
    "heuristic": "stacks cheap rules, but never reads an occasion",
    CEILING: "is the ceiling",
}
PAPER_NOTE = "The paper's figure is for the model in brackets, measured on the authors' data."


def score_tables(collection: RunCollection) -> Iterator[Table]:
    def table(name: str, title: str, measure: str, runs: Sequence[ScoredRun]) -> Table:
        groups = _pairs_of_levels(runs) + [[run] for run in runs]
        agents = [agent for agent in ROLES if any(agent in run.eval_track.shown_agents for run in runs)]
        notes = ["The reference agents answered the same rows.", *(f"{agent} {ROLES[agent]}." for agent in agents)]
        if any(published_cell(group, measure) for group in groups):
            notes.append(PAPER_NOTE)
        header = (*HEADER, *agents, "paper (other data)")
        lines = [_line(collection, group, measure, agents) for group in groups]
        return Table(name, with_direction(title, measure), " ".join(notes), header, lines, grouped_by=["level"])

    planning = [run for run in collection.runs if run.plans]
    own = [(track, measure, title) for track in TRACKS for measure, title in track.own_measures.items()]
    of_track = {
        (track, measure): table(
            f"{track.name}-{measure}", title, measure, [run for run in planning if run.track is track]
        )
        for track, measure, title in own
    }
    yield from (of_track.pop((track, measure)) for track, measure, _ in own if measure == track.headline)
    yield table("success", "Success. Plans that satisfy the preference and do no harm (%)", SUCCESS, planning)
    yield table("table1", "Table 1. Edit distance to the reference plan", DISTANCE, planning)
    yield table("satisfied", "Plans that satisfy the preference (%)", SATISFIED, planning)
    yield table("harmful", "Plans that do harm (%)", HARMFUL, planning)

    labelling = [run for run in collection.runs if ACCURACY in run.scores]
    in_other_homes = [run for run in labelling if run.split != "direct"]
    yield table("table2", "Table 2. Preference accuracy (%)", ACCURACY, in_other_homes)
    title = "Table 3. Accuracy (%) in the same home (direct) and in another (test)"
    yield table("table3", title, ACCURACY, _direct_runs_and_their_tests(labelling))

    yield from of_track.values()


def _direct_runs_and_their_tests(runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    run_directly = {(run.name, run.config, run.setting) for run in runs if run.split == "direct"}
    return [
        run for run in runs if run.split in ("direct", "test") and (run.name, run.config, run.setting) in run_directly
    ]


def _pairs_of_levels(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """The paper also gives the mean of its two levels."""
    return [
        [first, second]
        for first, second in combinations(runs, 2)
        if (first.config, second.config) == PAPER_LEVELS
        and (first.name, first.split, first.setting) == (second.name, second.split, second.setting)
    ]


def _line(collection: RunCollection, runs: Sequence[ScoredRun], measure: str, agents: Sequence[str]) -> list[str]:
    """The cells for one run, or for the mean of a pair."""
    first = runs[0]
    return [
        first.name,
        first.config if len(runs) == 1 else f"mean of {', '.join(PAPER_LEVELS)}",
        first.split,
        first.setting,
        " + ".join(str(len(run.rows)) for run in runs),
        estimate_text(measure, mean_of([run.estimate(measure) for run in runs])),
        *(_reference_cell(collection, agent, runs, measure) for agent in agents),
        published_cell(runs, measure),
    ]


def _reference_cell(collection: RunCollection, agent: str, runs: Sequence[ScoredRun], measure: str) -> str:
    if agent not in runs[0].eval_track.shown_agents:
        return ""
    references = collection.reference_runs(agent, runs)
    return value_text(measure, fmean(reference.scores[measure] for reference in references))
