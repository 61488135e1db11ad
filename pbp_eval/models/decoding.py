"""Writing replies, token by token, for many prompts that begin alike.

The shared beginning is read once. Each prompt's own part is then read alone, and the replies are written together.
A token that a constraint forces is read along with the one before it.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

import torch
from transformers import TopPLogitsWarper

from pbp_eval.models.constraints import ConstrainedReply
from pbp_eval.models.packed_attention import KVCache, packing, read_on

Tokens = Sequence[int]
TEXTS_KEPT = 4  # so that a few stays, or a plan and a page of notes, can take turns without being read afresh


def likeliest(logits: Any) -> int:
    return int(logits.argmax())


def sampler(temperature: float, top_p: float, seed: int) -> Callable[[Any], int]:
    """Returns what draws a token from logits. It has its own random numbers, so a reply's batch changes no draw."""
    generator, nucleus = torch.Generator().manual_seed(seed), TopPLogitsWarper(top_p)

    def sample(logits: Any) -> int:
        scores = logits[None].float() / temperature
        scores = nucleus(None, scores) if top_p < 1 else scores
        return int(torch.multinomial(scores.softmax(-1).cpu(), 1, generator=generator))

    return sample


@dataclass
class Draft:
    """A reply that is being written.

    Attributes:
        limit: The most tokens that it may have.
        stops: The tokens that end it, if it has no constraint.
        room: The limit that it gets instead if, on reaching the first, it `thinks`.
        error: What went wrong with this reply alone.
    """

    limit: int
    stops: Collection[int]
    constraint: ConstrainedReply | None = None
    pick: Callable[[Any], int] = likeliest
    room: int = 0
    thinks: Callable[[Tokens], bool] = lambda tokens: False
    tokens: list[int] = field(default_factory=list)
    tokens_read: int = 0  # by the model
    error: Exception | None = None

    def __post_init__(self) -> None:
        if self.constraint:
            self.tokens = self.constraint.tokens

    @property
    def has_ended(self) -> bool:
        if self.constraint:
            return self.constraint.allowed == []
        return any(token in self.stops for token in self.tokens[-1:])

    @property
    def is_finished(self) -> bool:
        return self.has_ended or len(self.tokens) >= self.limit or self.error is not None

    def choose(self, logits: Any) -> None:
        """Writes a token that is allowed, and any that must follow it."""
        if self.constraint:
            allowed = self.constraint.allowed
            self.constraint.advance(allowed[self.pick(logits[allowed])] if allowed else self.pick(logits))
            self.write_forced()
            return
        self.tokens.append(self.pick(logits))
        if len(self.tokens) == self.limit < self.room and self.thinks(self.tokens):
            self.limit = self.room

    def write_forced(self) -> None:
        while self.constraint and (allowed := self.constraint.allowed) and not self.is_finished:
            if len(allowed) > 1 and not all(token in self.stops for token in allowed):
                return
            self.constraint.advance(allowed[0])

    def take_unread(self) -> list[int]:
        unread = self.tokens[self.tokens_read :]
        self.tokens_read = len(self.tokens)
        return unread

    @contextmanager
    def keeping_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the reply's own caller raises it
            self.error = error


def write_alone(model: Any, inputs: Mapping[str, Any], draft: Draft) -> None:
    """Writes the reply to one prompt, which may have images.

    Only stock `generate` knows each architecture's positions and caches, so it runs the model, and the draft chooses.
    """

    def next_token(input_ids: Any, scores: Any) -> Any:
        if draft.tokens_read == len(draft.tokens) and not draft.is_finished:
            draft.choose(scores[0])
        chosen = torch.full_like(scores, float("-inf"))
        chosen[0, draft.tokens[min(draft.tokens_read, len(draft.tokens) - 1)]] = 0
        draft.tokens_read += 1
        return chosen

    def is_finished(input_ids: Any, scores: Any, **_: Any) -> Any:
        return torch.tensor([draft.is_finished], device=input_ids.device)

    draft.write_forced()
    if not draft.is_finished:
        plain = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "eos_token_id": None}
        most = max(draft.limit, draft.room)
        model.generate(
            **inputs, **plain, max_new_tokens=most, logits_processor=[next_token], stopping_criteria=[is_finished]
        )


class Decoder:
    """A decoder for one model that `can_pack`."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._last_read = deque([KVCache()], maxlen=TEXTS_KEPT)

    def decode(self, prompts: Sequence[Tokens], drafts: Sequence[Draft]) -> None:
        """Writes each prompt's reply into its draft."""
        with packing(self.model):
            writing = []
            for prompt, draft in zip(prompts, drafts, strict=True):
                with draft.keeping_errors():
                    writing.append((self._begin(prompt, draft), draft))
            while writing := [(cache, draft) for cache, draft in writing if not draft.is_finished]:
                logits = read_on(self.model, [(cache, draft.take_unread()) for cache, draft in writing])
                for (_, draft), own_logits in zip(writing, logits, strict=True):
                    with draft.keeping_errors():
                        draft.choose(own_logits)

    def _begin(self, prompt: Tokens, draft: Draft) -> KVCache:
        """Reads what the prompt does not share with a recent text, and makes the reply's first choice."""
        draft.write_forced()
        begun = [*prompt, *draft.take_unread()]
        lengths = [len(commonprefix([it.tokens, begun[:-1]])) for it in self._last_read]  # noqa: RUF071 - not paths
        shared = max(lengths)
        cache = self._last_read[lengths.index(shared)].of_first(shared)
        [logits] = read_on(self.model, [(cache, begun[shared:])])
        self._last_read.append(cache)
        if not draft.is_finished:
            draft.choose(logits)
        return cache
