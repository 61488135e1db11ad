"""Greedy decoding for many prompts that begin alike.

The shared beginning is read once. Each prompt's own part is then read alone, so that no work goes into padding,
and the replies are written together. A token that a constraint forces is read along with the one before it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import Cache, DynamicLayer

from baselines.backends.attention_cache import GrowingLayer
from baselines.backends.constraints import Constraint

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
def write_alone(model: Any, inputs: Mapping[str, Any], draft: Draft) -> list[int]:
    """The reply to one prompt, from a model of any kind. `inputs` may have images."""
    cache = DynamicCache(config=model.config)
    output = model(**inputs, cache=cache, logits_to_keep=1)
    draft.write_forced()
    while not draft.is_finished:
        if unread := draft.take_unread():
            output = model(torch.tensor([unread], device=model.device), cache=cache, logits_to_keep=1)
        draft.choose(output.logits[0, -1])
    return draft.tokens


class Decoder:
    """A greedy decoder for one model. `stops` are the tokens that end a reply."""

    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self.model, self.stops = model, stops
        layers = DynamicCache(config=model.config).layers
        # Sliding windows and recurrent states cannot be cut or padded, so such models take each prompt alone and whole.
        self.can_share = all(type(layer) is DynamicLayer for layer in layers)
        self._prompt_cache = Cache(layers=[GrowingLayer() for _ in layers])
        self._batch_cache = Cache(layers=[GrowingLayer() for _ in layers])
        self._cached_prompt: Tokens = []

    def decode(
        self, prompts: Sequence[Tokens], limits: Sequence[int], constraints: Sequence[Constraint | None] | None = None
    ) -> list[list[int]]:
        """Each prompt's reply, of at most its limit of tokens."""
        constraints = constraints or [None] * len(prompts)
        drafts = [Draft(limit, self.stops, constraint) for limit, constraint in zip(limits, constraints, strict=True)]
        if not self.can_share:
            inputs = [{"input_ids": self._tensor([prompt])} for prompt in prompts]
            return [write_alone(self.model, *alone) for alone in zip(inputs, drafts, strict=True)]
        for draft in drafts:
            draft.write_forced()
        begun = [[*prompt, *draft.take_unread()] for prompt, draft in zip(prompts, drafts, strict=True)]
        with torch.inference_mode():
            self._write_together(begun, drafts)
        return [draft.tokens for draft in drafts]

    def _write_together(self, prompts: Sequence[Tokens], drafts: Sequence[Draft]) -> None:
        logits = self._read_prompts(prompts)
        _, mask = self._padded(prompts)
        while True:
            for draft, own_logits in zip(drafts, logits, strict=True):
                if not draft.is_finished:
                    draft.choose(own_logits)
            kept = _gaps_filled([row for row, draft in enumerate(drafts) if not draft.is_finished])
            if not kept:
                return
            if len(kept) < len(drafts):
                for layer in self._batch_cache.layers:
                    layer.keep_rows(kept)
                mask, drafts = mask[kept], [drafts[row] for row in kept]
            tokens, new_mask = self._padded([draft.take_unread() for draft in drafts])
            mask = torch.cat([mask, new_mask], dim=1)
            positions = mask.cumsum(dim=1)[:, -tokens.shape[1] :] - 1
            output = self.model(
                tokens, attention_mask=mask, position_ids=positions, cache=self._batch_cache, logits_to_keep=1
            )
            logits = output.logits[:, -1]

    def _read_prompts(self, prompts: Sequence[Tokens]) -> Any:
        """Each prompt's next logits. The prompts' states are left in the batch's cache, padded on the left."""
        longest, logits = max(map(len, prompts)), []
        for row, prompt in enumerate(prompts):
            known = len(commonprefix([list(self._cached_prompt), list(prompt[:-1])]))  # noqa: RUF071 - not paths
            self._cached_prompt = prompt[:known]
            for layer in self._prompt_cache.layers:
                layer.keep_first(known)
            logits.append(self._read(prompt[known:]))
            self._cached_prompt = prompt
            for read, batch in zip(self._prompt_cache.layers, self._batch_cache.layers, strict=True):
                if read.is_initialized:  # some models share states between layers
                    batch.resize(len(prompts), longest, (read.keys, read.values))
                    batch.keys[row, :, -len(prompt) :] = read.keys[0]
                    batch.values[row, :, -len(prompt) :] = read.values[0]
        return torch.cat(logits)

    def _read(self, tokens: Tokens) -> Any:
        return self.model(self._tensor([tokens]), cache=self._prompt_cache, logits_to_keep=1).logits[:, -1]

    def _padded(self, rows: Sequence[Tokens]) -> tuple[Any, Any]:
        """The rows padded on the left, and the mask that hides the padding."""
        longest = max(map(len, rows))
        tokens = [[0] * (longest - len(row)) + list(row) for row in rows]
        mask = [[0] * (longest - len(row)) + [1] * len(row) for row in rows]
        return self._tensor(tokens), self._tensor(mask)

    def _tensor(self, values: Any) -> Any:
        return torch.tensor(values, device=self.model.device)


def _gaps_filled(rows: Sequence[int]) -> list[int]:
    """The same rows, with the last ones moved into the gaps, so that the others need not be copied."""
    last = list(rows)
    return [position if position in rows else last.pop() for position in range(len(rows))]
