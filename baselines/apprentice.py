"""The apprentice: a small model that learns from the `train` split to watch, to infer a preference and to plan.

It is the paper's two-stage design. With `imitate`, the same networks are joined instead, and learn with no label.
"""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import torch
from pydantic import NonNegativeInt, PositiveInt

from baselines.training.apprentice.checkpoint import FORMAT, ApprenticeConfig, Checkpoint, Dtype, FrameCount, Size
from baselines.training.apprentice.features import FrameEncoder, StepEncoder
from baselines.training.apprentice.habits.housekeeper import Housekeeper
from baselines.training.apprentice.habits.inferrer import HabitInferrer
from baselines.training.apprentice.habits.planner import JobPlanner
from baselines.training.apprentice.habits.requests import RequestReader
from baselines.training.apprentice.habits.watcher import WayWatcher
from baselines.training.apprentice.imitator import Imitator, context_of
from baselines.training.apprentice.inferrer import Inferrer, evidence_of
from baselines.training.apprentice.layers import Network
from baselines.training.apprentice.pipeline import Pipeline
from baselines.training.apprentice.planner import Planner
from baselines.training.apprentice.watcher import Watcher
from pbp_cli import run_script
from pbp_core import Demonstration, Feedback, Modality, Observation, Sampling, Stage, UserError
from pbp_eval import TrainSet, accelerator

NETWORKS_OF_SETTING: dict[str, tuple[type[Network], ...]] = {
    "preference": (Watcher, Inferrer),
    "preference-blind": (Watcher, Inferrer),
    "end-to-end": (Watcher, Inferrer, Planner),
    "two-stage": (Watcher, Inferrer, Planner),
    "two-stage-blind": (Watcher, Inferrer, Planner),
    "two-stage-gt": (Planner,),
}
HABIT_NETWORKS: dict[Modality, tuple[type[Network], ...]] = {
    "text": (RequestReader, HabitInferrer, JobPlanner),
    "video": (RequestReader, HabitInferrer, JobPlanner, WayWatcher),
}


class Options(TypedDict, total=False):
    """The fields of `ApprenticeConfig`, which has their defaults."""

    modality: Modality
    encoder: str
    sampling: Sampling
    frames: FrameCount
    size: Size
    watching_epochs: PositiveInt
    planning_epochs: PositiveInt
    examples: PositiveInt
    seed: NonNegativeInt
    dtype: Dtype


