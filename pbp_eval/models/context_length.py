"""Whether a prompt fits its model. One that does not is refused, and never cut."""

import re
from typing import Any

from pbp_core.support.errors import UserError

LEAST_REPLY_TOKENS = 256
NO_LIMIT = 2**31  # the context of a model without positions, such as a recurrent one
SMALLEST_CONTEXT = 1000  # a server that reports fewer tokens has not counted them
SHORTEN = "Keep fewer recordings with --set retrieve=K, or use fewer frames or a model with a longer context"

# Tokenizers spend at least a token on nearly each of these.
_PIECE = re.compile(r"[A-Za-z]+|\d+|,")


class PromptTooLongError(UserError):
    """A prompt leaves its model too little room for a reply."""


def context_of(config: Any) -> int:
    """How many tokens a model with this config can hold."""
    text = config.get_text_config()
    rope = getattr(text, "rope_parameters", None) or {}
    stretch = rope["factor"] if rope.get("rope_type") == "linear" else 1
    return int(getattr(text, "max_position_embeddings", NO_LIMIT) * stretch)


def room_for_reply(model: str, prompt: int, wanted: int, context: int) -> int:
    """transformers runs past a model's context without an error, and the output is then noise."""
    if context - prompt < min(wanted, LEAST_REPLY_TOKENS):
        cause = f"A prompt of {prompt} tokens leaves no room for a reply in the {context} that {model} can hold"
        raise PromptTooLongError(f"{cause}. {SHORTEN}.")
    return min(wanted, context - prompt)


def require_read_whole(prompt: str, tokens_read: int, option: str = "--set") -> None:
    """Some servers cut a prompt without an error. Only their count of its tokens shows it, and only a large cut."""
    pieces = len(_PIECE.findall(prompt))
    if SMALLEST_CONTEXT <= tokens_read < 0.9 * pieces:
        raise UserError(
            f"The server read only {tokens_read} tokens of a prompt that has over {pieces}. Give it a longer context "
            f"(for Ollama, OLLAMA_CONTEXT_LENGTH), or keep fewer recordings with {option} retrieve=K."
        )
