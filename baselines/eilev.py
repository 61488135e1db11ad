"""EILEV (Yu et al., 2023). It adds no weights to BLIP-2, so stock BLIP-2 loads it and this script feeds it videos."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import Blip2ForConditionalGeneration, BlipImageProcessorPil

from pbp_cli import run_script
from pbp_eval import PromptAgent, Request, TransformersModel, load_pretrained


class EilevModel(TransformersModel):
    """BLIP-2, shown each video as one image's worth of queries."""

    answer_prefix = " "
    frames = 8  # of a video

    def frame_tokens(self) -> float:
        return float(self.config.num_query_tokens + 1) / self.frames

    def load(self) -> Any:
        self.blip = load_pretrained(Blip2ForConditionalGeneration, self.name, self.dtype)
        self.image_processor = BlipImageProcessorPil.from_pretrained(self.base)
        return self.blip.language_model

    def stops(self, request: Request) -> set[int]:
        """Stock BLIP-2 ends every reply at a newline, which would leave a plan one step. EILEV's training does not."""
        return {self.tokenizer.eos_token_id, *(self._tokens("\n") if request.one_line else ())}

    def count_tokens(self, request: Request) -> int:
        return len(self._laid_out(request)[0])

    def encode(self, request: Request) -> dict[str, Any]:
        ids, videos = self._laid_out(request)
        tokens = torch.tensor([ids], device=self.network.device)
        embeddings = self.network.get_input_embeddings()(tokens)
        for start, frames in videos.items():
            embeddings[0, start : start + self.config.num_query_tokens] = self._watch(frames)
        return {"input_ids": tokens, "inputs_embeds": embeddings, "attention_mask": torch.ones_like(tokens)}

    def _laid_out(self, request: Request) -> tuple[list[int], dict[int, Any]]:
        """Returns the prompt's tokens, and its videos by position. A newline comes before and after each."""
        *pieces, question = request.pieces
        ids, videos = [self.tokenizer.bos_token_id], {}
        for piece in pieces:
            if isinstance(piece, str):
                ids += self._tokens(piece.strip() + "\n")
            else:
                videos[len(ids)] = piece
                ids += [self.tokenizer.pad_token_id] * self.config.num_query_tokens + self._tokens("\n")
        return ids + self._tokens(f"{question}\nAnswer:".strip()), videos

    def _tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _watch(self, frames: Sequence[Any]) -> Any:
        """The queries attend to all frames' patches at once. Nothing tells them the order of the frames."""
        blip = self.blip
        pixels = self.image_processor(list(frames), return_tensors="pt").pixel_values
        patches = blip.vision_model(pixels.to(blip.device, blip.dtype)).last_hidden_state.flatten(0, 1)[None]
        queries = blip.qformer(query_embeds=blip.query_tokens, encoder_hidden_states=patches).last_hidden_state
        return blip.language_projection(queries.to(patches.dtype))[0]


class Eilev(PromptAgent):
    """The paper's in-context learner from video.

    It is stock BLIP-2, with each video's frames pooled by the Q-Former. By construction it cannot tell their order.
    """

    modality = "video"
    overflow = "retrieve"  # it cannot hold a household's 60 videos
    model_class = EilevModel
    model: EilevModel

    def __init__(self, model: str = "kpyu/eilev-blip2-opt-2.7b", **options: Any) -> None:
        super().__init__(model, **options)
        self.model.frames = self.frames


if __name__ == "__main__":
    run_script("eilev")
