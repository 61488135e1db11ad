"""Tables of one measure each: every run's score, beside the reference agents' and any published figure."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import DISTANCE, HARMFUL, SATISFIED, SUCCESS, estimate_text, value_text, with_direction
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import report_of
from pbp_eval.runs.estimates import mean_of
from pbp_eval.tracks import EVAL_TRACKS

HEADER = ("agent", "level", "split", "setting", "rows", "score (95%)")
PLAN_TABLES = (
    ("success", "Success. Plans that satisfy the preference and do no harm (%)", SUCCESS),
    ("table1", "Table 1. Edit distance to the reference plan", DISTANCE),
    ("satisfied", "Plans that satisfy the preference (%)", SATISFIED),
    ("harmful", "Plans that do harm (%)", HARMFUL),
)
PAPER_NOTE = "The paper's figure is for the model in brackets, measured on the authors' data."


def plan_tables(collection: RunCollection) -> Iterator[Table]:
    """Yields a table for each score of a plan. Those that some run is ranked by come first."""
    planning = [run for run in collection.runs if run.plans]
    tables = [(name, title, measure, planning) for name, title, measure in PLAN_TABLES]
    for track in EVAL_TRACKS:
        runs = [run for run in planning if run.track is track.core]
        tables += [(f"{track.core.name}-{key}", title, key, runs) for key, title in track.core.own_measures.items()]
    headlines = {run.main_measure for run in planning}
    for name, title, measure, runs in sorted(tables, key=lambda table: table[2] not in headlines):
        yield score_table(collection, name, title, measure, runs)


def score_table(collection: RunCollection, name: str, title: str, measure: str, runs: Sequence[ScoredRun]) -> Table:
    """Returns a table with a line for each run, below the means that their tracks ask for."""
    by_track = grouped(runs, lambda run: run.track)
    means = [group for own in by_track for group in report_of(own[0].eval_track).averaged(own)]
    roles: dict[str, str] = {}
    for track in (own[0].eval_track for own in by_track):
        roles |= {agent: report_of(track).roles[agent] for agent in track.shown_agents}
    agents = sorted(roles, key=lambda agent: any(agent == run.eval_track.ceiling for run in runs))
    lines = [_line(collection, group, measure, agents) for group in [*means, *([run] for run in runs)]]
    notes = ["The reference agents answered the same rows.", *(f"{agent} {roles[agent]}." for agent in agents)]
    if any(line[-1] for line in lines):
        notes.append(PAPER_NOTE)
    header = (*HEADER, *agents, "paper (other data)")
    return Table(name, with_direction(title, measure), " ".join(notes), header, lines, grouped_by=["level"])


def _line(collection: RunCollection, runs: Sequence[ScoredRun], measure: str, agents: Sequence[str]) -> list[str]:
    """Returns the cells for one run, or for the mean of several."""
    first = runs[0]
    means = {
        agent: fmean(reference.scores[measure] for reference in collection.reference_runs(agent, runs))
        for agent in first.eval_track.shown_agents
    }
    return [
        first.name,
        first.config if len(runs) == 1 else f"mean of {', '.join(run.config for run in runs)}",
        first.split,
        first.setting,
        " + ".join(str(len(run.rows)) for run in runs),
        estimate_text(measure, mean_of([run.estimate(measure) for run in runs])),
        *(value_text(measure, means[agent]) if agent in means else "" for agent in agents),
        report_of(first.eval_track).published(runs, measure),
    ]
