"""The tables of scores that are averaged over builds with different seeds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev

from pbp_eval.report.collection import RunCollection, floor_of
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS, value_text, with_direction
from pbp_eval.report.ranking import LeaderboardEntry, RankingKey, rankings
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.ranking import reference_entry, rows_text
from pbp_eval.report.tables.table import Table

HEADER = ("score", "agent", "mean", "standard deviation", "floor", "protocol", "modality", "rows", "by seed")
NOTE = (
    "Each build weighs the same. The standard deviation is that of the builds' scores, and needs two of them. "
    "Edit distances are in steps, and all else is in percent."
)


def seed_tables(collection: RunCollection) -> list[Table]:
    runs_by_seed = defaultdict(list)
    for run in collection.runs:
        runs_by_seed[run.seed].append(run)
    ranked = [one for runs in runs_by_seed.values() for entries in rankings(runs).values() for one in entries]
    single = [entry for run in collection.runs for entry in _each_measure(run)]
    return [
        Table("ranking", "Ranking, averaged over seeds", NOTE, HEADER, _lines(collection, ranked), ["score"]),
        Table("runs", "Each run, averaged over seeds", NOTE, HEADER, _lines(collection, single), ["score"]),
    ]


def _each_measure(run: ScoredRun) -> list[LeaderboardEntry]:
    return [
        LeaderboardEntry(RankingKey((run.config,), (measure,), run.split, run.setting, run.protocol), [run])
        for measure in (SUCCESS, *run.track.own_measures, ACCURACY, DISTANCE)
        if measure in run.scores
    ]


def _lines(collection: RunCollection, entries: Sequence[LeaderboardEntry]) -> list[list[str]]:
    grouped: Mapping[RankingKey, dict[str, list[LeaderboardEntry]]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted(entries, key=lambda entry: not entry.key.is_pbp_score):
        grouped[entry.key][entry.name].append(entry)
    lines = []
    for key, by_agent in grouped.items():
        best_first = sorted(by_agent.values(), key=_mean, reverse=key.measures[0] != DISTANCE)
        lines += [_line(collection, of_seeds) for of_seeds in best_first]
    return lines


def _mean(entries: Sequence[LeaderboardEntry]) -> float:
    return fmean(entry.estimate.mean for entry in entries)


def _line(collection: RunCollection, of_seeds: Sequence[LeaderboardEntry]) -> list[str]:
    first = of_seeds[0]
    measure = first.key.measures[0]
    score_of_seed = {entry.runs[0].seed: entry.estimate.mean for entry in of_seeds}
    floor = floor_of(first.runs[0].track)
    floors = [found for entry in of_seeds if (found := reference_entry(collection, floor, entry))]
    return [
        with_direction(f"{first.key.title} ({first.key.protocol})", measure),
        first.name,
        value_text(measure, _mean(of_seeds)),
        value_text(measure, stdev(score_of_seed.values())) if len(of_seeds) > 1 else "one seed only",
        value_text(measure, _mean(floors)) if floors else "",
        first.key.protocol,
        " and ".join(dict.fromkeys(entry.modality for entry in of_seeds)),
        "; ".join(dict.fromkeys(map(rows_text, of_seeds))),
        "; ".join(f"{seed}: {value_text(measure, score)}" for seed, score in sorted(score_of_seed.items())),
    ]
