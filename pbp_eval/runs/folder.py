"""A run's folder: `run.json`, `predictions.jsonl`, `scores.json` and, while it is unfinished, journals."""

import json
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.support.files import PARTIAL, write_text
from pbp_eval.protocol.examiner import Prediction

FORMAT = 1
# Answers made under different values of these never share a folder.
IDENTITY = (
    "agent",
    "model",
    "options",
    "agent_settings",
    "config",
    "split",
    "setting",
    "limit",
    "fingerprint",
    "render",
)


class RunFolder:
    """The files of one run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._run, self._scores = path / "run.json", path / "scores.json"
        self._predictions = path / "predictions.jsonl"

    @property
    def finished(self) -> bool:
        return self._scores.is_file()

    def description(self) -> dict[str, Any] | None:
        """The content of `run.json`; `None` for a folder that is new or empty."""
        if not self.path.exists() or (self.path.is_dir() and not any(self._files())):
            return None
        try:
            described: dict[str, Any] = json.loads(self._run.read_text(encoding="utf-8-sig"))
            version = described["pbp_run_format"]
        except (OSError, ValueError, KeyError, TypeError):
            raise UserError(f"{self.path} is not a PbP run's folder. Choose another.") from None
        if version != FORMAT:
            raise UserError(f"{self.path} has run format {version}, which needs a newer PbP. Upgrade it.")
        return described

    def _files(self) -> Iterator[Path]:
        return (file for file in self.path.iterdir() if not file.name.startswith(PARTIAL))

    def scores(self) -> dict[str, Any]:
        if not self.description() or not self.finished:
            raise UserError(f"{self.path} holds no finished run. Run `pbp run ... --out {self.path}` to its end.")
        scores: dict[str, Any] = json.loads(self._scores.read_text(encoding="utf-8-sig"))
        return scores

    def require_same(self, wanted: Mapping[str, Any]) -> None:
        described = self.description() or wanted
        for key in IDENTITY:
            if key in wanted and (held := described.get(key)) != wanted[key]:
                raise UserError(f"{self.path} holds a run with {key} {held!r}, not {wanted[key]!r}. Use another --out.")

    def begin(self, wanted: Mapping[str, Any], source: str | None) -> None:
        """An agent that was mended may finish its run, and `run.json` then lists each version of its file."""
        described = self.description() or {}
        sources = described.get("agent_sources", [])
        if source and source not in sources[-1:]:
            if self.finished:
                raise UserError(f"{wanted['agent']} has changed since the run in {self.path}. Choose another --out.")
            sources.append(source)
        if not self.finished:
            _write_json(self._run, {"pbp_run_format": FORMAT, **described, **wanted, "agent_sources": sources})

    def note_render(self, render: Mapping[str, Any]) -> None:
        """The agent has looked at pixels that were drawn so."""
        described = self.description() or {}
        if "render" in described:
            self.require_same({"render": render})
        else:
            _write_json(self._run, described | {"render": render})

    def predictions(self) -> dict[str, Prediction]:
        found: dict[str, Prediction] = {}
        for file in [*sorted(self.path.glob("journal-*.jsonl")), *self.path.glob(self._predictions.name)]:
            # What follows the last line break was cut off by a kill.
            for line in file.read_bytes().split(b"\n")[:-1]:
                prediction = json.loads(line)
                # Each stage writes the row again, with more in it.
                found[prediction["id"]] = max(found.get(prediction["id"], {}), prediction, key=len)
        return found

    @contextmanager
    def journal(self) -> Iterator[Callable[[Prediction], None]]:
        """Each process appends to a file of its own."""
        with (self.path / f"journal-{uuid.uuid4().hex}.jsonl").open("w", encoding="utf-8") as file:
            yield lambda prediction: print(json.dumps(prediction), file=file, flush=True)

    def finish(self, predictions: Sequence[Prediction], scores: Mapping[str, Any]) -> None:
        write_text(self._predictions, "".join(f"{json.dumps(prediction)}\n" for prediction in predictions))
        usage: Counter[str] = Counter()
        for prediction in predictions:
            for of_stage in prediction.get("usage", {}).values():
                usage += Counter(of_stage)
        if usage:
            _write_json(self._run, (self.description() or {}) | {"usage": usage})
        _write_json(self._scores, scores)
        for journal in self.path.glob("journal-*.jsonl"):
            journal.unlink()


def require_runs_only(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise UserError(f"{path} is a file. Choose another --out.")
    for inside in path.iterdir() if path.exists() else ():
        if not inside.name.startswith("."):
            RunFolder(inside).description()


def _write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")
