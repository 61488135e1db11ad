"""Retrieval for video agents, which may not be told what a recording shows."""

from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from pbp_core import Demonstration, Observation, Sampling
from pbp_core.support.errors import UserError, needing_extra
from pbp_eval.agents.retrieval import Retriever, jobs_of
from pbp_eval.models.checkpoints import load_pretrained, loading, weights_of

with needing_extra("models", "Retrieval from frames"):
    import torch
    from transformers import AutoModel, AutoProcessor

DEFAULT_RETRIEVER = "google/siglip2-base-patch16-224"
OPTION = "--set retriever"
FRAMES = 4  # of each recording
FRAME_PIXELS = 224


class FrameRetriever(Retriever):
    """A retriever that compares each job with a recording's frames, through an image-text model such as SigLIP."""

    def __init__(self, count: int | None, name: str | None, sampling: Sampling) -> None:
        super().__init__(count)
        name = name or DEFAULT_RETRIEVER
        self._network = load_pretrained(AutoModel, name, "float32", OPTION)
        if not all(hasattr(self._network, method) for method in ("get_text_features", "get_image_features")):
            raise UserError(f"{name} does not embed both texts and images. Name a CLIP or SigLIP with {OPTION}.")
        with loading(name, OPTION):
            self._processor = AutoProcessor.from_pretrained(name)
            self._weights = weights_of(name)
        self._sampling = sampling
        self._watched: dict[str, Any] = {}
        self._lock = Lock()  # rows are answered in threads

    @property
    def method(self) -> Mapping[str, Any]:
        return {"by": "frames", "version": 1, "frames": FRAMES, **self._weights}

    def relevance(self, observation: Observation) -> Any:
        with self._lock:
            history = np.stack([self._watch(recording) for recording in observation.demonstrations])
            query = observation.query
            jobs = self._watch(query)[None] if query else self._read(jobs_of(observation.instruction or ""))
        likeness = jobs @ history.T
        # Cosines lie in a narrow band, which differs from text to text.
        return likeness - likeness.min(axis=1, keepdims=True)

    def _watch(self, recording: Demonstration) -> Any:
        """Returns a unit vector. Many histories have the same recording, so it is kept."""
        key = recording.frames_key(FRAMES, self._sampling)
        if key not in self._watched:
            frames = recording.frames(FRAMES, size=FRAME_PIXELS, sampling=self._sampling)
            inputs = self._processor.image_processor(list(map(Image.fromarray, frames)), return_tensors="pt")
            mean = self._embed(self._network.get_image_features, inputs).mean(axis=0)
            self._watched[key] = mean / np.linalg.norm(mean)
        return self._watched[key]

    def _read(self, texts: Sequence[str]) -> Any:
        # SigLIP was trained on lower-case texts that were padded to its full length.
        length = self._network.config.text_config.max_position_embeddings
        inputs = self._processor.tokenizer(
            list(map(str.lower, texts)), padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        return self._embed(self._network.get_text_features, inputs)

    def _embed(self, features_of: Any, inputs: Any) -> Any:
        with torch.inference_mode():
            features = features_of(**inputs.to(self._network.device)).pooler_output
        return torch.nn.functional.normalize(features, dim=-1).cpu().numpy()
