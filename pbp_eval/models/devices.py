"""The device that this process computes on, and its place among those that `accelerate launch` started."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from pbp_core.support.errors import UserError

# A process that has answered its share waits for the others, which NCCL by default allows for ten minutes.
LONGEST_WAIT = timedelta(days=14)


@dataclass(frozen=True)
class Ranks:
    """This process's place among those that share a run."""

    index: int = 0
    count: int = 1
    wait_for_all: Callable[[], None] = lambda: None

    @property
    def is_first(self) -> bool:
        return self.index == 0


def process_state() -> Any:
    """Returns accelerate's `PartialState`. An `Accelerator` would also fix the precision of any later training."""
    import torch
    from accelerate import PartialState

    # Without `cpu=True` on a machine with no GPU, every process would believe that it is the first and only one.
    on_cpu = not (torch.cuda.is_available() or torch.backends.mps.is_available())
    return PartialState(cpu=on_cpu, timeout=LONGEST_WAIT)


def accelerator() -> Any:
    """Returns an `accelerate.Accelerator` that works beside the runner, with or without a GPU."""
    from accelerate import Accelerator

    return Accelerator(cpu=process_state().device.type == "cpu")


def current_ranks() -> Ranks:
    started = int(os.environ.get("WORLD_SIZE", 1))
    if started == 1:
        return Ranks()
    state = process_state()
    if state.num_processes != started:
        raise UserError(f"{started} processes were started, but accelerate joined {state.num_processes}. Use one.")
    return Ranks(state.process_index, started, state.wait_for_everyone)
