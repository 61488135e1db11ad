"""How a local model writes its reply: the limit, sampling, and the text that is kept."""

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import torch

from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.models.checkpoints import stop_tokens
from pbp_eval.models.constraints import Constraint, ConstraintProcessor, LegalPlan, Speller
from pbp_eval.models.context_length import context_of, room_for_reply
from pbp_eval.models.decoding import Draft, write_alone
from pbp_eval.protocol.answering import (
    LABEL_TOKENS,
    PLAN_TOKENS,
    REASONING_TOKENS,
    Answer,
    ReplyOptions,
    asks_for_reasoning,
    reply_tokens,
    usage_of,
)
from pbp_eval.protocol.prompts import PROMPTS_HASH, TurnObservation
from pbp_metric.parsing.replies import without_reasoning

TAIL_TOKENS = 16  # of a prompt: enough for any marker that ends it
_LAST_MARKER = re.compile(r"(<\|channel\|>\w+<\|message\|>|[<\[◁][^\s<\[]+[>\]▷])\s*$")


class ReplyWriter:
    """A language model and its tokenizer, with the user's options. Without any it is greedy, as the paper's top-k 1."""

    def __init__(self, name: str, model: Any, tokenizer: Any, options: ReplyOptions, chat_template: Any = None) -> None:
        self.name = name
        self.model = model
        self.tokenizer = tokenizer
        self.options = options
        self.stops = stop_tokens(model, tokenizer)
        self.template_options = _template_options(name, options, str(chat_template))
        # `top_p` alone asks for sampling too.
        self.samples = options.get("temperature", 1.0 if "top_p" in options else 0.0) > 0

    @property
    def settings(self) -> dict[str, Any]:
        """For `run.json`. `new_tokens` are the limits of a label and of a plan."""
        settings = {"prompts": PROMPTS_HASH, "decoding": "greedy", "new_tokens": [LABEL_TOKENS, PLAN_TOKENS]}
        if "reply_tokens" in self.options or asks_for_reasoning(self.options):
            settings["new_tokens"] = [self.options.get("reply_tokens", REASONING_TOKENS)] * 2
        if self.samples:
            return settings | {"decoding": "sampling", "seed": 0, **self._sampling, **self.options}
        return {**settings, **self.options}

    @property
    def _sampling(self) -> dict[str, Any]:
        """A checkpoint's own defaults would otherwise apply, unrecorded."""
        return {
            "temperature": self.options.get("temperature", 1.0),
            "top_p": self.options.get("top_p", 1.0),
            "top_k": 0,
        }

    def limit(self, prompt: Sequence[int], observation: Observation) -> int:
        wanted = reply_tokens(observation, self.options)
        return room_for_reply(self.name, len(prompt), wanted, context_of(self.model.config))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.tokenizer, self.stops)

    def legal_reply(self, observation: Observation, limit: int) -> Constraint | None:
        """What holds a plan to legal steps, or a turn's reply to one of them. A label is left free."""
        if isinstance(observation, TurnObservation):
            return self.speller.one_of(observation.turn.legal)
        return LegalPlan(observation.simulator(), self.speller, limit) if observation.stage.plans else None

    def generate(
        self, inputs: Mapping[str, Any], observation: Observation, legal: bool = False, **arguments: Any
    ) -> Answer:
        """The reply to one prompt. `arguments` are for transformers' own `generate`."""
        prompt = inputs["input_ids"][0].tolist()
        limit = self.limit(prompt, observation)
        constraint = self.legal_reply(observation, limit) if legal else None
        on_device = {key: self._on_device(value) for key, value in inputs.items()}
        if constraint and not self.samples:
            reply = write_alone(self.model, on_device, Draft(limit, self.stops, constraint))
            return self.answer(prompt, reply, limit, constrained=True)
        if constraint:
            arguments |= {"logits_processor": [ConstraintProcessor([constraint])], "eos_token_id": list(self.stops)}
        if self.samples:
            # Seeded by the prompt, so that a resumed or shared run draws what an unbroken one does.
            torch.manual_seed(zlib.crc32(repr([self.options.get("seed", 0), prompt]).encode()))
            arguments |= self._sampling
        arguments |= {"max_new_tokens": limit, "do_sample": self.samples, "num_beams": 1, "repetition_penalty": 1.0}
        output = self.model.generate(**on_device, **arguments)
        return self.answer(prompt, output[0, len(prompt) :].tolist(), limit, constrained=constraint is not None)

    def _on_device(self, tensor: Any) -> Any:
        return tensor.to(self.model.device, self.model.dtype if tensor.is_floating_point() else None)

    def answer(self, prompt: Sequence[int], reply: Sequence[int], limit: int, constrained: bool = False) -> Answer:
        """The tokens that were written, as text in which reasoning can be told from the answer.

        A reply that was held to legal answers has no reasoning, even where the prompt opened some.
        """
        # Other special tokens stay, since many models mark their reasoning with them.
        silent = {*self.stops, self.tokenizer.pad_token_id, self.tokenizer.bos_token_id}
        text = self.tokenizer.decode([token for token in reply if token not in silent], skip_special_tokens=False)
        if not constrained:
            text = self._opened_reasoning(prompt) + text
        return Answer(text, usage_of(len(prompt), len(reply), limit))

    def _opened_reasoning(self, prompt: Sequence[int]) -> str:
        """The marker with which the chat template began the model's reasoning, if it did."""
        marker = _LAST_MARKER.search(self.tokenizer.decode(prompt[-TAIL_TOKENS:], skip_special_tokens=False))
        if marker and not without_reasoning(f"{marker[0]}a thought"):
            return marker[0]
        return ""


def _template_options(name: str, options: ReplyOptions, chat_template: str) -> dict[str, Any]:
    """A local model's reasoning is set through its chat template: by degree, or on and off."""
    if "reasoning_effort" not in options:
        return {}
    variables = {"reasoning_effort": options["reasoning_effort"], "enable_thinking": asks_for_reasoning(options)}
    known = {variable: value for variable, value in variables.items() if variable in chat_template}
    if not known:
        remedy = "Leave it out, and give the model room to think with --set reply_tokens"
        raise UserError(f"{name} has no chat template that takes a reasoning_effort. {remedy}.")
    return known
