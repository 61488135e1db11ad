"""The tables that the report opens with: the agents, best first. With `--average-seeds`, their means over builds."""

from collections.abc import Iterable, Iterator, Sequence
from math import isclose
from statistics import fmean, stdev

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS, merit, value_text, with_direction
from pbp_eval.report.ranking import LeaderboardEntry, RankingKey, leaderboards, ranking_keys
from pbp_eval.report.scored_run import grouped
from pbp_eval.report.tables.scores import FLOOR_NOTE, reference_lines, score_cells, section_lines
from pbp_eval.report.tables.table import Cell, Line, Number, ReportTables, score_cell
from pbp_eval.report.track_report import in_words
from pbp_eval.runs.statement import listed

NOTE = (
    "Agents that are ranked together are scored on the same rows. One is really ahead of another rank, or of the "
    "floor, if the interval of its lead lies above 0."
)
SEEDS_NOTE = (
    "Agents that are ranked together are scored on the same rows of the same builds, and each build weighs the same. "
    "The standard deviation is that of the builds' scores. Edit distances are in steps, and all else is in percent."
)


def ranking_tables(collection: RunCollection) -> list[ReportTables]:
    """Returns the ranking, and the PbP score beside its parts."""
    ranked, by_part, definition = [], [], ""
    for entries in leaderboards(collection.runs, ranking_keys(collection.runs)):
        key, like = entries[0].key, {run.config: run for run in entries[0].runs}
        measures = dict(zip(key.configs, key.measures, strict=True))
        rivals = [(entry.runs, _ranking_cells(collection, entries, index)) for index, entry in enumerate(entries)]
        ranked += section_lines(rivals, reference_lines(collection, like, {"score": measures}), _terms(entries[0]))
        if key.is_pbp_score:
            definition = f"The PbP score is the mean of {_averaged(entries[0])}."
            columns = {"PbP score": measures} | {config: {config: measure} for config, measure in measures.items()}
            rivals = [(one.runs, score_cells({run.config: run for run in one.runs}, columns)) for one in entries]
            terms = [in_words(entries[0].runs[0], key.setting)]
            by_part += section_lines(rivals, reference_lines(collection, like, columns), terms)
    return [
        ReportTables("ranking", "Ranking (%)", f"{definition} {NOTE}".strip(), "a finished run", ranked),
        ReportTables("score", "The PbP score and its parts (%)", definition, "the runs of pbp benchmark", by_part),
    ]


def _averaged(entry: LeaderboardEntry) -> str:
    """Says which measure counts on which config."""
    return ", and ".join(
        f"{in_words(runs[0], entry.key.measure_of(runs[0]))} on {listed(run.config for run in runs)}"
        for runs in grouped(entry.runs, entry.key.measure_of)
    )


def _terms(entry: LeaderboardEntry) -> list[str]:
    first = entry.runs[0]
    setting = in_words(first, first.setting)
    if entry.key.is_pbp_score:
        return ["PbP score", setting]
    return [with_direction(_averaged(entry), entry.key.measures[0]), in_words(first, first.split), setting]


def _ranking_cells(collection: RunCollection, entries: Sequence[LeaderboardEntry], index: int) -> dict[str, Cell]:
    entry = entries[index]
    below = entries[index + 1 :]
    leads = [entry.lead_over(other) for other in below]
    ranks_below = [_rank(other, entries) for other in below]
    in_doubt = {rank for rank, lead in zip(ranks_below, leads, strict=True) if lead.low <= 0}
    beaten = [str(rank) for rank in sorted(set(ranks_below) - in_doubt)]
    if entry.lead_over(entry.floor(collection)).low > 0:
        beaten.append("floor")
    return {
        "rank": Number(str(_rank(entry, entries))),
        "score": score_cell(SUCCESS, entry.estimate),
        "lead over next": score_cell(SUCCESS, leads[0])._replace(merit=None) if leads else "",
        "really ahead of": ", ".join(beaten) or "none",
    }


def _rank(entry: LeaderboardEntry, entries: Sequence[LeaderboardEntry]) -> int:
    """Equal scores share a rank."""
    score = entry.estimate.mean
    return 1 + sum(other.estimate.mean > score and not isclose(other.estimate.mean, score) for other in entries)


def seed_tables(collection: RunCollection) -> list[ReportTables]:
    """Returns the ranking and each run's main scores, both averaged over the builds."""
    single = dict.fromkeys(
        RankingKey((run.config,), (measure,), run.split, run.setting, run.protocol)
        for run in collection.runs
        for measure in (run.main_measure, SUCCESS, *run.track.own_measures, ACCURACY, DISTANCE)
        if measure in run.scores
    )
    return [
        ReportTables(name, f"{title}, averaged over seeds", SEEDS_NOTE, "", list(_seed_lines(collection, keys)))
        for name, title, keys in (("ranking", "Ranking", ranking_keys(collection.runs)), ("runs", "Each run", single))
    ]


def _seed_lines(collection: RunCollection, keys: Iterable[RankingKey]) -> Iterator[Line]:
    for entries in leaderboards(collection.runs, keys):
        first = entries[0]
        floor = Number(value_text(first.key.measures[0], first.floor(collection).estimate.mean))
        references = [Line({"agent": "floor", "mean": floor}, is_reference=True, notes=[FLOOR_NOTE])]
        terms = [*_terms(first), f"builds with seed {listed(str(run.seed) for run in first.runs)}"]
        yield from section_lines([(entry.runs, _seed_cells(entry)) for entry in entries], references, terms)


def _seed_cells(entry: LeaderboardEntry) -> dict[str, Cell]:
    measure = entry.key.measures[0]
    builds = grouped(entry.runs, lambda run: run.seed)
    scores = {runs[0].seed: LeaderboardEntry(entry.key, runs).estimate.mean for runs in builds}
    mean = fmean(scores.values())
    return {
        "mean": Number(value_text(measure, mean), merit=merit(measure, mean)),
        "standard deviation": Number(value_text(measure, stdev(scores.values()))) if len(builds) > 1 else "",
        "by seed": "; ".join(f"{seed}: {value_text(measure, score)}" for seed, score in scores.items()),
    }
