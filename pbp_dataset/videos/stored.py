"""Frames of a stored video that today's embedded renderer did not make, and so cannot draw."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from generation.rendering.encoding import reader
from generation.rendering.key_steps import key_steps, padded
from pbp_core.rows import Row
from pbp_core.support.media import SIZE
from pbp_core.tasks.task import Task
from pbp_core.world.steps import parse_step
from pbp_dataset.videos.frame_choice import FrameChoice


def annotated_key_frames(row: Row, step_of_frame: Sequence[int], count: int) -> list[int]:
    """Annotations do not say when in a step its result shows best, so each key step gives its last frame."""
    last_frame_of = {step: frame for frame, step in enumerate(step_of_frame)}
    steps = [step for step in map(parse_step, row["actions"]) if step]
    chosen = key_steps(Task.from_json(row["world"]).world, steps, count)
    return padded([last_frame_of[step] for step in chosen], len(step_of_frame), count)


def decode(path: Path, choice: FrameChoice, key_frames: Callable[[int], list[int]], size: int) -> NDArray[np.uint8]:
    with path.open("rb") as file:
        video = reader(file)
        frames = np.array(video.get_batch(choice.among(len(video), key_frames)).asnumpy())
    if size == SIZE:
        return frames
    return np.stack([np.asarray(Image.fromarray(frame).resize((size, size))) for frame in frames])
