"""A run's folder: `run.json`, `predictions.jsonl`, `scores.json` and, while it is unfinished, journals."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import PARTIAL, write_text
from pbp_core.support.progress import notice
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.runs.record import FORMAT, RunRecord, checksum
from pbp_metric.inputs import key_of

RESTORE = "Restore it, or run again with another --out"
AnswerKey = Literal["preference", "actions"]


@dataclass(frozen=True)
class RunFolder:
    """The files of one run."""

    path: Path

    @property
    def _run(self) -> Path:
        return self.path / "run.json"

    @property
    def _scores(self) -> Path:
        return self.path / "scores.json"

    @property
    def _predictions(self) -> Path:
        return self.path / "predictions.jsonl"

    @property
    def finished(self) -> bool:
        return self._scores.is_file()

    def record(self) -> RunRecord | None:
        """Returns the run's record, with all that its agent has used so far; `None` if the folder is new or empty."""
        return None if self._is_unused() else self.require_record()

    def require_record(self) -> RunRecord:
        try:
            content = json.loads(self._run.read_text(encoding="utf-8-sig"))
            version = content["pbp_run_format"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            cause = f"{self.path} is not a PbP run's folder, or {self._run} is damaged"
            raise UserError(f"{cause}. Choose another.") from None
        if version not in range(1, FORMAT + 1):
            raise UserError(f"{self._run} has run format {version!r}, which needs a newer PbP. Upgrade it.")
        with _reading(self._run, RESTORE):
            record = RunRecord.read(content)
        for use in self._uses():
            with _reading(use, RESTORE):
                record = record.with_use(json.loads(use.read_bytes()))
        return record

    def _is_unused(self) -> bool:
        if not self.path.is_dir():
            return not self.path.exists()
        return all(file.name.startswith(PARTIAL) for file in self.path.iterdir())

    def held_run(self) -> RunRecord | None:
        """Returns the record of the run whose answers lie here. One that got no answer has no claim on the folder."""
        record = self.record()
        has_journal = any(journal.stat().st_size for journal in self._journals())
        return record if has_journal or self.finished or self._predictions.exists() else None

    def scores(self) -> dict[str, Any]:
        if not self.record() or not self.finished:
            raise UserError(f"{self.path} holds no finished run. Run `pbp run ... --out {self.path}` to its end.")
        recorded = self.require_record().checksums.get("scores")
        with _reading(self._scores, "Delete it, and run the same command again"):
            scores: dict[str, Any] = json.loads(self._scores.read_text(encoding="utf-8-sig"))
            if not isinstance(scores, dict) or "count" not in scores:
                raise ValueError("no scores")
            _check(recorded, checksum(scores))
        return scores

    def predictions(self, rows: Sequence[Row]) -> dict[str, Prediction]:
        """Returns the answers to the run's `rows` by `key_of`, as far as each was answered."""
        saved = self._saved_predictions()
        if strangers := saved.keys() - set(map(key_of, rows)):
            damaged = self._predictions if self.finished else self.path / "journal-*.jsonl"
            raise UserError(f"{damaged} is damaged: {min(strangers)[:40]!r} is no row of its run. {RESTORE}.")
        return saved

    def _saved_predictions(self) -> dict[str, Prediction]:
        if self.finished:
            found = self._final_predictions()
            if len(found) != self.scores()["count"]:
                raise UserError(f"{self._predictions} or {self._scores} is damaged: their rows differ. {RESTORE}.")
            return found
        found = self._final_predictions() if self._predictions.exists() else {}
        for journal in self._journals():
            for prediction in _journal_predictions(journal):
                if _progress_of(prediction) > _progress_of(found.get(key_of(prediction), {})):
                    found[key_of(prediction)] = prediction
        return found

    def _final_predictions(self) -> dict[str, Prediction]:
        recorded = self.require_record().checksums.get("predictions")
        with _reading(self._predictions, RESTORE):
            found = _by_id([_read_prediction(line) for line in self._predictions.read_bytes().splitlines()])
            _check(recorded, checksum(found))
        return found

    def _uses(self) -> list[Path]:
        return sorted(self.path.glob("use-*.json"))

    def _journals(self) -> list[Path]:
        return sorted(self.path.glob("journal-*.jsonl"))

    @contextmanager
    def locked(self, before_waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """One command writes here at a time. `before_waiting` may refuse, if another is at work."""
        self.record()  # refuses a folder that is not ours, before anything is put there
        path = self.path / f"{PARTIAL}lock"
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            before_waiting()
            notice(f"Waiting for another command that is writing to {self.path}.")
            lock.acquire()
        except OSError as error:
            raise UserError(f"Cannot write in {self.path}: {error.strerror}. Choose another --out.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps a file that is open
                path.unlink()
            lock.release()

    def begin(self, record: RunRecord) -> None:
        """Starts a run in a folder that holds no answers."""
        for use in self._uses():
            use.unlink()
        self.save_record(record)

    def save_record(self, record: RunRecord) -> None:
        _write_json(self._run, record.sealed(record.checksums).as_json())

    def note_use(self, **entries: Any) -> None:
        """Adds to the record of an unfinished run. Each use has a file of its own, so any process may note one."""
        path = self.path / f"use-{checksum(entries)}.json"
        if not path.exists() and self._run.exists() and not self.finished:
            _write_json(path, entries)

    @contextmanager
    def journal(self) -> Iterator[Callable[[Prediction], None]]:
        """Each process appends to a file of its own."""
        lock = threading.Lock()

        def save(prediction: Prediction) -> None:
            with lock:
                print(json.dumps(prediction | {"checksum": checksum(prediction)}), file=file, flush=True)

        with (self.path / f"journal-{uuid.uuid4().hex}.jsonl").open("w", encoding="utf-8") as file:
            yield save

    def finish(self, record: RunRecord, predictions: Sequence[Prediction], scores: Mapping[str, Any]) -> None:
        """Until `scores.json` is back the run is unfinished, so a kill never leaves old scores beside new rows."""
        self._scores.unlink(missing_ok=True)
        self.save_record(record.sealed({}))
        write_text(self._predictions, "".join(f"{json.dumps(prediction)}\n" for prediction in predictions))
        self.save_record(record.sealed({"predictions": checksum(_by_id(predictions)), "scores": checksum(scores)}))
        _write_json(self._scores, scores)
        for path in [*self._journals(), *self._uses()]:
            path.unlink()


def require_runs_only(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise UserError(f"{path} is a file. Choose another --out.")
    for inside in path.iterdir():
        if not inside.name.startswith("."):
            RunFolder(inside).record()


class _Turn(BaseModel, strict=True):
    """The entries of an interactive run's turn that are read again."""

    reply: str | None
    error: str | None


class _Prediction(BaseModel, strict=True):
    """The entries of a prediction that are read again."""

    id: str
    repeat: int = 0
    reply: dict[AnswerKey, str | list[str] | None]
    usage: dict[AnswerKey, dict[str, int]] = {}
    turns: list[_Turn] = []
    protocol: AnswerProtocol = Field(AnswerProtocol.FREE, strict=False)


@contextmanager
def _reading(path: Path, remedy: str) -> Iterator[None]:
    """Whatever goes wrong while `path` is read and checked becomes one line that names it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. {remedy}.") from None
    except (ValueError, RecursionError):
        raise UserError(f"{path} is damaged, or was edited. {remedy}.") from None


def _check(recorded: str | None, found: str) -> None:
    """The first release recorded no checksums."""
    if recorded not in (None, found):
        raise ValueError("the checksum differs")


def _read_prediction(line: bytes) -> Prediction:
    """Returns one line of a journal or of `predictions.jsonl`."""
    prediction: Prediction = json.loads(line)
    if not _Prediction.model_validate(prediction).reply.keys() <= prediction.keys():
        raise ValueError("an answer is missing")
    if recorded := prediction.pop("checksum", None):
        _check(recorded, checksum(prediction))
    return prediction


def _journal_predictions(journal: Path) -> list[Prediction]:
    with _reading(journal, "Delete it, and the same command asks for its rows again"):
        *lines, _cut_off_by_a_kill = journal.read_bytes().split(b"\n")
        return [_read_prediction(line) for line in lines]


def _progress_of(prediction: Prediction) -> tuple[int, int]:
    """Each stage writes a row again with one more reply, and an unfinished stage with the calls made so far."""
    return len(prediction.get("reply", {})), len(prediction.get("calls", ()))


def _by_id(predictions: Sequence[Prediction]) -> dict[str, Prediction]:
    return {key_of(prediction): prediction for prediction in predictions}


def _write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")
