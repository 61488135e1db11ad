"""What a chat template makes of a chat, and where it has a model think and answer.

Nothing here knows a model's name. The template is asked, by rendering short chats with placeholders in them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from pbp_core.support.errors import UserError
from pbp_eval.models.base import Message, parts_of
from pbp_metric.parsing.replies import without_reasoning

# A template that tells the model the date tells it this one, so that prompts do not change overnight.
DATE = datetime(2025, 1, 1)
_FIELDS = "".join(f" | replace('%{code}', '{DATE.strftime(f'%{code}')}')" for code in "aAbBdHIjmMpSyY")
_CLOCK = "{% macro strftime_now(format) %}{{ format | replace('%-', '%')" + _FIELDS + " }}{% endmacro %}{{ '' }}"

_SYSTEM, _QUESTION, _THOUGHT, _ANSWER = "PbpSystem", "PbpQuestion", "PbpThought", "PbpAnswer"
_ASKED = {"role": "user", "content": _QUESTION}
_MARKER = re.compile(r"[<\[◁][^\s<\[>\]]+[>\]▷]")
_LAST_MARKER = re.compile(rf"(<\|channel\|>\w+<\|message\|>|<\|channel>\w+|{_MARKER.pattern})\s*$")


@dataclass(frozen=True)
class Thought:
    """The texts around a model's reasoning. `opening` is empty where the prompt has opened it already."""

    opening: str
    closing: str  # all that lies between the reasoning and the answer

    @property
    def end(self) -> str:
        """The marker with which the model says that it has finished."""
        marker = _MARKER.search(self.closing)
        return marker[0] if marker else self.closing


@dataclass(frozen=True)
class ReplyFormat:
    """The texts that frame a reply.

    Attributes:
        prompt_end: How a prompt ends. It decides how the reply's first word is spelt in tokens.
        prefix: What comes before an answer that is given without thinking.
        thought: How the model thinks first, if it may.
        answer_end: The marker that follows an answer.
        declines_thought: Whether the prompt tells the model not to think.
    """

    prompt_end: str = "\n"
    prefix: str = ""
    thought: Thought | None = None
    answer_end: str = ""
    declines_thought: bool = False

    @property
    def opens_thought(self) -> bool:
        return self.thought is not None and not self.thought.opening.strip()

    def marked(self, reply: str) -> str:
        """Returns a freely written reply with its reasoning in `<think>` tags, which any later scorer can read."""
        opening = self.thought.opening.strip() if self.thought else ""
        if not self.thought or not reply.lstrip().startswith(opening):
            return reply.lstrip().removeprefix(self.prefix.strip()) if self.prefix.strip() else reply
        thought, end, answer = reply.lstrip().removeprefix(opening).partition(self.thought.end)
        header = self.thought.closing.partition(end)[2] if end else ""
        return f"<think>{thought}</think>{answer.removeprefix(header)}" if end else f"<think>{thought}"


def opens_reasoning(text: str) -> bool:
    """Tells whether what follows this beginning of a reply is reasoning."""
    return not without_reasoning(f"{text} a thought")


def closing_of(opening: str, tokenizer: Any) -> str:
    """Returns the text that ends the reasoning which `opening` begins, where no template shows it."""
    opening = opening.strip()
    known = [f"{opening[0]}/{opening[1:]}\n\n", *tokenizer.get_added_vocab()]
    closings = (closing for closing in known if without_reasoning(f"{opening} one {closing} two") == "two")
    return next(closings, "</think>\n\n")


