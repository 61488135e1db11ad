"""Learning to watch without labels: by telling which steps a recording has, and in which order."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import torch
from torch import nn

from baselines.training.apprentice.features import Clip
from baselines.training.apprentice.scene import step_symbols
from baselines.training.apprentice.symbols import Vocabulary
from baselines.training.apprentice.trainer import Trainer
from baselines.training.apprentice.watcher import BATCH, DECAY, RATE, WIDTH, HeadOverTime
from pbp_core import parse_step


def learn_to_recognise(
    head: HeadOverTime, clips: Sequence[Clip], plans: Sequence[Sequence[str]], trainer: Trainer
) -> None:
    """Each of `plans` has the steps of that clip's recording."""
    vocabulary = Vocabulary()
    bags = [vocabulary.bags([_plan_symbols(plan)]) for plan in plans]
    is_in_plan = torch.zeros(len(plans), len(vocabulary.symbols))
    for truth, bag in zip(is_in_plan, bags, strict=True):
        truth[bag.numbers.tolist()] = 1
    readout = nn.Linear(WIDTH, len(vocabulary.symbols))
    readout.bias.data = is_in_plan.mean(0).logit(eps=1e-4)  # most symbols are rare
    network = nn.Sequential(head, readout)

    def loss_of(batch: list[int]) -> Any:
        scores = network([clips[number] for number in batch])
        truths = is_in_plan[batch].to(scores.device)
        return nn.functional.binary_cross_entropy_with_logits(scores, truths, reduction="sum") / len(batch)

    trainer.train(network, range(len(clips)), loss_of, BATCH, RATE, DECAY)


def _plan_symbols(plan: Sequence[str]) -> list[str]:
    steps = list(filter(None, map(parse_step, plan)))
    verbs = dict.fromkeys(step.verb for step in steps)
    orders = [f"{earlier} < {later}" for earlier, later in combinations(verbs, 2)]
    return [symbol for step in steps for symbol in step_symbols(step)] + orders
