"""Stage one: a reply without its reasoning, and without what a tokenizer or a terminal left in it."""

import re
import unicodedata
from collections.abc import Sequence

Reply = str | Sequence[str | None] | None  # text, or its lines

MAX_CHARACTERS = 100_000

_TAG_NAMES = r"think(?:ing)?|thoughts?|reasoning|reason|analysis|reflection|scratch_?pad|(?:inner_)?monologue"
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>{_TAG_NAMES})(?: [^<>\n]{{0,80}})?>", re.IGNORECASE)
# Each model family's markers, as the tag that they stand for.
_MARKERS = [
    (re.compile(pattern, re.IGNORECASE), tag)
    for pattern, tag in [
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
        (r"(?-i:assistantfinal|\A\s*final(?!ly|i[sz])(?=[^\W_]))", "</think>"),
        (r"(?s)\A\s*here is my thought process:.*?here is my response:", "</think>"),  # Granite
        (r"\A\s*(?-i:Here is my thought process:)", "<think>"),
        (r"\A\s*thinking\.\.\.\n", "<think>"),  # Ollama
        (r"\.\.\.done thinking\.|\[begin final response\]", "</think>"),
        (r"(?s)```(?:think(?:ing)?|thoughts?|reasoning)\n(.*?)(?:```|\Z)", r"<think>\1</think>"),
        (r"(?s)<details type=.reasoning.(.*?)(?:</details>|\Z)", r"<think>\1</think>"),  # Open WebUI
    ]
]

_INVISIBLE = re.compile(r"[\ufeff\u200b-\u200d\u2060\ufe0f\u20e3\ud800-\udfff\0]|\x1b\[[\d;]*m")
# A looping model's runs of letters or of signs say nothing, and would make the later stages' patterns slow.
_LONG_RUN = re.compile(r"(\w{100})\w+|([^\w\n]{100})[^\w\n]+|(\n\s{100})\s+")
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")
_ANSWER_TOKEN = re.compile(r"<\|(begin|start|end)(?:_of)?_(?:box|solution|response)\|>")
# A model that is not stopped at the end of its turn goes on to write the user's.
_NEXT_TURN = re.compile(r"(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>)user|<\|user\|>")
# What a reply keeps if it is decoded without `skip_special_tokens`.
_SPECIAL_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>)(?:assistant|model)"
    r"|<(?:\|[\w\u2581]+\||/?s|pad|bos|eos|end_of_turn)>|\[end final response\]"
)


def text_of(reply: Reply) -> str:
    return reply if isinstance(reply, str) else "\n".join(line or "" for line in reply or ())


def is_too_long(reply: Reply) -> bool:
    """Whether the reply has over `MAX_CHARACTERS` outside its reasoning, which makes it an empty answer."""
    text = text_of(reply)
    return len(text) > MAX_CHARACTERS and len(without_reasoning(text)) > MAX_CHARACTERS


def without_reasoning(reply: str) -> str:
    """Reasoning that is never closed was cut off, and runs to the end."""
    tagged = _with_one_kind_of_marker(reply)
    kept: list[str] = []
    position = 0
    open_tag = None
    for tag in _TAG.finditer(tagged):
        name = _family(tag["name"])
        if open_tag is None and tag["closes"]:  # the chat template opened it, so all so far was reasoning
            kept.clear()
            position = tag.end()
        elif open_tag is None:
            kept.append(tagged[position : tag.start()])
            open_tag = name
        elif tag["closes"] and name == open_tag:
            position = tag.end()
            open_tag = None
    if open_tag is None:
        kept.append(tagged[position:])
    return "\n".join(kept).strip()


def visible_text(reply: str) -> str:
    """What the later stages read: the reply in lower case, without its reasoning. Empty if that is too long."""
    text = without_reasoning(reply)
    if len(text) > MAX_CHARACTERS:
        return ""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower().replace("\u2019", "'")
    text = _ANSWER_TOKEN.sub(lambda token: "</answer>" if token[1] == "end" else "<answer>", text)
    own_turn = _NEXT_TURN.split(_LINE_BREAK.sub("\n", text), maxsplit=1)[0]
    return _LONG_RUN.sub(r"\1\2\3", _SPECIAL_TOKEN.sub("\n", own_turn)).strip()


def _with_one_kind_of_marker(reply: str) -> str:
    for marker, tag in _MARKERS:
        reply = marker.sub(tag, reply)
    return reply


def _family(tag_name: str) -> str:
    """Models close `<think>` with `</thinking>`, too."""
    return tag_name.lower().removesuffix("ing").removesuffix("s")
