"""LLaVA-NeXT-Video, with each video at its place in the prompt."""

from math import ceil
from typing import Any, Unpack

import torch
from pydantic import PositiveInt
from transformers import (
    AutoTokenizer,
    CLIPImageProcessorPil,
    LlavaNextVideoConfig,
    LlavaNextVideoForConditionalGeneration,
)

from pbp_cli.run import main
from pbp_core import Observation
from pbp_core.support.media import EVEN, Sampling
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.models.checkpoints import describe, load_weights, loading
from pbp_eval.models.context_length import context_of
from pbp_eval.models.hf_model import ReplyWriter
from pbp_eval.protocol.answering import Answer, ReplyOptions, UnbatchedBaseline
from pbp_eval.protocol.prompts import interleaved

TEXT_TOKENS = 1000  # what the model's own demo allows for, beside the frames


class LlavaNext(UnbatchedBaseline):
    """A LLaVA-NeXT-Video model. The videos share the paper's 32 `frames`: it could not hold 32 of each."""

    modality = "video"

    def __init__(
        self,
        model: str = "llava-hf/LLaVA-NeXT-Video-7B-DPO-hf",
        frames: PositiveInt = 32,
        sampling: Sampling = EVEN,
        retrieve: PositiveInt | None = None,
        retriever: str | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        self.retriever = FrameRetriever(retrieve, retriever, sampling)
        self.frames = frames
        self.sampling = sampling
        with loading(model):
            config = LlavaNextVideoConfig.from_pretrained(model)
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        size = config.vision_config.image_size
        # The checkpoint's video processor needs torchvision, and does to each frame what CLIP's does.
        self.image_processor = CLIPImageProcessorPil(
            size={"shortest_edge": size}, crop_size={"height": size, "width": size}
        )
        self.frame_tokens = (size // config.vision_config.patch_size // config.spatial_pool_stride) ** 2
        scaling = _missing_rope_scaling(config.text_config, frames * self.frame_tokens + TEXT_TOKENS)
        config.text_config.rope_parameters |= scaling
        self.model = load_weights(LlavaNextVideoForConditionalGeneration, model, config=config)
        self.writer = ReplyWriter(model, self.model, self.tokenizer, options)
        self.pbp_settings = describe(model, self.model) | self.writer.settings
        self.pbp_settings |= {"frames": frames, "sampling": sampling} | self.retriever.settings
        if scaling:
            self.pbp_settings |= {"rope_scaling": scaling}

    def inputs(self, observation: Observation) -> dict[str, Any]:
        texts, videos = interleaved(self.retriever.narrow(observation))
        frames_each = max(1, self.frames // max(1, len(videos)))
        placeholder = self.tokenizer.convert_ids_to_tokens(self.model.config.video_token_index)
        prompt = f"USER: {(placeholder * frames_each * self.frame_tokens).join(texts)} ASSISTANT:"
        inputs = dict(self.tokenizer(prompt, return_tensors="pt", return_token_type_ids=False))
        self.writer.limit(inputs["input_ids"][0], observation)  # refuse before any frame is drawn
        if videos:
            sampled = [video.frames(frames_each, sampling=self.sampling) for video in videos]
            clips = [self.image_processor(list(frames), return_tensors="pt").pixel_values for frames in sampled]
            inputs["pixel_values_videos"] = torch.stack(clips)
        return inputs

    def answer(self, observation: Observation) -> Answer:
        return self.writer.generate(self.inputs(observation), observation)


def _missing_rope_scaling(text_config: Any, tokens: int) -> dict[str, Any]:
    """The linear scaling that lets a model hold `tokens`, if it needs one and its config has none."""
    context = context_of(text_config)
    if tokens <= context or text_config.rope_parameters.get("rope_type", "default") != "default":
        return {}
    # transformers' converter wrote the factor outside the RoPE parameters, where nothing reads it.
    converted = getattr(text_config, "factor", 1)
    factor = converted if converted * context >= tokens else ceil(tokens / context)
    return {"rope_type": "linear", "factor": float(factor)}


if __name__ == "__main__":
    main("llava_next")
