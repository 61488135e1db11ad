"""Any Hugging Face chat model, reading the demonstrations' actions as text."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import torch
from pydantic import PositiveInt
from transformers import AutoModelForCausalLM, AutoTokenizer

from baselines.backends.checkpoints import describe, load_weights, loading
from baselines.backends.command import main
from baselines.backends.decoding import Decoder
from baselines.backends.writing import ReplyWriter
from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.protocol.answering import Answer, Baseline, ReplyOptions
from pbp_eval.protocol.prompting import prompt_for


class Llama3(Baseline):
    """A local chat model. With `restrict`, it can write nothing but a label where one is asked for."""

    def __init__(
        self,
        model: str = "meta-llama/Meta-Llama-3-8B-Instruct",
        restrict: bool = False,
        batch_size: PositiveInt = 8,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.restrict = restrict
        self.batch_size = batch_size
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        if not self.tokenizer.chat_template:
            raise UserError(f"{model} has no chat template. Choose an instruction-tuned model with --model.")
        self.model = load_weights(AutoModelForCausalLM, model)
        self.writer = ReplyWriter(model, self.model, self.tokenizer, options, self.tokenizer.chat_template)
        if restrict and self.writer.samples:
            raise UserError("restrict=true decodes greedily. Leave it out, or leave out temperature and top_p.")
        self.decoder = Decoder(self.model, self.writer.stops)
        self.pbp_settings = describe(model, self.model) | self.writer.settings | {"restrict": restrict}

    def tokens(self, observation: Observation) -> list[int]:
        chat = [{"role": "user", "content": prompt_for(observation)}]
        encoded = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, **self.writer.template_options)
        return list(encoded["input_ids"])

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        if self.writer.samples:
            return enumerate(map(self._sampled_answer, observations))
        return enumerate(self._greedy_answers(observations))

    def _sampled_answer(self, observation: Observation) -> Answer:
        prompt = torch.tensor([self.tokens(observation)])
        inputs = {"input_ids": prompt, "attention_mask": torch.ones_like(prompt)}
        return self.writer.generate(inputs, observation, eos_token_id=list(self.writer.stops))

    def _greedy_answers(self, observations: Sequence[Observation]) -> Iterator[Answer]:
        prompts = [self.tokens(observation) for observation in observations]
        limits = list(map(self.writer.limit, prompts, observations))
        allowed = self._allowed_replies(observations[0])
        for start in range(0, len(prompts), self.batch_size):
            batch = slice(start, start + self.batch_size)
            replies = self.decoder.decode(prompts[batch], limits[batch], allowed)
            for prompt, reply, limit in zip(prompts[batch], replies, limits[batch], strict=True):
                yield self.writer.answer(prompt, reply, limit, may_reason=allowed is None)

    def _allowed_replies(self, observation: Observation) -> list[list[int]] | None:
        """The tokens of each label, if the model may write nothing else."""
        if not self.restrict or not observation.choices:
            return None
        end = self.tokenizer.eos_token_id
        return [[*self.tokenizer.encode(label, add_special_tokens=False), end] for label in observation.choices]


if __name__ == "__main__":
    main("llama3")