class Apprentice:
    """It trains the networks that a run needs, unless it is given them.

    Args:
        model: A folder or a Hub id with its weights.
        save: A folder that gets its weights.
        imitate: Whether the imitator does `end-to-end`. By default it does so only with weights of format 1.
    """

    @staticmethod
    def pbp_supports(setting: str, has_labels: bool) -> bool:
        return has_labels or setting in ("end-to-end", "two-stage-gt")

    def __init__(
        self,
        model: str | None = None,
        save: Path | None = None,
        imitate: bool | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.saved = Checkpoint.find(model) if model else None
        self.design = self.saved.design() if self.saved else ApprenticeConfig(**options)
        self.format = self.saved.format() if self.saved else FORMAT
        design = asdict(self.design)
        for name, value in options.items():
            if value != design[name]:
                raise UserError(f"{model} was trained with {name}={design[name]}. Leave out --set {name} or --model.")
        self.pbp_settings = {"format": self.format, **design} | (
            {"weights": self.saved.checksum()} if self.saved else {}
        )
        self.imitate = self.format == 1 if imitate is None else imitate
        self.modality = self.design.modality
        self.encoder = StepEncoder()
        if self.modality == "video":
            self.encoder = FrameEncoder(self.design)
        self.save = save
        if save:
            _folder(save).require_room_for(self.design, self.format)
        self.accelerator = accelerator()
        self.networks: dict[str, dict[type[Network], Any]] = {}  # by config
        self._in_use: dict[type[Network], Any] = {}
        self._is_told_nothing = False
        self.reset()

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str]) -> "Apprentice":
        return cls(os.fspath(name))

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write the networks that its runs so far have used."""
        _folder(folder).save(self.design, self.format, self.networks)

    def fit(self, examples: TrainSet) -> None:
        config, parts = examples.config, self._parts_for(examples)
        if HabitInferrer in parts and not examples.shots:
            config = self._config_with_histories(config)
        if self.saved:
            self._in_use = {part: self.saved.load(config, part).to(self.accelerator.device) for part in parts}
            if Watcher in parts and tuple(self._in_use[Watcher].labels) != examples.choices:
                raise UserError(f"{self.saved.name} knows other labels than this dataset's. Leave out --model.")
        else:
            rows, _, plans = zip(*examples.revealed()[: self.design.examples], strict=True)
            pipeline = Pipeline(self.design, self.encoder, rows, plans, examples, self.accelerator)
            self._in_use = {part: pipeline.network(part) for part in parts}
        self._is_told_nothing = examples.setting == "end-to-end"
        self.networks.setdefault(config, {}).update(self._in_use)
        if self.save and self.accelerator.is_main_process:
            self.save_pretrained(self.save)

    def _parts_for(self, examples: TrainSet) -> tuple[type[Network], ...]:
        if examples.setting == "end-to-end" and self.imitate:
            return (Imitator,)
        if examples.setting == "end-to-end" and examples.choices is None:
            return HABIT_NETWORKS[self.modality]
        return NETWORKS_OF_SETTING[examples.setting]

    def _config_with_histories(self, config: str) -> str:
        found = self.saved and self.saved.config_with(HabitInferrer)
        if not found:
            cause = f"The apprentice learns habits from histories, and the rows of {config} have none"
            raise UserError(f"{cause}. Run it on household with --set save=DIR, and then here with --model DIR.")
        return found

    def reset(self) -> None:
        self._unread: list[Demonstration | Feedback] = []
        self._history: list[Any] = []  # what it believes of the events that it has read

    def observe(self, event: Demonstration | Feedback) -> None:
        self._unread.append(event)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def predict_preference(self, observation: Observation) -> str:
        return self._label_for(self._with_memory(observation))

    def _with_memory(self, observation: Observation) -> Observation:
        seen = [event for event in self._unread if isinstance(event, Demonstration)]
        return replace(observation, demonstrations=(*seen, *observation.demonstrations))

    def _label_for(self, observation: Observation) -> str:
        watcher, inferrer = self._in_use[Watcher], self._in_use[Inferrer]
        evidence = [evidence_of(observation, inferrer.vocabulary, watcher, self.encoder)]
        scores = inferrer.watched(evidence) if observation.stage is Stage.WATCHED else inferrer.blind(evidence)
        return str(watcher.labels[scores.argmax()])

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def plan(self, observation: Observation) -> list[str] | str:
        if HabitInferrer in self._in_use:
            housekeeper = Housekeeper(self.encoder, *self._in_use.values())
            self._history += housekeeper.history(self._unread)
            self._unread = []
            return housekeeper.plan(observation, [*self._history, *housekeeper.history(observation.demonstrations)])
        observation = self._with_memory(observation)
        if Imitator in self._in_use:
            imitator: Imitator = self._in_use[Imitator]
            imitator.watch(self.encoder.clips_shown([observation], imitator.vocabulary))
            return imitator.play(observation, context_of(observation, imitator.vocabulary))
        if self._is_told_nothing:
            observation = replace(observation, preference=self._label_for(observation))
        planner: Planner = self._in_use[Planner]
        return planner.play(observation, planner.wish_of(observation, planner.vocabulary))


def _folder(path: str | os.PathLike[str]) -> Checkpoint:
    return Checkpoint(os.fspath(path), Path(path).expanduser())


if __name__ == "__main__":
    run_script("apprentice")
