"""A run's folder: `run.json`, `predictions.jsonl`, `scores.json` and, while it is unfinished, journals."""

import json
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pbp_core.support.errors import UserError
from pbp_core.support.files import PARTIAL, write_text
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.runs import records
from pbp_eval.runs.identity import require_same_run

FORMAT = 1
RESTORE = "Restore it, or run again with another --out"


class RunFolder:
    """The files of one run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._run = path / "run.json"
        self._scores = path / "scores.json"
        self._predictions = path / "predictions.jsonl"

    @property
    def finished(self) -> bool:
        return self._scores.is_file()

    def description(self) -> dict[str, Any] | None:
        """The content of `run.json`; `None` for a folder that is new or empty."""
        if self._is_unused():
            return None
        try:
            described: dict[str, Any] = json.loads(self._run.read_text(encoding="utf-8-sig"))
            version = described["pbp_run_format"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            cause = f"{self.path} is not a PbP run's folder, or {self._run} is damaged"
            raise UserError(f"{cause}. Choose another.") from None
        if version != FORMAT:
            raise UserError(f"{self._run} has run format {version!r}, which needs a newer PbP. Upgrade it.")
        with records.reading(self._run, RESTORE):
            records.check_description(described)
        return described

    def _is_unused(self) -> bool:
        if not self.path.is_dir():
            return not self.path.exists()
        return all(file.name.startswith(PARTIAL) for file in self.path.iterdir())

    def held_run(self) -> dict[str, Any]:
        """The description of the run whose answers lie here. One that got no answer has no claim on the folder."""
        described = self.description() or {}
        has_journal = any(journal.stat().st_size for journal in self._journals())
        return described if has_journal or self.finished or self._predictions.exists() else {}

    def scores(self) -> dict[str, Any]:
        if not self.description() or not self.finished:
            raise UserError(f"{self.path} holds no finished run. Run `pbp run ... --out {self.path}` to its end.")
        recorded = self._checksums().get("scores")
        with records.reading(self._scores, "Delete it, and run the same command again"):
            scores: dict[str, Any] = json.loads(self._scores.read_text(encoding="utf-8-sig"))
            if not isinstance(scores, dict) or "count" not in scores:
                raise ValueError("no scores")
            records.check_checksum(recorded, records.checksum(scores))
        return scores

    def predictions(self) -> dict[str, Prediction]:
        """By id, as far as each row was answered."""
        if self.finished:
            found = self._final_predictions()
            if len(found) != self.scores()["count"]:
                raise UserError(f"{self._predictions} or {self._scores} is damaged: their rows differ. {RESTORE}.")
            return found
        found = self._final_predictions() if self._predictions.exists() else {}
        for journal in self._journals():
            for prediction in _journal_predictions(journal):
                if _progress_of(prediction) > _progress_of(found.get(prediction["id"], {})):
                    found[prediction["id"]] = prediction
        return found

    def _final_predictions(self) -> dict[str, Prediction]:
        recorded = self._checksums().get("predictions")
        with records.reading(self._predictions, RESTORE):
            found = _by_id([records.read_prediction(line) for line in self._predictions.read_bytes().splitlines()])
            records.check_checksum(recorded, records.checksum(found))
        return found

    def _checksums(self) -> dict[str, str]:
        return dict((self.description() or {}).get("checksums", {}))

    def _journals(self) -> list[Path]:
        return sorted(self.path.glob("journal-*.jsonl"))

    @contextmanager
    def locked(self, before_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """One command writes here at a time. `before_waiting` may refuse, if another is at work."""
        self.description()  # refuses a folder that is not ours, before anything is put there
        path = self.path / f"{PARTIAL}lock"
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            before_waiting()
            print(f"Waiting for another command that is writing to {self.path}.", file=sys.stderr, flush=True)
            lock.acquire()
        except OSError as error:
            raise UserError(f"Cannot write in {self.path}: {error.strerror}. Choose another --out.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps a file that is open
                path.unlink()
            lock.release()

    def begin(self, description: Mapping[str, Any]) -> None:
        """A run that is resumed keeps what was recorded when it began."""
        described = {"pbp_run_format": FORMAT, **description, **self.held_run()}
        checksums = records.checksums_for(described, described.get("checksums", {}))
        _write_json(self._run, described | {"checksums": checksums})

    def note(self, entries: Mapping[str, Any]) -> None:
        """Add to `run.json`."""
        _write_json(self._run, (self.description() or {}) | dict(entries))

    def note_render(self, render: Mapping[str, Any], sampling: str | None = None) -> None:
        """The agent has looked at pixels that were drawn so, and at frames of a video that were chosen so."""
        described = self.description() or {}
        if "render" in described:
            require_same_run(self.path, described, {"render": render})
        else:
            self.note({"render": render})
        samplings = described.get("sampling", [])
        if sampling and sampling not in samplings:
            self.note({"sampling": sorted([*samplings, sampling])})

    @contextmanager
    def journal(self) -> Iterator[Callable[[Prediction], None]]:
        """Each process appends to a file of its own."""
        with (self.path / f"journal-{uuid.uuid4().hex}.jsonl").open("w", encoding="utf-8") as file:
            yield lambda prediction: print(records.journal_line(prediction), file=file, flush=True)

    def finish(self, predictions: Sequence[Prediction], scores: Mapping[str, Any], notes: Mapping[str, Any]) -> None:
        """Until `scores.json` is back the run is unfinished, so a kill never leaves old scores beside new rows."""
        described = self.description() or {}
        contents = {"predictions": records.checksum(_by_id(predictions)), "scores": records.checksum(scores)}
        self._scores.unlink(missing_ok=True)
        self.note({"checksums": records.checksums_for(described, {})})
        write_text(self._predictions, "".join(f"{json.dumps(prediction)}\n" for prediction in predictions))
        self.note({**notes, "checksums": records.checksums_for(described, contents)})
        _write_json(self._scores, scores)
        for journal in self._journals():
            journal.unlink()


def require_runs_only(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise UserError(f"{path} is a file. Choose another --out.")
    for inside in path.iterdir():
        if not inside.name.startswith("."):
            RunFolder(inside).description()


def _journal_predictions(journal: Path) -> list[Prediction]:
    with records.reading(journal, "Delete it, and the same command asks for its rows again"):
        *lines, _cut_off_by_a_kill = journal.read_bytes().split(b"\n")
        return [records.read_prediction(line) for line in lines]


def _progress_of(prediction: Prediction) -> tuple[int, int]:
    """Each stage writes a row again with one more reply, and each turn of a game with one more turn."""
    return len(prediction.get("reply", {})), len(prediction.get("turns", ()))


def _by_id(predictions: Sequence[Prediction]) -> dict[str, Prediction]:
    return {prediction["id"]: prediction for prediction in predictions}


def _write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")
