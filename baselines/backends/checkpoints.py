"""Loading a Hugging Face checkpoint, and getting a reply from it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from pbp_core.support.errors import UserError
from pbp_eval.protocol.answering import LABEL_TOKENS, PLAN_TOKENS, Answer, room_for_reply, usage_of
from pbp_eval.protocol.prompting import PROMPTS_HASH
from pbp_eval.runs.ranks import accelerator


@contextmanager
def loading(model: str) -> Iterator[None]:
    """transformers reports a refusal as a connection problem, so look for the HTTP status behind it."""
    try:
        yield
    except (OSError, ValueError) as error:
        status = next(_statuses(error), None)
        if status in (401, 403):
            cause = "it is gated, private or misspelt. Request access on its Hub page, then run `hf auth login`"
        elif status == 404:
            cause = "the Hub has no such model. Check the spelling"
        else:
            cause = f"{str(error).splitlines()[0].rstrip('.')}. Check the name, and your connection"
        raise UserError(f"Cannot load {model}: {cause}, or choose another with --model.") from None


def _statuses(error: BaseException | None) -> Iterator[int]:
    while error:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            yield status
        error = error.__cause__ or error.__context__


def load_weights(model_class: Any, model: str) -> Any:
    device = accelerator().device
    # On a CPU, bfloat16 is about five times slower than float32.
    dtype = torch.float32 if device.type == "cpu" else "auto"
    with loading(model):
        return model_class.from_pretrained(model, dtype=dtype).to(device).eval()


def describe(name: str, model: Any) -> dict[str, Any]:
    """The paper samples with top-k 1, which is greedy decoding."""
    loaded = {"checkpoint": name, "commit": getattr(model.config, "_commit_hash", None), "dtype": str(model.dtype)}
    return loaded | {"prompts": PROMPTS_HASH, "decoding": "greedy", "new_tokens": [LABEL_TOKENS, PLAN_TOKENS]}


def context_of(model: Any) -> int:
    config = model.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    return int(config.max_position_embeddings * (rope["factor"] if rope.get("rope_type") == "linear" else 1))


def stop_tokens(model: Any, tokenizer: Any) -> set[int]:
    stops = model.generation_config.eos_token_id
    return {tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])} - {None}


def generate_reply(
    name: str, model: Any, tokenizer: Any, inputs: Mapping[str, Any], wanted: int, **options: Any
) -> Answer:
    """The greedy reply to one prompt."""
    length = inputs["input_ids"].shape[1]
    limit = room_for_reply(name, length, wanted, context_of(model))
    moved = {
        key: value.to(model.device, model.dtype if value.is_floating_point() else None) for key, value in inputs.items()
    }
    output = model.generate(
        **moved, max_new_tokens=limit, do_sample=False, num_beams=1, repetition_penalty=1.0, **options
    )
    reply = output[0, length:]
    return Answer(tokenizer.decode(reply, skip_special_tokens=True), usage_of(length, len(reply), limit))
