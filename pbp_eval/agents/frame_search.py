"""Retrieval for video agents, which may not be told what a recording shows. Only a count makes it load torch."""

from collections.abc import Mapping
from threading import Lock
from typing import Any

import numpy as np

from pbp_core import Demonstration, Observation
from pbp_core.observation import footage_of
from pbp_core.support.errors import UserError
from pbp_core.support.media import Sampling
from pbp_eval.agents.retrieval import Retriever, jobs_of

DEFAULT_RETRIEVER = "google/siglip2-base-patch16-224"
FRAMES = 4  # of each recording
FRAME_PIXELS = 224


class FrameRetriever(Retriever):
    """A retriever that compares each job with a recording's frames, through the image-text model `model`."""

    def __init__(self, count: int | None, model: str | None, sampling: Sampling) -> None:
        super().__init__(count)
        if model and not count:
            raise UserError("--set retriever names the model that retrieves. Say how many with --set retrieve=K.")
        self.sampling = sampling
        self._watched: dict[str, Any] = {}
        self._lock = Lock()  # an API's calls are made in threads
        if count:
            try:
                from pbp_eval.agents.embedding import Embedder
            except ModuleNotFoundError as error:
                cause = f"Retrieval from frames needs {error.name}"
                raise UserError(f"{cause}. Install PbP with its `models` extra.") from None
            self.embedder = Embedder(model or DEFAULT_RETRIEVER)

    @property
    def method(self) -> Mapping[str, Any]:
        return {"by": "frames", "version": 1, "frames": FRAMES, **self.embedder.settings}

    def relevance(self, observation: Observation) -> Any:
        with self._lock:
            history = np.stack([self._watch(recording) for recording in observation.demonstrations])
            if observation.query:
                jobs = self._watch(observation.query)[None]
            else:
                jobs = self.embedder.of_texts(jobs_of(observation.instruction or ""))
        likeness = jobs @ history.T
        # Cosines lie in a narrow band, which differs from text to text.
        return likeness - likeness.min(axis=1, keepdims=True)

    def _watch(self, recording: Demonstration) -> Any:
        """A unit vector. Many histories have the same recording, so it is kept."""
        key = footage_of(recording).id
        if key not in self._watched:
            frames = recording.frames(FRAMES, size=FRAME_PIXELS, sampling=self.sampling)
            mean = self.embedder.of_frames(frames).mean(axis=0)
            self._watched[key] = mean / np.linalg.norm(mean)
        return self._watched[key]
