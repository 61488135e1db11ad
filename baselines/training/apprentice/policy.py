"""The network that scores the legal steps of a state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from baselines.training.apprentice.layers import Attention, padded
from baselines.training.apprentice.scene import NOTHING, Choice
from baselines.training.apprentice.symbols import BagEmbedding, Bags

WIDTH = 96
DEPTH = 2
UNRELATED, SAME_KIND, SAME_FIXTURE, HOLDS, IS_HELD_BY, SITUATION = range(6)
RELATIONS = 2 * 6  # each for a thing that is described earlier, and for one that is not


class Policy(nn.Module):  # type: ignore[misc]
    """A transformer with a token for the situation, and then one for each thing."""

    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.embed = BagEmbedding(symbols, WIDTH)
        self.wish_to_things = nn.Linear(WIDTH, WIDTH)
        self.wish_to_gains = nn.Linear(WIDTH, WIDTH)
        self.wish_to_steps = nn.Linear(WIDTH, WIDTH)
        self.attention = Attention(WIDTH, DEPTH, RELATIONS)
        self.as_target = nn.Linear(WIDTH, WIDTH)
        self.as_other = nn.Linear(WIDTH, WIDTH)
        self.as_situation = nn.Linear(WIDTH, WIDTH)
        self.judge = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, choices: Sequence[Choice], wishes: Any) -> Any:
        """`[choices, steps]`, padded with minus infinity. `wishes` has a vector for each choice: what is wanted."""
        tokens = self._read(choices, wishes)
        counts = [len(choice.arguments) for choice in choices]
        owners = np.repeat(np.arange(len(choices)), counts)
        arguments = np.concatenate([choice.arguments for choice in choices]) + tokens.shape[1] * owners[:, None]
        owners, targets, others = (torch.from_numpy(places).to(tokens.device) for places in (owners, *arguments.T))
        worded = self.embed(Bags.joined([choice.steps for choice in choices]))
        steps = (
            worded
            + self.as_target(tokens).flatten(0, 1).index_select(0, targets)
            + self.as_other(tokens).flatten(0, 1).index_select(0, others)
            + self.as_situation(tokens[:, 0]).index_select(0, owners)
        )
        # Whether a thing or a step suits a wish is a product of the two, which sums are slow to learn.
        suits = (worded * self.wish_to_steps(wishes).index_select(0, owners)).sum(1)
        scores, _ = padded(self.judge(steps)[:, 0] + suits, counts, -torch.inf)
        return scores

    def _read(self, choices: Sequence[Choice], wishes: Any) -> Any:
        counts = [len(choice.links) for choice in choices]
        situations = self.embed(Bags.joined([choice.situation for choice in choices])) + wishes
        things, is_thing = padded(self.embed(Bags.joined([choice.things for choice in choices])), counts)
        things = things * (1 + self.wish_to_gains(wishes)[:, None]) + self.wish_to_things(situations)[:, None]
        tokens = torch.cat([situations[:, None], things], dim=1)
        links, _ = padded(torch.from_numpy(np.concatenate([choice.links for choice in choices])), counts)
        is_real = nn.functional.pad(is_thing, (1, 0), value=True)
        return self.attention(tokens, is_real, _relations(nn.functional.pad(links, (0, 0, 1, 0))).to(tokens.device))


def _relations(links: Any) -> Any:
    """How each token is related to each other, from `[choices, tokens, 3]` as in `Choice.links`."""
    holder, fixture, kind = links[..., None].unbind(2)
    places = torch.arange(links.shape[1])
    relations = torch.where(kind == kind.mT, SAME_KIND, UNRELATED)
    relations = torch.where((fixture == fixture.mT) & (fixture != NOTHING), SAME_FIXTURE, relations)
    relations = torch.where(holder.mT == places[:, None], HOLDS, relations)
    relations = torch.where(holder == places, IS_HELD_BY, relations)
    relations[:, :, 0] = SITUATION
    is_earlier = places < places[:, None]
    return torch.where(is_earlier, relations + RELATIONS // 2, relations)
