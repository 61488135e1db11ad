"""Stage two begins here: an answer in tags or in a box is the final one, and other markup becomes Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pbp_metric.parsing.literals import with_literals_as_markdown
from pbp_metric.parsing.revisions import revises

_ANSWER_TAGS = r"answer|final(?:[_ -]?(?:answer|plan))?|solution|output|response"
_OPENING = re.compile(rf"<(?P<tag>{_ANSWER_TAGS})>|\[(?P<bracket>answer)\]|\\(?:boxed|fbox) ?\{{")
_BRACE = re.compile(r"[{}]")
_LETTER = re.compile(r"[^\W\d_]")
_BETWEEN_EQUALS = re.compile(r"[\W\d_]*(?:(?:or|and|then|step)[\W\d_]*)?")
_SAID_FINAL = re.compile(r"\bfinal (?:answer|plan)\b")
_DEEPEST = 3  # as in <response><answer>\boxed{...}</answer></response>

_AS_MARKDOWN = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"~~[^~\n]+~~|<del>[^<]*</del>|<!--[^<]*?-->", ""),
        # LaTeX
        (r"\\_", "_"),
        (r"\\(?:text\w{0,2}|math\w{2}|emph|operatorname) ?\{([^{}]*)\}", r"\1"),
        (r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\})?|\\\\|\\n(?!ew)|\\newline", "\n"),
        (r"\\item\b", "\n- "),
        (r"\\(?:(?:long)?rightarrow|to|implies)\b|&(?:gt|rarr);", " -> "),
        (r"\\[\[\]() ,;]|\\q?quad|\$|&nbsp;|(?<![^\n])&", " "),
        # HTML and XML
        (r"<(?:li|step|action)(?: [^<>\n]{0,40})?>", "\n- "),
        (r"<(plan|actions|steps|preference|label|draft|explanation|notes?|summary|example)>", r"\n\n\1:\n"),
        (r"</(?:plan|actions|steps|preference|label|draft|explanation|notes?|summary|example)>", "\n\n"),
        (rf"</(?:li|step|action)>|</?(?:ol|ul|br|p|pre|div|details|tool_call|h\d|{_ANSWER_TAGS}) ?/?>", "\n"),
        (r"</?(?:b|i|u|em|strong|code|span)>", ""),
        # A fence is one only on a line of its own.
        (r"```+(?:[a-z0-9+-]*[ \t]*(?=\n))?", "\n```\n"),
    ]
]


class _Marked(NamedTuple):
    """A stretch of text in answer tags or in a box."""

    start: int
    end: int
    content: str


def answer_as_markdown(text: str) -> str:
    """`text` is a reply after stage one."""
    for _ in range(_DEEPEST):
        text = _marked_answer(text)
    text = with_literals_as_markdown(text)
    for pattern, replacement in _AS_MARKDOWN:
        text = pattern.sub(replacement, text)
    return text


def _marked_answer(text: str) -> str:
    """What the last tags or box hold, or all of `text` if there are none. Boxes side by side are one answer."""
    contents: list[str] = []
    end = 0
    for marked in _marked_stretches(text):
        if not _LETTER.search(marked.content):
            continue
        if not _BETWEEN_EQUALS.fullmatch(text, end, marked.start):
            contents.clear()
        elif contents and "or" in text[end : marked.start]:
            contents.append("or")
        contents.append(marked.content)
        end = marked.end
    if not contents:
        return text
    answer = "answer:\n" + "\n".join(contents)
    rest = text[end:]
    is_reopened = revises(rest) or _SAID_FINAL.search(rest) or rest.lstrip(" $").startswith("or ")
    return f"{answer}\n\n{rest}" if is_reopened else answer


def _marked_stretches(text: str) -> Iterator[_Marked]:
    position = 0
    while opening := _OPENING.search(text, position):
        if opening["tag"] or opening["bracket"]:
            closing = f"</{opening['tag']}>" if opening["tag"] else "[/answer]"
            found = text.find(closing, opening.end())
            content_end = len(text) if found < 0 else found
        else:
            closing = "}"
            content_end = _closing_brace(text, opening.end())
        position = content_end + len(closing)
        yield _Marked(opening.start(), position, text[opening.end() : content_end])


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    return len(text)
