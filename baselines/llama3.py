"""Any Hugging Face chat model, reading the demonstrations' actions as text."""

from transformers import AutoModelForCausalLM, AutoTokenizer

from baselines.checkpoints import load_weights, loading, require_fit
from baselines.command import main
from baselines.prompting import PROMPTS_HASH, prompt_for
from pbp_core import Observation
from pbp_core.errors import UserError

LABEL_TOKENS = 48
PLAN_TOKENS = 1024


class Llama3:
    def __init__(self, model: str = "meta-llama/Meta-Llama-3-8B-Instruct") -> None:
        self.name = model
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        if not self.tokenizer.chat_template:
            raise UserError(f"{model} has no chat template. Choose an instruction-tuned model with --model.")
        self.model = load_weights(AutoModelForCausalLM, model)
        self.pbp_settings = {"checkpoint": model, "prompts": PROMPTS_HASH, "new_tokens": [LABEL_TOKENS, PLAN_TOKENS]}

    def predict_preference(self, observation: Observation) -> str:
        return self._reply(prompt_for(observation), LABEL_TOKENS)

    def plan(self, observation: Observation) -> str:
        return self._reply(prompt_for(observation), PLAN_TOKENS)

    def _reply(self, prompt: str, tokens: int) -> str:
        chat = [{"role": "user", "content": prompt}]
        inputs = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        length = inputs["input_ids"].shape[1]
        require_fit(self.name, length, tokens, self.model.config.max_position_embeddings)
        # The paper samples with top-k 1, which is greedy decoding.
        output = self.model.generate(**inputs.to(self.model.device), max_new_tokens=tokens, do_sample=False)
        return str(self.tokenizer.decode(output[0, length:], skip_special_tokens=True))


if __name__ == "__main__":
    main("llama3")
