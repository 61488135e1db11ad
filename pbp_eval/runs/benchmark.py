"""The PbP score: which runs it takes, and how they become one number."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pbp_core import __version__
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_text
from pbp_core.tracks import TRACKS, track_of
from pbp_eval.models.base import Incident
from pbp_eval.models.devices import current_ranks
from pbp_eval.runs.estimates import Estimate, mean_of
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.runner import Runner, RunSpec
from pbp_eval.runs.scoring import RunResult
from pbp_eval.runs.statement import StatedRun, is_default_build, statement
from pbp_eval.tracks import reference_names
from pbp_metric.scoring import METRIC_VERSION

SPLIT = "test"
SETTING = "end-to-end"
# Each config that counts, with the score that counts there. All weigh the same.
MEASURE_OF_PART = {config: track.headline for track in TRACKS if track.in_pbp_score for config in track.point_configs}
SCORE_FILE = "score.json"
COSTS = ("tokens_per_row", "frames_per_row")


class Benchmark:
    """One agent's runs for the PbP score. `out` gets a run's folder for each config, and then `score.json`."""

    def __init__(
        self, agent: str, out: Path, model: str | None, options: Sequence[str], data: str, backend: str
    ) -> None:
        self.out = out.absolute()  # the agent may change the working folder
        self._require_own_folder()
        self._runners: dict[str, Runner] = {}
        for config in MEASURE_OF_PART:
            # A model is loaded once, but a reference agent is another class on each track.
            if not self._runners or agent in reference_names():
                runner = Runner(agent, track_of(config), model, options, data, backend)
            self._runners[config] = runner

    def runs(self, limit: int | None, interactive: bool, repeats: int) -> list[tuple[Runner, RunSpec]]:
        """The last part has the longest prompts, so it goes first: an agent that cannot take them fails early."""
        runs = [
            (runner, RunSpec(config, SPLIT, SETTING, limit, interactive, repeats))
            for config, runner in reversed(self._runners.items())
        ]
        for runner, spec in runs:
            runner.require_able(spec)
        return runs

    def run(self, runs: Sequence[tuple[Runner, RunSpec]]) -> Iterator[tuple[str, RunResult]]:
        """Answers what `out` does not yet hold. Only the first process yields each config's result."""
        if current_ranks().is_first and not all(RunFolder(self.out / config).finished for config in self._runners):
            (self.out / SCORE_FILE).unlink(missing_ok=True)
        for runner, spec in runs:
            if result := runner.run(spec, self.out / spec.config):
                yield spec.config, result

    def save_score(self, results: Mapping[str, RunResult]) -> dict[str, Any]:
        """Returns the content of `score.json`."""
        runs = [RunFolder(self.out / config).require_record() for config in MEASURE_OF_PART]
        parts = {config: self._part(config, results[config]) for config in MEASURE_OF_PART}
        estimate = mean_of([Estimate(part["score"], *part["score_ci95"]) for part in parts.values()])
        dataset = next(iter(self._runners.values())).dataset
        stated = [
            StatedRun(run.agent, run, dataset, parts[run.config]["count"], parts[run.config]["split_size"])
            for run in runs
        ]
        score = {
            "pbp_score": estimate.mean,
            "pbp_score_ci95": [estimate.low, estimate.high],
            "statement": statement(stated),
            "protocol": _shared_protocol(results),
            "modality": " and ".join(dict.fromkeys(run.stated_modality for run in runs)),
            "limited": any(part["count"] < part["split_size"] for part in parts.values()),
            "default_build": is_default_build(dataset),
            **_costs_and_incidents([result.scores for result in results.values()]),
            "parts": parts,
            **{key: getattr(runs[0], key) for key in ("agent", "model", "options", "limit", "repeats", "recipe")},
            "pbp_version": __version__,
            "metric_version": METRIC_VERSION,
        }
        write_text(self.out / SCORE_FILE, json.dumps(score, indent=2) + "\n")
        return score

    def _part(self, config: str, result: RunResult) -> dict[str, Any]:
        dataset = self._runners[config].dataset
        measure = MEASURE_OF_PART[config]
        return {
            "measure": measure,
            "score": result.scores[measure],
            "score_ci95": result.scores[f"{measure}_ci95"],
            "count": result.scores["count"] // result.scores.get("repeats", 1),
            **{key: value for key, value in result.scores.items() if key in (*COSTS, *Incident, "all_repeats_succeed")},
            "split_size": len(list(dataset.rows(config, SPLIT, ["id"]))),
            "fingerprint": dataset.fingerprint(config, SPLIT),
        }

    def _require_own_folder(self) -> None:
        if not self.out.exists():
            return
        if self.out.is_dir():
            names = {path.name for path in self.out.iterdir() if not path.name.startswith(".")}
            has_runs = any(RunFolder(self.out / config).record() for config in MEASURE_OF_PART)
            if has_runs or names <= MEASURE_OF_PART.keys():
                return
        raise UserError(f"{self.out} exists and is not a folder of `pbp benchmark`. Choose another --out.")


def _costs_and_incidents(runs: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Returns the costs as means over all rows, and the number of rows that met each incident."""
    rows = sum(scores["count"] for scores in runs)
    known = {key for scores in runs for key in scores}
    costs = {key: sum(scores.get(key, 0) * scores["count"] for scores in runs) / rows for key in COSTS if key in known}
    return costs | {kind.value: sum(scores.get(kind, 0) for scores in runs) for kind in Incident if kind in known}


def _shared_protocol(results: Mapping[str, RunResult]) -> str:
    protocols = {result.protocol for result in results.values()}
    if len(protocols) > 1:
        which = ", ".join(f"{config} {result.protocol}" for config, result in results.items())
        raise UserError(
            f"The runs have different protocols ({which}), which are never pooled. "
            "Let the agent take a simulator on every config or on none, in a new --out."
        )
    return str(protocols.pop())
