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
from transformers.cache_utils import DynamicLayer

Tokens = Sequence[int]
Layers = list[tuple[Any, Any]]  # each layer's keys and values


class Decoder:
    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self.model, self.stops = model, stops
        # Sliding windows and recurrent states cannot be cut or padded, so such models read each prompt whole.
        self.shares = all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)
        self._last: tuple[Tokens, Layers] = ([], [])

    def decode(
        self, prompts: Sequence[Tokens], limits: Sequence[int], allowed: Sequence[Tokens] | None
    ) -> list[list[int]]:
        """With `allowed`, every reply is one of those; each ends in a stop token."""
        if not self.shares and len(prompts) > 1:
            return [self.decode([prompt], [limit], allowed)[0] for prompt, limit in zip(prompts, limits, strict=True)]
        with torch.inference_mode():
            read = [self._read(prompt) for prompt in prompts]
            logits = torch.cat([found for found, _ in read])
            cache, mask = self._together([cache for _, cache in read], list(map(len, prompts)))
            del read
            replies: list[list[int]] = [[] for _ in prompts]
            active = list(range(len(prompts)))
            while True:
                going = [
                    n for n, row in enumerate(active) if self._extend(replies[row], logits[n], limits[row], allowed)
                ]
                if not going:
                    return replies
                if len(going) < len(active):
                    cache.batch_select_indices(self._tensor(going))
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

    def _read(self, prompt: Tokens) -> tuple[Any, Any]:
        known = len(commonprefix([list(self._last[0]), list(prompt[:-1])]))  # noqa: RUF071 - tokens, not paths
        cache = self._cache([(keys[:, :, :known], values[:, :, :known]) for keys, values in self._last[1] if known])
        logits = self.model(self._tensor([prompt[known:]]), cache=cache, logits_to_keep=1).logits[:, -1]
        if self.shares:
            self._last = prompt, [(layer.keys, layer.values) for layer in cache.layers]
        return logits, cache

    def _together(self, caches: Sequence[Any], lengths: Sequence[int]) -> tuple[Any, Any]:
        longest = max(lengths)
        mask = self._tensor([[0] * (longest - length) + [1] * length for length in lengths])
        if len(caches) == 1:
            return caches[0], mask

        def stacked(states: Sequence[Any]) -> Any:
            return torch.cat([pad(state, (0, 0, longest - state.shape[2], 0)) for state in states])

        layers = zip(*(cache.layers for cache in caches), strict=True)
        return self._cache(
            [(stacked([x.keys for x in same]), stacked([x.values for x in same])) for same in layers]
        ), mask

    def _cache(self, layers: Layers) -> Any:
        cache = DynamicCache(config=self.model.config)
        for index, (keys, values) in enumerate(layers):
            cache.update(keys, values, index)
        return cache

    def _tensor(self, values: Any) -> Any:
        return torch.tensor(values, device=self.model.device)


def _by_next_token(allowed: Sequence[Tokens], begun: Tokens) -> dict[int, list[Tokens]]:
    ways: dict[int, list[Tokens]] = {}
    for reply in allowed:
        if reply[: len(begun)] == begun:
            ways.setdefault(reply[len(begun)], []).append(reply)
    return ways
