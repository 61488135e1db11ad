"""Refusing the dataset's own answers, where they were left in a table that is passed as a model's predictions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import COLUMNS
from pbp_metric.inputs import ANSWERS, plain, raw_replies, spec_stated_by

# What a line of PbP's `predictions.jsonl`, or of a journal, has beside its id, its answers and its run's spec.
_RUN_COLUMNS = frozenset(
    ("reply", "scores", "usage", "repeat", "served", "prompts", "turns", "metric_version", "checksum")
) | {"feedback", "memory_calls"}  # of a stay
# The names under which pandas and `datasets` save the numbers of the rows.
_INDEX_COLUMN = re.compile(r"|index|level_\d+|unnamed: [\d.]+|__index_level_\d+__", re.IGNORECASE)
# In a table that was made from the dataset's, a few answers that were replaced do not make the rest a model's.
_SHARE_OF_A_COPY = 0.9
_WORD = re.compile(r"[^\W\d]\w*")


def require_models_answers(predictions: Sequence[Any], rows: Sequence[Mapping[str, Any]], scored: set[str]) -> None:
    """Raises `UserError` if an answer that is `scored` is a copy of the dataset's, beside any other column.

    A column's name cannot tell whether the model's answers are in it. So only predictions that hold nothing but ids
    and answers may be perfect to the letter.
    """
    pairs = [pair for pair in zip(predictions, rows, strict=True) if isinstance(pair[0], Mapping)]
    others = list(dict.fromkeys(name for prediction, _ in pairs for name in other_columns(prediction)))
    if not others:
        return
    share = _SHARE_OF_A_COPY if COLUMNS.intersection(others) else 1
    for key in sorted(scored):
        copies = sum(key in prediction and _words(prediction[key]) == _words(row[key]) for prediction, row in pairs)
        if copies >= share * len(pairs):
            names = ", ".join(f"`{name[:40]}`" for name in others[-3:]) + (" and more" if len(others) > 3 else "")
            raise UserError(
                f"`{key}` holds the dataset's own answers, beside {names}, so it may not be your model's. "
                "Keep only `id`, with your model's answers as `preference`, `actions` or both."
            )


def other_columns(prediction: Mapping[Any, Any]) -> list[str]:
    """Returns the names of the columns that neither identify a prediction's row and run, nor are its answers."""
    known = {"id", *ANSWERS, *spec_stated_by(prediction), *(_RUN_COLUMNS if raw_replies(prediction) else ())}
    return [str(name) for name, value in prediction.items() if name not in known and not _is_index(name, value)]


def _is_index(name: Any, value: Any) -> bool:
    return bool(_INDEX_COLUMN.fullmatch(str(name)) and re.fullmatch(r"\d*", str(value)))


def _words(answer: Any) -> list[str]:
    """Returns the words of a label or a plan, which are the same however its steps are joined or numbered."""
    answer = plain(answer)
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return _WORD.findall(" ".join(part for part in parts if isinstance(part, str)).lower())
