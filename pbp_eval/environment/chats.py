"""A split as chats to train on."""

import warnings
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

from PIL import Image

import pbp_dataset
from pbp_core import Demonstration, Modality, Sampling, Stage
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import DEFAULT_BACKEND, DEFAULT_COUNT, EVEN
from pbp_dataset.loading import Data, locate
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_eval.models.base import parts_of
from pbp_eval.protocol.blank_links import BlankLinks
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import Prompt, messages
from pbp_eval.protocol.settings import require_runnable
from pbp_metric.inputs import ROW_COLUMNS


def conversations(
    config: str,
    split: str,
    setting: str,
    data: Data = None,
    *,
    prompt: Prompt = "paper",
    modality: Modality = "text",
    frames: int = DEFAULT_COUNT,
    sampling: Sampling = EVEN,
    backend: str = DEFAULT_BACKEND,
) -> Any:
    """Returns a split as the chats that `pbp run llm` or `pbp run vlm` sends, each with its right reply.

    A setting of two stages gives two rows for each test point, and the second is asked as if the first had been
    answered rightly. Chats of text refuse to be cut by `SFTTrainer`. TRL cuts chats with images where the dataset
    cannot refuse it, so for those this can only warn.

    Args:
        config: As for `pbp run`, like `split`, `setting`, `data` and `backend`.
        prompt: As for `PromptAgent`, like `modality`, `frames` and `sampling`.

    Returns:
        A `datasets.Dataset` with the chat-format columns `prompt` and `completion`. For video it has `images` too,
        which are drawn when a row is read. Its other columns, such as `stage`, `preference`, `actions` and `world`, are
        what `reward` needs. They give the answer away, so keep them from the model.

    Example:
        `conversations("action", "train", "preference", modality="video", frames=4)[0]["images"]`
    """
    from pbp_eval.environment.whole_rows import REMEDY, WholeRows  # `datasets` is slow to import

    require_choice("modality", modality, ("text", "video"))
    if modality == "text" and (frames, sampling) != (DEFAULT_COUNT, EVEN):
        raise UserError('frames and sampling are for video. Pass modality="video", or leave them out.')
    FrameChoice.of(frames, sampling)  # which refuses wrong ones now, and not at the first row
    dataset = locate(data)
    require_runnable(dataset, config, split, setting)
    dataset.require_trainable(config, split)
    examiner = Examiner(dataset.catalogue, config, setting, modality, BlankLinks(backend))
    if Stage.SUMMARY in examiner.stages:
        raise UserError(f"A summary on {config} cannot be scored, so it earns no reward. Choose a one-stage setting.")
    rows = dataset.rows(config, split)
    chats = WholeRows.from_list([chat for row in rows for chat in _chats_of(row, examiner, prompt, frames)])
    if modality == "text":
        return chats
    # TRL cuts a row with images only as it makes a batch, where the dataset cannot see it.
    warnings.warn(f"By default SFTTrainer cuts a chat at 1,024 tokens, and these are longer. {REMEDY}.", stacklevel=2)
    draw = partial(pbp_dataset.frames, count=frames, data=data, backend=backend, sampling=sampling)
    return chats.with_transform(partial(_with_pictures, draw))


def _chats_of(row: Row, examiner: Examiner, style: Prompt, frames: int) -> Iterator[dict[str, Any]]:
    def stand_ins(recording: Demonstration) -> list[Image.Image]:
        pictures = [Image.new("RGB", (1, 1)) for _ in range(frames)]
        for number, picture in enumerate(pictures):
            picture.info.update(recording=recording.id, frame=number)
        return pictures

    answered: dict[str, str] = {}
    for stage in examiner.stages:
        right_reply = "\n".join(row["actions"]) if stage is Stage.PLAN else row["preference"]
        observation, completion = examiner.question(row, answered), [{"role": "assistant", "content": right_reply}]
        if observation.modality == "text":
            chat = {"prompt": messages(observation, style)}
        else:
            [message] = messages(observation, style, show=stand_ins)
            parts = list(map(dict, parts_of(message)))
            images = [part.pop("image").info for part in parts if part["type"] == "image"]
            chat = {"prompt": [message | {"content": parts}], "images": images}
        columns = {column: value for column, value in row.items() if column in ROW_COLUMNS}
        yield chat | {"completion": completion, "stage": stage.value} | columns
        answered[stage.answer] = right_reply


def _with_pictures(draw: Any, batch: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a batch with the pictures that its `images` name. A trainer may have removed any column."""
    batch, draw = dict(batch), cache(draw)
    if "images" in batch:
        batch["images"] = [
            [Image.fromarray(draw(image["recording"])[image["frame"]]) for image in images]
            for images in batch["images"]
        ]
    for chat in batch.get("prompt", ()):
        for message in chat:  # Arrow gives an image's part a `text` of None
            message["content"] = [part if part.get("text") else {"type": "image"} for part in message["content"]]
    return batch
