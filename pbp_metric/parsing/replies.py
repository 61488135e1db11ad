"""What all replies go through before they are read."""

import re
import unicodedata
from collections.abc import Sequence

MAX_CHARACTERS = 100_000
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\ufeff\u200b-\u200d\u2060]|\x1b\[[\d;]*m")
# What a tokenizer leaves in a reply that is decoded without `skip_special_tokens`.
_SPECIAL_TOKEN = re.compile(r"<(?:\|[\w\u2581]+\||/?s|pad|bos|eos|end_of_turn)>")


def answer_of(reply: str) -> str:
    """The reply in lower case, without its reasoning."""
    if is_too_long(reply):
        return ""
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
    return "\n".join(kept).strip()


def is_too_long(reply: str | Sequence[str | None] | None) -> bool:
    """Whether the reply has over `MAX_CHARACTERS` outside its reasoning, which makes it an empty answer."""
    text = reply if isinstance(reply, str) else "\n".join(item or "" for item in reply or ())
    return len(text) > MAX_CHARACTERS and len(without_reasoning(text)) > MAX_CHARACTERS
