"""Scores, row by row and in sum."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Any

import Levenshtein

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Failure, Task
from pbp_core.tracks import track_of_row
from pbp_metric.intervals import student, wilson
from pbp_metric.parsing.labels import LabelReader, reader_of
from pbp_metric.parsing.naming import read_named_plan
from pbp_metric.parsing.plans import read_plan
from pbp_metric.parsing.steps import Token, with_ids

ANSWERS = ("preference", "actions")
ROW_COLUMNS = (*ANSWERS, "level", "world")
_SHORTFALLS = {
    "executable": "the plan is empty",
    "goal_reached": "it runs, but does not fulfil the request",
    "preference_satisfied": "it fulfils the request in a rival's way",
}


@dataclass
class RowScore:
    values: dict[str, float] = field(default_factory=dict)
    unparsed: bool = False
    plan: Sequence[Token] = ()
    reference: Sequence[Token] = ()
    failure: Failure | None = None

    @property
    def longer_plan(self) -> int:
        return max(len(self.plan), len(self.reference))

    @property
    def shortfall(self) -> str:
        """Why an executed plan does not satisfy the preference, if it does not."""
        if self.failure:
            return f"fails at step {self.failure.number}"
        return next((cause for key, cause in _SHORTFALLS.items() if self.values.get(key) == 0), "")


class RowError(UserError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"Row {index}: {cause}")
        self.index, self.cause = index, cause


def score(predictions: Any, references: Any, labels: Iterable[str] | None = None) -> dict[str, Any]:
    return summarise(score_rows(predictions, references, labels))


def paired(predictions: Any, references: Any) -> tuple[list[Any], list[Any]]:
    for name, column in (("predictions", predictions), ("references", references)):
        if isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable) or hasattr(column, "iterrows"):
            raise UserError(f"`{name}` must be a list with one entry a row, not {type(column).__name__}.")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise UserError(f"The lengths differ: {len(predictions)} predictions, but {len(references)} references.")
    return predictions, references


def score_rows(predictions: Any, references: Any, labels: Iterable[str] | None = None) -> list[RowScore]:
    predictions, references = paired(predictions, references)
    if not references:
        raise UserError("There are no rows to score.")
    if isinstance(labels, str):
        raise UserError("`labels` must be a list of labels, not one string.")
    scorer = _scorer(predictions, references, None if labels is None else frozenset(labels))
    rows = []
    for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        try:
            rows.append(scorer(prediction, reference))
        except UserError as error:
            raise RowError(index, str(error)) from None
    return rows


def summarise(rows: Sequence[RowScore]) -> dict[str, Any]:
    scores: dict[str, Any] = {"count": len(rows), "unparsed": sum(row.unparsed for row in rows)}
    for key in rows[0].values:
        values = [row.values[key] for row in rows]
        highest = max(row.longer_plan for row in rows) if key == "levenshtein" else 1
        # A share that is 0 in every row is no surer than a rate that is, but Student's interval would be a point.
        is_rate = key != "levenshtein" and {*values} <= {0, 1}
        scores[key] = fmean(values)
        scores[f"{key}_ci95"] = wilson(values) if is_rate else student(values, 0, highest)
        if key == "levenshtein":
            scores["levenshtein_std"] = pstdev(values)
    return scores


def _scorer(predictions: Sequence[Any], references: Sequence[Any], labels: frozenset[str] | None) -> Any:
    if all(isinstance(reference, str) for reference in references):
        reader = _reader(references, labels)
        return lambda prediction, reference: _label(RowScore(), prediction, reference, reader)
    if all(isinstance(reference, list | tuple) for reference in references):
        return lambda prediction, reference: _distance(RowScore(), _plan(prediction), _plan(reference))
    if not all(isinstance(reference, Mapping) for reference in references):
        raise UserError("The references must be all labels, all lists of steps, or all dataset rows.")
    # What one prediction gives is scored for all: a row that lacks it has an empty answer.
    given = [key for key in ANSWERS if any(isinstance(p, Mapping) and key in p for p in predictions)] or ANSWERS
    tracks = {track_of_row(row) for row in references}
    if unlabelled := [track.name for track in tracks if not track.has_labels]:
        if "actions" not in given or (len(unlabelled) < len(tracks) and "preference" in given):
            raise UserError(f"{unlabelled[0]} has no closed list of labels, so only `actions` are scored. Give plans.")
        given = ["actions"]
    needed = {*given, "preference", "world"} if "actions" in given else {*given}
    if missing := sorted({column for row in references for column in needed - row.keys()}):
        raise UserError(f"The reference rows lack {', '.join(missing)}. Pass whole rows of the dataset.")
    if "preference" not in given:
        return lambda prediction, row: _row(prediction, row, None, planned=True)
    reader = _reader([row["preference"] for row in references], labels, _rivals(references))
    return lambda prediction, row: _row(prediction, row, reader, planned="actions" in given)


def _rivals(rows: Sequence[Mapping[str, Any]]) -> set[str]:
    """A row of a custom catalogue names its own rivals."""
    known = default_catalogue().preferences
    custom = (row for row in rows if row["preference"] not in known and "world" in row)
    return {label for row in custom for label in json.loads(row["world"])["rivals"]}


def _reader(references: Sequence[str], labels: frozenset[str] | None, rivals: Iterable[str] = ()) -> LabelReader:
    reader = reader_of(frozenset((*default_catalogue().preferences, *rivals)) if labels is None else labels)
    unknown = sorted(reference for reference in set(references) if not reader.exactly(reference))
    if not unknown:
        return reader
    if labels is not None:
        raise UserError(f"The reference {unknown[0]!r} is not among `labels`.")
    for reference in unknown:
        steps = read_plan(reference)
        if not steps or len(steps) > 1 or "_" in reference:
            raise UserError(f"The reference {reference[:80]!r} is no label. A reference plan is a list of steps.")
    warnings.warn(
        f"{unknown[0]!r} is not one of PbP's labels. Pass labels=[...], or a reply that also names a rival will count.",
        stacklevel=2,
    )
    return reader_of(reader.labels.union(unknown))


def _row(prediction: Any, row: Mapping[str, Any], reader: LabelReader | None, planned: bool) -> RowScore:
    prediction = prediction or {}
    if not isinstance(prediction, Mapping) or (prediction and not prediction.keys() & ANSWERS):
        raise UserError("Against a dataset row, a prediction must be a dict with `preference`, `actions` or both.")
    scored = RowScore()
    if reader:
        _label(scored, prediction.get("preference"), row["preference"], reader)
    if planned:
        task = Task.from_json(row["world"])
        plan = with_ids(_plan(prediction.get("actions"), task.names), task.world)
        _distance(scored, plan, _plan(row["actions"], task.names))
        _execution(scored, plan, task, row["preference"])
    return scored


def _label(scored: RowScore, prediction: Any, reference: str, reader: LabelReader) -> RowScore:
    if not isinstance(prediction, str | None):
        raise UserError(f"A predicted label must be text, not {type(prediction).__name__}.")
    label = reader.read(prediction)
    scored.values["accuracy"] = float(label == reader.exactly(reference))
    scored.unparsed |= label is None
    return scored


def _plan(value: Any, names: Mapping[str, str] | None = None) -> list[Token]:
    if isinstance(value, str | None) or (isinstance(value, list | tuple) and {*map(type, value)} <= {str, type(None)}):
        return read_named_plan(value, names or {})
    raise UserError(f"A plan must be text or a list of text, not {str(value)[:60]!r}.")


def _distance(scored: RowScore, plan: Sequence[Token], reference: Sequence[Token]) -> RowScore:
    distance = Levenshtein.distance(plan, reference)
    scored.plan, scored.reference = plan, reference
    scored.values["levenshtein"] = float(distance)
    scored.values["normalized_levenshtein"] = distance / max(1, scored.longer_plan)
    scored.values["exact_match"] = float(distance == 0)
    scored.unparsed |= not plan or any(isinstance(step, str) for step in plan)
    return scored


def _execution(scored: RowScore, plan: Sequence[Token], task: Task, label: str) -> None:
    if label not in task.rivals:
        raise UserError(f"The row's world has no conditions for its preference {label!r}.")
    outcome = task.execute(plan)
    scored.failure = outcome.failure
    scored.values["executable"] = float(bool(plan) and not outcome.failure)
    scored.values["goal_reached"] = float(bool(outcome.satisfied))
    scored.values["preference_satisfied"] = float(label in outcome.satisfied)
    scored.values["preference_progress"] = outcome.progress(label)
