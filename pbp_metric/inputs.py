"""What callers hand the metric: making it plain, and refusing what would give a wrong score."""

from collections.abc import Iterable, Mapping
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import POINT_CONFIGS, TRACKS, splits_of
from pbp_metric.row_score import Reply

ANSWERS = ("preference", "actions")
# The columns of a row that the metric reads.
ROW_COLUMNS = ("id", *ANSWERS, "level", "world", *(column for track in TRACKS for column in track.scored_columns))
# What a prediction can state of the run that it is from, with the values that each may have.
_SPEC_VALUES = {
    "config": set(POINT_CONFIGS),
    "split": {split for config in POINT_CONFIGS for split in splits_of(config)},
    "setting": {setting for track in TRACKS for setting in track.settings},
    "protocol": {"free", "legal", "interactive", "external"},
}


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


def spec_stated_by(prediction: Mapping[str, Any]) -> dict[str, str]:
    """Returns its config, split, setting and protocol and, if PbP wrote it, the fingerprint of its split.

    A user's column of such a name may mean something else, so only values that PbP knows are taken.
    """
    values = {key: value.strip().lower() for key in _SPEC_VALUES if isinstance(value := prediction.get(key), str)}
    spec = {key: value for key, value in values.items() if value in _SPEC_VALUES[key]}
    if prediction.get("fingerprint") and (raw_replies(prediction) or "pbp_run_format" in prediction):
        spec["fingerprint"] = str(prediction["fingerprint"])
    return spec


def raw_replies(prediction: Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the replies that a line of a run keeps beside its answers, and nothing for any other prediction."""
    replies = prediction.get("reply")
    return replies if isinstance(replies, Mapping) and replies.keys() == prediction.keys() & ANSWERS else {}


def key_of(entry: Mapping[str, Any]) -> str:
    """Returns what tells a prediction, or the row that it answers, from a run's others: its id and its `repeat`."""
    return f"{entry['id']}#{entry['repeat']}" if entry.get("repeat") not in (None, 0, "0") else str(entry["id"])
