"""The Inspect task `pbp/pbp`."""

import logging
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentReasoning, GenerateConfig, get_model
from inspect_ai.scorer import SampleScore, Score, mean, metric, scorer, stderr
from inspect_ai.solver import solver

# PbP's own modules are imported late: Inspect loads this file whenever it starts.


def _total() -> Any:
    def total(scores: list[SampleScore]) -> float:  # Inspect reads the annotation
        return float(sum(sample.score.as_float() for sample in scores))

    return total


def _pairs() -> Any:
    def pairs(scores: list[SampleScore]) -> dict[str, float]:
        from baselines.harnesses import twins

        successes = [
            twins.TwinScore(sample.sample_metadata["pair"], sample.sample_id, sample.score.value["success"])
            for sample in scores
        ]
        return {"pair_success": twins.pair_success(successes), "stderr": twins.pair_success_stderr(successes)}

    return pairs


def _require_fit(prompt: str, state: Any) -> None:
    """Inspect takes a server's refusal of a long prompt for a reply, and lets a local model run past its context."""
    from pbp_core.support.errors import UserError
    from pbp_eval.models.context_length import context_of, require_read_whole

    usage = state.output.usage
    has_written = usage and usage.output_tokens
    overflows = not state.output.empty and state.output.stop_reason == "model_length" and not has_written
    if state.model.api == "hf":
        overflows = usage.total_tokens > context_of(get_model().api.model.config)
    if overflows:
        remedy = "Keep fewer recordings with -T retrieve=K, or use a model with a longer context"
        raise UserError(f"A prompt and its reply do not fit {state.model}. {remedy}.")
    if usage:
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        require_read_whole(prompt, usage.input_tokens + cached, "-T")


def _reply_in(output: Any) -> str:
    from pbp_eval.models.completions import as_unfinished_reasoning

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
            _require_fit(question.prompt, state)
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
    retrieve: int | None = None,
) -> Any:
    """`sample` is `pbp run`'s `--limit`. `reply_tokens` and `retrieve` are as with its `--set`."""
    from baselines.harnesses.exam import Exam
    from pbp_core.rows import pair_of
    from pbp_core.tracks import track_of
    from pbp_eval.protocol.prompts import PROMPTS_HASH, TRACK_PROMPTS
    from pbp_metric.scoring import METRIC_VERSION

    exam = Exam(config, setting, split, data, retrieve)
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

    has_twins = bool(pair_of(rows[0]))
    metrics: Any = {key: [mean(), stderr(cluster="pair") if has_twins else stderr()] for key in keys}
    metrics["unparsed"] = [metric(name="total")(_total)()]
    if has_twins:
        metrics = [metric(name="pairs")(_pairs)(), metrics]
    provenance = {"fingerprint": exam.fingerprint, "prompts": PROMPTS_HASH, "metric_version": METRIC_VERSION}
    if track_prompts := TRACK_PROMPTS.get(track_of(config).name):
        provenance["track_prompts"] = track_prompts
    samples = [
        Sample(
            id=row["id"],
            input=row["instruction"],
            target=row["preference"],
            metadata={"row": row, "pair": pair_of(row)},
        )
        for row in rows
    ]
    return Task(
        dataset=MemoryDataset(samples, f"pbp/{config}/{split}"),
        solver=solver(stages)(),
        scorer=scorer(metrics=metrics)(pbp_metric)(),
        config=GenerateConfig(temperature=0),
        metadata=provenance | exam.retriever.settings,
    )


# Inspect puts the package of a task's module before its name, and has no option against that. Installed from a wheel,
# this task would be `baselines/pbp/pbp`.
pbp.__module__ = "pbp"
task(name="pbp/pbp")(pbp)
