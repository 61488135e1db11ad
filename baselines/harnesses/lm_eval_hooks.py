"""What the files in `lm_eval_tasks` call. That harness asks once a row, so only one-stage settings fit."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import datasets

from baselines.harnesses.exam import Exam
from pbp_metric.scoring import ROW_COLUMNS

_exam = cache(Exam)


def load(
    config: str, setting: str, split: str = "test", data: str | None = None, sample: int | None = None, **others: Any
) -> dict[str, Any]:
    """`split`, `data` and `sample` come from `--metadata`; the others are the harness's own."""
    exam, docs = _exam(config, setting, split, data), []
    for row in exam.rows(sample):
        asked = exam.question(row, {})
        assert asked
        target = "\n".join(row["actions"]) if exam.setting.plans else row["preference"]
        job = {"exam": [config, setting, split, data], "fingerprint": exam.fingerprint}
        docs.append(
            {key: row[key] for key in ("id", *ROW_COLUMNS)} | job | {"prompt": asked[1].prompt, "target": target}
        )
    return {"test": datasets.Dataset.from_list(docs)}


def process_results(doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, float]:
    exam = _exam(*doc["exam"])
    scored = exam.score(doc, {exam.setting.answers[0]: results[0]})
    return scored.values | {"unparsed": float(scored.unparsed)}


def total(values: Sequence[float]) -> float:
    return sum(values)
