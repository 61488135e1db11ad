"""A model that runs here, through transformers."""

import re
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import torch
import transformers as hf
from PIL import Image
from transformers.image_utils import load_image

from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE
from pbp_eval.models.base import (
    INTERRUPTED,
    LABEL_TOKENS,
    PLAN_TOKENS,
    Incident,
    Model,
    ModelOptions,
    Reply,
    Request,
    parts_of,
)
from pbp_eval.models.checkpoints import load_pretrained, loading, weights_of
from pbp_eval.models.constraints import Constraint, ConstraintProcessor, LegalPlan, Speller
from pbp_eval.models.context_length import SHORTEN, context_of, room_for_reply
from pbp_eval.models.decoding import Decoder, Draft, write_alone
from pbp_eval.models.devices import accelerator
from pbp_metric.parsing.replies import without_reasoning

DEFAULT_BATCH_SIZE = 8
TAIL_TOKENS = 16  # of a prompt: enough for any marker that ends it
_LAST_MARKER = re.compile(r"(<\|channel\|>\w+<\|message\|>|[<\[◁][^\s<\[]+[>\]▷])\s*$")


class TransformersModel(Model):
    """A chat model from the Hub or a folder. Without options it is greedy, as the paper's top-k of 1 is.

    The weights are loaded at the first call. Calls that wait at the same time are decoded as one batch. For a model
    that has no chat template or processor, override `load`, `encode` and `count_tokens`.
    """

    foreign_options = ("concurrency", "retries")
    estimates_tokens = False

    def __init__(self, name: str, **options: Unpack[ModelOptions]) -> None:
        super().__init__(name, **options)
        with loading(name):
            self.config = hf.AutoConfig.from_pretrained(name)
            self.tokenizer = hf.AutoTokenizer.from_pretrained(name)
            self._weights = weights_of(name)
        self.device = accelerator().device
        own_dtype = self.config.dtype if self.device.type != "cpu" else None
        self.dtype: Any = self.options.get("dtype") or str(own_dtype or "float32").removeprefix("torch.")
        self.takes_images = type(self.config) in hf.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        # `top_p` alone asks for sampling too.
        self.samples = self.options.get("temperature", 1.0 if "top_p" in self.options else 0.0) > 0
        self._batches = not (self.samples or self.takes_images)
        self._batch_size = self.options.get("batch_size", DEFAULT_BATCH_SIZE) if self._batches else 1
        self.concurrency = 2 * self._batch_size if self._batches else 1  # the next batch gathers meanwhile
        self._waiting: deque[tuple[Request, Future[Reply]]] = deque()
        self._image_tokens: dict[tuple[int, int], int] = {}  # by size, beyond those of its placeholder
        self._worker = ThreadPoolExecutor(1)  # neither the network nor the tokenizer is safe in threads

    @property
    def settings(self) -> Mapping[str, Any]:
        limits = list(map(self.reply_tokens, (LABEL_TOKENS, PLAN_TOKENS)))
        settings: dict[str, Any] = self._weights | {
            "dtype": f"torch.{self.dtype}",
            "decoding": "greedy",
            "new_tokens": limits,
        }
        if self.samples:
            settings |= {"decoding": "sampling", "seed": 0, **self._sampling}
        return settings | self.reply_options

    @property
    def _sampling(self) -> dict[str, Any]:
        """A checkpoint's own defaults would otherwise apply, unrecorded."""
        return {name: self.options.get(name, 1.0) for name in ("temperature", "top_p")} | {"top_k": 0}

    def load(self) -> Any:
        """Returns the network whose `generate` writes the replies."""
        model_class = hf.AutoModelForImageTextToText if self.takes_images else hf.AutoModelForCausalLM
        return load_pretrained(model_class, self.name, self.dtype, config=self.config)

    @cached_property
    def network(self) -> Any:
        network = self.load()
        network.register_forward_pre_hook(_give_up_if_interrupted)
        return network

    def encode(self, request: Request) -> Mapping[str, Any]:
        """Returns the arguments of the network's `generate` for one prompt. They include its `input_ids`."""
        if request.images or (self.takes_images and not self.tokenizer.chat_template):
            return self._encode_with_images(request)
        options = self._template_options(self.tokenizer)
        encoded = self.tokenizer.apply_chat_template(list(request.messages), return_tensors="pt", **options)
        return {name: encoded[name] for name in ("input_ids", "attention_mask")}

    def _encode_with_images(self, request: Request) -> Any:
        images = list(map(_as_pil, request.images))
        return self._processor(**self._text_with_placeholders(request), images=images or None, return_tensors="pt")

    def _text_with_placeholders(self, request: Request) -> dict[str, Any]:
        chat = [
            message | {"content": [part if "text" in part else {"type": "image"} for part in parts_of(message)]}
            for message in request.messages
        ]
        prompt = self._processor.apply_chat_template(chat, **self._template_options(self._processor))
        has_bos = self.tokenizer.bos_token and prompt.startswith(self.tokenizer.bos_token)
        return {"text": prompt, "add_special_tokens": not has_bos}

    def count_tokens(self, request: Request) -> int:
        return self._worker.submit(self._count_tokens, request).result()

    def _count_tokens(self, request: Request) -> int:
        """Only one blank image of each size is processed."""
        if not request.images:
            return len(self.encode(request)["input_ids"][0])

        def unexpanded(request: Request) -> int:
            return len(self.tokenizer(**self._text_with_placeholders(request))["input_ids"])

        sizes = [(it if isinstance(it, Image.Image) else _as_pil(it)).size for it in request.images]
        for size in set(sizes) - set(self._image_tokens):
            blank = Request([{"role": "user", "content": [{"type": "image", "image": Image.new("RGB", size)}]}])
            self._image_tokens[size] = len(self.encode(blank)["input_ids"][0]) - unexpanded(blank)
        return unexpanded(request) + sum(self._image_tokens[size] for size in sizes)

    @cached_property
    def _processor(self) -> Any:
        if not self.takes_images:
            raise UserError(f"{self.name} takes no images. Choose an image-text model with --model.")
        with loading(self.name):
            if self.config.model_type != "smolvlm":
                return hf.AutoProcessor.from_pretrained(self.name)
            # SmolVLM's own processor needs torchvision for its video half, which we do not use. This is its other half.
            vision = self.config.vision_config
            size = {"longest_edge": vision.image_size}
            images = hf.Idefics3ImageProcessorPil.from_pretrained(self.name, do_image_splitting=False, size=size)
        tokens = (vision.image_size // vision.patch_size // self.config.scale_factor) ** 2
        return hf.Idefics3Processor(images, self.tokenizer, tokens, chat_template=self.tokenizer.chat_template)

    def _template_options(self, owner: Any) -> dict[str, Any]:
        """A local model's reasoning is set through its chat template: by degree, or on and off."""
        if not getattr(owner, "chat_template", None):
            raise UserError(f"{self.name} has no chat template. Choose an instruction-tuned model with --model.")
        if "reasoning_effort" not in self.options:
            return {"add_generation_prompt": True}
        variables = {"reasoning_effort": self.options["reasoning_effort"], "enable_thinking": self.asked_to_reason}
        known = {variable: value for variable, value in variables.items() if variable in str(owner.chat_template)}
        if not known:
            remedy = "Leave it out, and give the model room to think with --set reply_tokens"
            raise UserError(f"{self.name} has no chat template that takes a reasoning_effort. {remedy}.")
        return known | {"add_generation_prompt": True}

    def frame_tokens(self) -> float:
        """Returns how many tokens of a prompt one frame takes."""
        return self._measured_frame_tokens

    @cached_property
    def _measured_frame_tokens(self) -> int:
        blank = {"type": "image", "image": Image.new("RGB", (SIZE, SIZE))}
        one, two = (self.encode(Request([{"role": "user", "content": [blank] * count}])) for count in (1, 2))
        return len(two["input_ids"][0]) - len(one["input_ids"][0])

    def require_room_for(self, images: int) -> None:
        context = context_of(self.config)
        if images and (tokens := images * self.frame_tokens()) > context:
            raise UserError(f"{images} frames take {tokens:.0f} tokens, and {self.name} holds {context}. {SHORTEN}.")

    def complete(self, request: Request) -> Reply:
        reply: Future[Reply] = Future()
        self._waiting.append((request, reply))
        self._worker.submit(self._complete_next_batch)
        return reply.result()

    def _complete_next_batch(self) -> None:
        batch = [self._waiting.popleft() for _ in range(min(self._batch_size, len(self._waiting)))]
        try:
            replies = self._write([request for request, _ in batch]) if batch else []
        except BaseException as error:  # which each caller raises in its own thread
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), reply in zip(batch, replies, strict=True):
                future.set_result(reply)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _write(self, requests: Sequence[Request]) -> list[Reply]:
        inputs = list(map(self.encode, requests))
        prompts = [encoded["input_ids"][0].tolist() for encoded in inputs]
        drafts = list(map(self._draft, requests, prompts))
        if self._batches:
            self._decoder.decode(prompts, drafts)
        else:
            for request, encoded, draft in zip(requests, inputs, drafts, strict=True):
                self._write_alone(request, encoded, draft)
        return list(map(self._reply, prompts, drafts))

    def _draft(self, request: Request, prompt: Sequence[int]) -> Draft:
        wanted = self.reply_tokens(request.max_tokens)
        limit = room_for_reply(self.name, len(prompt), wanted, context_of(self.config))
        constraint: Constraint | None = None
        if request.choices:
            constraint = self._speller.one_of(request.choices)
        elif request.simulator:
            constraint = LegalPlan(request.simulator, self._speller, limit)
        return Draft(limit, self.stops(request), constraint)

    def stops(self, request: Request) -> set[int]:
        """Returns the tokens that end the reply to `request`."""
        stops = self.network.generation_config.eos_token_id
        return {self.tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])} - {None}

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.tokenizer, self.stops(Request([])))

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.network)

    def _write_alone(self, request: Request, inputs: Mapping[str, Any], draft: Draft) -> None:
        network, prompt = self.network, inputs["input_ids"][0].tolist()
        on_device = {
            name: tensor.to(network.device, network.dtype if tensor.is_floating_point() else None)
            for name, tensor in inputs.items()
        }
        if draft.constraint and not self.samples:
            write_alone(network, on_device, draft)
            return
        arguments = {"max_new_tokens": draft.limit, "eos_token_id": list(draft.stops), "do_sample": self.samples}
        if draft.constraint:
            arguments["logits_processor"] = [ConstraintProcessor([draft.constraint])]
        if self.samples:
            # Seeded by the prompt, so that a resumed or shared run draws what an unbroken one does.
            torch.manual_seed(zlib.crc32(repr([self.options.get("seed", 0), prompt]).encode(), request.draw))
            arguments |= self._sampling
        output = network.generate(**on_device, **arguments, num_beams=1, repetition_penalty=1.0)
        draft.tokens = output[0, len(prompt) :].tolist()

    def _reply(self, prompt: Sequence[int], draft: Draft) -> Reply:
        """Returns the tokens that were written, as text in which reasoning can be told from the answer."""
        # Other special tokens stay, since many models mark their reasoning with them.
        silent = {*draft.stops, self.tokenizer.pad_token_id, self.tokenizer.bos_token_id}
        written = [token for token in draft.tokens if token not in silent]
        text = self.tokenizer.decode(written, skip_special_tokens=False)
        if not draft.constraint:  # a constrained reply has no reasoning, even where the prompt opened some
            text = self._opened_reasoning(prompt) + text
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(draft.tokens)}
        return Reply(text, usage | {Incident.CUT_OFF: int(len(draft.tokens) >= draft.limit)})

    def _opened_reasoning(self, prompt: Sequence[int]) -> str:
        """Returns the marker with which the chat template began the model's reasoning, if it did."""
        marker = _LAST_MARKER.search(self.tokenizer.decode(prompt[-TAIL_TOKENS:], skip_special_tokens=False))
        return marker[0] if marker and not without_reasoning(f"{marker[0]}a thought") else ""


def _give_up_if_interrupted(network: Any, inputs: Any) -> None:
    if INTERRUPTED.is_set():
        raise KeyboardInterrupt


def _as_pil(image: Any) -> Any:
    return load_image(Image.fromarray(image) if isinstance(image, np.ndarray) else image)
