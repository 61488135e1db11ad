"""A file of predictions: what it says of the run that it is from, and its answers, matched to rows by id."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of_row
from pbp_metric.file_formats import read_entries
from pbp_metric.inputs import ANSWERS, key_of, label_reply, plan_reply, raw_replies, spec_stated_by
from pbp_metric.scoring import METRIC_VERSION, score


@dataclass(frozen=True)
class PredictionFile:
    """A file's predictions by id as they are `written`, the place of each in the file, and the run that it states."""

    path: Path
    written: Mapping[str, dict[str, Any]]
    places: Mapping[str, str]
    spec: Mapping[str, str]

    @classmethod
    def read(cls, path: Path) -> "PredictionFile":
        """Reads a JSON, CSV or Parquet file, and the `run.json` beside it if there is one."""
        predictions: dict[str, dict[str, Any]] = {}
        places: dict[str, str] = {}
        for place, entry in read_entries(path):
            try:
                prediction = _as_prediction(entry)
                row_id = key_of(prediction)
                if row_id in predictions:
                    raise UserError(f"the id {row_id[:40]!r} was already given on {places[row_id]}. Keep one.")
            except UserError as error:
                raise UserError(f"{path}, {place}: {error}") from None
            predictions[row_id], places[row_id] = prediction, place
        if not predictions:
            raise UserError(f"{path} holds no predictions.")
        return cls(path, predictions, places, _spec_of(path, list(predictions.values())))

    @cached_property
    def predictions(self) -> dict[str, dict[str, Any]]:
        """The predictions to score. A run's answers are as its parser read them, so older runs give their replies."""
        return {
            row_id: line if str(line.get("metric_version")) == str(METRIC_VERSION) else {**line, **raw_replies(line)}
            for row_id, line in self.written.items()
        }

    @property
    def is_from_a_run(self) -> bool:
        """Whether PbP wrote its lines."""
        return any(map(raw_replies, self.predictions.values()))

    def settle(self, key: str, option: str | None) -> str | None:
        """Returns the config, split, setting or protocol that the file states, or else the user's `option` for it."""
        stated = self.spec.get(key)
        if stated and option and option != stated:
            speaker = self.path if _run_beside(self.path).get(key) != stated else f"The run.json beside {self.path}"
            raise UserError(f"{speaker} says that its {key} is {stated}, not {option}. Leave out --{key}.")
        return stated or option

    def score(
        self, rows: Sequence[Mapping[str, Any]], split: str, labels: Sequence[str], partial: bool
    ) -> dict[str, Any]:
        """Returns the scores on the `rows` of a split. With `partial` some may be missing, and the scores say so."""
        ids = {row["id"] for row in rows}
        for row_id, place in self.places.items():
            if self.written[row_id]["id"] not in ids:
                cause = f"{self.path}, {place}: the id {row_id[:40]!r} is not in the split {split}"
                raise UserError(f"{cause}. Check --config, --split and --data.")
        samples = defaultdict(list)
        for prediction in self.predictions.values():
            samples[prediction["id"]].append(prediction)
        if len(set(map(len, samples.values()))) > 1:
            raise UserError(f"{self.path} has more repeats of some rows than of others. Give all as many.")
        missing = len(rows) - len(samples)
        if missing and not partial:
            cause = f"{self.path} lacks {missing} of the {len(rows)} rows"
            raise UserError(f"{cause}. Add them, or pass --partial for a partial score.")
        if any("actions" in prediction for prediction in self.predictions.values()):
            track_of_row(rows[0]).require_plannable(split)
        answered = [(prediction, row) for row in rows for prediction in samples.get(row["id"], ())]
        try:
            scores = score([prediction for prediction, _ in answered], [row for _, row in answered], labels)
        except UserError as error:
            raise UserError(f"{self.path}: {error}") from None
        return scores | ({"partial": True, "missing": missing} if missing else {})


def _as_prediction(entry: Any) -> dict[str, Any]:
    prediction: dict[str, Any] = {}
    for name, value in entry.items() if isinstance(entry, dict) else ():
        key = name.strip().lower()
        if key in prediction and key in ("id", *ANSWERS):
            raise UserError(f"two columns are named `{key}`. Keep one.")
        prediction[key] = value
    if not isinstance(prediction.get("id"), str) or not prediction.keys() & ANSWERS:
        raise UserError("expected an object with `id` as text, and `preference`, `actions` or both.")
    prediction["id"] = prediction["id"].strip().lower()
    if "preference" in prediction:
        prediction["preference"] = label_reply(prediction["preference"])
    if "actions" in prediction:
        prediction["actions"] = plan_reply(prediction["actions"])
    return prediction


def _spec_of(path: Path, predictions: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    values = defaultdict(set)
    for prediction in predictions:
        for key, value in spec_stated_by(prediction).items():
            values[key].add(value)
    for key, found in values.items():
        if len(found) > 1:
            raise UserError(f"{path} mixes {' and '.join(sorted(found))} answers. Keep those of one {key}.")
    in_lines = {key: value for key, [value] in values.items()}
    beside = _run_beside(path)
    for key, value in in_lines.items():
        if beside.get(key, value) != value:
            cause = f"{path} says that its {key} is {value}, but the run.json beside it says {beside[key]}"
            raise UserError(f"{cause}. Move it out of that run's folder.")
    return beside | in_lines


def _run_beside(path: Path) -> dict[str, str]:
    """Returns what the `run.json` in a file's folder states, if PbP wrote it."""
    record = path.resolve().with_name("run.json")
    try:
        content = record.read_bytes() if record.is_file() else b""
        if b'"pbp_run_format"' not in content:
            return {}
        run = dict(json.loads(content))
    except (OSError, ValueError, TypeError, RecursionError):
        raise UserError(f"{record} cannot be read. Restore it, or move {path.name} out of its folder.") from None
    return spec_stated_by(run | ({"setting": None} if run.get("setting_assumed") else {}))
