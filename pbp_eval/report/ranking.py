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


class Yardstick(NamedTuple):
    """What agents are ranked by: the mean of one measure on each of some configs, under one protocol."""

    configs: tuple[str, ...]
    measures: tuple[str, ...]
    split: str
    setting: str
    protocol: str

    @classmethod
    def pbp_score(cls, protocol: str) -> "Yardstick":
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
class Standing:
    """One agent by one yardstick, with a run for each of its configs."""

    yardstick: Yardstick
    runs: Sequence[ScoredRun]

    @property
    def name(self) -> str:
        return self.runs[0].name

    @property
    def modality(self) -> str:
        return " and ".join(dict.fromkeys(run.modality for run in self.runs))

    @cached_property
    def estimate(self) -> Estimate:
        parts = zip(self.runs, self.yardstick.measures, strict=True)
        return mean_of([run.estimate(measure) for run, measure in parts])

    def lead_over(self, other: "Standing") -> Estimate:
        parts = zip(self.runs, other.runs, self.yardstick.measures, strict=True)
        return mean_of([paired_lead(own, others, measure) for own, others, measure in parts])


def rankings(runs: Sequence[ScoredRun]) -> dict[Yardstick, list[Standing]]:
    """Best first. Each agent brings its own yardsticks, and is also ranked by any other that it has the runs for."""
    runs_by_agent = defaultdict(list)
    for run in runs:
        runs_by_agent[run.name].append(run)
    yardsticks = {yardstick for own in runs_by_agent.values() for yardstick in _yardsticks_of(own)}
    ranked = {}
    for yardstick in sorted(yardsticks, key=_importance):
        standings = [standing for own in runs_by_agent.values() if (standing := _standing(yardstick, own))]
        ranked[yardstick] = sorted(standings, key=lambda standing: -standing.estimate.mean)
    return ranked


def _standing(yardstick: Yardstick, runs: Sequence[ScoredRun]) -> Standing | None:
    job = (yardstick.split, yardstick.setting, yardstick.protocol)
    run_of_config = {run.config: run for run in runs if (run.split, run.setting, run.protocol) == job}
    if not run_of_config.keys() >= set(yardstick.configs):
        return None
    return Standing(yardstick, [run_of_config[config] for config in yardstick.configs])


def _yardsticks_of(runs: Sequence[ScoredRun]) -> Iterator[Yardstick]:
    """One agent's: the PbP score if it has one, and a mean over each track's configs for its other main runs."""
    remaining = _main_runs(runs)
    if pbp_score := _standing(Yardstick.pbp_score(runs[0].protocol), runs):
        yield pbp_score.yardstick
        remaining = [run for run in remaining if run not in pbp_score.runs]
    groups: Mapping[tuple[str, ...], list[ScoredRun]] = defaultdict(list)
    for run in remaining:
        groups[run.track.name, run.split, run.setting].append(run)
    for group in groups.values():
        configs = tuple(run.config for run in group)
        measures = tuple(run.main_measure for run in group)
        yield Yardstick(configs, measures, group[0].split, group[0].setting, group[0].protocol)


def _main_runs(runs: Sequence[ScoredRun]) -> Sequence[ScoredRun]:
    """Plans count before labels, and `test` before other splits."""
    planning = [run for run in runs if run.plans] or runs
    return [run for run in planning if run.split == "test"] or planning


def _importance(yardstick: Yardstick) -> tuple[object, ...]:
    return (
        not yardstick.is_pbp_score,
        yardstick.split != "test",
        SETTING_ORDER.index(yardstick.setting),
        -len(yardstick.configs),
        [POINT_CONFIGS.index(config) for config in yardstick.configs],
        yardstick.split,
        list(AnswerProtocol).index(AnswerProtocol(yardstick.protocol)),
    )
