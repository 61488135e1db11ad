"""A run's folder for predictions that were made elsewhere."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol, require_job
from pbp_eval.runs.agents import MODALITIES
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.identity import require_same_run
from pbp_eval.runs.records import checksum
from pbp_eval.runs.runner import Job, describe_job
from pbp_eval.runs.scoring import RunResult, finish_run
from pbp_metric.inputs import ANSWERS
from pbp_metric.prediction_file import read_predictions


class Origin(NamedTuple):
    """What a user says of how a file's predictions were made."""

    setting: str | None = None
    name: str | None = None
    protocol: str | None = None
    modality: str | None = None


def run_from_file(
    file: Path, data: str, config: str, split: str, origin: Origin, partial: bool, out: Path
) -> RunResult:
    """Score `file` into `out`. Without a setting, one is assumed from what the file gives, and recorded as such."""
    setting = origin.setting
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
    description = {**_describe_agent(file, origin), **describe_job(job, dataset, data)}
    description |= {"scored_file": str(file), "setting_assumed": not setting, "agent_sources": [checksum(replies)]}
    protocol = _protocol(file, found.values(), origin)
    mark = {} if protocol == AnswerProtocol.FREE else {"protocol": protocol}
    predictions = [{"id": row["id"], "reply": reply, **mark} for row, reply in zip(rows, replies, strict=True)]
    description["protocol"] = protocol
    folder = RunFolder(out)
    with folder.locked():
        _require_same_file(folder, description)
        folder.begin(description)
        result = finish_run(folder, Examiner(dataset.catalogue, config, job.setting), rows, predictions)
    if not setting:
        result.warnings.append(f"Recorded as the setting {job.setting}. If the model saw more, pass --setting.")
    return result


def _describe_agent(file: Path, origin: Origin) -> dict[str, Any]:
    description: dict[str, Any] = {"agent": file.name, "model": None, "options": {}}
    if origin.name:
        description |= {"agent": origin.name, "agent_named": True}
    if origin.modality:
        require_choice("modality", origin.modality, MODALITIES)
        description["modality"] = origin.modality
    return description


def _protocol(file: Path, predictions: Iterable[Mapping[str, Any]], origin: Origin) -> str:
    """A file that came from a run keeps that run's protocol."""
    marks = [prediction.get("protocol") for prediction in predictions]
    stated = {protocol.value for protocol in (AnswerProtocol.LEGAL, AnswerProtocol.INTERACTIVE) if protocol in marks}
    if len(stated) > 1:
        raise UserError(f"{file} mixes legal and interactive answers, which are never pooled. Keep one protocol's.")
    if origin.protocol:
        require_choice("protocol", origin.protocol, [protocol.value for protocol in AnswerProtocol])
        if stated - {origin.protocol}:
            raise UserError(f"{file} says that its protocol is {stated.pop()}. Leave out --protocol.")
        return origin.protocol
    return stated.pop() if stated else AnswerProtocol.FREE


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
    held_protocol = held.get("protocol", AnswerProtocol.FREE)
    if held and held_protocol != description["protocol"]:
        raise UserError(f"{folder.path} holds a run with the protocol {held_protocol}. Use another --out.")
    if held and held.get("agent_sources") != description["agent_sources"]:
        raise UserError(f"{description['scored_file']} has changed since {folder.path} was made. Use another --out.")