class ChatTemplate:
    """A model's chat template. `source` is its text, and `variables` are passed to it."""

    def __init__(self, name: str, tokenizer: Any, source: Any, variables: Mapping[str, Any]) -> None:
        self._name, self._tokenizer = name, tokenizer
        source = source["default"] if isinstance(source, dict) else source
        self._options = {"chat_template": _CLOCK + source if "strftime_now" in source else source, **variables}

    def apply(self, messages: Sequence[Message], **options: Any) -> Any:
        """Returns the prompt for a chat. `options` are those of the tokenizer's `apply_chat_template`."""
        chat = list(messages)
        if len(chat) > 1 and chat[0]["role"] == "system" and not self._takes_system:
            system, first, *chat = chat
            chat.insert(0, first | {"content": _joined(system, first)})
        try:
            return self._apply(chat, self._needs_parts, add_generation_prompt=True, **options)
        except (TemplateError, TypeError) as error:
            cause = f"The chat template of {self._name} refuses this chat: {' '.join(str(error).split()).rstrip('.')}"
            raise UserError(f"{cause}. Change what it names, with --set prompt or reasoning_effort.") from None

    def reply_format(self, messages: Sequence[Message] = ()) -> ReplyFormat:
        """Returns how a reply to this chat is framed. Its system turn may switch thinking off."""
        system = [message for message in messages[:1] if message["role"] == "system" and self._takes_system]
        chat = [*system, _ASKED]
        prompt_end = self.apply(chat, tokenize=False).rpartition(_QUESTION)[2]
        answer = {"role": "assistant", "content": _ANSWER}
        reasoning = dict.fromkeys(("reasoning_content", "reasoning", "thinking"), _THOUGHT)
        plain, thoughtful = (
            self._probe([*chat, reply], self._needs_parts).rpartition(_QUESTION)[2]
            for reply in (answer, answer | reasoning)
        )
        last_marker = match[0] if (match := _LAST_MARKER.search(prompt_end)) else ""
        thought = None
        if shown := re.match(f"{re.escape(prompt_end)}(.*?){_THOUGHT}(.+?){_ANSWER}", thoughtful, re.DOTALL):
            thought = Thought(*shown.groups())
        elif last_marker and opens_reasoning(last_marker):
            thought = Thought("", closing_of(last_marker, self._tokenizer))
        if shown := re.match(f"{re.escape(prompt_end)}(.*?){_ANSWER}", plain, re.DOTALL):
            prefix = shown[1]
        else:  # the template leaves out of earlier turns the markers that end its prompt
            prefix = thought.closing if thought and not thought.opening else ""
        answer_end = match[0] if (match := _MARKER.search(plain.partition(_ANSWER)[2])) else ""
        has_closed = bool(last_marker) and not without_reasoning(f"a thought {last_marker}")
        return ReplyFormat(prompt_end, prefix, thought, answer_end, declines_thought=has_closed and not thought)

    @cached_property
    def _needs_parts(self) -> bool:
        """Some image-text templates drop a message in silence unless its content is a list of parts."""
        return _QUESTION not in self._probe([_ASKED], False) and _QUESTION in self._probe([_ASKED], True)

    @cached_property
    def _takes_system(self) -> bool:
        return _SYSTEM in self._probe([{"role": "system", "content": _SYSTEM}, _ASKED], self._needs_parts)

    def _probe(self, chat: Sequence[Message], as_parts: bool) -> str:
        """Returns the rendered chat, or nothing if the template refuses it."""
        try:
            return str(self._apply(chat, as_parts, tokenize=False))
        except (TemplateError, TypeError):
            return ""

    def _apply(self, chat: Sequence[Message], as_parts: bool, **options: Any) -> Any:
        if as_parts or any(part["type"] != "text" for message in chat for part in parts_of(message)):
            chat = [
                message | {"content": [part if "text" in part else {"type": "image"} for part in parts_of(message)]}
                for message in chat
            ]
        else:
            chat = [message | {"content": "".join(part["text"] for part in parts_of(message))} for message in chat]
        return self._tokenizer.apply_chat_template(chat, **self._options, **options)


def _joined(system: Message, first: Message) -> list[Mapping[str, Any]]:
    return [*parts_of(system), {"type": "text", "text": "\n\n"}, *parts_of(first)]
