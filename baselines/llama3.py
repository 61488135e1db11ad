"""Any Hugging Face chat model, reading the demonstrations' actions as text."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import torch
from pydantic import PositiveInt
from transformers import AutoModelForCausalLM, AutoTokenizer

from pbp_cli.run import main
from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.models.checkpoints import Dtype, describe, load_weights, loading
from pbp_eval.models.constraints import Constraint
from pbp_eval.models.decoding import Decoder
from pbp_eval.models.hf_model import ReplyWriter
from pbp_eval.protocol.answering import Answer, PromptedBaseline, ReplyOptions
from pbp_eval.protocol.dialogue import PromptStyle, messages_for
from pbp_eval.protocol.prompts import DIALOGUE_HASH

LEGAL_PROMPT_STYLE: PromptStyle = "turns"  # chosen on `validation`: see docs/results.md


class Llama3(PromptedBaseline):
    """A local chat model. `restrict` holds it to the labels where one is asked for, and `legal` to legal steps."""

    def __init__(
        self,
        model: str = "meta-llama/Meta-Llama-3-8B-Instruct",
        restrict: bool = False,
        batch_size: PositiveInt = 8,
        legal: bool = False,
        prompt: PromptStyle | None = None,
        dtype: Dtype | None = None,
        retrieve: PositiveInt | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.retriever = WordRetriever(retrieve)
        self.restrict = restrict
        self.legal = legal
        self.prompt_style = prompt or (LEGAL_PROMPT_STYLE if legal else "paper")
        self.batch_size = self.games_at_once = batch_size
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        if not self.tokenizer.chat_template:
            raise UserError(f"{model} has no chat template. Choose an instruction-tuned model with --model.")
        self.model = load_weights(AutoModelForCausalLM, model, dtype)
        self.writer = ReplyWriter(model, self.model, self.tokenizer, options, self.tokenizer.chat_template)
        if restrict and self.writer.samples:
            raise UserError("restrict=true decodes greedily. Leave it out, or leave out temperature and top_p.")
        self.decoder = Decoder(self.model, self.writer.stops)
        self.pbp_settings = describe(model, self.model) | self.writer.settings | {"restrict": restrict}
        self.pbp_settings |= self.retriever.settings
        if legal or self.prompt_style != "paper":
            self.pbp_settings |= {"legal": legal, "prompt": self.prompt_style, "dialogue": DIALOGUE_HASH}

    def tokens(self, observation: Observation) -> list[int]:
        chat = messages_for(self.retriever.narrow(observation), self.prompt_style)
        encoded = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, **self.writer.template_options)
        return list(encoded["input_ids"])

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        if self.writer.samples:
            return enumerate(map(self._sampled_answer, observations))
        return enumerate(self._greedy_answers(observations))

    def _sampled_answer(self, observation: Observation) -> Answer:
        prompt = torch.tensor([self.tokens(observation)])
        inputs = {"input_ids": prompt, "attention_mask": torch.ones_like(prompt)}
        return self.writer.generate(inputs, observation, self.legal, eos_token_id=list(self.writer.stops))

    def _greedy_answers(self, observations: Sequence[Observation]) -> Iterator[Answer]:
        prompts = [self.tokens(observation) for observation in observations]
        limits = list(map(self.writer.limit, prompts, observations))
        for start in range(0, len(prompts), self.batch_size):
            batch = slice(start, start + self.batch_size)
            constraints = list(map(self._constraint, observations[batch], limits[batch]))
            replies = self.decoder.decode(prompts[batch], limits[batch], constraints)
            for prompt, reply, limit, held in zip(prompts[batch], replies, limits[batch], constraints, strict=True):
                yield self.writer.answer(prompt, reply, limit, constrained=held is not None)

    def _constraint(self, observation: Observation, limit: int) -> Constraint | None:
        if self.restrict and observation.choices:
            return self.writer.speller.one_of(observation.choices)
        return self.writer.legal_reply(observation, limit) if self.legal else None


if __name__ == "__main__":
    main("llama3")
