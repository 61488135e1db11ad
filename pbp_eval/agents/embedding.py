"""Texts and frames as vectors of one space."""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

from pbp_core.support.errors import UserError
from pbp_eval.models.checkpoints import describe, load_weights, loading

OPTION = "--set retriever"


class Embedder:
    """An image-text model, such as CLIP or SigLIP. It gives a unit vector for each text or frame."""

    def __init__(self, name: str) -> None:
        self.model = load_weights(AutoModel, name, "float32", option=OPTION)
        if not all(hasattr(self.model, method) for method in ("get_text_features", "get_image_features")):
            raise UserError(f"{name} does not embed both texts and images. Name a CLIP or SigLIP with {OPTION}.")
        with loading(name, OPTION):
            self.processor = AutoProcessor.from_pretrained(name)
        self.settings = describe(name, self.model)

    def of_texts(self, texts: Sequence[str]) -> Any:
        # SigLIP was trained on lower-case texts that were padded to its full length.
        length = self.model.config.text_config.max_position_embeddings
        lower_case = [text.lower() for text in texts]
        inputs = self.processor.tokenizer(
            lower_case, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        return self._embed(self.model.get_text_features, inputs)

    def of_frames(self, frames: Any) -> Any:
        inputs = self.processor.image_processor([Image.fromarray(frame) for frame in frames], return_tensors="pt")
        return self._embed(self.model.get_image_features, inputs)

    def _embed(self, features_of: Any, inputs: Any) -> Any:
        with torch.inference_mode():
            features = features_of(**inputs.to(self.model.device)).pooler_output
        return torch.nn.functional.normalize(features, dim=-1).cpu().numpy()
