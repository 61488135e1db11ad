"""Greedy decoding for many prompts that begin alike.

The shared beginning is read once. Each prompt's own part is then read alone, so that no work goes into padding,
and the replies are written together.
"""

from collections.abc import Collection, Mapping, Sequence
from os.path import commonprefix
from typing import Any

import torch
from torch.nn.functional import pad
from transformers import DynamicCache
from transformers.cache_utils import Cache, DynamicLayer

from baselines.backends.attention_cache import GrowingLayer

Tokens = Sequence[int]


class Decoder:
    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self.model, self.stops = model, stops
        layers = DynamicCache(config=model.config).layers
        # Sliding windows and recurrent states cannot be cut or padded, so such models read each prompt whole.
        self.shares = all(type(layer) is DynamicLayer for layer in layers)
        self._reading, self._writing = (Cache(layers=[GrowingLayer() for _ in layers]) for _ in range(2))
        self._last: Tokens = []

    def decode(
        self, prompts: Sequence[Tokens], limits: Sequence[int], allowed: Sequence[Tokens] | None
    ) -> list[list[int]]:
        """With `allowed`, every reply is one of those; each ends in a stop token."""
        if not self.shares and len(prompts) > 1:
            return [self.decode([prompt], [limit], allowed)[0] for prompt, limit in zip(prompts, limits, strict=True)]
        with torch.inference_mode():
            longest = max(map(len, prompts))
            mask = self._tensor([[0] * (longest - len(prompt)) + [1] * len(prompt) for prompt in prompts])
            cache = self._writing if self.shares else DynamicCache(config=self.model.config)
            logits = self._read_all(prompts) if self.shares else self._read(prompts[0], cache)
            replies: list[list[int]] = [[] for _ in prompts]
            active = list(range(len(prompts)))
            while True:
                going = [
                    n for n, row in enumerate(active) if self._extend(replies[row], logits[n], limits[row], allowed)
                ]
                if not going:
                    return replies
                if len(going) < len(active):
                    # The last rows move into the gaps, so that the others need not be copied.
                    going = [n if n in going else going.pop() for n in range(len(going))]
                    for layer in cache.layers:
                        layer.keep_rows(going)
                    mask, active = mask[going], [active[n] for n in going]
                mask = pad(mask, (0, 1), value=1)
                tokens, positions = self._tensor([replies[row][-1:] for row in active]), mask.sum(1, keepdim=True) - 1
                logits = self.model(tokens, attention_mask=mask, position_ids=positions, cache=cache).logits[:, -1]

    def _extend(self, reply: list[int], logits: Any, limit: int, allowed: Sequence[Tokens] | None) -> bool:
        """Whether the reply goes on."""
        if allowed is None:
            reply.append(int(logits.argmax()))
        else:
            open_ways: Mapping[int, list[Tokens]] = _by_next_token(allowed, reply)
            token = max(open_ways, key=lambda token: float(logits[token]))
            reply[:] = open_ways[token][0] if len(open_ways[token]) == 1 else [*reply, token]
        return reply[-1] not in self.stops and len(reply) < limit

    def _read_all(self, prompts: Sequence[Tokens]) -> Any:
        """Each prompt's next logits. The prompts' states are left in `_writing`, padded on the left."""
        longest, logits = max(map(len, prompts)), []
        for row, prompt in enumerate(prompts):
            known = len(commonprefix([list(self._last), list(prompt[:-1])]))  # noqa: RUF071 - tokens, not paths
            self._last = prompt[:known]
            for layer in self._reading.layers:
                layer.keep_first(known)
            logits.append(self._read(prompt[known:], self._reading))
            self._last = prompt
            for read, batch in zip(self._reading.layers, self._writing.layers, strict=True):
                if read.is_initialized:  # some models share states between layers
                    batch.resize(len(prompts), longest, (read.keys, read.values))
                    batch.keys[row, :, -len(prompt) :] = read.keys[0]
                    batch.values[row, :, -len(prompt) :] = read.values[0]
        return torch.cat(logits)

    def _read(self, tokens: Tokens, cache: Any) -> Any:
        return self.model(self._tensor([tokens]), cache=cache, logits_to_keep=1).logits[:, -1]

    def _tensor(self, values: Any) -> Any:
        return torch.tensor(values, device=self.model.device)


def _by_next_token(allowed: Sequence[Tokens], begun: Tokens) -> dict[int, list[Tokens]]:
    ways: dict[int, list[Tokens]] = {}
    for reply in allowed:
        if reply[: len(begun)] == begun:
            ways.setdefault(reply[len(begun)], []).append(reply)
    return ways
