"""Finished runs, scored row by row, and the reference agents on the very same rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import Any

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import EMBEDDED
from pbp_core.support.splits import DEFAULT_SHOTS
from pbp_core.tracks import POINT_CONFIGS, Track, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.reference.registry import REFERENCE_AGENTS
from pbp_eval.runs.asking import Interview
from pbp_eval.runs.folder import RunFolder
from pbp_metric.scoring import RowScore, score_rows, summarise

FLOORS = ("guess", "copy", "nearest")
CEILING = "induction"


@dataclass(frozen=True, eq=False)
class Result:
    """`name` tells the agent from others in the report; `agent` is what `pbp run` was given."""

    name: str
    agent: str
    level: str
    split: str
    setting: str
    rows: Sequence[Row]
    predictions: Sequence[Prediction]
    labels: Sequence[str]

    @cached_property
    def by_row(self) -> list[RowScore]:
        return score_rows(self.predictions, self.rows, self.labels)

    @cached_property
    def scores(self) -> dict[str, Any]:
        return summarise(self.by_row)

    @cached_property
    def sample(self) -> tuple[str, ...]:
        return tuple(row["id"] for row in self.rows)

    @property
    def key(self) -> str:
        """The paper's measure for its setting."""
        return "levenshtein" if SETTINGS[self.setting].plans else "accuracy"

    @property
    def beside(self) -> tuple[str, ...]:
        """The reference agents that can take its rows."""
        return tuple(agent for agent in (*FLOORS, CEILING) if agent in REFERENCE_AGENTS[self.track])

    @property
    def track(self) -> Track:
        return track_of(self.level)

    @property
    def shots(self) -> int:
        return len(self.rows[0]["demonstrations"])


class Results:
    def __init__(self, paths: Sequence[Path], dataset: DatasetReader) -> None:
        self.dataset, self._labels = dataset, list(dataset.catalogue.preferences)
        self._rows: dict[tuple[str, str], list[Row]] = {}
        self._references: dict[tuple[object, ...], Result] = {}
        folders = list({folder.path.resolve(): folder for path in paths for folder in _folders(path)}.values())
        runs = [self._result(folder) for folder in folders]
        # Runs that nothing else tells apart are told apart by their folders.
        cells = [(run.name, run.level, run.split, run.setting) for run in runs]
        counts = Counter(cells)
        runs = [
            replace(run, name=f"{run.name} [{folder.path}]") if counts[cell] > 1 else run
            for run, folder, cell in zip(runs, folders, cells, strict=True)
        ]
        self.runs = sorted(runs, key=lambda run: (POINT_CONFIGS.index(run.level), list(SETTINGS).index(run.setting)))

    def _result(self, folder: RunFolder) -> Result:
        folder.scores()
        run = folder.description() or {}
        if run["fingerprint"] != self.dataset.manifest.fingerprints.get(run["config"]):
            raise UserError(
                f"{folder.path} was run on another dataset (then at {run['data']}) than {self.dataset.name}. "
                "Report on each dataset's runs apart, naming it with --data."
            )
        split = "test" if run["split"] == f"shot_{DEFAULT_SHOTS}" else run["split"]
        if (run["config"], split) not in self._rows:
            self._rows[run["config"], split] = list(self.dataset.rows(run["config"], split))
        rows, answers = sample(self._rows[run["config"], split], run["limit"]), folder.predictions()
        if answers.keys() != {row["id"] for row in rows}:
            raise UserError(f"The predictions in {folder.path} are not those of its run. Run it again in a new folder.")
        options = (f"{key}={value}" for key, value in run.get("options", {}).items())
        backend = run.get("render", {}).get("backend", EMBEDDED)
        name = " ".join(filter(None, [run["agent"], run["model"], *options, backend != EMBEDDED and f"on {backend}"]))
        predictions = [answers[row["id"]] for row in rows]
        return Result(name, run["agent"], run["config"], split, run["setting"], rows, predictions, self._labels)

    def reference(self, agent: str, like: Result) -> Result:
        key = (agent, like.split, like.setting, like.sample)
        if key not in self._references:
            catalogue = self.dataset.catalogue
            examiner = Examiner(catalogue, like.level, like.setting)
            interview = Interview(REFERENCE_AGENTS[like.track][agent](catalogue), examiner)
            interview.ask(like.rows)
            predictions = [interview.predictions[row["id"]] for row in like.rows]
            self._references[key] = replace(like, name=agent, agent=agent, predictions=predictions)
        return self._references[key]


def _folders(path: Path) -> Iterator[RunFolder]:
    """Every run in `path`, at any depth. `Path.glob` would pass over those behind a link."""
    files = glob("**/run.json", root_dir=path, recursive=True, include_hidden=True)  # noqa: PTH207
    return map(RunFolder, sorted((path / file).parent for file in files) or [path])
