"""Predictions that were made elsewhere: JSON Lines or a JSON array, matched to rows by id."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of_row
from pbp_metric.inputs import (
    ANSWERS,
    DATASET_ONLY_COLUMNS,
    copied_answers,
    label_reply,
    plan_reply,
    require_own_answers,
)
from pbp_metric.scoring import score

MAX_BYTES = 256_000_000
_BETWEEN_ENTRIES = re.compile(r"[\s,\ufeff]*")


def score_file(
    path: Path, rows: Sequence[Mapping[str, Any]], split: str, labels: Sequence[str], partial: bool
) -> dict[str, Any]:
    """With `partial`, missing rows are left out, and the scores say so."""
    predictions = read_predictions(path, rows, split, partial)
    answered = [row for row in rows if row["id"] in predictions]
    scores = score([predictions[row["id"]] for row in answered], answered, labels)
    missing = len(rows) - len(answered)
    return scores | ({"partial": True, "missing": missing} if missing else {})


def read_predictions(
    path: Path, rows: Sequence[Mapping[str, Any]], split: str, partial: bool
) -> dict[str, dict[str, Any]]:
    """The file's predictions, by id. Unless `partial`, every row must have one."""
    row_of = {row["id"]: row for row in rows}
    predictions: dict[str, dict[str, Any]] = {}
    line_of: dict[str, int] = {}
    for line, entry in _entries(path):
        try:
            prediction = _as_prediction(entry)
            row_id = prediction["id"]
            if row_id not in row_of:
                cause = f"the id {row_id[:40]!r} is not in the split {split}"
                raise UserError(f"{cause}. Check --config, --split and --data.")
            if row_id in predictions:
                raise UserError(f"the id {row_id} was already given on line {line_of[row_id]}. Keep one.")
        except UserError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
        predictions[row_id], line_of[row_id] = prediction, line

    if not predictions:
        raise UserError(f"{path} holds no predictions.")
    if len(predictions) < len(rows) and not partial:
        cause = f"{path} lacks {len(rows) - len(predictions)} of the {len(rows)} rows"
        raise UserError(f"{cause}. Add them, or pass --partial for a partial score.")
    if any("actions" in prediction for prediction in predictions.values()):
        track_of_row(rows[0]).require_plannable(split)
    try:
        _require_not_the_dataset(list(predictions.values()), [row_of[row_id] for row_id in predictions])
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return predictions


def _as_prediction(entry: Any) -> dict[str, Any]:
    prediction = {key.strip().lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    if not isinstance(prediction.get("id"), str) or not prediction.keys() & ANSWERS:
        raise UserError("expected an object with `id` as text, and `preference`, `actions` or both.")
    prediction["id"] = prediction["id"].strip().lower()
    # A run of the metric's version 1 has no `scores`, and its answers are as an older parser read them.
    raw = prediction.get("reply")
    if "scores" not in prediction and isinstance(raw, dict) and raw.keys() == prediction.keys() & ANSWERS:
        prediction |= raw
    for key, as_reply in (("preference", label_reply), ("actions", plan_reply)):
        if key in prediction:
            prediction[key] = as_reply(prediction[key])
    return prediction


def _require_not_the_dataset(predictions: Sequence[Mapping[str, Any]], rows: Sequence[Mapping[str, Any]]) -> None:
    """In dataset rows whose `actions` were overwritten with a model's, `preference` is still the right answer."""
    require_own_answers(predictions, rows)
    copied = copied_answers(predictions, rows)
    if len(copied) == 1 and predictions[0].keys() >= set(ANSWERS) and DATASET_ONLY_COLUMNS & predictions[0].keys():
        raise UserError(
            f"These are rows of the dataset, and `{copied[0]}` is still its own answer. Keep only `id`, with your "
            "model's answers."
        )


def _entries(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value, and the line on which it starts."""
    text = _read(path).rstrip()
    position = _skip(text, 0)
    if text.startswith("[", position):
        if not text.endswith("]"):
            raise UserError(f"{path}, line {len(text.splitlines())}: the JSON array is not closed.")
        text, position = text[:-1], _skip(text[:-1], position + 1)
    line, counted, decoder = 1, 0, json.JSONDecoder()
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{path}, line {line}: this entry is not valid JSON ({getattr(error, 'msg', error)})."
            ) from None
        yield line, value
        position = _skip(text, end)


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_ENTRIES.match(text, position)
    assert gap
    return gap.end()


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB. Keep only `id`, `preference` and `actions`.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
