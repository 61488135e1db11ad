"""Asking Inspect's model about a row, and reading its replies as `pbp run` reads a server's."""

import base64
import io
import logging
from typing import Any

from inspect_ai.model import ChatMessageUser, ContentImage, ContentReasoning, ContentText, GenerateConfig, get_model
from inspect_ai.solver import solver

from baselines.harnesses.evaluation import Evaluation
from pbp_core.support.errors import UserError
from pbp_eval.models.base import PLAN_TOKENS, REASONING_TOKENS
from pbp_eval.models.completions import PROBE_PROMPT, Completion, as_unfinished_reasoning
from pbp_eval.models.context_length import context_of, require_read_whole

CUT_OFF = ("max_tokens", "model_length")


def stages(evaluation: Evaluation, reply_tokens: int | None) -> Any:
    """Returns the solver, which stores a row's raw replies under `replies`."""
    asker = _Asker(reply_tokens)

    async def solve(state: Any, generate: Any) -> Any:
        row = state.metadata["row"]
        prediction: dict[str, Any] = {}
        state.messages = []
        while evaluation.examiner.next_stage(prediction):
            # Each stage is a conversation of its own: stage two gets the parsed label, never the reply.
            content = evaluation.prompt(row, prediction)
            message = ChatMessageUser(content=content if isinstance(content, str) else list(map(_as_content, content)))
            state.output, reply = await asker.ask(message, evaluation.answer_tokens(row, prediction))
            state.messages += [message, state.output.message]
            prediction = evaluation.examiner.with_reply(row, prediction, reply)
        state.store.set("replies", prediction["reply"])
        return state

    return solver(name="stages")(lambda: solve)()


class _Asker:
    """Gives a model that turns out to think room for it, unless the user set the limit."""

    def __init__(self, reply_tokens: int | None) -> None:
        self.reply_tokens = reply_tokens
        self._always_thinks: dict[str, bool] = {}

    async def ask(self, message: Any, limit: int) -> tuple[Any, str | None]:
        """Returns Inspect's output, and the reply to score."""
        output = await _generate(message, self.reply_tokens or limit)
        if output.stop_reason not in CUT_OFF:
            return output, None if output.stop_reason == "content_filter" else output.completion
        is_unmarked_reasoning = not _has_reasoned(output) and await self._thinks_first()
        if (is_unmarked_reasoning or _has_reasoned(output)) and not self.reply_tokens and limit < REASONING_TOKENS:
            return await self.ask(message, REASONING_TOKENS)
        logging.getLogger(__name__).warning("A reply was cut off. -T reply_tokens=N gives replies more room.")
        return output, as_unfinished_reasoning(output.completion) if is_unmarked_reasoning else output.completion

    async def _thinks_first(self) -> bool:
        """A chat template may open the reasoning, which then has no mark until it ends. One whole reply shows that."""
        model = str(get_model())
        if model not in self._always_thinks:
            output = await _generate(ChatMessageUser(content=PROBE_PROMPT), PLAN_TOKENS)
            if output.stop_reason in CUT_OFF and not _has_reasoned(output):
                output = await _generate(ChatMessageUser(content=PROBE_PROMPT), REASONING_TOKENS)
            self._always_thinks[model] = _has_reasoned(output)
        return self._always_thinks[model]


async def _generate(message: Any, limit: int) -> Any:
    """Returns a reply that the model ended or that reached its limit, or the refusal of the prompt by a filter.

    Inspect itself takes a server's refusal of a long prompt for a reply, and lets a local model run past its context.
    """
    model = get_model()
    output = await model.generate([message], config=GenerateConfig(max_tokens=limit))
    usage, ending = output.usage, "error" if output.empty else output.stop_reason
    has_written = usage and usage.output_tokens
    is_local = str(model).startswith("hf/")  # which never says why a reply ended
    overflows = is_local and usage.total_tokens > context_of(model.api.model.config)
    if overflows or (ending == "model_length" and not has_written):
        remedy = "Keep fewer recordings with -T retrieve=K, or use a model with a longer context"
        raise UserError(f"A prompt and its reply do not fit {model}. {remedy}.")
    if not (is_local or ending in ("stop", *CUT_OFF) or (ending == "content_filter" and not has_written)):
        raise UserError(f"The server broke a reply off ({ending}). Ask again with --retry-on-error.")
    if usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        require_read_whole(message.text, usage.input_tokens + cached, "-T")
    return output


def _has_reasoned(output: Any) -> bool:
    is_apart = any(isinstance(part, ContentReasoning) for part in output.message.content)
    is_unseen = bool(output.usage and output.usage.reasoning_tokens)
    return Completion(output.completion, output.stop_reason, is_apart or is_unseen).reasoned


def _as_content(part: dict[str, Any]) -> Any:
    if part["type"] == "text":
        return ContentText(text=part["text"])
    file = io.BytesIO()
    part["image"].save(file, "PNG")
    return ContentImage(image=f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}")
