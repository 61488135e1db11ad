"""ViViT, trained from scratch on the `train` split. The defaults are the paper's."""

import io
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

from baselines.backends.command import main
from baselines.training.clips import Clips
from baselines.training.vivit_network import HEAD_WIDTH, MAX_PLAN_TOKENS, PATCH, Network
from pbp_core import Observation
from pbp_core.support.files import write_bytes
from pbp_core.support.progress import progress
from pbp_eval.protocol.answering import Answer, Example, Learner
from pbp_eval.runs.ranks import accelerator

UNKNOWN, BEGIN, END = range(3)
UNSCORED = -100


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\n", text.lower())


class Vivit(Learner):
    modality = "video"
    settings = ("preference", "end-to-end")

    def __init__(
        self,
        size: Annotated[int, Field(gt=0, multiple_of=PATCH)] = 224,
        frames: Annotated[int, Field(gt=0, le=1024)] = 600,
        width: Annotated[int, Field(gt=0, multiple_of=HEAD_WIDTH)] = 192,
        depth: PositiveInt = 4,
        epochs: PositiveInt = 30,
        rate: PositiveFloat = 3e-5,
        batch: PositiveInt = 1,
        examples: PositiveInt | None = None,
        workers: NonNegativeInt = 0,
    ) -> None:
        self.pbp_settings = {"size": size, "frames": frames, "width": width, "depth": depth}
        self.pbp_settings |= {"epochs": epochs, "rate": rate, "batch": batch, "examples": examples}
        self.clips, self.workers, self.accelerator = Clips(frames, size), workers, accelerator()

    def fit(self, examples: Sequence[Example], key: str) -> None:
        examples, first = examples[: self.pbp_settings["examples"]], examples[0].observation
        self.labels = first.choices or ()
        texts = (
            f"{e.observation.instruction} {e.observation.scene_description} {' '.join(e.actions)}" for e in examples
        )
        self.words = (
            []
            if self.labels
            else ["", "", "", "\n", *sorted({word for text in texts for word in _words(text)} - {"\n"})]
        )
        self._numbers = {word: number for number, word in enumerate(self.words)}
        torch.manual_seed(0)
        size, frames, width, depth = (self.pbp_settings[name] for name in ("size", "frames", "width", "depth"))
        self.network = Network(size, frames, width, depth, len(self.labels), len(self.words)).to(
            self.accelerator.device
        )
        self._train(examples, cached_assets_path("pbp", "vivit") / f"{key}-{self.accelerator.num_processes}.pt")
        self.network.eval()

    def _train(self, examples: Sequence[Example], checkpoint: Any) -> None:
        """Saved after each epoch, so that training resumes, and other splits reuse it."""
        epochs, batch = self.pbp_settings["epochs"], self.pbp_settings["batch"]
        optimiser, done = torch.optim.AdamW(self.network.parameters(), self.pbp_settings["rate"]), 0
        if checkpoint.exists():
            weights, moments, done = torch.load(checkpoint, self.accelerator.device)
            self.network.load_state_dict(weights)
            optimiser.load_state_dict(moments)
        network, prepared = self.accelerator.prepare(self.network, optimiser)
        for epoch in range(done, epochs):
            order = [examples[index] for index in np.random.default_rng(epoch).permutation(len(examples))]
            loader = self.accelerator.prepare(
                DataLoader(order, batch, collate_fn=self._batch, num_workers=self.workers)
            )
            losses = []
            with progress(f"Epoch {epoch + 1} of {epochs}", len(loader)) as advance:
                for *inputs, targets in loader:
                    loss = cross_entropy(network(*inputs).flatten(0, -2), targets.flatten(), ignore_index=UNSCORED)
                    self.accelerator.backward(loss)
                    prepared.step()
                    prepared.zero_grad()
                    losses.append(loss.item())
                    advance(1)
            if self.accelerator.is_main_process:
                print(f"Epoch {epoch + 1}: training loss {np.mean(losses):.3f}", flush=True)
                file = io.BytesIO()
                torch.save([self.network.state_dict(), optimiser.state_dict(), epoch + 1], file)
                write_bytes(checkpoint, file.getvalue())

    def _videos(self, observation: Observation) -> Any:
        recordings = [*observation.demonstrations, *filter(None, [observation.query])]
        blank = np.zeros((self.clips.frames, self.clips.size, self.clips.size, 3), np.uint8)
        return torch.from_numpy(np.stack([self.clips.of(recording) for recording in recordings] or [blank]))

    def _encoded(self, text: str) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in _words(text)]

    def _request(self, observation: Observation) -> list[int]:
        """A plan names the new scene's things, so the decoder reads the scene and the request first."""
        return [*self._encoded(f"{observation.scene_description} {observation.instruction}"), BEGIN]

    def _batch(self, examples: Sequence[Example]) -> tuple[Any, ...]:
        videos = torch.stack([self._videos(example.observation) for example in examples])
        if self.labels:
            return videos, torch.tensor([self.labels.index(example.preference) for example in examples])
        pairs = [(self._request(e.observation), self._encoded("\n".join(e.actions))) for e in examples]
        texts = [torch.tensor(request + plan) for request, plan in pairs]
        targets = [torch.tensor([UNSCORED] * (len(request) - 1) + [*plan, END]) for request, plan in pairs]
        return videos, pad_sequence(texts, True), pad_sequence(targets, True, UNSCORED)

    def answer(self, observation: Observation) -> Answer:
        with torch.inference_mode():
            videos = self._videos(observation)[None].to(self.accelerator.device)
            if self.labels:
                return Answer(self.labels[int(self.network(videos).argmax())])
            seen, request = self.network.watch(videos), self._request(observation)
            plan: list[int] = []
            while len(plan) < MAX_PLAN_TOKENS and END not in plan[-1:]:
                text = torch.tensor([request + plan], device=seen.device)
                plan.append(int(self.network.next_words(seen, text)[0, -1].argmax()))
        return Answer(" ".join(self.words[number] for number in plan))


if __name__ == "__main__":
    main("vivit")
