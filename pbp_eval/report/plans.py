"""A run's own plans, as recordings that can be filmed."""

from pathlib import Path
from typing import NamedTuple

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Failure, Task
from pbp_dataset.reader import DatasetReader
from pbp_eval.report.collection import RunCollection
from pbp_eval.runs.folder import RunFolder


class PlayedPlan(NamedTuple):
    """A row whose `actions` are those of the agent's steps that could be done, and the step at which it stopped."""

    row: Row
    failure: Failure | None


def played_plans(folder: Path, dataset: DatasetReader) -> dict[str, PlayedPlan]:
    """Those of the finished run in `folder`, by id. Its replies are read as the metric reads them."""
    RunFolder(folder).scores()  # refuses anything but one finished run
    run, *nested = RunCollection([folder], dataset).runs
    if nested:
        raise UserError(f"{folder} holds other runs inside it. Move them out.")
    if not run.track.has_video:
        raise UserError(f"{run.config} has no scenes to film. Choose a run of another config.")
    if not run.plans:
        raise UserError(f"The run in {folder} has no plans: --setting {run.setting} asks for none. Choose another.")
    plans = {}
    for row, score in zip(run.rows, run.row_scores, strict=True):
        outcome = Task.from_json(row["world"]).execute(score.plan)
        plans[row["id"]] = PlayedPlan(row | {"actions": list(map(str, outcome.episode.steps))}, outcome.failure)
    return plans
