"""Training a network, an epoch at a time, so that it resumes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from baselines.training.states import TrainingStates
from pbp_core.support.progress import notice, progress

WARM_UP = 0.05  # of all updates
Item = TypeVar("Item")


@dataclass(frozen=True)
class Workshop:
    """The place where one network is trained. The same `seed` gives the same weights, interrupted or not."""

    title: str
    states: TrainingStates
    seed: int
    epochs: int

    def train(
        self,
        network: Any,
        items: Sequence[Item],
        loss_of: Callable[[list[Item]], Any],
        batch: int,
        rate: float,
        decay: float = 0.01,
    ) -> None:
        accelerator = self.states.accelerator
        accelerator.free_memory()  # or the networks that were trained earlier would be saved with this one
        # Only this process trains, so the network must not be wrapped to wait for the others.
        accelerator.prepare_model(network, evaluation_mode=True)
        optimiser = accelerator.prepare(torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True))
        updates = math.ceil(len(items) / batch)
        epochs_done = self.states.restore(network, optimiser)
        network.train()
        with progress(self.title, updates * self.epochs) as advance:
            advance(updates * epochs_done)
            for epoch in range(epochs_done, self.epochs):
                rng = np.random.default_rng([self.seed, epoch])
                torch.manual_seed(rng.integers(2**32))
                losses = []
                for update, positions in enumerate(np.array_split(rng.permutation(len(items)), updates)):
                    share_done = (epoch + (update + 0.5) / updates) / self.epochs
                    optimiser.param_groups[0]["lr"] = rate * min(share_done / WARM_UP, 1 - share_done)
                    losses.append(_update(network, optimiser, loss_of([items[position] for position in positions])))
                    advance(1)
                self.states.save(epoch + 1)
                if epoch + 1 == self.epochs:
                    notice(f"{self.title}: the last of {self.epochs} epochs had a loss of {np.mean(losses):.3f}")
        network.eval()


def _update(network: Any, optimiser: Any, loss: Any) -> float:
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
    optimiser.zero_grad()
    return float(loss.item())
