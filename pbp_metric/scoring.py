"""Scoring many rows. The kind of reference says what is scored."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Task
from pbp_core.tracks import COLUMNS, track_of_row
from pbp_metric.inputs import ANSWERS, RowError, answers_to, label_reply, paired, plain, plan_reply
from pbp_metric.own_answers import other_columns, require_models_answers
from pbp_metric.parsing.labels import LabelReader, reader_of
from pbp_metric.parsing.naming import read_named_plan
from pbp_metric.parsing.plans import read_plan
from pbp_metric.row_score import RowScore, read_plan_for
from pbp_metric.summary import summarise

# Raise this whenever the same reply to the same row comes to get other scores. Each run records it.
METRIC_VERSION = 3

# It scores a prediction against its reference.
Scorer = Callable[[Any, Any], RowScore]


def score(predictions: Any, references: Any, labels: Iterable[str] | None = None) -> dict[str, Any]:
    return summarise(score_rows(predictions, references, labels))


def score_rows(predictions: Any, references: Any, labels: Iterable[str] | None = None) -> list[RowScore]:
    predictions, references = paired(predictions, references)
    if not references:
        raise UserError("There are no rows to score.")
    if isinstance(labels, str):
        raise UserError("`labels` must be a list of labels, not one string.")
    references = list(map(plain, references))
    scorer = _scorer_for(predictions, references, None if labels is None else frozenset(labels))
    rows = []
    for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        try:
            rows.append(scorer(prediction, reference))
        except UserError as error:
            raise RowError(index, str(error)) from None
    return rows


def score_one(prediction: Any, row: Mapping[str, Any]) -> RowScore:
    """Scores one row alone.

    One right answer is no sign of a copy, so only two kinds of other column cast doubt on it: the dataset's own, and
    one that holds a different answer.
    """
    if isinstance(prediction, Mapping) and (answers := prediction.keys() & ANSWERS):
        harmless = [
            name
            for name in other_columns(prediction)
            if name not in COLUMNS and not _is_wrong_answer(prediction.get(name), answers, row)
        ]
        prediction = {name: value for name, value in prediction.items() if str(name) not in harmless}
    [scored] = score_rows([prediction], [row])
    return scored


def _is_wrong_answer(value: Any, keys: Iterable[str], row: Mapping[str, Any]) -> bool:
    """Returns whether `value` can be read as a label or a plan, of these `keys`, that is not the row's."""
    for key in keys:
        with suppress(UserError):  # it is of another type
            [scored] = score_rows([{key: value}], [row])
            if not scored.unparsed and not scored.values["exact_match" if key == "actions" else "accuracy"]:
                return True
    return False


def _scorer_for(predictions: Sequence[Any], references: Sequence[Any], labels: frozenset[str] | None) -> Scorer:
    if all(isinstance(reference, str) for reference in references):
        return partial(_against_label, reader=_label_reader(references, labels))
    if all(isinstance(reference, list | tuple) for reference in references):
        return _against_plan
    if not all(isinstance(reference, Mapping) for reference in references):
        raise UserError("The references must be all labels, all lists of steps, or all dataset rows.")
    scored = _answers_scored(predictions, references)
    needed = {"preference", "actions", "world"} if "actions" in scored else {"preference"}
    if missing := sorted({column for row in references for column in needed - row.keys()}):
        raise UserError(f"The reference rows lack {', '.join(missing)}. Pass whole rows of the dataset.")
    require_models_answers(predictions, references, scored)
    reader = None
    if "preference" in scored:
        reader = _label_reader([row["preference"] for row in references], labels, _custom_rivals(references))
    return partial(_against_row, reader=reader, scores_plan="actions" in scored)


def _answers_scored(predictions: Sequence[Any], rows: Sequence[Mapping[str, Any]]) -> set[str]:
    """What one prediction gives is scored for all: a row that lacks it has an empty answer."""
    dicts = [prediction for prediction in predictions if isinstance(prediction, Mapping)]
    given = {key for key in ANSWERS if any(key in prediction for prediction in dicts)} or set(ANSWERS)
    tracks = {track_of_row(row) for row in rows}
    unlabelled = [track for track in tracks if not track.has_labels]
    if not unlabelled:
        return given
    is_mixed = len(unlabelled) < len(tracks)
    if "actions" not in given or (is_mixed and "preference" in given):
        raise UserError(f"{unlabelled[0].name} has no closed list of labels, so only `actions` are scored. Give plans.")
    return {"actions"}


def _against_label(prediction: Any, reference: str, reader: LabelReader) -> RowScore:
    scored = RowScore()
    scored.add_label(label_reply(prediction), reference, reader)
    return scored


def _against_plan(prediction: Any, reference: Sequence[str]) -> RowScore:
    scored = RowScore()
    scored.add_distance(read_plan(plan_reply(prediction)), read_plan(plan_reply(reference)))
    return scored


def _against_row(prediction: Any, row: Mapping[str, Any], reader: LabelReader | None, scores_plan: bool) -> RowScore:
    answers = answers_to(row, prediction)
    # Where a row has lost its id, its world tells it from others, so that its samples still count once.
    row_id = row.get("id") or (f"{row['preference']}{row['world']}" if "world" in row else None)
    track = track_of_row(row)
    scored = RowScore(row=row, track=track, id=row_id, unit=track.unit_of(row))
    if reader:
        scored.add_label(label_reply(answers.get("preference")), row["preference"], reader)
    if scores_plan:
        task = Task.from_json(row["world"])
        reference = read_named_plan(plan_reply(row["actions"]), task.names)
        scored.add_distance(read_plan_for(task, plan_reply(answers.get("actions"))), reference)
        scored.add_execution(task, row["preference"])
    return scored


def _custom_rivals(rows: Sequence[Mapping[str, Any]]) -> set[str]:
    """A row of a custom catalogue names its own rivals."""
    known = default_catalogue().preferences
    custom = (row for row in rows if row["preference"] not in known and "world" in row)
    return {label for row in custom for label in Task.from_json(row["world"]).rivals}


def _label_reader(references: Sequence[str], labels: frozenset[str] | None, rivals: Iterable[str] = ()) -> LabelReader:
    reader = reader_of(frozenset((*default_catalogue().preferences, *rivals)) if labels is None else labels)
    unknown = sorted(reference for reference in set(references) if not reader.exactly(reference))
    if not unknown:
        return reader
    if labels is not None:
        raise UserError(f"The reference {unknown[0]!r} is not among `labels`.")
    for reference in unknown:
        if not reference.strip() or len(read_plan(reference)) > 1 or "_" in reference:
            raise UserError(f"The reference {reference[:80]!r} is no label. A reference plan is a list of steps.")
    warnings.warn(
        f"{unknown[0]!r} is not one of PbP's labels. Pass labels=[...], or a reply that also names a rival will count.",
        stacklevel=2,
    )
    return reader_of(reader.labels.union(unknown))
