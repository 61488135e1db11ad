"""Scoring a run from its raw replies, so that every route, and every age of run, is read by today's metric."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pbp_core.rows import Row
from pbp_eval.models.base import TOKEN_COUNTS, Incident
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.protocol.simulator import Simulator
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.incidents import incidents_of, warnings_of
from pbp_eval.runs.record import RunRecord
from pbp_metric.row_score import RowScore
from pbp_metric.scoring import METRIC_VERSION, score_rows
from pbp_metric.summary import summarise


class RunResult(NamedTuple):
    """A finished run's scores and protocol, and what its user should know before trusting them."""

    scores: dict[str, Any]
    warnings: list[str]
    protocol: str


def repeated(rows: Sequence[Row], repeats: int) -> list[Row]:
    """Returns all rows, and then all again, each marked with its `repeat`."""
    marked: list[Any] = [{**row, "repeat": repeat} for repeat in range(repeats) for row in rows]
    return marked if repeats > 1 else list(rows)


def run_scores(row_scores: Sequence[RowScore], predictions: Sequence[Prediction]) -> dict[str, Any]:
    """Returns the metric's scores and, where they are known, what a row cost and how many met each incident."""
    usage, incidents = _total_usage(predictions), incidents_of(predictions)
    totals = {"tokens_per_row": sum(usage[key] for key in TOKEN_COUNTS), "frames_per_row": usage["frames"]}
    costs = {key: total / len(predictions) for key, total in totals.items() if total}
    kinds = Incident if incidents or "tokens_per_row" in costs else ()
    return summarise(row_scores) | costs | {kind.value: len(incidents.get(kind, ())) for kind in kinds}


def score_predictions(
    examiner: Examiner, rows: Sequence[Row], predictions: Sequence[Prediction]
) -> tuple[list[Prediction], list[RowScore]]:
    """Each row's prediction with its answers read afresh and its `scores`, and the same scores as objects."""
    row_scores = score_rows([prediction["reply"] for prediction in predictions], rows, examiner.labels)
    for row, prediction, row_score in zip(rows, predictions, row_scores, strict=True):
        row_score.values |= _question_counts(row, prediction)
    scored = [
        read_afresh(examiner, row, prediction) | {"scores": row_score.as_dict() | _illegal_steps(prediction)}
        for row, prediction, row_score in zip(rows, predictions, row_scores, strict=True)
    ]
    return scored, row_scores


def _question_counts(row: Row, prediction: Prediction) -> dict[str, int]:
    """Of a game in which the person could be asked."""
    if "feedback" in prediction:
        return {"questions": len(prediction["feedback"]["answers"])}
    if "turns" not in prediction:
        return {}
    simulator = Simulator.for_playing(row)
    for turn in prediction["turns"]:
        if "answer" in turn:
            simulator.step(turn["step"])
    return simulator.question_counts


def _illegal_steps(prediction: Prediction) -> dict[str, int]:
    if "turns" not in prediction:
        return {}
    return {"illegal_steps": sum(turn["error"] is not None for turn in prediction["turns"])}


def read_afresh(examiner: Examiner, row: Row, prediction: Prediction) -> Prediction:
    """`prediction`, with the answers that today's parser finds in its replies."""
    fresh: Prediction = {}
    for stage in examiner.stages:
        if stage.answer in prediction["reply"]:
            fresh = examiner.with_reply(row, fresh, prediction["reply"][stage.answer])
    return prediction | fresh


def finish_run(
    folder: RunFolder, examiner: Examiner, rows: Sequence[Row], predictions: Sequence[Prediction]
) -> RunResult:
    """Scores the answers to all of `rows`, and writes them to `folder`."""
    record = folder.require_record()
    # Format 1 noted a simulator's use only in the journals.
    for protocol in {prediction["protocol"] for prediction in predictions if "protocol" in prediction}:
        record = record.with_use({"protocol": protocol})
    mark = {} if record.protocol == AnswerProtocol.FREE else {"protocol": record.protocol}
    scored, row_scores = score_predictions(examiner, rows, [prediction | mark for prediction in predictions])
    scores = run_scores(row_scores, scored)
    totals = {
        "usage": dict(_total_usage(scored)),
        "served_models": _distinct_served(scored, "model"),
        "requests": _distinct_served(scored, "request"),
    }
    record = record.changed(metric_version=METRIC_VERSION, incidents=incidents_of(scored))
    record = record.changed(**{key: total for key, total in totals.items() if total})
    origin = _origin(record)
    folder.finish(record, [prediction | origin for prediction in scored], scores)
    return RunResult(scores, warnings_of(record, len(rows)), record.protocol)


def _origin(run: RunRecord) -> dict[str, Any]:
    """Returns what each line says of its run. Splits share their ids, so a copied file could not otherwise be told."""
    keys = ("config", "split", "fingerprint", *(() if run.setting_assumed else ("setting",)))
    return {key: getattr(run, key) for key in keys} | {"metric_version": METRIC_VERSION}


def _total_usage(predictions: Sequence[Prediction]) -> Counter[str]:
    total: Counter[str] = Counter()
    for prediction in predictions:
        for of_stage in prediction.get("usage", {}).values():
            total += Counter(of_stage)
    return total


def _distinct_served(predictions: Sequence[Prediction], key: str) -> list[Any]:
    distinct = []
    for prediction in predictions:
        for of_stage in prediction.get("served", {}).values():
            if of_stage.get(key) and of_stage[key] not in distinct:
                distinct.append(of_stage[key])
    return distinct
