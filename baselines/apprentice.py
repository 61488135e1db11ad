"""The apprentice: a small model that learns from the `train` split to watch, to infer a preference and to plan.

It is the paper's two-stage design. In `end-to-end` the same networks are joined, and learn with no label.
"""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypedDict, Unpack

import torch
from pydantic import NonNegativeInt, PositiveInt

from baselines.training.apprentice.imitating import Imitator, showing_of
from baselines.training.apprentice.inferring import Inferrer, evidence_of
from baselines.training.apprentice.layers import Network
from baselines.training.apprentice.planning import Planner
from baselines.training.apprentice.saving import FORMAT, Design, FrameCount, Modality, SavedModel, Size
from baselines.training.apprentice.school import School
from baselines.training.apprentice.senses import Eyes, Senses
from baselines.training.apprentice.watching import Watcher
from pbp_cli.run import main
from pbp_core.observation import Observation, Stage
from pbp_core.support.errors import UserError
from pbp_core.support.media import Sampling
from pbp_eval.models.checkpoints import Dtype
from pbp_eval.models.devices import accelerator
from pbp_eval.protocol.answering import Answer, Learner, TrainSet

NETWORKS_OF_SETTING: dict[str, tuple[type[Network], ...]] = {
    "preference": (Watcher, Inferrer),
    "preference-blind": (Watcher, Inferrer),
    "end-to-end": (Imitator,),
    "two-stage": (Watcher, Inferrer, Planner),
    "two-stage-blind": (Watcher, Inferrer, Planner),
    "two-stage-gt": (Planner,),
}


class Options(TypedDict, total=False):
    """The fields of `Design`, which has their defaults."""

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


class Apprentice(Learner):
    """With a `model`, which is a folder or a Hub id, it trains nothing. `save` is a folder that gets its weights."""

    settings = tuple(NETWORKS_OF_SETTING)
    settings_without_labels = ("end-to-end", "two-stage-gt")
    sees_whole_rows = True

    def __init__(self, model: str | None = None, save: Path | None = None, **options: Unpack[Options]) -> None:
        self.saved = SavedModel.find(model) if model else None
        self.design = self.saved.design() if self.saved else Design(**options)
        self.format = self.saved.format() if self.saved else FORMAT
        self.trains = not self.saved
        design = asdict(self.design)
        for name, value in options.items():
            if value != design[name]:
                raise UserError(f"{model} was trained with {name}={design[name]}. Leave out --set {name} or --model.")
        if self.design.dtype == Design.dtype:
            del design["dtype"]  # a run that does not name it is in float32, and must still resume
        self.pbp_settings = {"format": self.format, **design} | (
            {"weights": self.saved.checksum()} if self.saved else {}
        )
        self.modality = self.design.modality
        self.senses = Senses()
        if self.modality == "video":
            self.senses = Eyes(self.design)
        self.save = save
        if save:
            _folder(save).require_room_for(self.design, self.format)
        self.accelerator = accelerator()
        self.networks: dict[str, dict[type[Network], Any]] = {}  # by config
        self._in_use: dict[type[Network], Any] = {}

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str]) -> "Apprentice":
        return cls(os.fspath(name))

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write the networks that its runs so far have used."""
        _folder(folder).save(self.design, self.format, self.networks)

    def fit(self, course: TrainSet) -> None:
        config = course.run["config"]
        examples = course.examples[: self.design.examples]
        rows = [example.observation for example in examples]
        plans = [example.actions for example in examples]
        school = School(self.design, self.senses, rows, plans, course.run, self.accelerator)
        self._in_use = {
            part: self.saved.load(config, part).to(self.accelerator.device) if self.saved else school.network(part)
            for part in NETWORKS_OF_SETTING[course.run["setting"]]
        }
        if self.saved and Watcher in self._in_use and tuple(self._in_use[Watcher].labels) != rows[0].choices:
            raise UserError(f"{self.saved.name} knows other labels than this dataset's. Leave out --model.")
        self.networks.setdefault(config, {}).update(self._in_use)
        if self.save and self.accelerator.is_main_process:
            self.save_pretrained(self.save)

    def answer(self, observation: Observation) -> Answer:
        with torch.inference_mode():
            return Answer(self._plan(observation) if observation.stage.plans else self._name(observation))

    def _name(self, observation: Observation) -> str:
        watcher, inferrer = self._in_use[Watcher], self._in_use[Inferrer]
        evidence = [evidence_of(observation, inferrer.vocabulary, watcher, self.senses)]
        scores = inferrer.watched(evidence) if observation.stage is Stage.WATCHED else inferrer.blind(evidence)
        return str(watcher.labels[scores.argmax()])

    def _plan(self, observation: Observation) -> list[str]:
        if Imitator in self._in_use:
            imitator: Imitator = self._in_use[Imitator]
            imitator.watch(self.senses.clips_shown([observation], imitator.vocabulary))
            return imitator.play(observation, showing_of(observation, imitator.vocabulary))
        planner: Planner = self._in_use[Planner]
        return planner.play(observation, planner.wish_of(observation, planner.vocabulary))


def _folder(path: str | os.PathLike[str]) -> SavedModel:
    return SavedModel(os.fspath(path), Path(path).expanduser())


if __name__ == "__main__":
    main("apprentice")
