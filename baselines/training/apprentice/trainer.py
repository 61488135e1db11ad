"""Training a network, an epoch at a time, so that it resumes."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from baselines.training.states import TrainingStates
from pbp_core import progress

WARM_UP = 0.05  # of all updates
SLOW_RATE = 0.1  # of the rate
Item = TypeVar("Item")


@dataclass(frozen=True)
class Trainer:
    """The training loop of one network. The same `seed` gives the same weights, interrupted or not."""

    title: str
    states: TrainingStates
    seed: int
    epochs: int

    def for_pretraining(self, title: str, epochs: int) -> "Trainer":
        """Returns a trainer for a part that is trained beforehand. Its states are kept inside this one's folder."""
        return Trainer(
            title, TrainingStates(self.states.accelerator, self.states.folder / "pretraining"), self.seed, epochs
        )

    def train(
        self,
        network: Any,
        items: Sequence[Item],
        loss_of: Callable[[list[Item]], Any],
        batch: int,
        rate: float,
        decay: float = 0.01,
        slow: Sequence[Any] = (),
    ) -> None:
        """`slow` are those of its layers that learn at a lower rate."""
        accelerator = self.states.accelerator
        accelerator.free_memory()  # or the networks that were trained earlier would be saved with this one
        # Only this process trains, so the network must not be wrapped to wait for the others.
        accelerator.prepare_model(network, evaluation_mode=True)
        optimiser = accelerator.prepare(torch.optim.AdamW(_groups(network, slow), weight_decay=decay, fused=True))
        updates = math.ceil(len(items) / batch)
        epochs_done = self.states.restore()
        network.train()
        with progress(self.title, updates * self.epochs) as advance:
            advance(updates * epochs_done)
            for epoch in range(epochs_done, self.epochs):
                rng = np.random.default_rng([self.seed, epoch])
                torch.manual_seed(rng.integers(2**32))
                losses = []
                for update, positions in enumerate(np.array_split(rng.permutation(len(items)), updates)):
                    share_done = (epoch + (update + 0.5) / updates) / self.epochs
                    for group, pace in zip(optimiser.param_groups, (1, SLOW_RATE), strict=False):
                        group["lr"] = pace * rate * min(share_done / WARM_UP, 1 - share_done)
                    losses.append(_update(accelerator, network, optimiser, loss_of([items[at] for at in positions])))
                    advance(1)
                self.states.save(epoch + 1)
                if epoch + 1 == self.epochs:
                    print(f"{self.title}: the last epoch had a loss of {np.mean(losses):.3f}", file=sys.stderr)
        network.eval()


def _groups(network: Any, slow: Sequence[Any]) -> list[dict[str, Any]]:
    """The optimiser's groups of parameters: the usual ones, and then the slow ones, if there are any."""
    slow_ones = dict.fromkeys(parameter for layer in slow for parameter in layer.parameters())
    usual_ones = [parameter for parameter in network.parameters() if parameter not in slow_ones]
    return [{"params": list(group)} for group in (usual_ones, slow_ones) if group]


def _update(accelerator: Any, network: Any, optimiser: Any, loss: Any) -> float:
    accelerator.backward(loss)  # which scales it, under fp16
    accelerator.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return float(loss.item())
