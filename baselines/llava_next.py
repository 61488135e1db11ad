"""LLaVA-NeXT-Video, with each video at its place in the prompt."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import torch
from pydantic import PositiveInt
from transformers import CLIPImageProcessorPil, LlavaNextVideoForConditionalGeneration

from pbp_cli import run_script
from pbp_eval import PromptAgent, Request, TransformersModel, load_pretrained

TEXT_TOKENS = 1000  # what the model's own demo allows for, beside the frames


class LlavaNextModel(TransformersModel):
    """LLaVA-NeXT-Video, in Vicuna's format."""

    answer_prefix = " "
    rope_scaling: Mapping[str, Any] = {}

    def frame_tokens(self) -> int:
        vision = self.config.vision_config
        return int(vision.image_size // vision.patch_size // self.config.spatial_pool_stride) ** 2

    def stretch_for(self, frames: int) -> None:
        """Scales RoPE linearly, if so many frames would not fit and the checkpoint has no scaling."""
        text, tokens = self.config.text_config, frames * self.frame_tokens() + TEXT_TOKENS
        context = text.max_position_embeddings
        if tokens > context and text.rope_parameters.get("rope_type", "default") == "default":
            # transformers' converter wrote the factor outside the RoPE parameters, where nothing reads it.
            converted = getattr(text, "factor", 1)
            factor = converted if converted * context >= tokens else ceil(tokens / context)
            self.rope_scaling = {"rope_type": "linear", "factor": float(factor)}
            text.rope_parameters |= self.rope_scaling

    @property
    def settings(self) -> Mapping[str, Any]:
        return {**super().settings, **({"rope_scaling": self.rope_scaling} if self.rope_scaling else {})}

    def load(self) -> Any:
        network_class = LlavaNextVideoForConditionalGeneration
        return load_pretrained(network_class, self.name, self.dtype, span_gpus=True, config=self.config)

    def _tokenized(self, request: Request) -> dict[str, Any]:
        frame = self.tokenizer.convert_ids_to_tokens(self.config.video_token_index) * self.frame_tokens()
        text = "".join(piece if isinstance(piece, str) else frame * len(piece) for piece in request.pieces)
        return dict(self.tokenizer(f"USER: {text} ASSISTANT:", return_tensors="pt", return_token_type_ids=False))

    def count_tokens(self, request: Request) -> int:
        return len(self._tokenized(request)["input_ids"][0])

    def encode(self, request: Request) -> dict[str, Any]:
        inputs = self._tokenized(request)
        if request.images:
            # The checkpoint's video processor needs torchvision, and does to each frame what CLIP's does.
            size = self.config.vision_config.image_size
            processor = CLIPImageProcessorPil(size={"shortest_edge": size}, crop_size={"height": size, "width": size})
            # Frames are encoded one by one, so they can all pass as one video.
            inputs["pixel_values_videos"] = torch.stack([processor(request.images, return_tensors="pt").pixel_values])
        return inputs


class LlavaNext(PromptAgent):
    """LLaVA-NeXT-Video. The videos share the paper's 32 `frames`, since 32 for each of four would be 18,432 tokens.

    The paper does not say what it did. Turns are marked `USER:` and `ASSISTANT:`, without Vicuna's system sentence. If
    the frames would not fit and the checkpoint has no RoPE scaling, it is scaled linearly, as in the model's own demo,
    and `run.json` records the factor.
    """

    modality = "video"
    overflow = "retrieve"  # it cannot hold a household's 60 videos
    model_class = LlavaNextModel
    model: LlavaNextModel

    def __init__(
        self, model: str = "llava-hf/LLaVA-NeXT-Video-7B-DPO-hf", frames: PositiveInt = 32, **options: Any
    ) -> None:
        super().__init__(model, frames=frames, **options)
        self.model.stretch_for(self.frames)

    def frames_each(self, videos: int) -> int:
        return max(1, self.frames // max(1, videos))


if __name__ == "__main__":
    run_script("llava_next")
