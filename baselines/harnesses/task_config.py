"""The configuration of a task in lm-evaluation-harness, and in lmms-eval, which grew out of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import datasets

from baselines.harnesses.evaluation import Evaluation, estimate

LOWER_IS_BETTER = ("levenshtein", "normalized_levenshtein", "harmful", "unparsed")


def documents(evaluation: Evaluation) -> Any:
    """Returns the task's dataset. A prompt is made only when the harness asks for it."""
    plans = evaluation.examiner.setting.plans
    rows = evaluation.rows.values()
    docs = [{"id": row["id"], "target": "\n".join(row["actions"]) if plans else row["preference"]} for row in rows]
    return datasets.DatasetDict(test=datasets.Dataset.from_list(docs))


def task_config(evaluation: Evaluation, declared: Mapping[str, Any], limit_option: str) -> dict[str, Any]:
    """Returns a task's whole configuration. These harnesses ask once a row, so the setting must have one stage.

    Args:
        evaluation: What the task asks.
        declared: What its YAML file says.
        limit_option: The harness's name for the most tokens of a reply.
    """
    [stage] = evaluation.examiner.stages
    first = next(iter(evaluation.rows.values()))
    means, rates = evaluation.means, evaluation.rates
    # The harness takes rows to be independent, and files its standard error under `KEY_stderr`. Where they are not, a
    # later metric of that name takes its place.
    errors = [f"{key}_stderr" for key in means + rates] if evaluation.track.unit_of(first) else []

    def process_results(doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, Any]:
        scored = evaluation.score(evaluation.rows[doc["id"]], {stage.answer: results[0]})
        outcome = {"id": doc["id"], "values": scored.values}
        return {**scored.values, "unparsed": int(scored.unparsed), **dict.fromkeys(rates + errors, outcome)}

    def aggregation_of(metric: str) -> Callable[[Sequence[Mapping[str, Any]]], float | str]:
        key = metric.removesuffix("_stderr")

        def aggregate(outcomes: Sequence[Mapping[str, Any]]) -> float | str:
            found = estimate(key, [(evaluation.rows[outcome["id"]], outcome["values"]) for outcome in outcomes])
            return found.get(key if key == metric else "stderr", "N/A")

        return aggregate

    aggregations: dict[str, Any] = dict.fromkeys(means, "mean") | {"unparsed": _total}
    aggregations |= {metric: aggregation_of(metric) for metric in rates + errors}
    generation = {"until": [], "do_sample": False, limit_option: evaluation.answer_tokens(first, {})}
    return {key: value for key, value in declared.items() if key != "class"} | {
        "output_type": "generate_until",
        "test_split": "test",
        "num_fewshot": 0,  # the demonstrations are in the prompt
        "doc_to_target": "target",
        "generation_kwargs": generation | declared.get("generation_kwargs", {}),
        "process_results": process_results,
        "metric_list": [
            {"metric": metric, "aggregation": aggregation, "higher_is_better": metric not in LOWER_IS_BETTER}
            for metric, aggregation in aggregations.items()
        ],
        "metadata": {
            **declared.get("metadata", {}),
            "version": evaluation.provenance["metric_version"],
            "pbp": evaluation.options.model_dump(mode="json") | evaluation.provenance,
        },
    }


def _total(values: Sequence[int]) -> int:
    return sum(values)
