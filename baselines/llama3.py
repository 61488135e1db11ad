"""Any Hugging Face chat model, reading the demonstrations' actions as text."""

from collections.abc import Iterator, Sequence

from pydantic import PositiveInt
from transformers import AutoModelForCausalLM, AutoTokenizer

from baselines.backends.checkpoints import context_of, describe, load_weights, loading, stop_tokens
from baselines.backends.command import main
from baselines.backends.decoding import Decoder
from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_eval.protocol.answering import Answer, Baseline, reply_tokens, room_for_reply, usage_of
from pbp_eval.protocol.prompting import prompt_for


class Llama3(Baseline):
    """A local chat model. With `restrict`, it can write nothing but a label where one is asked for."""

    def __init__(
        self, model: str = "meta-llama/Meta-Llama-3-8B-Instruct", restrict: bool = False, batch_size: PositiveInt = 8
    ) -> None:
        self.name, self.restrict, self.batch_size = model, restrict, batch_size
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        if not self.tokenizer.chat_template:
            raise UserError(f"{model} has no chat template. Choose an instruction-tuned model with --model.")
        self.model = load_weights(AutoModelForCausalLM, model)
        self.decoder = Decoder(self.model, stop_tokens(self.model, self.tokenizer))
        self.pbp_settings = describe(model, self.model) | {"restrict": restrict}

    def tokens(self, observation: Observation) -> list[int]:
        chat = [{"role": "user", "content": prompt_for(observation)}]
        return list(self.tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"])

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        prompts, wanted = [self.tokens(observation) for observation in observations], reply_tokens(observations[0])
        limits = [room_for_reply(self.name, len(prompt), wanted, context_of(self.model)) for prompt in prompts]
        labels, end = observations[0].choices if self.restrict else None, self.tokenizer.eos_token_id
        allowed = [[*self.tokenizer.encode(x, add_special_tokens=False), end] for x in labels] if labels else None
        for start in range(0, len(prompts), self.batch_size):
            batch = slice(start, start + self.batch_size)
            for index, reply in enumerate(self.decoder.decode(prompts[batch], limits[batch], allowed), start):
                text = self.tokenizer.decode(reply, skip_special_tokens=True)
                yield index, Answer(text, usage_of(len(prompts[index]), len(reply), limits[index]))


if __name__ == "__main__":
    main("llama3")
