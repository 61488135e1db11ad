"""A run's folder for predictions that were made elsewhere."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner, unanswered
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol, require_runnable
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.identity import require_same_file
from pbp_eval.runs.record import RunRecord, checksum
from pbp_eval.runs.registry import MODALITIES
from pbp_eval.runs.runner import RunSpec
from pbp_eval.runs.scoring import RunResult, finish_run, repeated
from pbp_metric.inputs import ANSWERS, key_of
from pbp_metric.prediction_file import PredictionFile


class Origin(NamedTuple):
    """What a user says of how a file's predictions were made."""

    setting: str | None = None
    name: str | None = None
    protocol: str | None = None
    modality: str | None = None


def run_from_file(source: PredictionFile, data: str, config: str, split: str, origin: Origin, out: Path) -> RunResult:
    """Makes a run in `out` of a file that has been scored on this split, and so has been checked.

    If neither the file nor the user states a setting, one is assumed from what the file gives, and recorded as such.
    """
    file, found = source.path, source.predictions
    setting = source.settle("setting", origin.setting)
    protocol = source.settle("protocol", origin.protocol) or AnswerProtocol.FREE
    require_choice("protocol", protocol, [known.value for known in AnswerProtocol])
    dataset = DatasetReader.open(data)
    all_rows = list(dataset.rows(config, split))
    given = {key for prediction in found.values() for key in ANSWERS if key in prediction}
    answered = len({prediction["id"] for prediction in found.values()})
    limit = answered if answered < len(all_rows) else None
    spec = RunSpec(config, split, setting or _assumed_setting(config, given), limit, repeats=len(found) // answered)
    require_runnable(dataset, config, split, spec.setting, takes_stays=True)
    answers = [stage.answer for stage in SETTINGS[spec.setting].stages]
    if missing := [answer for answer in answers if answer not in given]:
        raise UserError(f"{file} has no `{missing[0]}`, which --setting {spec.setting} gives. Choose another setting.")
    rows = repeated(sample(all_rows, limit), spec.repeats)
    if found.keys() != set(map(key_of, rows)):
        cause = f"{file} holds neither all rows nor the sample of `pbp run --limit {limit}`, so no run compares with it"
        raise UserError(f"{cause}. Add the missing rows, or leave out --out.")

    replies, written = (
        [{answer: _as_reply(lines[key_of(row)].get(answer)) for answer in answers} for row in rows]
        for lines in (found, source.written)
    )
    if origin.modality:
        require_choice("modality", origin.modality, MODALITIES)
    record = RunRecord(agent=origin.name or file.name, model=None, options={}, **spec.describe(dataset, data)).changed(
        modality=origin.modality,
        protocol=AnswerProtocol(protocol),
        scored_file=str(file),
        setting_assumed=not setting,
        agent_named=bool(origin.name),
        agent_sources=[checksum(written)],
    )
    predictions = [unanswered(row) | {"reply": reply} for row, reply in zip(rows, replies, strict=True)]
    folder = RunFolder(out)
    with folder.locked():
        if held := folder.held_run():
            require_same_file(out, held, record, dataset, checksum(replies))
        folder.begin(held or record)
        result = finish_run(folder, Examiner(dataset.catalogue, config, spec.setting), rows, predictions)
    if not setting:
        result.warnings.append(f"Recorded as the setting {spec.setting}. If the model saw more, pass --setting.")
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
