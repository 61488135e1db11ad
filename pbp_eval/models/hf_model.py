"""A model that runs here, through transformers."""

import time
import zlib
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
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
    REASONING_TOKENS,
    Incident,
    Model,
    ModelOptions,
    Reply,
    Request,
)
from pbp_eval.models.chat_template import ChatTemplate, ReplyFormat, Thought, closing_of, opens_reasoning
from pbp_eval.models.checkpoints import base_of, file_of, load_pretrained, loading, weights_of
from pbp_eval.models.constraints import ConstrainedReply, LegalPlan, Speller, one_of
from pbp_eval.models.context_length import SHORTEN, PromptTooLongError, context_of, room_for_reply
from pbp_eval.models.decoding import Decoder, Draft, likeliest, sampler, write_alone
from pbp_eval.models.devices import process_state
from pbp_eval.models.packed_attention import can_pack
from pbp_metric.parsing.replies import without_reasoning

DEFAULT_BATCH_SIZE = 8
GATHERING_SECONDS = 0.5
# A model whose template shows no reasoning is asked this once, to see whether its reply begins with some.
PROBE = Request([{"role": "user", "content": "In which order should I do my three chores today, and why?"}], 8)


class TransformersModel(Model):
    """A chat model from the Hub or a folder, which runs here. It needs the `models` extra.

    The weights are loaded at the first call, and a single process spreads them over all the GPUs that it sees. For a
    LoRA adapter, a run records the weights of both the adapter and its `base`. Some processors, such as Qwen2-VL's,
    need torchvision.

    The beginning that prompts share is read once, and calls that wait at the same time are decoded as one batch,
    without padding. Models with images, sliding windows, recurrent layers or length-dependent RoPE go one prompt at a
    time.

    A constraint begins where the chat template has an answer begin. A model that thinks, as its template or its reply
    to one short question shows, may finish thinking first. If it runs out of room it is led on to its answer, and the
    reply counts as cut off. A template that tells the date always tells 1 January 2025. One that takes no system turn
    gets that text at the start of the first request.

    For a model that has no chat template or processor, override `load`, `encode` and `count_tokens`, and set
    `answer_prefix`, as `baselines/eilev.py` does.

    Attributes:
        answer_prefix: What stands between a prompt of your own `encode` and its answer, such as a space.
    """

    foreign_options = ("concurrency", "retries")
    estimates_tokens = False
    answer_prefix: str | None = None

    def __init__(self, name: str, **options: Unpack[ModelOptions]) -> None:
        super().__init__(name, **options)
        with loading(name):
            self.base = base_of(name)  # which is another checkpoint for a LoRA adapter
        with loading(self.base if self.base == name else f"{self.base}, the base of {name}"):
            self.config = hf.AutoConfig.from_pretrained(self.base)
            self.tokenizer = hf.AutoTokenizer.from_pretrained(self._holder_of("tokenizer_config.json"))
            self._weights = weights_of(name)
        self.device = process_state().device
        own_dtype = self.config.dtype if self.device.type != "cpu" else None
        self.dtype: Any = self.options.get("dtype") or str(own_dtype or "float32").removeprefix("torch.")
        self.takes_images = type(self.config) in hf.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        # `top_p` alone asks for sampling too.
        self.samples = self.options.get("temperature", 1.0 if "top_p" in self.options else 0.0) > 0
        self._batch_size = 1 if self.takes_images else self.options.get("batch_size", DEFAULT_BATCH_SIZE)
        self.concurrency = 1 if self.takes_images else 2 * self._batch_size  # the next batch gathers meanwhile
        self._waiting: deque[tuple[Request, Future[Reply]]] = deque()
        self._callers = 0  # in the last batch, or waiting for it to end
        self._image_tokens: dict[tuple[int, int], int] = {}  # by size, beyond those of its placeholder
        self._worker = ThreadPoolExecutor(1)  # neither the network nor the tokenizer is safe in threads

    def _holder_of(self, *files: str) -> str:
        """An adapter need not come with a tokenizer or a processor."""
        return self.name if self.base == self.name or any(file_of(self.name, file) for file in files) else self.base

    @property
    def settings(self) -> Mapping[str, Any]:
        limits = list(map(self.reply_tokens, (LABEL_TOKENS, PLAN_TOKENS)))
        settings: dict[str, Any] = self._weights | {
            "dtype": f"torch.{self.dtype}",
            "decoding": "greedy",
            "new_tokens": limits,
        }
        if self._reply_format(PROBE).thought:
            settings["new_tokens_with_reasoning"] = self.options.get("reply_tokens", REASONING_TOKENS)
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
        return load_pretrained(model_class, self.name, self.dtype, span_gpus=True, config=self.config)

    @cached_property
    def network(self) -> Any:
        network = self.load()
        network.register_forward_pre_hook(_give_up_if_interrupted)
        return network

    def encode(self, request: Request) -> Mapping[str, Any]:
        """Returns the arguments of the network's `generate` for one prompt. They include its `input_ids`."""
        if request.images or self._needs_processor:
            images = list(map(_as_pil, request.images))
            text = self._text_with_placeholders(request)
            return dict(self.processor(**text, images=images or None, return_tensors="pt"))
        encoded = self._text_template.apply(request.messages, return_tensors="pt")
        return {name: encoded[name] for name in ("input_ids", "attention_mask")}

    def _text_with_placeholders(self, request: Request) -> dict[str, Any]:
        prompt = self._image_template.apply(request.messages, tokenize=False)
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
    def processor(self) -> Any:
        """What turns text and images into the network's inputs. Train with this one, to train on what a run sends."""
        if not self.takes_images:
            raise UserError(f"{self.name} takes no images. Choose an image-text model with --model.")
        with loading(self.name):
            source = self._holder_of("processor_config.json", "preprocessor_config.json")
            if self.config.model_type != "smolvlm":
                return hf.AutoProcessor.from_pretrained(source)
            # SmolVLM's own processor needs torchvision for its video half, which we do not use. This is its other half.
            vision = self.config.vision_config
            size = {"longest_edge": vision.image_size}
            images = hf.Idefics3ImageProcessorPil.from_pretrained(source, do_image_splitting=False, size=size)
        tokens = (vision.image_size // vision.patch_size // self.config.scale_factor) ** 2
        return hf.Idefics3Processor(images, self.tokenizer, tokens, chat_template=self.tokenizer.chat_template)

    @property
    def _needs_processor(self) -> bool:
        return self.takes_images and not self.tokenizer.chat_template

    @cached_property
    def _text_template(self) -> ChatTemplate:
        return self._template_of(self.tokenizer)

    @cached_property
    def _image_template(self) -> ChatTemplate:
        return self._template_of(self.processor)

    def _template_of(self, owner: Any) -> ChatTemplate:
        """A local model's reasoning is set through its chat template: by degree, or on and off."""
        if not (source := getattr(owner, "chat_template", None)):
            raise UserError(f"{self.name} has no chat template. Choose an instruction-tuned model with --model.")
        variables = {}
        if effort := self.options.get("reasoning_effort"):
            known = {"reasoning_effort": effort, "reasoning_strength": effort, "enable_thinking": self.asked_to_reason}
            variables = {variable: value for variable, value in known.items() if variable in str(source)}
            if not variables:
                remedy = "Leave it out: a model that thinks by itself gets room to"
                raise UserError(f"{self.name} has no chat template that takes a reasoning_effort. {remedy}.")
        return ChatTemplate(self.name, self.tokenizer, source, variables)

    def _reply_format(self, request: Request) -> ReplyFormat:
        if self.answer_prefix is not None or not (self.tokenizer.chat_template or self.takes_images):
            return ReplyFormat(":", self.answer_prefix or "", declines_thought=True)
        template = self._image_template if request.images or self._needs_processor else self._text_template
        return template.reply_format(request.messages)

    def frame_tokens(self) -> float:
        """Returns how many tokens of a prompt one frame takes."""
        return self._measured_frame_tokens

    @cached_property
    def _measured_frame_tokens(self) -> int:
        blank = {"type": "image", "image": Image.new("RGB", (SIZE, SIZE))}
        one, two = (self.encode(Request([{"role": "user", "content": [blank] * count}])) for count in (1, 2))
        return len(two["input_ids"][0]) - len(one["input_ids"][0])

    @property
    def context(self) -> int:
        return context_of(self.config)

    def require_room_for(self, images: int) -> None:
        if images and (tokens := images * self.frame_tokens()) > (context := self.context):
            cause = f"{images} frames take {tokens:.0f} tokens, and {self.name} holds {context}"
            raise PromptTooLongError(f"{cause}. {SHORTEN}.")

    def complete(self, request: Request) -> Reply:
        reply: Future[Reply] = Future()
        self._waiting.append((request, reply))
        self._worker.submit(self._complete_next_batch)
        return reply.result()

    def _complete_next_batch(self) -> None:
        # The callers of the last batch may be about to ask again. Without them, two stays would take turns for ever.
        deadline = time.monotonic() + GATHERING_SECONDS
        while 0 < len(self._waiting) < min(self._callers, self._batch_size) and time.monotonic() < deadline:
            time.sleep(0.005)
        batch = [self._waiting.popleft() for _ in range(min(self._batch_size, len(self._waiting)))]
        if not batch:
            return
        try:
            with torch.inference_mode():
                self._write(batch)
        except BaseException as error:  # which each caller raises in its own thread
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)

    def _write(self, batch: Sequence[tuple[Request, Future[Reply]]]) -> None:
        """Gives each request its reply or its own error."""
        begun = []
        for request, future in batch:
            try:
                inputs = self.encode(request)
                begun.append((request, future, inputs, self._draft(request, inputs["input_ids"][0].tolist())))
            except Exception as error:
                future.set_exception(error)
        if begun and not self.takes_images and can_pack(self.network):
            prompts = [inputs["input_ids"][0].tolist() for *_, inputs, _ in begun]
            self._decoder.decode(prompts, [draft for *_, draft in begun])
            self._callers = len(batch) + len(self._waiting)
        for request, future, inputs, draft in begun:
            if not draft.is_finished:
                with draft.keeping_errors():
                    self._write_alone(inputs, draft)
            if draft.error:
                future.set_exception(draft.error)
            else:
                future.set_result(self._reply(request, len(inputs["input_ids"][0]), draft))

    def _draft(self, request: Request, prompt: Sequence[int]) -> Draft:
        limit = room_for_reply(self.name, len(prompt), self.reply_tokens(request.max_tokens), self.context)
        # A reply that thinks gets more, unless the user has set a limit.
        room = max(limit, min(self.options.get("reply_tokens", REASONING_TOKENS), self.context - len(prompt)))
        form = self._reply_format(request)
        pick: Callable[[Any], int] = likeliest
        if self.samples:
            # Seeded by the prompt, so that a resumed or shared run draws what an unbroken one does.
            seed = zlib.crc32(repr([self.options.get("seed", 0), prompt]).encode(), request.draw)
            pick = sampler(self._sampling["temperature"], self._sampling["top_p"], seed)
        if not (request.choices or request.simulator):

            def thinks(tokens: Sequence[int]) -> bool:
                text = form.marked(self._text_of(tokens, ()))
                return without_reasoning(text) != text.strip()

            return Draft(limit, self.stops(request), pick=pick, room=room, thinks=thinks)
        if self.options.get("reasoning_effort") == "none":
            form = replace(form, thought=None)
        elif not (form.thought or form.declines_thought):
            form = replace(form, thought=self._own_thought)
        speller = self._speller
        answer = (
            partial(one_of, request.choices, speller)
            if request.choices
            else partial(LegalPlan, request.simulator, speller)
        )
        answer_tokens = request.max_tokens if form.thought else self.options.get("reply_tokens", request.max_tokens)
        constraint = ConstrainedReply(answer, speller, form, answer_tokens, room, request.answer_tag)
        return Draft(room, speller.stops, constraint, pick)

    @cached_property
    def _own_thought(self) -> Thought | None:
        """How the model thinks by itself, if it does, though its template shows nothing of it."""
        draft = Draft(PROBE.max_tokens, self.stops(PROBE))
        self._write_alone(self.encode(PROBE), draft)
        beginnings = (self._text_of(draft.tokens[:count], draft.stops) for count in range(1, len(draft.tokens) + 1))
        opening = next(filter(opens_reasoning, beginnings), None)
        return Thought(opening, closing_of(opening, self.tokenizer)) if opening else None

    def stops(self, request: Request) -> set[int]:
        """Returns the tokens that end the reply to `request`."""
        stops = self.network.generation_config.eos_token_id
        return {self.tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])} - {None}

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.tokenizer, self.stops(PROBE))

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.network)

    def _write_alone(self, inputs: Mapping[str, Any], draft: Draft) -> None:
        network = self.network
        on_device = {
            name: tensor.to(network.device, network.dtype if tensor.is_floating_point() else None)
            for name, tensor in inputs.items()
        }
        write_alone(network, on_device, draft)

    def _reply(self, request: Request, prompt_tokens: int, draft: Draft) -> Reply:
        if draft.constraint:
            text, was_cut = draft.constraint.text, draft.constraint.was_cut or not draft.has_ended
        else:
            text = self._reply_format(request).marked(self._text_of(draft.tokens, draft.stops))
            was_cut = not draft.has_ended
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(draft.tokens)}
        return Reply(text, usage | {Incident.CUT_OFF: int(was_cut)})

    def _text_of(self, tokens: Sequence[int], stops: Collection[int]) -> str:
        """Other special tokens stay, since many models mark their reasoning with them."""
        silent = {*stops, self.tokenizer.pad_token_id, self.tokenizer.bos_token_id}
        return str(self.tokenizer.decode([it for it in tokens if it not in silent], skip_special_tokens=False))


def _give_up_if_interrupted(network: Any, inputs: Any) -> None:
    if INTERRUPTED.is_set():
        raise KeyboardInterrupt


def _as_pil(image: Any) -> Any:
    return load_image(Image.fromarray(image) if isinstance(image, np.ndarray) else image)
