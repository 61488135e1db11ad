"""Running an agent over a split, and scoring it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from pbp_core import __version__
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import EMBEDDED, FPS, provenance, require_options
from pbp_core.tracks import Track, track_of
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.models.devices import Ranks, current_ranks
from pbp_eval.protocol.answering import Learner
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.prompts import DIALOGUE_HASH, TRACK_PROMPTS
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import AnswerProtocol, require_job
from pbp_eval.runs.agents import find_agent, modality_of
from pbp_eval.runs.folder import RESTORE, RunFolder
from pbp_eval.runs.footage import RunCamera, RunFootage
from pbp_eval.runs.identity import require_same_run
from pbp_eval.runs.inference import Inference
from pbp_eval.runs.records import JOB_KEYS
from pbp_eval.runs.scoring import RunResult, finish_run, read_afresh
from pbp_eval.runs.teaching import describe_training, teach

# These options change how fast answers come, not what they are, so a run may be resumed with others.
SPEED_OPTIONS = ("batch_size", "concurrency", "retries", "workers")


class Job(NamedTuple):
    """What one run asks: which rows, and in which setting."""

    config: str
    split: str
    setting: str
    limit: int | None = None
    interactive: bool = False


def describe_job(job: Job, dataset: DatasetReader, data: str) -> dict[str, Any]:
    """The entries of `run.json` that are not about the agent. `data` is the dataset as the user named it."""
    played = {"protocol": AnswerProtocol.INTERACTIVE, "dialogue": DIALOGUE_HASH}
    return {
        **{key: getattr(job, key) for key in JOB_KEYS},
        **(played if job.interactive else {"protocol": AnswerProtocol.FREE}),
        **({"track_prompts": prompts} if (prompts := TRACK_PROMPTS.get(track_of(job.config))) else {}),
        "fingerprint": dataset.fingerprint(job.config, job.split),
        "former_fingerprint": dataset.former_fingerprint(job.config, job.split),
        "data": data,
        "recipe": dataset.manifest.recipe,
        "pbp_version": __version__,
    }


class Runner:
    """One agent, loaded once, for any number of runs on one dataset. The agent is given by name, or as an object."""

    def __init__(
        self, agent: object, track: Track, model: str | None, options: Sequence[str], data: str, backend: str = EMBEDDED
    ) -> None:
        require_options([], backend, FPS)
        # Paths are settled before any of the agent's code runs, since it may change the working folder.
        self._working_folder = Path.cwd()
        self.data = data
        self.dataset = DatasetReader.open(data)
        self.pixels = Pixels(self.dataset, backend, one_renderer=True)
        self.agent_class = find_agent(agent, track)
        self.model = model
        self.options = self.agent_class.read_options(options)

    @cached_property
    def agent(self) -> Any:
        return self.agent_class.make(self.model, self.options, self.dataset.catalogue)

    def folder_at(self, out: Path) -> Path:
        return self._working_folder / out

    def run(self, job: Job, out: Path) -> RunResult | None:
        """Answer what `out` does not yet hold. Only the first process returns a result."""
        require_job(self.dataset, job.config, job.split, job.setting)
        if refusal := self.agent_class.refusal(track_of(job.config), job.setting, job.interactive):
            raise UserError(refusal)
        folder = RunFolder(self.folder_at(out))
        ranks = current_ranks()
        rows = sample(list(self.dataset.rows(job.config, job.split)), job.limit)
        with self.agent_class.watching_imports():
            description = self._describe(folder, job)
            footage = partial(RunFootage, self.pixels, folder)
            modality = modality_of(self.agent)
            examiner = Examiner(self.dataset.catalogue, job.config, job.setting, modality, footage, job.interactive)
            if not ranks.is_first:
                self._ask(folder, description, examiner, rows, ranks)
                return None
            with folder.locked(before_waiting=partial(self._require_same_command, folder, description)):
                return self._lead(folder, description, examiner, rows, ranks)

    def _lead(
        self, folder: RunFolder, description: Mapping[str, Any], examiner: Examiner, rows: Sequence[Row], ranks: Ranks
    ) -> RunResult:
        """What the first process does: it keeps `run.json`, asks its share of the rows, and scores all of them."""
        was_finished = folder.finished
        self._require_same_run(folder, folder.held_run(), description)
        if was_finished:
            self._require_unedited(folder)
        else:
            folder.begin(description)
        self._note_sources(folder)
        try:
            last_failure = self._ask(folder, description, examiner, rows, ranks)
        finally:
            self._note_sources(folder)

        saved = _saved_predictions(folder, rows)
        predictions = [saved.get(row["id"], {}) for row in rows]
        if unanswered := [prediction for prediction in predictions if examiner.next_stage(prediction)]:
            if was_finished:
                raise UserError(f"{folder.path / 'predictions.jsonl'} is damaged: it lacks answers. {RESTORE}.")
            cause = f"Calls failed ({last_failure or 'in another process'})"
            raise UserError(f"{cause}, so {len(unanswered)} of {len(rows)} rows lack an answer. Run this again.")
        result = finish_run(folder, examiner, rows, predictions)
        if was_finished:
            result.warnings.append("This run was already finished. Its stored replies were scored; nothing was asked.")
        return result

    def _ask(
        self, folder: RunFolder, description: Mapping[str, Any], examiner: Examiner, rows: Sequence[Row], ranks: Ranks
    ) -> str | None:
        """Put this process's share of the open questions to the agent. Returns why a call failed, if one did."""
        ranks.wait_for_all()
        inference = Inference(self.agent, examiner, camera_for=partial(RunCamera, self.pixels, folder))
        if not folder.finished:
            saved = _saved_predictions(folder, rows)
            share = rows[ranks.index :: ranks.count]
            for row in share:
                if row["id"] in saved:
                    inference.predictions[row["id"]] = read_afresh(examiner, row, saved[row["id"]])
            if isinstance(self.agent, Learner):
                shots = len(rows[0]["demonstrations"])
                teach(self.agent, examiner, self.dataset.rows(description["config"], "train"), shots, description)
            with folder.journal() as save:
                inference.save = save
                inference.ask(share)
        ranks.wait_for_all()
        return inference.last_failure

    def _describe(self, folder: RunFolder, job: Job) -> dict[str, Any]:
        """The content of `run.json`. A folder that holds another run is refused, if possible before a model loads."""
        options = {name: value for name, value in self.options.items() if name not in SPEED_OPTIONS}
        description = {
            "agent": self.agent_class.name,
            "model": self.model,
            "options": to_jsonable_python(options),
            **describe_job(job, self.dataset, self.data),
        }
        held = folder.held_run()
        self._require_same_run(folder, held, description)
        description["agent_settings"] = to_jsonable_python(getattr(self.agent, "pbp_settings", {}))
        if isinstance(self.agent, Learner) and self.agent.trains:
            description |= describe_training(self.dataset, job.config, folder.finished)
        if modality_of(self.agent) == "video" or "render" in held:
            description["render"] = provenance(self.pixels.backend, FPS)
        if folder.finished and "render" in held:
            # Nothing is drawn for a finished run, so it can be scored again whichever version drew its frames.
            description["render"]["renderer_version"] = held["render"].get("renderer_version")
        return description

    def _require_same_run(self, folder: RunFolder, held: Mapping[str, Any], description: Mapping[str, Any]) -> None:
        if held and self.agent_class.is_respelling_of(held, self._working_folder):
            description = {**description, "agent": held["agent"]}
        require_same_run(folder.path, held, description)

    def _require_same_command(self, folder: RunFolder, description: Mapping[str, Any]) -> None:
        """Another command is at work in `folder`. It is worth waiting for only if its answers are ours too."""
        running = folder.description() or {}
        self._require_same_run(folder, running, description)
        if "agent_sources" in running:
            self._require_unedited(folder)

    def _require_unedited(self, folder: RunFolder) -> None:
        sources = self.agent_class.sources
        if sources and (edited := sources.changed_since(folder.description() or {})):
            raise UserError(f"{edited} has changed since the run in {folder.path}. Choose another --out.")

    def _note_sources(self, folder: RunFolder) -> None:
        """An agent that was mended may finish its run, and `run.json` then lists each version of its files."""
        if self.agent_class.sources and not folder.finished:
            folder.note(self.agent_class.sources.versions(folder.description() or {}))


def _saved_predictions(folder: RunFolder, rows: Sequence[Row]) -> dict[str, Prediction]:
    saved = folder.predictions()
    if strangers := saved.keys() - {row["id"] for row in rows}:
        damaged = folder.path / ("predictions.jsonl" if folder.finished else "journal-*.jsonl")
        raise UserError(f"{damaged} is damaged: {min(strangers)[:40]!r} is no row of its run. {RESTORE}.")
    return saved
