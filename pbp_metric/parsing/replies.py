"""Stage one: a reply without its reasoning, and without what a tokenizer or a terminal left in it."""

import re
import unicodedata
from collections.abc import Sequence

from pbp_metric.parsing.patterns import rewriter

Reply = str | Sequence[str | None] | None  # text, or its lines

MAX_CHARACTERS = 100_000

_TAG = r"(think|thought|reason|analysis|reflection|scratch_?pad|(?:inner_)?monologue)(?:ing|s)?(?: [^<>\n]{0,80})?>"
# Reasoning that is never closed was cut off, and runs to the end. `</thinking>` closes `<think>`, too.
_REASONING = re.compile(rf"<{_TAG}.*?(?:</\1(?:ing|s)? ?>|\Z)", re.IGNORECASE | re.DOTALL)
# If it is closed but never opened, the chat template opened it.
_CLOSING = re.compile(rf"</{_TAG}", re.IGNORECASE)
# Each model family's markers, as the tag that they stand for.
_with_think_tags = rewriter(
    (r"\[(/?)(?:think(?:ing)?|reasoning)\]", r"<\1think>"),  # Mistral
    (r"◁(/?)think▷", r"<\1think>"),  # Kimi
    (r"<(/?)\w{1,12}:think>", r"<\1think>"),  # Seed
    (r"<\|(?:(?:begin_of|start)_(?:thought|thinking)|think(?:ing)?)\|>", "<think>"),  # OpenThinker, Command
    (r"<\|(?:end(?:_of)?_(?:thought|thinking)|/think(?:ing)?)\|>", "</think>"),
    (r"<\|channel>thought|<unused94>", "<think>"),  # Gemma
    (r"<channel\|>|<unused95>", "</think>"),
    (r"<\|channel\|>\s?(?:analysis|commentary)", "<think>"),  # gpt-oss
    (r"<\|channel\|>\s?final(?:\s?<\|constrain\|>\w*)?", "</think>"),
    (r"\A\s*(?-i:(?:assistant)?analysis(?=[^\s:,.*]))", "<think>"),  # gpt-oss without its special tokens
    (r"(?-i:assistantfinal)", "</think>"),
    (r"\A\s*(?-i:final(?!ly|i[sz])(?=[^\W_]))", "</think>"),
    (r"(?s)\A\s*here is my thought process:.*?here is my response:", "</think>"),  # Granite
    (r"\A\s*(?-i:Here is my thought process:)", "<think>"),
    (r"\A\s*thinking\.\.\.\n", "<think>"),  # Ollama
    (r"\.\.\.done thinking\.", "</think>"),
    (r"\[begin final response\]", "</think>"),  # Apriel
    (r"(?s)```(?:think(?:ing)?|thoughts?|reasoning)\n(.*?)(?:```|\Z)", r"<think>\1</think>"),
    (r"(?s)<details type=.reasoning.(.*?)(?:</details>|\Z)", r"<think>\1</think>"),  # Open WebUI
    flags=re.IGNORECASE,
)

_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_INVISIBLE = re.compile(r"[\ufeff\u200b-\u200d\u2060\ufe0f\u20e3\ud800-\udfff\0]|\x1b\[[\d;]*m")
# A looping model's runs of letters or of signs say nothing, and would make the later stages' patterns slow.
_LONG_RUN = re.compile(r"\b(\w{100})\w+|(\W{100})\W+")
_without_tokens = rewriter(
    # A model that is not stopped at the end of its turn goes on to write the user's.
    (r"(?s)<(?:(?:\|im_start\||\|start_header_id\||start_of_turn)>user|\|user\|>).*", ""),
    (r"<\|(?:begin|start)(?:_of)?_(?:box|solution|response)\|>|&lt;answer&gt;", "<answer>"),
    (r"<\|end(?:_of)?_(?:box|solution|response)\|>|&lt;/answer&gt;", "</answer>"),
    # What a reply keeps if it is decoded without `skip_special_tokens`.
    (r"<(?:\|(?:im_start|start|start_header_id)\||start_of_turn)>(?:assistant|model)", "\n"),
    (r"<(?:\|[\w\u2581]+\||/?s|pad|bos|eos|end_of_turn)>|\[end final response\]", "\n"),
    needs="<&[",
)


def text_of(reply: Reply) -> str:
    """Returns a reply as one text, even if it came as lines."""
    return reply if isinstance(reply, str) else "\n".join(line or "" for line in reply or ())


def is_too_long(reply: Reply) -> bool:
    """Tells whether the reply has over `MAX_CHARACTERS` outside its reasoning, which makes it an empty answer."""
    text = text_of(reply)
    return len(text) > MAX_CHARACTERS and len(without_reasoning(text)) > MAX_CHARACTERS


def without_reasoning(reply: str) -> str:
    """Returns the reply without its reasoning, whatever the model family's markers."""
    return _outside_reasoning(reply).strip()


def _outside_reasoning(reply: str) -> str:
    return _CLOSING.split(_REASONING.sub("\n", _with_think_tags(reply)))[-1]


def visible_text(reply: str) -> str:
    """Returns what the later stages read: the reply in lower case, without its reasoning. It is empty if too long."""
    text = _outside_reasoning(reply)  # the first line keeps its indent
    if len(text.strip()) > MAX_CHARACTERS:
        return ""
    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower().replace("\u2019", "'")
    lines = _without_tokens(text).splitlines()
    return "\n".join(_LONG_RUN.sub(r"\1\2", line) if len(line) > 100 else line for line in lines)
