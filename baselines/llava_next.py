"""LLaVA-NeXT-Video, with each video at its place in the prompt."""

from typing import Any

import torch
from pydantic import PositiveInt
from transformers import AutoTokenizer, CLIPImageProcessorPil, LlavaNextVideoForConditionalGeneration

from baselines.backends.checkpoints import describe, generate_reply, load_weights, loading
from baselines.backends.command import main
from pbp_core import Observation
from pbp_eval.protocol.answering import Answer, UnbatchedBaseline, reply_tokens
from pbp_eval.protocol.prompting import interleaved


class LlavaNext(UnbatchedBaseline):
    """A LLaVA-NeXT-Video model. The videos share the paper's 32 `frames`: it could not hold 32 of each."""

    modality = "video"

    def __init__(self, model: str = "llava-hf/LLaVA-NeXT-Video-7B-DPO-hf", frames: PositiveInt = 32) -> None:
        self.name, self.frames = model, frames
        self.model = load_weights(LlavaNextVideoForConditionalGeneration, model)
        with loading(model):
            self.tokenizer = AutoTokenizer.from_pretrained(model)
        config = self.model.config
        size = config.vision_config.image_size
        # The checkpoint's video processor needs torchvision, and does to each frame what CLIP's does.
        self.image_processor = CLIPImageProcessorPil(
            size={"shortest_edge": size}, crop_size={"height": size, "width": size}
        )
        self.frame_tokens = (size // config.vision_config.patch_size // config.spatial_pool_stride) ** 2
        self.pbp_settings = describe(model, self.model) | {"frames": frames}

    def inputs(self, observation: Observation) -> dict[str, Any]:
        texts, videos = interleaved(observation)
        frames_each = max(1, self.frames // max(1, len(videos)))
        placeholder = self.tokenizer.convert_ids_to_tokens(self.model.config.video_token_index)
        prompt = f"USER: {(placeholder * frames_each * self.frame_tokens).join(texts)} ASSISTANT:"
        inputs = dict(self.tokenizer(prompt, return_tensors="pt", return_token_type_ids=False))
        if videos:
            clips = [
                self.image_processor(list(video.frames(frames_each)), return_tensors="pt").pixel_values
                for video in videos
            ]
            inputs["pixel_values_videos"] = torch.stack(clips)
        return inputs

    def answer(self, observation: Observation) -> Answer:
        return generate_reply(
            self.name, self.model, self.tokenizer, self.inputs(observation), reply_tokens(observation)
        )


if __name__ == "__main__":
    main("llava_next")
