"""Each agent's one score, and which agents can be ranked by the same one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pbp_core.tracks import POINT_CONFIGS
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.report.comparison import paired_lead
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs import benchmark
from pbp_eval.runs.estimates import Estimate, mean_of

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

    @property
    def title(self) -> str:
        if self.is_pbp_score:
            return "PbP score"
        return f"{self.measures[0]} on {' + '.join(self.configs)}, {self.split}, {self.setting}"


@dataclass(frozen=True)
class LeaderboardEntry:
    """One agent by one key, with a run for each of its configs."""

    key: RankingKey
    runs: Sequence[ScoredRun]

    @property
    def name(self) -> str:
        return self.runs[0].name

    @property
    def modality(self) -> str:
        return " and ".join(dict.fromkeys(run.modality for run in self.runs))

    @cached_property
    def estimate(self) -> Estimate:
        parts = zip(self.runs, self.key.measures, strict=True)
        return mean_of([run.estimate(measure) for run, measure in parts])

    def lead_over(self, other: "LeaderboardEntry") -> Estimate:
        parts = zip(self.runs, other.runs, self.key.measures, strict=True)
        return mean_of([paired_lead(own, others, measure) for own, others, measure in parts])


def rankings(runs: Sequence[ScoredRun]) -> dict[RankingKey, list[LeaderboardEntry]]:
    """Best first. Each agent brings its own keys, and is also ranked by any other that it has the runs for."""
    runs_by_agent = defaultdict(list)
    for run in runs:
        runs_by_agent[run.name].append(run)
    keys = {key for own in runs_by_agent.values() for key in _keys_of(own)}
    ranked = {}
    for key in sorted(keys, key=_importance):
        entries = [entry for own in runs_by_agent.values() if (entry := _entry(key, own))]
        ranked[key] = sorted(entries, key=lambda entry: -entry.estimate.mean)
    return ranked


def _entry(key: RankingKey, runs: Sequence[ScoredRun]) -> LeaderboardEntry | None:
    job = (key.split, key.setting, key.protocol)
    run_of_config = {run.config: run for run in runs if (run.split, run.setting, run.protocol) == job}
    if not run_of_config.keys() >= set(key.configs):
        return None
    return LeaderboardEntry(key, [run_of_config[config] for config in key.configs])


def _keys_of(runs: Sequence[ScoredRun]) -> Iterator[RankingKey]:
    """One agent's: the PbP score if it has one, and a mean over each track's configs for its other main runs."""
    remaining = _main_runs(runs)
    if pbp_score := _entry(RankingKey.pbp_score(runs[0].protocol), runs):
        yield pbp_score.key
        remaining = [run for run in remaining if run not in pbp_score.runs]
    groups: Mapping[tuple[str, ...], list[ScoredRun]] = defaultdict(list)
    for run in remaining:
        groups[run.track.name, run.split, run.setting].append(run)
    for group in groups.values():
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
