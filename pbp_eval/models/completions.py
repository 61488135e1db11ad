"""Reading a chat completion, in the shapes that servers give it."""

from collections.abc import Mapping
from typing import Any

from pbp_eval.models.base import Incident, Reply
from pbp_metric.parsing.replies import without_reasoning

_REASONING_PARTS = ("thinking", "reasoning")


def read_completion(completion: Mapping[str, Any], request: Mapping[str, Any]) -> Reply:
    """`completion` is the server's JSON, which has a choice. `request` has the parameters that were sent."""
    choice = completion["choices"][0]
    message = choice.get("message") or {}
    counts = completion.get("usage") or {}
    text = _text_of(message.get("content"))
    reasoned_apart = _has_separate_reasoning(message)
    reasoned_unseen = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
    cut_off = choice.get("finish_reason") in ("length", "model_length")
    filtered = choice.get("finish_reason") == "content_filter" or bool(message.get("refusal"))

    usage = {key: int(counts.get(key) or 0) for key in ("prompt_tokens", "completion_tokens")}
    usage[Incident.CUT_OFF] = int(cut_off)
    if filtered:
        usage[Incident.FILTERED] = 1
        text = None
    elif reasoned_apart and not (text or "").strip():
        usage[Incident.ONLY_REASONING] = 1
    elif cut_off and text and not (reasoned_apart or reasoned_unseen):
        text = as_unfinished_reasoning(text)
    return Reply(text, usage, served={"model": completion.get("model"), "request": dict(request)})


def as_unfinished_reasoning(reply: str) -> str:
    """A reply that a server cut off, marked as reasoning unless its own markers say where its reasoning is.

    Where the server's chat template opened the reasoning, a reply that never left it has no marker at all. The mark is
    stored with the reply, so that whoever scores it later gives it nothing either.
    """
    has_markers = without_reasoning(reply).split() != reply.split()
    return reply if has_markers else f"<think>{reply}"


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
