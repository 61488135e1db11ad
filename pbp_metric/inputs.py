"""What callers hand the metric: making it plain, and refusing what would give a wrong score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.layout import PLAYABLE
from pbp_metric.row_score import Reply

ANSWERS = ("preference", "actions")
# The columns of a row that the metric reads.
ROW_COLUMNS = ("id", *ANSWERS, "level", "world", "twin")
# Columns that no model writes: a prediction that has one was made from a row of the dataset.
DATASET_ONLY_COLUMNS = frozenset(("world", "related", "demonstrations", "scene_description", "video"))
_SOUNDS_LIKE_AN_ANSWER = re.compile("pred|output|response|completion|answer|generat|plan", re.IGNORECASE)


class RowError(UserError):
    """A mistake in one row, which is counted from 0."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"Row {index}: {cause}")
        self.index, self.cause = index, cause


def paired(predictions: Any, references: Any) -> tuple[list[Any], list[Any]]:
    for name, column in (("predictions", predictions), ("references", references)):
        if isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable) or hasattr(column, "iterrows"):
            raise UserError(f"`{name}` must be a list with one entry a row, not {type(column).__name__}.")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise UserError(f"The lengths differ: {len(predictions)} predictions, but {len(references)} references.")
    return predictions, references


def plain(value: Any) -> Any:
    """pandas and NumPy hand lists over as arrays, and missing values as NaN or NA. These become lists and `None`."""
    if isinstance(value, str | list | tuple | Mapping | None):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    return None if not isinstance(value, str) and str(value) in ("nan", "<NA>") else value


def label_reply(value: Any) -> str | None:
    reply = plain(value)
    if not isinstance(reply, str | None):
        raise UserError(f"A predicted label must be text, not {type(reply).__name__}.")
    return reply


def plan_reply(value: Any) -> Reply:
    reply = plain(value)
    if isinstance(reply, str | None):
        return reply
    if isinstance(reply, list | tuple):
        steps = [step if type(step) is str else plain(step) for step in reply]
        if all(isinstance(step, str | None) for step in steps):
            return steps
    raise UserError(f"A plan must be text or a list of text, not {str(reply)[:60]!r}.")


def answers_to(row: Mapping[str, Any], prediction: Any) -> Mapping[str, Any]:
    """The prediction, once it is known to be a dict that is meant for `row`."""
    answers = plain(prediction) or {}
    if not isinstance(answers, Mapping) or (answers and not answers.keys() & ANSWERS):
        raise UserError("Against a dataset row, a prediction must be a dict with `preference`, `actions` or both.")
    given_id, row_id = plain(answers.get("id")), row.get("id")
    if given_id is not None and row_id is not None and str(given_id).strip().lower() != row_id:
        raise UserError(f"The prediction has the id {given_id!r}, but its row {row_id!r}. Put both in the same order.")
    return answers


def copied_answers(predictions: Sequence[Any], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Those of `preference` and `actions` in which every prediction is its row's own, to the letter."""
    pairs = list(zip(predictions, rows, strict=True))
    return [key for key in ANSWERS if all(_is_copied(key, prediction, row) for prediction, row in pairs)]


def _is_copied(key: str, prediction: Any, row: Mapping[str, Any]) -> bool:
    return isinstance(prediction, Mapping) and key in prediction and plain(prediction[key]) == plain(row.get(key))


def require_own_answers(predictions: Sequence[Any], rows: Sequence[Mapping[str, Any]]) -> None:
    """Dataset rows to which a column of predictions was added would score 100% on the answers that they came with."""
    first = predictions[0]
    if not isinstance(first, Mapping):
        return
    added = [str(key) for key in first if key not in Row.__annotations__ and not str(key).endswith(PLAYABLE)]
    if DATASET_ONLY_COLUMNS.isdisjoint(first):
        added = list(filter(_SOUNDS_LIKE_AN_ANSWER.search, added))
    if added and len(copied_answers(predictions, rows)) == len(first.keys() & ANSWERS) > 0:
        raise UserError(
            f"The predictions hold the dataset's own answers, beside a column `{added[0]}` that would not be scored. "
            "Keep only `id`, with your model's answers as `preference`, `actions` or both."
        )
