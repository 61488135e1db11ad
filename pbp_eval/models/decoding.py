"""Greedy decoding for many prompts that begin alike.

The shared beginning is read once. Each prompt's own part is then read alone, and the replies are written together.
A token that a constraint forces is read along with the one before it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

import torch
from transformers import DynamicCache

from pbp_eval.models.constraints import Constraint
from pbp_eval.models.packed_attention import KVCache, can_pack, packing, read_on

Tokens = Sequence[int]


@dataclass
class Draft:
    """A reply that is being written."""

    limit: int
    stops: Collection[int]
    constraint: Constraint | None
    tokens: list[int] = field(default_factory=list)
    tokens_read: int = 0  # by the model

    @property
    def is_finished(self) -> bool:
        return len(self.tokens) >= self.limit or any(token in self.stops for token in self.tokens[-1:])

    def choose(self, logits: Any) -> None:
        """Write the likeliest token that is allowed, and any that must follow it."""
        if self.constraint is None:
            self.tokens.append(int(logits.argmax()))
            return
        allowed = self.constraint.allowed()
        self._write(self.constraint, allowed[int(logits[allowed].argmax())])
        self.write_forced()

    def write_forced(self) -> None:
        while self.constraint and not self.is_finished:
            allowed = self.constraint.allowed()
            if len(allowed) > 1 and not all(token in self.stops for token in allowed):
                return
            self._write(self.constraint, allowed[0])

    def take_unread(self) -> list[int]:
        unread = self.tokens[self.tokens_read :]
        self.tokens_read = len(self.tokens)
        return unread

    def _write(self, constraint: Constraint, token: int) -> None:
        self.tokens.append(token)
        constraint.advance(token)


@torch.inference_mode()  # type: ignore[untyped-decorator]
def write_alone(model: Any, inputs: Mapping[str, Any], draft: Draft) -> None:
    """Writes the reply to one prompt, with a model of any kind. `inputs` may have images."""
    cache = DynamicCache(config=model.config)
    output = model(**inputs, cache=cache, logits_to_keep=1)
    draft.write_forced()
    while not draft.is_finished:
        if unread := draft.take_unread():
            output = model(torch.tensor([unread], device=model.device), cache=cache, logits_to_keep=1)
        draft.choose(output.logits[0, -1])


class Decoder:
    """A greedy decoder for one model."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._last_read = KVCache()

    def decode(self, prompts: Sequence[Tokens], drafts: Sequence[Draft]) -> None:
        """Writes each prompt's reply into its draft."""
        if not can_pack(self.model):
            for prompt, draft in zip(prompts, drafts, strict=True):
                write_alone(self.model, {"input_ids": torch.tensor([prompt], device=self.model.device)}, draft)
            return
        with packing(self.model):
            writing = [(self._begin(prompt, draft), draft) for prompt, draft in zip(prompts, drafts, strict=True)]
            while writing := [(cache, draft) for cache, draft in writing if not draft.is_finished]:
                logits = read_on(self.model, [(cache, draft.take_unread()) for cache, draft in writing])
                for (_, draft), own_logits in zip(writing, logits, strict=True):
                    draft.choose(own_logits)

    def _begin(self, prompt: Tokens, draft: Draft) -> KVCache:
        """Read what the prompt does not share with the one before it, and make the reply's first choice."""
        draft.write_forced()
        begun = [*prompt, *draft.take_unread()]
        shared = len(commonprefix([self._last_read.tokens, begun[:-1]]))  # noqa: RUF071 - not paths
        cache = self._last_read.of_first(shared)
        [logits] = read_on(self.model, [(cache, begun[shared:])])
        self._last_read = cache
        if not draft.is_finished:
            draft.choose(logits)
        return cache
