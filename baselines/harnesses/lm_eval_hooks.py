"""What the files in `lm_eval_tasks` call. That harness asks once a row, so only one-stage settings fit."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import datasets

from baselines.harnesses.exam import Exam
from pbp_metric.inputs import ROW_COLUMNS

_exam = cache(Exam)


def load(
    config: str,
    setting: str,
    split: str = "test",
    data: str | None = None,
    sample: int | None = None,
    retrieve: int | None = None,
    **others: Any,
) -> dict[str, Any]:
    """`split`, `data`, `sample` and `retrieve` come from `--metadata`; the others are the harness's own."""
    exam = _exam(config, setting, split, data, retrieve)
    docs = []
    for row in exam.rows(sample):
        doc = {column: value for column, value in row.items() if column in ("id", *ROW_COLUMNS)}
        doc["exam"] = [config, setting, split, data]
        doc["fingerprint"] = exam.fingerprint
        doc["prompt"] = exam.question(row, {}).prompt
        doc["target"] = "\n".join(row["actions"]) if exam.examiner.setting.plans else row["preference"]
        docs.append(doc)
    return {"test": datasets.Dataset.from_list(docs)}


def process_results(doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, float]:
    exam = _exam(*doc["exam"])
    [stage] = exam.examiner.stages
    scored = exam.score(doc, {stage.answer: results[0]})
    return scored.values | {"unparsed": float(scored.unparsed)}


def total(values: Sequence[float]) -> float:
    return sum(values)
