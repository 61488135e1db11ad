"""Which agents can be ranked together, by the same score on the same rows, and how far one is ahead of another."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from pbp_core.tracks import POINT_CONFIGS
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import DISTANCE, merit
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.runs import benchmark
from pbp_eval.runs.estimates import Estimate, mean_of
from pbp_metric.intervals import bonett_price, student

# The blind settings are the headline, so they come first.
SETTING_ORDER = ("end-to-end", "two-stage-blind", "two-stage", "two-stage-gt", "preference-blind", "preference")


class RankingKey(NamedTuple):
    """What agents are ranked by: the mean of one measure on each of some configs, under one protocol."""

    configs: tuple[str, ...]
    measures: tuple[str, ...]
    split: str
    setting: str
    protocol: str

    @classmethod
    def pbp_score(cls, protocol: str) -> "RankingKey":
        parts = benchmark.MEASURE_OF_PART
        return cls(tuple(parts), tuple(parts.values()), benchmark.SPLIT, benchmark.SETTING, protocol)

    @property
    def is_pbp_score(self) -> bool:
        return self == self.pbp_score(self.protocol)

    def measure_of(self, run: ScoredRun) -> str:
        return self.measures[self.configs.index(run.config)]

    def runs_among(self, runs: Iterable[ScoredRun]) -> list[ScoredRun]:
        """Returns one agent's run on each config, for each build on which it has them all."""
        experiment = (self.split, self.setting, self.protocol)
        fitting = [
            run for run in runs if (run.split, run.setting, run.protocol) == experiment and run.config in self.configs
        ]
        fitting.sort(key=lambda run: (run.seed, self.configs.index(run.config)))
        return [run for own in grouped(fitting, lambda run: run.seed) if len(own) == len(self.configs) for run in own]


@dataclass(frozen=True)
class LeaderboardEntry:
    """One agent's line in a ranking. Its runs are cut down to the rows of that ranking."""

    key: RankingKey
    runs: Sequence[ScoredRun]

    @cached_property
    def estimate(self) -> Estimate:
        return mean_of([run.estimate(self.key.measure_of(run)) for run in self.runs])

    def lead_over(self, other: "LeaderboardEntry") -> Estimate:
        pairs = zip(self.runs, other.runs, strict=True)
        return mean_of([paired_lead(own, others, self.key.measure_of(own)) for own, others in pairs])

    def floor(self, collection: RunCollection) -> "LeaderboardEntry":
        """Returns the entry that has the best of the floors on each config."""
        return LeaderboardEntry(self.key, [collection.floor(run, self.key.measure_of(run)) for run in self.runs])


def leaderboards(runs: Sequence[ScoredRun], keys: Iterable[RankingKey]) -> Iterator[list[LeaderboardEntry]]:
    """Yields the rankings for each key, each with its best agent first.

    There is one for each set of rows that an agent answered, and one for the rows that all did. An agent is in each
    ranking whose rows it answered, and is scored there on those alone.
    """
    for key in keys:
        agents = [fitting for own in grouped(runs, lambda run: run.name) if (fitting := key.runs_among(own))]
        answered = [frozenset(_row_key(run, row_id) for run in own for row_id in run.row_ids) for own in agents]
        for rows in sorted(dict.fromkeys([*answered, frozenset.intersection(*answered)]), key=len, reverse=True):
            if rows:
                members = [own for own, own_rows in zip(agents, answered, strict=True) if rows <= own_rows]
                entries = [LeaderboardEntry(key, list(_cut_down(own, rows))) for own in members]
                yield sorted(entries, key=lambda entry: -merit(key.measures[0], entry.estimate.mean))


def _row_key(run: ScoredRun, row_id: str) -> Hashable:
    return run.seed, run.config, row_id


def _cut_down(runs: Sequence[ScoredRun], rows: frozenset[Hashable]) -> Iterator[ScoredRun]:
    for run in runs:
        if kept := {row_id for row_id in run.row_ids if _row_key(run, row_id) in rows}:
            yield run.on_rows(kept)


def ranking_keys(runs: Sequence[ScoredRun]) -> list[RankingKey]:
    """Returns the keys that the agents' runs call for, the most important first."""
    keys = {key for own in grouped(runs, lambda run: (run.name, run.seed)) for key in _keys_of(own)}
    return sorted(keys, key=_importance)


def _keys_of(runs: Sequence[ScoredRun]) -> Iterator[RankingKey]:
    """Yields the PbP score if the agent has one, and a mean over each track's configs for its other main runs."""
    pbp_score = RankingKey.pbp_score(runs[0].protocol)
    if counted := pbp_score.runs_among(runs):
        yield pbp_score
    remaining = [run for run in _main_runs(runs) if run not in counted]
    for group in grouped(remaining, lambda run: (run.track, run.split, run.setting)):
        configs = tuple(run.config for run in group)
        measures = tuple(run.main_measure for run in group)
        yield RankingKey(configs, measures, group[0].split, group[0].setting, group[0].protocol)


def _main_runs(runs: Sequence[ScoredRun]) -> Sequence[ScoredRun]:
    """Plans count before labels, and `test` before other splits."""
    planning = [run for run in runs if run.plans] or runs
    return [run for run in planning if run.split == "test"] or planning


def _importance(key: RankingKey) -> tuple[object, ...]:
    return (
        not key.is_pbp_score,
        key.split != "test",
        SETTING_ORDER.index(key.setting),
        -len(key.configs),
        [POINT_CONFIGS.index(config) for config in key.configs],
        key.split,
        list(AnswerProtocol).index(AnswerProtocol(key.protocol)),
    )


def paired_lead(run: ScoredRun, other: ScoredRun, measure: str) -> Estimate:
    """Returns `run` less `other`. Both answered the same rows."""
    own, others = run.values_by_unit(measure), other.values_by_unit(measure)
    # Rows of one unit are not independent, so a unit gives one gap. All units of a run are equally large.
    gaps = [fmean(own[unit]) - fmean(others[unit]) for unit in own]
    values = {value for unit in own for value in (*own[unit], *others[unit])}
    if measure == DISTANCE:
        longest = max(score.longer_plan for score in (*run.row_scores, *other.row_scores))
        interval = student(gaps, -longest, longest)
    # Where a unit has many rows, its gap is a mean, which the two added gaps of Bonett and Price would swamp.
    elif values <= {0, 1} and not run.track.few_units:
        interval = bonett_price(gaps)
    else:
        interval = student(gaps, -1, 1)
    return Estimate(fmean(gaps), *interval)
