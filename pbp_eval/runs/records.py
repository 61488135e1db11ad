"""What a run's files must hold, and how damage to them is noticed."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol

AnswerKey = Literal["preference", "actions"]
# The entries of `run.json` that say which rows were asked, and how.
JOB_KEYS = ("config", "split", "setting", "limit")


class _Description(BaseModel, strict=True):
    """The entries of `run.json` that are read again."""

    agent: str
    model: str | None
    options: dict[str, Any] = {}
    agent_settings: Any = None
    config: str
    split: str
    setting: str
    limit: PositiveInt | None
    protocol: AnswerProtocol = Field(AnswerProtocol.FREE, strict=False)
    fingerprint: str
    data: str
    render: dict[str, Any] = {}
    sampling: list[str] = []
    agent_sources: list[str] = []
    agent_modules: dict[str, list[str]] = {}
    checksums: dict[str, str] = {}


class _Turn(BaseModel, strict=True):
    """The entries of an interactive run's turn that are read again."""

    reply: str | None
    error: str | None


class _Prediction(BaseModel, strict=True):
    """The entries of a prediction that are read again."""

    id: str
    reply: dict[AnswerKey, str | list[str] | None]
    usage: dict[AnswerKey, dict[str, int]] = {}
    turns: list[_Turn] = []
    protocol: AnswerProtocol = Field(AnswerProtocol.FREE, strict=False)


def checksum(content: Any) -> str:
    """Of JSON's content, so that an editor's or git's line endings change nothing."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def checksums_for(description: Mapping[str, Any], of_files: Mapping[str, str]) -> dict[str, str]:
    """The `checksums` of `run.json`: those of the other files, and its own, which covers them and the job."""
    others = {name: value for name, value in of_files.items() if name != "run"}
    return others | {"run": checksum([others, *(description[key] for key in JOB_KEYS)])}


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    """Whatever goes wrong while `path` is read and checked becomes one line that names it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. {remedy}.") from None
    except (ValueError, RecursionError):
        raise UserError(f"{path} is damaged, or was edited. {remedy}.") from None


def check_description(description: Mapping[str, Any]) -> None:
    """This and the other checks raise `ValueError`."""
    run = _Description.model_validate(description)
    if run.setting not in SETTINGS or run.split not in track_of(run.config).splits[run.config]:
        raise ValueError("no such job")
    if run.checksums and run.checksums != checksums_for(description, run.checksums):
        raise ValueError("the checksum differs")


def check_checksum(recorded: str | None, found: str) -> None:
    """PbP 0.1.0 recorded none."""
    if recorded not in (None, found):
        raise ValueError("the checksum differs")


def journal_line(prediction: Prediction) -> str:
    return json.dumps(prediction | {"checksum": checksum(prediction)})


def read_prediction(line: bytes) -> Prediction:
    """One line of a journal or of `predictions.jsonl`."""
    prediction: Prediction = json.loads(line)
    checked = _Prediction.model_validate(prediction)
    if not (checked.reply or checked.turns) or not checked.reply.keys() <= prediction.keys():
        raise ValueError("an answer is missing")
    recorded = prediction.pop("checksum", None)
    if recorded:
        check_checksum(recorded, checksum(prediction))
    return prediction
