"""Reading a chat completion, in the shapes that servers give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pbp_metric.parsing.replies import without_reasoning

# Servers' words for a reply that the model ended, and for one that ran out of tokens. Any other ending is a failure.
FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
CUT_OFF = ("length", "max_tokens")
# A model soon finishes its reply to this, which then shows whether it thinks first.
PROBE_PROMPT = "Reply with the word OK, and nothing else."
_REASONING_PARTS = ("thinking", "reasoning")


@dataclass(frozen=True)
class Completion:
    """What a server sent for one call.

    Attributes:
        text: The reply, less any reasoning that came apart from it.
        ending: The server's `finish_reason`.
        reasoned_apart: Whether the model reasoned outside `text`, in another field or unseen.
        refused: Whether the model, or a filter, declined the prompt.
        completion_tokens: All that the model wrote, with its reasoning.
    """

    text: str | None
    ending: str
    reasoned_apart: bool = False
    refused: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    served: Mapping[str, Any] = field(default_factory=dict)

    @property
    def cut_off(self) -> bool:
        return self.ending in CUT_OFF

    @property
    def reasoned(self) -> bool:
        """Whether there is any sign of reasoning. Tokens that ran out with nothing to show are one."""
        return self.reasoned_apart or _has_markers(self.text or "") or (self.cut_off and not self.text)


def read_completion(completion: Mapping[str, Any], request: Mapping[str, Any]) -> Completion:
    """Reads the server's JSON, which has a choice. `request` has the parameters to record."""
    choice = completion["choices"][0]
    message = choice.get("message") or {}
    counts = completion.get("usage") or {}
    read, written, total = (int(counts.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion", "total"))
    uncounted = max(0, total - read - written) if read else 0  # Gemini's reasoning shows only in the total
    unseen = uncounted or (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return Completion(
        text=_text_of(message.get("content")),
        ending="error" if choice.get("error") else str(choice.get("finish_reason")).lower(),
        reasoned_apart=bool(unseen) or _has_separate_reasoning(message),
        refused=bool(message.get("refusal")),
        prompt_tokens=read,
        completion_tokens=written + uncounted,
        served={"model": completion.get("model"), "request": dict(request)},
    )


def as_unfinished_reasoning(reply: str) -> str:
    """Returns a reply that was cut off, marked as reasoning unless its own markers say where its reasoning is.

    Where the server's chat template opened the reasoning, a reply that never left it has no marker at all. The mark is
    stored with the reply, so that whoever scores it later gives it nothing either.
    """
    return reply if _has_markers(reply) else f"<think>{reply}"


def _has_markers(reply: str) -> bool:
    return without_reasoning(reply).split() != reply.split()


def _text_of(content: Any) -> str | None:
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    texts = []
    for part in content:
        if isinstance(part, str):
            texts.append(part)
        elif part.get("type", "text") in ("text", "output_text"):
            texts.append(part.get("text") or "")
    return "".join(texts)


def _has_separate_reasoning(message: Mapping[str, Any]) -> bool:
    if message.get("reasoning_content") or message.get("reasoning"):
        return True
    parts = message["content"] if isinstance(message.get("content"), list) else []
    return any(isinstance(part, dict) and part.get("type") in _REASONING_PARTS for part in parts)
