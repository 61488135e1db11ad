"""Training those of the apprentice's networks that the cache lacks."""

import hashlib
import math
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path

from baselines.training.apprentice.checkpoint import FORMAT, ApprenticeConfig, Part
from baselines.training.apprentice.features import StepEncoder, demonstrations_of
from baselines.training.apprentice.habits import inferrer as habit_inferrer
from baselines.training.apprentice.habits import requests
from baselines.training.apprentice.habits.inferrer import Case, HabitInferrer
from baselines.training.apprentice.habits.planner import JobPlanner
from baselines.training.apprentice.habits.requests import RequestReader
from baselines.training.apprentice.habits.watcher import WayWatcher
from baselines.training.apprentice.habits.wishes import beliefs_about, stated_wishes, training_cases
from baselines.training.apprentice.imitator import Imitator
from baselines.training.apprentice.inferrer import Inferrer
from baselines.training.apprentice.layers import Network
from baselines.training.apprentice.planner import Planner
from baselines.training.apprentice.symbols import Vocabulary
from baselines.training.apprentice.trainer import Trainer
from baselines.training.apprentice.watcher import Watcher
from baselines.training.states import TrainingStates
from pbp_core import Demonstration, Observation
from pbp_eval import TrainSet

INFERRING_EPOCHS = 4
_ALWAYS = ("examples", "seed")
_SENSING = ("modality", "encoder", "dtype", "sampling", "frames", "size", "render")
# What decides each network's weights, beside the rows. So one planner serves text, even frames and key frames.
DECISIVE: Mapping[type[Network], tuple[str, ...]] = {
    Watcher: (*_ALWAYS, *_SENSING, "watching_epochs"),
    Inferrer: (*_ALWAYS, *_SENSING, "watching_epochs"),
    Planner: (*_ALWAYS, "planning_epochs"),
    Imitator: (*_ALWAYS, *_SENSING, "watching_epochs", "planning_epochs"),
    RequestReader: _ALWAYS,
    WayWatcher: (*_ALWAYS, *_SENSING, "watching_epochs"),
    HabitInferrer: (*_ALWAYS, *_SENSING, "watching_epochs"),
    JobPlanner: (*_ALWAYS, "planning_epochs"),
}


@dataclass(frozen=True)
class Pipeline:
    """One config's training `rows`, with nothing withheld, and their reference `plans`. `source` is their split."""

    design: ApprenticeConfig
    encoder: StepEncoder
    rows: Sequence[Observation]
    plans: Sequence[Sequence[str]]
    source: TrainSet
    accelerator: Any

    def network(self, part: type[Network]) -> Network:
        makers: dict[type[Network], Callable[[], Network]] = {
            Watcher: self._watcher,
            Inferrer: self._inferrer,
            Planner: self._planner,
            Imitator: self._imitator,
            RequestReader: self._request_reader,
            WayWatcher: self._way_watcher,
            HabitInferrer: self._habit_inferrer,
            JobPlanner: self._job_planner,
        }
        return makers[part]()

    def _watcher(self) -> Watcher:
        queries = [row.query for row in self.rows if row.query]
        epochs = self.design.watching_epochs
        return self._obtain(Watcher, epochs, queries, lambda trainer: Watcher.trained(self.rows, self.encoder, trainer))

    def _inferrer(self) -> Inferrer:
        watcher = self._watcher()

        def train(trainer: Trainer) -> Inferrer:
            return Inferrer.trained(self.rows, watcher, self.encoder, trainer)

        return self._obtain(Inferrer, INFERRING_EPOCHS, self._demonstrations(), train)

    def _planner(self) -> Planner:
        epochs = self.design.planning_epochs
        return self._obtain(Planner, epochs, [], lambda trainer: Planner.trained(self.rows, self.plans, trainer))

    def _imitator(self) -> Imitator:
        def train(trainer: Trainer) -> Imitator:
            return Imitator.trained_on(self.rows, self.plans, self.encoder, self.design.watching_epochs, trainer)

        return self._obtain(Imitator, self.design.planning_epochs, self._demonstrations(), train)

    def _request_reader(self) -> RequestReader:
        return self._obtain(RequestReader, requests.EPOCHS, [], lambda it: RequestReader.trained(self.rows, it))

    def _way_watcher(self) -> WayWatcher:
        topics, shown = self._request_reader().topics, self._demonstrations()
        epochs = math.ceil(self.design.watching_epochs / 2)  # in each, two of its heads watch a video
        return self._obtain(WayWatcher, epochs, shown, lambda it: WayWatcher.trained(shown, topics, self.encoder, it))

    def _habit_inferrer(self) -> HabitInferrer:
        reader, watcher = self._request_reader(), self._way_watcher() if self.design.modality == "video" else None

        def train(trainer: Trainer) -> HabitInferrer:
            shown, vocabulary = demonstrations_of(self.rows), Vocabulary()
            beliefs = beliefs_about(list(shown.values()), reader, watcher, self.encoder, trained_on=True)
            by_id = dict(zip(shown, beliefs, strict=True))
            cases: list[tuple[Case, str]] = []
            for row, plan in zip(self.rows, self.plans, strict=True):
                history = [(it.occasion or "", by_id[it.id]) for it in row.demonstrations]
                cases += training_cases(row, history, stated_wishes(row, plan, reader)[0], reader, vocabulary)
            return HabitInferrer.trained(cases, reader.topics, vocabulary, trainer)

        return self._obtain(HabitInferrer, habit_inferrer.EPOCHS, [], train)

    def _job_planner(self) -> JobPlanner:
        reader = self._request_reader()

        def train(trainer: Trainer) -> JobPlanner:
            stated = [stated_wishes(row, plan, reader) for row, plan in zip(self.rows, self.plans, strict=True)]
            return JobPlanner.trained_on(self.rows, stated, trainer)

        return self._obtain(JobPlanner, self.design.planning_epochs, [], train)

    def _demonstrations(self) -> list[Demonstration]:
        return list(demonstrations_of(self.rows).values())

    def _obtain(
        self, part: type[Part], epochs: int, watched: Sequence[Demonstration], train: Callable[[Trainer], Part]
    ) -> Part:
        """Several processes share out the recordings that are `watched`. The first then trains alone."""
        path = self._path(part)
        accelerator = self.accelerator
        if watched and not path.exists():
            self.encoder.prepare(watched[accelerator.process_index :: accelerator.num_processes])
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            with FileLock(path.with_suffix(".lock")):  # another command may want the same network
                if not path.exists():
                    states = TrainingStates(accelerator, path.with_suffix(""))
                    torch.manual_seed(self.design.seed)
                    trainer = Trainer(f"Training the {part.stored_name}", states, self.design.seed, epochs)
                    train(trainer).save(path)
                    shutil.rmtree(states.folder)
        accelerator.wait_for_everyone()
        network: Part = part.load(path).to(accelerator.device)
        return network

    def _path(self, part: type[Network]) -> Path:
        known = asdict(self.design) | {"render": self.source.renderer if self.design.modality == "video" else None}
        conditions = [FORMAT, self.source.fingerprint, *(known[name] for name in DECISIVE[part])]
        key = hashlib.sha256(repr(conditions).encode()).hexdigest()[:16]
        folder: Path = cached_assets_path("pbp", "apprentice")
        return folder / f"{self.source.config}-{part.stored_name}-{key}.safetensors"
