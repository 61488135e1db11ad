"""A run's folder for predictions that were made elsewhere."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, require_job
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.identity import require_same_run
from pbp_eval.runs.records import checksum
from pbp_eval.runs.runner import Job, describe_job
from pbp_eval.runs.scoring import RunResult, finish_run, protocol_of
from pbp_metric.inputs import ANSWERS
from pbp_metric.prediction_file import read_predictions


def run_from_file(
    file: Path, data: str, config: str, split: str, setting: str | None, partial: bool, out: Path
) -> RunResult:
    """Score `file` into `out`. Without a `setting`, one is assumed from what the file gives, and recorded as such."""
    dataset = DatasetReader.open(data)
    dataset.require_points(config, split)
    all_rows = list(dataset.rows(config, split))
    found = read_predictions(file, all_rows, split, partial)
    given = {key for prediction in found.values() for key in ANSWERS if key in prediction}
    limit = len(found) if len(found) < len(all_rows) else None
    job = Job(config, split, setting or _assumed_setting(config, given), limit)
    require_job(dataset, config, split, job.setting)
    answers = [stage.answer for stage in SETTINGS[job.setting].stages]
    if missing := [answer for answer in answers if answer not in given]:
        raise UserError(f"{file} has no `{missing[0]}`, which --setting {job.setting} gives. Choose another setting.")
    rows = sample(all_rows, limit)
    if found.keys() != {row["id"] for row in rows}:
        cause = f"{file} holds neither all rows nor the sample of `pbp run --limit {limit}`, so no run compares with it"
        raise UserError(f"{cause}. Add the missing rows, or leave out --out.")

    replies = [{answer: _as_reply(found[row["id"]].get(answer)) for answer in answers} for row in rows]
    description = {"agent": file.name, "model": None, "options": {}, **describe_job(job, dataset, data)}
    description |= {"scored_file": str(file), "setting_assumed": not setting, "agent_sources": [checksum(replies)]}
    predictions: list[dict[str, Any]] = [
        {"id": row["id"], "reply": reply} for row, reply in zip(rows, replies, strict=True)
    ]
    for prediction in predictions:  # a file that came from a run keeps that run's protocol
        if found[prediction["id"]].get("protocol") in ("legal", "interactive"):
            prediction["protocol"] = found[prediction["id"]]["protocol"]
    description["protocol"] = protocol_of(predictions)
    folder = RunFolder(out)
    with folder.locked():
        _require_same_file(folder, description)
        folder.begin(description)
        result = finish_run(folder, Examiner(dataset.catalogue, config, job.setting), rows, predictions)
    if not setting:
        result.warnings.append(f"Recorded as the setting {job.setting}. If the model saw more, pass --setting.")
    return result


def _assumed_setting(config: str, given: Collection[str]) -> str:
    """The setting that gives these answers and shows the agent least."""
    if "actions" not in given:
        return "preference-blind"
    if "preference" in given and track_of(config).has_labels:
        return "two-stage-blind"
    return "end-to-end"


def _as_reply(answer: Any) -> Any:
    """A file may have null for a step, which an agent may not."""
    return [step or "" for step in answer] if isinstance(answer, list) else answer


def _require_same_file(folder: RunFolder, description: Mapping[str, Any]) -> None:
    held = folder.held_run()
    require_same_run(folder.path, held, description)
    if held and held.get("agent_sources") != description["agent_sources"]:
        raise UserError(f"{description['scored_file']} has changed since {folder.path} was made. Use another --out.")
