"""The Inspect task `pbp/pbp`."""

import logging
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentReasoning, GenerateConfig
from inspect_ai.scorer import SampleScore, Score, mean, metric, scorer, stderr
from inspect_ai.solver import solver

# PbP's own modules are imported late: Inspect loads this file whenever it starts.


def _total() -> Any:
    def total(scores: list[SampleScore]) -> float:  # Inspect reads the annotation
        return float(sum(sample.score.as_float() for sample in scores))

    return total


def _reply_in(output: Any) -> str:
    from pbp_eval.protocol.answering import as_unfinished_reasoning

    if output.empty or output.stop_reason not in ("max_tokens", "model_length"):
        return str(output.completion)
    logging.getLogger(__name__).warning("A reply was cut off. A model that thinks needs a higher -T reply_tokens=N.")
    if any(isinstance(part, ContentReasoning) for part in output.message.content):
        return str(output.completion)
    return as_unfinished_reasoning(output.completion)


def _ask_each_stage(exam: Any, reply_tokens: int | None) -> Any:
    async def solve(state: Any, generate: Any) -> Any:
        row = state.metadata["row"]
        prediction: dict[str, Any] = {}
        while exam.examiner.next_stage(prediction):
            question = exam.question(row, prediction)
            # Each stage is a conversation of its own: stage two gets the parsed label, never the reply.
            earlier = state.messages if prediction else []
            state.messages = [ChatMessageUser(content=question.prompt)]
            state = await generate(state, max_tokens=reply_tokens or question.max_tokens)
            state.messages = earlier + state.messages
            prediction = exam.examiner.with_reply(row, prediction, _reply_in(state.output))
            state.store.set("replies", prediction["reply"])
        return state

    return solve


def pbp(
    config: str = "option",
    setting: str = "two-stage-blind",
    split: str = "test",
    data: str | None = None,
    sample: int | None = None,
    reply_tokens: int | None = None,
) -> Any:
    """`sample` is `pbp run`'s `--limit`. `reply_tokens` replaces PbP's limits, for models that think."""
    from baselines.harnesses.exam import Exam
    from pbp_eval.protocol.prompting import PROMPTS_HASH
    from pbp_metric.scoring import METRIC_VERSION

    exam = Exam(config, setting, split, data)
    rows = exam.rows(sample)
    keys = exam.score(rows[0], {}).values

    def stages() -> Any:
        return _ask_each_stage(exam, reply_tokens)

    def pbp_metric() -> Any:
        async def score(state: Any, target: Any) -> Any:
            replies = state.store.get("replies", {})
            scored = exam.score(state.metadata["row"], replies)
            why = "; ".join(filter(None, [str(scored.failure or scored.shortfall), *scored.missed, *scored.harms]))
            return Score(value=scored.values | {"unparsed": int(scored.unparsed)}, explanation=why, metadata=replies)

        return score

    metrics = {key: [mean(), stderr()] for key in keys} | {"unparsed": [metric(name="total")(_total)()]}
    samples = [
        Sample(id=row["id"], input=row["instruction"], target=row["preference"], metadata={"row": row}) for row in rows
    ]
    return Task(
        dataset=MemoryDataset(samples, f"pbp/{config}/{split}"),
        solver=solver(stages)(),
        scorer=scorer(metrics=metrics)(pbp_metric)(),
        config=GenerateConfig(temperature=0),
        metadata={"fingerprint": exam.fingerprint, "prompts": PROMPTS_HASH, "metric_version": METRIC_VERSION},
    )


# Inspect puts the package of a task's module before its name, and has no option against that. Installed from a wheel,
# this task would be `baselines/pbp/pbp`.
pbp.__module__ = "pbp"
task(name="pbp/pbp")(pbp)
