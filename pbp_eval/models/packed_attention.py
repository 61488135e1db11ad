"""Reading the next tokens of several texts in one forward pass, with no padding.

The tokens are laid end to end, as if they were one text. Only attention has to tell the texts apart, so it is replaced
by one that looks each up in its own cache. Under legal decoding one reply may go on by one token and another by nine.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache
from transformers.cache_utils import DynamicLayer

ATTENTION = "pbp_packed"
SPARE_TOKENS = 64
BLOCK_TOKENS = 128


class KVCache:
    """The keys and values of the tokens that a model has read of one text. They grow in place."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self._stores: dict[Any, Any] = {}  # by attention layer: [keys or values, head, token, width]

    def of_first(self, count: int) -> "KVCache":
        """That of another text, which begins with the same `count` tokens."""
        cache = KVCache()
        cache.tokens = self.tokens[:count]
        cache._stores = {layer: store[:, :, :count].clone() for layer, store in self._stores.items()}
        return cache

    def extended(self, layer: Any, states: Any) -> Any:
        """One layer's states of the whole text, given those of its new tokens."""
        start = len(self.tokens)
        end = start + states.shape[2]
        store = self._stores.get(layer, states[:, :, :0])
        if end > store.shape[2]:
            larger = states.new_empty(*states.shape[:2], end + SPARE_TOKENS, states.shape[3])
            larger[:, :, :start] = store[:, :, :start]
            store = self._stores[layer] = larger
        store[:, :, start:end] = states
        return store[:, :, :end]


def can_pack(model: Any) -> bool:
    """Tells whether the model has plain causal attention, which alone can be replaced.

    Sliding windows, recurrent states and compressed keys rule it out. So do positions whose encoding depends on the
    length of the text: all texts of a pass would get that of the longest.
    """
    layers = DynamicCache(config=model.config).layers
    is_plain = all(type(layer) is DynamicLayer for layer in layers) and not hasattr(model.config, "kv_lora_rank")
    is_plain &= (getattr(model.config, "rope_parameters", None) or {}).get("rope_type") not in ("longrope", "dynamic")
    return is_plain and model.is_backend_compatible() and model.config._attn_implementation == "sdpa"


@contextmanager
def packing(model: Any) -> Iterator[None]:
    """Within this, the model is ready for `read_on`, and for nothing else."""
    model.set_attn_implementation(ATTENTION)
    try:
        with torch.inference_mode():
            yield
    finally:
        model.set_attn_implementation("sdpa")


def read_on(model: Any, texts: Sequence[tuple[KVCache, Sequence[int]]]) -> Any:
    """Each text's next logits, after more tokens. They are added to its cache."""
    tokens = [token for _, unread in texts for token in unread]
    positions = [len(cache.tokens) + index for cache, unread in texts for index in range(len(unread))]
    lasts = [end - 1 for end in accumulate(len(unread) for _, unread in texts)]
    output = model(
        torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=torch.tensor(lasts),  # on the CPU, since the last layer may be on another GPU than the first
        use_cache=False,
        texts=texts,
    )
    for cache, unread in texts:
        cache.tokens += unread
    return output.logits[0]


def _attention(layer: Any, queries: Any, keys: Any, values: Any, mask: None, **options: Any) -> tuple[Any, None]:
    counts = [len(unread) for _, unread in options["texts"]]
    own_queries = queries.split(counts, dim=2)
    own_states = torch.cat([keys, values]).split(counts, dim=2)
    outputs = [
        block
        for (cache, _), query, states in zip(options["texts"], own_queries, own_states, strict=True)
        for block in _attend(query, cache.extended(layer, states), options.get("scaling"))
    ]
    return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


def _attend(query: Any, states: Any, scale: float | None) -> Iterator[Any]:
    """Causal attention of a text's last tokens, in blocks. A block skips the keys that come after it."""
    _, key_heads, total, width = states.shape
    heads = query.shape[1]
    end = total - query.shape[2]
    for block in query.split(BLOCK_TOKENS, dim=2):
        count = block.shape[2]
        end += count
        keys, values = states[:, :, :end].split(1)
        # Heads that share their keys go in as one, so that the keys are read once.
        grouped = block.reshape(1, key_heads, -1, width)
        visible = torch.ones(count, end, dtype=torch.bool, device=query.device).tril(end - count)
        mask = visible.repeat(heads // key_heads, 1)
        yield scaled_dot_product_attention(grouped, keys, values, mask, scale=scale).reshape(block.shape)


AttentionInterface.register(ATTENTION, _attention)
