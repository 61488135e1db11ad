"""Stage two begins here: an answer in tags or in a box is the final one, and other markup becomes Markdown."""

import re

from pbp_metric.parsing.literals import with_literals_as_markdown
from pbp_metric.parsing.patterns import rewriter
from pbp_metric.parsing.steps import VERB
from pbp_metric.parsing.wording import revises

_ANSWER_TAGS = r"answer|final(?:[_ -]?(?:answer|plan))?|solution|output|response"
_SECTION_TAGS = "plan|actions|steps|preference|label|draft|explanation|notes?|summary|example"
_IN_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+"  # with up to three more pairs inside each other
# A tag that is spoken of, as in `I will use <answer> tags`, opens nothing.
_MARKED = re.compile(
    rf"<(?P<tag>{_ANSWER_TAGS})>(?![`'\"]? (?:tags?|block|section)\b)(?P<tagged>.*?)(?:</(?P=tag)>|(?=<(?P=tag)>)|\Z)"
    rf"|\[answer\](?P<bracketed>.*?)(?:\[/answer\]|\Z)|\\(?:boxed|fbox) ?\{{(?P<boxed>{_IN_BRACES})\}}?",
    re.DOTALL,
)
_BETWEEN_EQUALS = re.compile(r"[\W\d_]*+(?:(?:or|and|then|step)[\W\d_]*+)?")
_REOPENING = re.compile(r"^[ $]*or |\bfinal (?:answer|plan)\W{0,4}(?::|is\b|\n)")
_ACTION = re.compile(r"<(?:action|tool_call)>([^<]*+)(?:</|\Z)")
_DEEPEST = 3  # as in <response><answer>\boxed{...}</answer></response>

_as_literals = rewriter(
    # NumPy
    (r"np\.str_\(('[^'\n]*'|\"[^\"\n]*\")\)", r"\1"),
    (r"array\((?=\[)", "\n"),
    (r",\s{0,20}dtype=[^()\n]{1,20}\)", ""),
    # Tool calls in XML
    (r"<(?:function=|invoke name=\")(\w+)\"?>", r'\n{"name": "\1", "arguments": ['),
    (r"<parameter(?:=| name=\")(\w+)\"?>\n?([^<\"]*?)\n?</parameter>", r'{"\1": "\2"}'),
    (r"</(?:function|invoke)>", "]}\n"),
    (r"\[tool_calls\]", "\n"),
    # DeepSeek and Mistral write a tool's name before its arguments.
    (
        rf"\n(?:function\n)?({VERB}\w*|act|step)(?:\n|\[args\])(?:```json\n)?(\{{.*\}})(?:\n```)?",
        r'\n{"name": "\1", "arguments": \2}',
    ),
    needs="<[{",
)
_as_markdown = rewriter(
    (r"~~[^~\n]+~~|<del>[^<]*</del>|<!--[^<]*?-->", ""),
    # LaTeX
    (r"\\_", "_"),
    (r"\\(?:text\w{0,2}|math\w{2}|emph|operatorname) ?\{([^{}]*)\}", r"\1"),
    (r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\})?|\\\\|\\n(?!ew)|\\newline", "\n"),
    (r"<action>(?=\w)", "\n- action: "),
    (r"\\item\b|<(?:li|step|action)(?: [^<>\n]{0,40})?>", "\n- "),
    (r"\\(?:(?:long)?rightarrow|to|implies)\b|&(?:gt|rarr);", " -> "),
    (r"\\[\[\]() ,;]|\\q?quad|\$|&nbsp;|&(?<![^\n]&)", " "),
    # HTML and XML
    (rf"<({_SECTION_TAGS})>", r"\n\n\1:\n"),
    (rf"</(?:{_SECTION_TAGS})>", "\n\n"),
    (rf"</(?:li|step|action)>|</?(?:ol|ul|br|p|pre|div|details|tool_call|h\d|{_ANSWER_TAGS}) ?/?>", "\n"),
    (r"</?(?:b|i|u|em|strong|code|span)>", ""),
    # A fence is one only on a line of its own.
    (r"```+(?:[a-z0-9+_-]*[ \t]*(?=\n))?", "\n```\n"),
    needs="~<\\&$`",
)


def answer_as_markdown(text: str) -> str:
    """Takes a reply that has been through stage one."""
    for _ in range(_DEEPEST):
        if not _MARKED.search(text):
            break
        text = _marked_answer(text)
    return _as_markdown(with_literals_as_markdown(_marked_actions(_as_literals(text))))


def _marked_answer(text: str) -> str:
    """Returns what the last tags or box hold, or all of `text` if there are none. Boxes side by side are one answer."""
    contents: list[str] = []
    end = 0
    for marked in _MARKED.finditer(text):
        content = marked["tagged"] or marked["bracketed"] or marked["boxed"]
        if content and any(map(str.isalpha, content)):
            between = text[end : marked.start()]
            if not _BETWEEN_EQUALS.fullmatch(between):
                contents.clear()
            contents += ["or", content] if contents and "or" in between else [content]
            end = marked.end()
    if not contents:
        return text
    rest = text[end:]
    return "\n".join(["answer:", *contents, "", rest if revises(rest) or _REOPENING.search(rest) else ""])


def _marked_actions(text: str) -> str:
    """Leaves out the prose around a series of actions in tags."""
    actions = _ACTION.findall(text.rpartition("final plan")[2]) or _ACTION.findall(text)
    return "".join(f"<action>{action.strip()}\n" for action in actions) if len(actions) > 1 else text
