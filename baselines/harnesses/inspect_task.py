"""The Inspect task `pbp/pbp`, and its scorer."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import SampleScore, Score, mean, metric, scorer, stderr

# PbP's own modules are imported late: Inspect loads this file whenever it starts.


def _registered(register: Callable[..., Any], **options: Any) -> Callable[[Any], Any]:
    """Registers a function under the very name given. Installed from a wheel, Inspect would put `baselines/` first."""

    def decorate(function: Any) -> Any:
        function.__module__ = "pbp"
        return register(**options)(function)

    return decorate


@_registered(metric, name="total")
def _total() -> Any:
    def total(scores: list[SampleScore]) -> float:  # Inspect reads the annotation
        return float(sum(sample.score.as_float() for sample in scores))

    return total


@_registered(metric, name="headline", scores="unreduced")
def _headline() -> Any:
    """Returns the metric that joins a unit's rows. Means over epochs would not tell whether they succeeded together."""

    def headline(scores: list[SampleScore]) -> dict[str, float]:
        from baselines.harnesses.evaluation import estimate
        from pbp_core.tracks import track_of_row

        epochs = defaultdict(list)
        for sample in scores:
            epochs[sample.score.metadata["epoch"]].append((sample.sample_metadata["row"], sample.score.value))
        return estimate(track_of_row(scores[0].sample_metadata["row"]).headline, *epochs.values())

    return headline


@_registered(scorer, name="pbp_headline", metrics=[_headline()])
def pbp_headline(data: str | None = None) -> Any:
    """Returns the scorer of a track whose headline is no mean over rows, such as `pair_success`."""
    return pbp_metric(data)


@_registered(scorer, name="pbp_metric", metrics={"*": [mean(), stderr(cluster="unit")], "unparsed": [_total()]})
def pbp_metric(data: str | None = None) -> Any:
    """Returns the scorer of each row. It reads rows and replies from the log, and only the labels from `data`."""
    from pbp_core.support.errors import UserError
    from pbp_dataset.loading import locate
    from pbp_metric.scoring import score_rows

    labels = frozenset(locate(data).catalogue.preferences)

    async def score(state: Any, target: Any) -> Any:
        if not (replies := state.store.get("replies")):
            raise UserError(f"Row {state.sample_id} was stopped before the model answered it. Ask it again.")
        [scored] = score_rows([replies], [state.metadata["row"]], labels)
        why = "; ".join(filter(None, [str(scored.failure or scored.shortfall), *scored.missed, *scored.harms]))
        value = scored.values | {"unparsed": int(scored.unparsed)}
        return Score(value=value, explanation=why, metadata={**replies, "epoch": state.epoch})

    return score


@_registered(task, name="pbp/pbp")
def pbp(
    config: str = "option",
    setting: str = "two-stage-blind",
    split: str = "test",
    data: str | None = None,
    sample: int | None = None,
    reply_tokens: int | None = None,
    retrieve: int | None = None,
    modality: str = "text",
    frames: int | None = None,
    sampling: str | None = None,
) -> Any:
    """Returns the task. `sample` is `pbp run`'s `--limit`, and the options after it are as with its `--set`."""
    from baselines.harnesses.evaluation import Evaluation
    from baselines.harnesses.inspect_solver import stages

    video = {key: value for key, value in {"frames": frames, "sampling": sampling}.items() if value is not None}
    options = {"split": split, "data": data, "sample": sample, "retrieve": retrieve, "modality": modality}
    evaluation = Evaluation(config, setting, **options, **video)
    scorers = [pbp_headline, pbp_metric] if evaluation.rates else [pbp_metric]
    samples = [
        Sample(
            id=row["id"],
            input=row["instruction"],
            target=row["preference"],
            metadata={"row": row, "unit": evaluation.track.unit_of(row) or row["id"]},
        )
        for row in evaluation.rows.values()
    ]

    return Task(
        dataset=MemoryDataset(samples, f"pbp/{config}/{split}"),
        solver=stages(evaluation, reply_tokens),
        scorer=[make(data and str(data)) for make in scorers],
        config=GenerateConfig(temperature=0),
        metadata=evaluation.provenance,
    )
