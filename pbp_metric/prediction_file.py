"""Predictions that were made elsewhere: JSON Lines or a JSON array, matched to rows by id."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of_row
from pbp_metric.scoring import ANSWERS, RowError, score

MAX_BYTES = 256_000_000
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def score_file(
    path: Path, rows: Sequence[Mapping[str, Any]], split: str, labels: Sequence[str], partial: bool
) -> dict[str, Any]:
    """With `partial`, missing rows are left out, and the scores say so."""
    found = _by_id(path, {row["id"] for row in rows}, split)
    missing = len(rows) - len(found)
    if not found:
        raise UserError(f"{path} holds no predictions.")
    if missing and not partial:
        raise UserError(
            f"{path} lacks {missing} of the {len(rows)} rows. Add them, or pass --partial for a partial score."
        )
    if any("actions" in prediction for _, prediction in found.values()):
        track_of_row(rows[0]).require_plannable(split)
    scored = [row for row in rows if row["id"] in found]
    try:
        scores = score([found[row["id"]][1] for row in scored], scored, labels)
    except RowError as error:
        raise UserError(f"{path}, line {found[scored[error.index]['id']][0]}: {error.cause}") from None
    return scores | ({"partial": True, "missing": missing} if missing else {})


def _by_id(path: Path, known: set[str], split: str) -> dict[str, tuple[int, dict[str, Any]]]:
    found: dict[str, tuple[int, dict[str, Any]]] = {}
    for line, entry in _entries(path):
        where = f"{path}, line {line}"
        prediction = {key.strip().lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        if not isinstance(prediction.get("id"), str) or not prediction.keys() & ANSWERS:
            raise UserError(f"{where}: expected an object with `id` as text, and `preference`, `actions` or both.")
        row_id = prediction["id"].strip().lower()
        if row_id not in known:
            raise UserError(
                f"{where}: the id {row_id[:40]!r} is not in the split {split}. Check --config, --split and --data."
            )
        if row_id in found:
            raise UserError(f"{where}: the id {row_id} was already given on line {found[row_id][0]}. Keep one.")
        found[row_id] = line, prediction
    return found


def _entries(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value, and the line on which it starts."""
    text = _read(path).rstrip()
    position = _skip(text, 0)
    if text.startswith("[", position):
        if not text.endswith("]"):
            raise UserError(f"{path}, line {text.count(chr(10)) + 1}: the JSON array is not closed.")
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
    gap = _BETWEEN.match(text, position)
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
