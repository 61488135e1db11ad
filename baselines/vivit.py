"""ViViT, trained from scratch on the `train` split. The defaults are the paper's."""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import torch
from huggingface_hub import cached_assets_path
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from baselines.training.clips import Clips
from baselines.training.states import TrainingStates
from baselines.training.vivit_network import HEAD_WIDTH, MAX_PLAN_TOKENS, PATCH, Network
from pbp_cli import run_script
from pbp_core import Observation, Sampling, progress
from pbp_eval import Example, SpeedOnly, TrainSet, accelerator

UNKNOWN, BEGIN, END = range(3)
UNSCORED = -100


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\n", text.lower())


def _vocabulary(examples: Sequence[Example]) -> list[str]:
    """The words of all requests, scenes and plans. The first three places are for UNKNOWN, BEGIN and END."""
    words = set()
    for observation, _, actions in examples:
        words.update(_words(f"{observation.instruction} {observation.scene_description} {' '.join(actions)}"))
    return ["", "", "", "\n", *sorted(words - {"\n"})]


class Vivit:
    """ViViT's factorised encoder, over the videos joined in time. It does `preference` and `end-to-end`.

    It sees no demonstration's label. For plans, a decoder of the same size reads the scene and the request, and then
    writes word by word. Videos are sampled at two frames a second and padded with the last, and longer ones are spread
    evenly. With `sampling=key` the same number of frames includes the key frames.

    Training rows have three demonstrations, and for fewer shots the related one is kept first. `examples` limits their
    number. Training resumes from the last finished epoch.
    """

    modality = "video"

    @staticmethod
    def pbp_supports(setting: str, has_labels: bool) -> bool:
        return has_labels and setting in ("preference", "end-to-end")

    def __init__(
        self,
        size: Annotated[int, Field(gt=0, le=2048, multiple_of=PATCH)] = 224,
        frames: Annotated[int, Field(gt=0, le=1024)] = 600,
        width: Annotated[int, Field(gt=0, multiple_of=HEAD_WIDTH)] = 192,
        depth: PositiveInt = 4,
        epochs: PositiveInt = 30,
        rate: PositiveFloat = 3e-5,
        batch: PositiveInt = 1,
        examples: PositiveInt | None = None,
        workers: Annotated[NonNegativeInt, SpeedOnly] = 0,
        sampling: Sampling = "even",
    ) -> None:
        self.pbp_settings: dict[str, Any] = {"size": size, "frames": frames, "width": width, "depth": depth}
        self.pbp_settings |= {
            "sampling": sampling,
            "epochs": epochs,
            "rate": rate,
            "batch": batch,
            "examples": examples,
        }
        self.clips = Clips(frames, size, sampling)
        self.workers = workers
        self.accelerator = accelerator()

    def fit(self, train: TrainSet) -> None:
        examples = train[: self.pbp_settings["examples"]]
        self.labels = examples[0].observation.choices or ()
        self.words = [] if self.labels else _vocabulary(examples)
        self._word_numbers = {word: number for number, word in enumerate(self.words)}
        torch.manual_seed(0)
        shape = {name: self.pbp_settings[name] for name in ("size", "frames", "width", "depth")}
        self.network = Network(**shape, labels=len(self.labels), words=len(self.words))
        # With more epochs, training carries on from the last.
        conditions = [
            self.pbp_settings | {"epochs": None},
            train.fingerprint,
            train.setting,
            train.shots,
            train.renderer,
        ]
        self._train(examples, hashlib.sha256(repr(conditions).encode()).hexdigest()[:16])
        self.network.eval()

    def _train(self, examples: Sequence[Example], key: str) -> None:
        self.accelerator.free_memory()  # or the networks of earlier runs would be saved with this one
        optimiser = torch.optim.AdamW(self.network.parameters(), self.pbp_settings["rate"])
        network, optimiser = self.accelerator.prepare(self.network, optimiser)
        folder = cached_assets_path("pbp", "vivit") / f"{key}-{self.accelerator.num_processes}"
        states = TrainingStates(self.accelerator, folder)
        for epoch in range(states.restore(), self.pbp_settings["epochs"]):
            loss = self._train_epoch(network, optimiser, examples, epoch)
            if self.accelerator.is_main_process:
                print(f"Epoch {epoch + 1}: training loss {loss:.3f}", flush=True)
                states.save(epoch + 1)

    def _train_epoch(self, network: Any, optimiser: Any, examples: Sequence[Example], epoch: int) -> float:
        """Returns the mean loss."""
        shuffled = [examples[index] for index in np.random.default_rng(epoch).permutation(len(examples))]
        loader = DataLoader(shuffled, self.pbp_settings["batch"], collate_fn=self._batch, num_workers=self.workers)
        loader = self.accelerator.prepare(loader)
        losses = []
        with progress(f"Epoch {epoch + 1} of {self.pbp_settings['epochs']}", len(loader)) as advance:
            for *inputs, targets in loader:
                loss = cross_entropy(network(*inputs).flatten(0, -2), targets.flatten(), ignore_index=UNSCORED)
                self.accelerator.backward(loss)
                optimiser.step()
                optimiser.zero_grad()
                losses.append(loss.item())
                advance(1)
        return float(np.mean(losses))

    def _videos(self, observation: Observation) -> Any:
        recordings = list(observation.demonstrations)
        if observation.query:
            recordings.append(observation.query)
        if not recordings:
            return torch.zeros((1, self.clips.frames, self.clips.size, self.clips.size, 3), dtype=torch.uint8)
        return torch.from_numpy(np.stack([self.clips.of(recording) for recording in recordings]))

    def _encode(self, text: str) -> list[int]:
        return [self._word_numbers.get(word, UNKNOWN) for word in _words(text)]

    def _request(self, observation: Observation) -> list[int]:
        """A plan names the new scene's things, so the decoder reads the scene and the request first."""
        return [*self._encode(f"{observation.scene_description} {observation.instruction}"), BEGIN]

    def _batch(self, examples: Sequence[Example]) -> tuple[Any, ...]:
        """The network's inputs, and last its targets."""
        videos = torch.stack([self._videos(example.observation) for example in examples])
        if self.labels:
            return videos, torch.tensor([self.labels.index(example.preference) for example in examples])
        texts = []
        targets = []
        for example in examples:
            request = self._request(example.observation)
            plan = self._encode("\n".join(example.actions))
            texts.append(torch.tensor(request + plan))
            targets.append(torch.tensor([UNSCORED] * (len(request) - 1) + [*plan, END]))
        padded_targets = pad_sequence(targets, batch_first=True, padding_value=UNSCORED)
        return videos, pad_sequence(texts, batch_first=True), padded_targets

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def predict_preference(self, observation: Observation) -> str:
        return str(self.labels[int(self.network(self._videos(observation)[None].to(self.accelerator.device)).argmax())])

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def plan(self, observation: Observation) -> str:
        seen = self.network.watch(self._videos(observation)[None].to(self.accelerator.device))
        return self._write_plan(seen, self._request(observation))

    def _write_plan(self, seen: Any, request: list[int]) -> str:
        plan: list[int] = []
        while len(plan) < MAX_PLAN_TOKENS and END not in plan:
            text = torch.tensor([request + plan], device=seen.device)
            plan.append(int(self.network.next_words(seen, text)[0, -1].argmax()))
        return " ".join(self.words[number] for number in plan)


if __name__ == "__main__":
    run_script("vivit")
