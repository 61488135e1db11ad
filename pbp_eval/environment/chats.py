"""A split as chats to train on."""

from collections.abc import Iterator
from typing import Any

from pbp_core.observation import Stage
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_dataset.loading import Data, locate
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import Prompt, messages
from pbp_eval.protocol.settings import require_job
from pbp_metric.inputs import ROW_COLUMNS


def conversations(config: str, split: str, setting: str, data: Data = None, *, prompt: Prompt = "paper") -> Any:
    """A `datasets.Dataset` with the chat-format columns `prompt` and `completion`, and those that `reward` needs.

    The prompts are those that `pbp run` sends, with `--set prompt=` as given here. A setting of two stages gives two
    rows for each test point, and the second is asked as if the first had been answered rightly.
    """
    import datasets

    dataset = locate(data)
    require_job(dataset, config, split, setting)
    dataset.require_trainable(config, split)
    examiner = Examiner(dataset.catalogue, config, setting)
    if Stage.SUMMARY in examiner.stages:
        raise UserError(f"A summary on {config} cannot be scored, so it earns no reward. Choose a one-stage setting.")
    chats = [chat for row in dataset.rows(config, split) for chat in _chats_of(row, examiner, prompt)]
    return datasets.Dataset.from_list(chats)


def _chats_of(row: Row, examiner: Examiner, style: Prompt) -> Iterator[dict[str, Any]]:
    answered: dict[str, str] = {}
    for stage in examiner.stages:
        right_reply = "\n".join(row["actions"]) if stage is Stage.PLAN else row["preference"]
        yield {
            "prompt": messages(examiner.question(row, answered), style),
            "completion": [{"role": "assistant", "content": right_reply}],
            "stage": stage.value,
            **{column: value for column, value in row.items() if column in ROW_COLUMNS},
        }
        answered[stage.answer] = right_reply
