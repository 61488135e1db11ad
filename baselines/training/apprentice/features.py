"""A recording as a row of moments: its steps as symbols, or its frames as an image encoder's features."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForImageClassification

from baselines.training.apprentice.checkpoint import ApprenticeConfig
from baselines.training.apprentice.scene import step_symbols
from baselines.training.apprentice.symbols import Vocabulary
from baselines.training.clips import cached_array
from pbp_core import Demonstration, Observation, UserError, parse_step, progress
from pbp_eval import load_pretrained

STAGES = 3  # of a ResNet's four. The last knows ImageNet's classes, and tells these homes' things apart less well
# ResNets are trained on pixels that were standardised by ImageNet's figures.
PIXEL_MEAN = (0.485, 0.456, 0.406)
PIXEL_SPREAD = (0.229, 0.224, 0.225)


class Clip(NamedTuple):
    """A recording's `moments`, and its `id`, which only weights of format 1 use."""

    moments: Any
    id: str | None


def demonstrations_of(rows: Sequence[Observation]) -> dict[str, Demonstration]:
    """Each once, by its id. The histories of households share most of theirs."""
    return {shown.id: shown for row in rows for shown in row.demonstrations}


class StepEncoder:
    """A text agent's encoder, which reads a recording's steps."""

    def prepare(self, recordings: Sequence[Demonstration]) -> None:
        """Do the slow part of `clip` now, with a progress bar."""

    def clip(self, recording: Demonstration, vocabulary: Vocabulary) -> Clip:
        return Clip(self._moments(recording, vocabulary), recording.id)

    def clips_shown(self, rows: Sequence[Observation], vocabulary: Vocabulary) -> dict[str, Clip]:
        return {name: self.clip(shown, vocabulary) for name, shown in demonstrations_of(rows).items()}

    def _moments(self, recording: Demonstration, vocabulary: Vocabulary) -> Any:
        return vocabulary.bags(step_symbols(parse_step(step)) for step in recording.actions or ())


class FrameEncoder(StepEncoder):
    """A video agent's encoder. Its network is frozen, so a recording's features are kept on disk."""

    def __init__(self, design: ApprenticeConfig) -> None:
        self.encoder = design.encoder
        self.dtype = design.dtype
        self.frames = design.frames
        self.size = design.size
        self.sampling = design.sampling

    @cached_property
    def _model(self) -> Any:
        model = load_pretrained(AutoModelForImageClassification, self.encoder, self.dtype, option="--set encoder")
        if model.config.model_type != "resnet":
            raise UserError(f"{self.encoder} is a {model.config.model_type}. Name a ResNet with --set encoder.")
        del model.resnet.encoder.stages[STAGES:]
        return model.resnet.to(memory_format=torch.channels_last)

    def prepare(self, recordings: Sequence[Demonstration]) -> None:
        with progress("Watching the videos", len(recordings)) as advance:
            for recording in recordings:
                self.features(recording)
                advance(1)

    def _moments(self, recording: Demonstration, vocabulary: Vocabulary) -> Any:
        return self.features(recording)

    def features(self, recording: Demonstration) -> Any:
        encoder = hashlib.sha256(self.encoder.encode()).hexdigest()[:8]
        key = recording.frames_key(self.frames, self.sampling)
        return cached_array(f"features-{self.size}-{encoder}-{self.dtype}", key, lambda: self._encode(recording))

    def _encode(self, recording: Demonstration) -> Any:
        """For each frame and stage: the mean of all of it, and the mean and peak of its middle, where the work is."""
        frames = torch.from_numpy(recording.frames(self.frames, size=self.size, sampling=self.sampling))
        pixels = (frames / 255 - torch.tensor(PIXEL_MEAN)) / torch.tensor(PIXEL_SPREAD)
        pixels = pixels.permute(0, 3, 1, 2).to(self._model.device, self._model.dtype)
        with torch.inference_mode():
            found = self._model(pixels, output_hidden_states=True)
        features = []
        for maps in (stage.float() for stage in found.hidden_states[-2:]):
            margin = maps.shape[-1] // 4
            middle = maps[:, :, margin:-margin, margin:-margin]
            features += [maps.mean((2, 3)), middle.mean((2, 3)), middle.amax((2, 3))]
        return torch.cat(features, dim=1).cpu().numpy().astype(np.float16)
