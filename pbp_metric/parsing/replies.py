"""What all replies go through before they are read."""

import re
import unicodedata

from pbp_core.support.errors import UserError

MAX_CHARACTERS = 100_000
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\ufeff\u200b-\u200d\u2060]|\x1b\[[\d;]*m")
# What a tokenizer leaves in a reply that is decoded without `skip_special_tokens`.
_SPECIAL_TOKEN = re.compile(r"<(?:\|[\w\u2581]+\||/?s|pad|bos|eos|end_of_turn)>")


def answer_of(reply: str) -> str:
    """The reply in lower case, without its reasoning."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", without_reasoning(reply))).lower()
    return _SPECIAL_TOKEN.sub("\n", visible).strip()


def without_reasoning(reply: str) -> str:
    kept: list[str] = []
    start: int | None = 0
    for tag in _THINK_TAG.finditer(reply):
        if not tag[1]:
            if start is not None:
                kept.append(reply[start : tag.start()])
            start = None
        else:
            if start is not None:  # the chat template opened this one, so all so far was reasoning
                kept.clear()
            start = tag.end()
    if start is not None:
        kept.append(reply[start:])
    answer = "\n".join(kept).strip()
    require_short(len(answer))
    return answer


def require_short(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UserError(
            f"A reply has {characters:,} characters outside <think>; the limit is {MAX_CHARACTERS:,}. Shorten it."
        )
