"""Any Hugging Face image-text chat model. Each video is a run of images, at its place in the prompt."""

from functools import cached_property
from typing import Any, Unpack

import numpy as np
from PIL import Image
from pydantic import PositiveInt
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from pbp_cli.run import main
from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_core.support.media import EVEN, SIZE, Sampling
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.models.checkpoints import Dtype, describe, load_weights, loading
from pbp_eval.models.context_length import SHORTEN, context_of
from pbp_eval.models.hf_model import ReplyWriter
from pbp_eval.protocol.answering import Answer, PromptedBaseline, ReplyOptions, UnbatchedBaseline
from pbp_eval.protocol.prompts import interleaved, with_present_picture


class Vlm(UnbatchedBaseline, PromptedBaseline):
    """A local chat model that takes images. It sees `frames` frames of each video. `legal` holds it to legal steps."""

    modality = "video"

    def __init__(
        self,
        model: str = "HuggingFaceTB/SmolVLM2-2.2B-Instruct",
        frames: PositiveInt = 8,
        legal: bool = False,
        dtype: Dtype | None = None,
        sampling: Sampling = EVEN,
        retrieve: PositiveInt | None = None,
        retriever: str | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.retriever = FrameRetriever(retrieve, retriever, sampling)
        self.frames = frames
        self.sampling = sampling
        self.legal = legal
        with loading(model):
            self.processor = _processor(model)
        if not getattr(self.processor, "chat_template", None):
            raise UserError(f"{model} has no chat template. Choose an instruction-tuned model with --model.")
        self.model = load_weights(AutoModelForImageTextToText, model, dtype)
        self.writer = ReplyWriter(model, self.model, self.processor.tokenizer, options, self.processor.chat_template)
        self.pbp_settings = describe(model, self.model) | self.writer.settings
        self.pbp_settings |= {"frames": frames, "sampling": sampling} | self.retriever.settings

    def inputs(self, observation: Observation) -> Any:
        texts, videos = interleaved(self.retriever.narrow(observation))
        self._require_room_for(len(videos) * self.frames)
        pieces: list[Any] = []  # texts and frames
        for text, video in zip(texts[:-1], videos, strict=True):
            pieces += [text, *video.frames(self.frames, sampling=self.sampling)]
        pieces += with_present_picture(observation, texts[-1])
        return self._encode(pieces)

    def _require_room_for(self, frames: int) -> None:
        """A long history would take minutes to draw and gigabytes to hold, only to be refused."""
        context = context_of(self.model.config)
        if frames and frames * self._frame_tokens > context:
            cause = f"{frames} frames take {frames * self._frame_tokens} tokens, and {self.writer.name} holds {context}"
            raise UserError(f"{cause}. {SHORTEN}.")

    @cached_property
    def _frame_tokens(self) -> int:
        blank = np.zeros((SIZE, SIZE, 3), np.uint8)
        with_one, with_two = (self._encode([blank] * count)["input_ids"][0] for count in (1, 2))
        return len(with_two) - len(with_one)

    def _encode(self, pieces: list[Any]) -> Any:
        content = [{"type": "text", "text": piece} if isinstance(piece, str) else {"type": "image"} for piece in pieces]
        chat = [{"role": "user", "content": content}]
        prompt = self.processor.apply_chat_template(chat, add_generation_prompt=True, **self.writer.template_options)
        images = [Image.fromarray(piece) for piece in pieces if not isinstance(piece, str)]
        bos = self.processor.tokenizer.bos_token
        has_bos = bos and prompt.startswith(bos)
        return self.processor(text=prompt, images=images or None, return_tensors="pt", add_special_tokens=not has_bos)

    def answer(self, observation: Observation) -> Answer:
        return self.writer.generate(self.inputs(observation), observation, self.legal)


def _processor(model: str) -> Any:
    config = AutoConfig.from_pretrained(model)
    if config.model_type != "smolvlm":
        return AutoProcessor.from_pretrained(model)
    # SmolVLM's own processor needs torchvision for its video half, which we do not use. This is its image half.
    from transformers import Idefics3ImageProcessorPil, Idefics3Processor

    vision = config.vision_config
    tokenizer = AutoTokenizer.from_pretrained(model)
    size = {"longest_edge": vision.image_size}
    images = Idefics3ImageProcessorPil.from_pretrained(model, do_image_splitting=False, size=size)
    tokens = (vision.image_size // vision.patch_size // config.scale_factor) ** 2
    return Idefics3Processor(images, tokenizer, tokens, chat_template=tokenizer.chat_template)


if __name__ == "__main__":
    main("vlm")
