"""The table that the report opens with: the agents, best first. With `--average-seeds`, its mean over builds."""

from collections.abc import Iterable, Sequence
from math import isclose
from statistics import fmean, stdev

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS, estimate_text, value_text, with_direction
from pbp_eval.report.ranking import LeaderboardEntry, RankingKey, leaderboards, ranking_keys
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table

NOTE = (
    "Scores are in percent, and higher is better. Agents that are ranked together are scored on the same rows, under "
    "one protocol. One is really ahead of another rank, or of the floor, if the 95% interval of its lead lies above 0."
)
SEEDS_HEADER = ("score", "agent", "mean", "standard deviation", "floor", "protocol", "modality", "rows", "by seed")
SEEDS_NOTE = (
    "Agents that are ranked together are scored on the same rows of the same builds, and each build weighs the same. "
    "The standard deviation is that of the builds' scores. Edit distances are in steps, and all else is in percent."
)


def ranking(collection: RunCollection) -> Table:
    keys = ranking_keys(collection.runs)
    tracks = dict.fromkeys(run.eval_track for run in collection.runs)
    intermediates = list(dict.fromkeys(agent for track in tracks for agent in track.intermediates))
    header = (
        *(
            "ranked by",
            "rank",
            "agent",
            "score (95%)",
            "floor",
            *intermediates,
            "ceiling",
            "protocol",
            "modality",
            "rows",
        ),
        *("lead over next (95%)", "really ahead of"),
    )
    lines = [
        _line(collection, entries, index, intermediates)
        for entries in leaderboards(collection.runs, keys)
        for index in range(len(entries))
    ]
    notes = [_definition(key) for key in keys[:1] if key.is_pbp_score]
    floors = "; ".join(f"{', '.join(track.floors)} ({track.core.name})" for track in tracks)
    notes += [NOTE, f"On each config, the floor is the best of these reference agents: {floors}."]
    return Table("ranking", "Ranking", " ".join(notes), header, lines, grouped_by=["ranked by"])


def _definition(key: RankingKey) -> str:
    parts = ", ".join(f"{measure} on {config}" for config, measure in zip(key.configs, key.measures, strict=True))
    return f"The PbP score is the mean of: {parts}."


def _line(
    collection: RunCollection, entries: Sequence[LeaderboardEntry], index: int, intermediates: Sequence[str]
) -> list[str]:
    entry = entries[index]
    floor = entry.floor(collection)
    below = entries[index + 1 :]
    leads = [entry.lead_over(other) for other in below]
    ranks_below = [_rank(other, entries) for other in below]
    in_doubt = {rank for rank, lead in zip(ranks_below, leads, strict=True) if lead.low <= 0}
    beaten = [str(rank) for rank in sorted(set(ranks_below) - in_doubt)]
    if entry.lead_over(floor).low > 0:
        beaten.append("floor")
    return [
        _heading(entry),
        str(_rank(entry, entries)),
        entry.name,
        estimate_text(SUCCESS, entry.estimate),
        value_text(SUCCESS, floor.estimate.mean),
        *(_reference_cell(entry, collection.reference_runs(agent, entry.runs)) for agent in intermediates),
        _reference_cell(entry, collection.ceilings(entry.runs)),
        entry.key.protocol,
        entry.modality,
        _rows_text(entry.runs),
        estimate_text(SUCCESS, leads[0]) if leads else "",
        ", ".join(beaten) or "none",
    ]


def _rank(entry: LeaderboardEntry, entries: Sequence[LeaderboardEntry]) -> int:
    """Equal scores share a rank."""
    score = entry.estimate.mean
    return 1 + sum(other.estimate.mean > score and not isclose(other.estimate.mean, score) for other in entries)


def _reference_cell(entry: LeaderboardEntry, references: Sequence[ScoredRun]) -> str:
    """The cell is empty unless every config has that reference agent."""
    if len(references) < len(entry.runs):
        return ""
    return value_text(SUCCESS, LeaderboardEntry(entry.key, references).estimate.mean)


def _heading(entry: LeaderboardEntry) -> str:
    """Rankings by one key differ in their rows, so the heading counts those of each config, unless they are all."""
    heading = f"{entry.key.title} ({entry.key.protocol})"
    if all(len(run.rows) == run.split_size for run in entry.runs):
        return heading
    counts = [sum(len(run.rows) for run in runs) for runs in grouped(entry.runs, lambda run: run.config)]
    return f"{heading}, on {' + '.join(map(str, counts))} rows"


def _rows_text(runs: Sequence[ScoredRun]) -> str:
    answered = sum(len(run.rows) for run in runs)
    available = sum(run.split_size for run in runs)
    return f"{answered:,}" if answered == available else f"limited: {answered:,} of {available:,}"


def seed_tables(collection: RunCollection) -> list[Table]:
    """Returns the ranking and each run's main scores, both averaged over the builds."""

    def table(name: str, title: str, keys: Iterable[RankingKey]) -> Table:
        lines = [_seeds_line(collection, entry) for entries in leaderboards(collection.runs, keys) for entry in entries]
        return Table(name, f"{title}, averaged over seeds", SEEDS_NOTE, SEEDS_HEADER, lines, ["score"])

    single = dict.fromkeys(
        RankingKey((run.config,), (measure,), run.split, run.setting, run.protocol)
        for run in collection.runs
        for measure in (run.main_measure, SUCCESS, *run.track.own_measures, ACCURACY, DISTANCE)
        if measure in run.scores
    )
    return [table("ranking", "Ranking", ranking_keys(collection.runs)), table("runs", "Each run", single)]


def _seeds_line(collection: RunCollection, entry: LeaderboardEntry) -> list[str]:
    measure = entry.key.measures[0]
    builds = grouped(entry.runs, lambda run: run.seed)
    score_of_seed = {runs[0].seed: LeaderboardEntry(entry.key, runs).estimate.mean for runs in builds}
    return [
        with_direction(f"{_heading(entry)}, seeds {', '.join(map(str, score_of_seed))}", measure),
        entry.name,
        value_text(measure, fmean(score_of_seed.values())),
        value_text(measure, stdev(score_of_seed.values())) if len(builds) > 1 else "one seed only",
        value_text(measure, entry.floor(collection).estimate.mean),
        entry.key.protocol,
        entry.modality,
        "; ".join(dict.fromkeys(map(_rows_text, builds))),
        "; ".join(f"{seed}: {value_text(measure, score)}" for seed, score in score_of_seed.items()),
    ]
