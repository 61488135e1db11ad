"""Running an agent over a split, and scoring it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pbp_core import Stage, __version__
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import EMBEDDED, FPS, provenance, require_options
from pbp_core.tracks import Track, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.models.devices import current_ranks
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.prompts import DIALOGUE_HASH, TRACK_PROMPTS
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol, require_runnable
from pbp_eval.protocol.stay import units_of
from pbp_eval.protocol.train_set import TrainSet
from pbp_eval.runs.folder import RESTORE, RunFolder
from pbp_eval.runs.identity import AgentIdentity, require_same_prompts, require_same_spec, train_fingerprint
from pbp_eval.runs.inference import Inference
from pbp_eval.runs.links import RunLinks, open_store
from pbp_eval.runs.record import SPEC_KEYS, RunRecord, recorded
from pbp_eval.runs.registry import find_agent, modality_of
from pbp_eval.runs.scoring import RunResult, finish_run, read_afresh, repeated
from pbp_metric.inputs import key_of


class RunSpec(NamedTuple):
    """What one run asks: which rows, and in which setting."""

    config: str
    split: str
    setting: str
    limit: int | None = None
    interactive: bool = False
    repeats: int = 1

    def rows(self, dataset: DatasetReader) -> list[Row]:
        return repeated(sample(list(dataset.rows(self.config, self.split)), self.limit), self.repeats)

    def describe(self, dataset: DatasetReader, data: str) -> dict[str, Any]:
        """Returns the entries of `run.json` that are not about the agent. `data` is as the user named it."""
        played = {"protocol": AnswerProtocol.INTERACTIVE, "dialogue": DIALOGUE_HASH}
        return {
            "pbp_version": __version__,
            **{key: getattr(self, key) for key in SPEC_KEYS},
            **({"repeats": self.repeats} if self.repeats > 1 else {}),
            **(played if self.interactive else {"protocol": AnswerProtocol.FREE}),
            **({"track_prompts": prompts} if (prompts := TRACK_PROMPTS.get(track_of(self.config).name)) else {}),
            "fingerprint": dataset.fingerprint(self.config, self.split),
            "data": data,
            "recipe": dataset.manifest.recipe,
        }


class Runner:
    """One agent, made once, for any number of runs on one dataset. The agent is given by name, or as an object."""

    def __init__(
        self, agent: object, track: Track, model: str | None, options: Sequence[str], data: str, backend: str = EMBEDDED
    ) -> None:
        require_options([], backend, FPS)
        # Paths are settled before any of the agent's code runs, since it may change the working folder.
        self.working_folder = Path.cwd()
        self.data, self.backend = data, backend
        self.dataset = DatasetReader.open(data)
        open_store.cache_clear()  # the dataset may have been built again
        self.agent_spec = find_agent(agent, track, self.dataset.catalogue)
        self.agent_spec.model = model
        self.agent_spec.read_options(options)
        self._identity = AgentIdentity(self.agent_spec, self.working_folder)
        self.notes_state = True  # hashing weights takes time, which a run that is not kept can save

    def require_able(self, spec: RunSpec) -> None:
        require_runnable(self.dataset, spec.config, spec.split, spec.setting, takes_stays=True)
        if refusal := self.agent_spec.refusal(track_of(spec.config), spec.setting, spec.interactive):
            raise UserError(refusal)

    def run(self, spec: RunSpec, out: Path) -> RunResult | None:
        """Asks about each row that `out` has no answer to, and scores all. Only the first process returns a result."""
        self.require_able(spec)
        folder, rows = RunFolder(self.working_folder / out), spec.rows(self.dataset)
        with self.agent_spec.watching_imports():
            if not current_ranks().is_first:
                self._ask(spec, folder, rows)
                return None
            # A command that is at work there is worth waiting for only if its answers are ours too.
            with folder.locked(before_waiting=lambda: self._record(spec, folder, folder.record(), False)):
                was_finished = folder.finished
                record = self._record(spec, folder, folder.held_run(), may_be_mended=not was_finished)
                inference = self._ask(spec, folder, rows, record)
                return self._finish(folder, rows, inference, was_finished)

    def answers_held(self, spec: RunSpec, folder: RunFolder, rows: Sequence[Row]) -> dict[str, Prediction]:
        """Returns the answers that the run would not ask for again. Refuses a folder that holds another run."""
        held = folder.held_run()
        self._record(spec, folder, held, may_be_mended=not folder.finished)
        return folder.predictions(rows) if held else {}

    def _record(self, spec: RunSpec, folder: RunFolder, held: RunRecord | None, may_be_mended: bool) -> RunRecord:
        """Returns the record with which the run begins or goes on. Refuses a folder that holds another run."""
        wanted = RunRecord(**self.agent_spec.describe(), **spec.describe(self.dataset, self.data))
        if held:
            require_same_spec(folder.path, held, self._identity.with_held_name(held, wanted), self.dataset)
        agent = self.agent_spec.agent
        if require := getattr(agent, "pbp_require", None):
            require(SETTINGS[spec.setting].stages_on(track_of(spec.config), spec.interactive))
        settings = recorded(getattr(agent, "pbp_settings", {}))
        wanted = wanted.changed(modality=modality_of(agent), agent_settings=settings)
        if wanted.modality == "video" or (held and held.render):
            render = open_store(self.dataset.name, self.dataset.hub_revision, self.backend).provenance
            if held and held.render and folder.finished:  # no frame is shown, so they may have been any version's
                render = held.render | {"backend": self.backend}
            wanted = wanted.changed(render=render)
        if not held:
            return wanted.changed(agent_state=[self._identity.at_start]) if self.notes_state else wanted
        if self._identity.require_same(folder.path, held, wanted, may_be_mended):
            held = held.changed(edited=True)
        if not folder.finished and __version__ not in [held.pbp_version, *held.resumed_with]:
            held = held.changed(resumed_with=[*held.resumed_with, __version__])
        return held.changed(modality=wanted.modality)

    def _ask(self, spec: RunSpec, folder: RunFolder, rows: Sequence[Row], record: RunRecord | None = None) -> Inference:
        """Puts this process's share of the open questions to the agent. The first process has the `record` to keep."""
        ranks, agent = current_ranks(), self.agent_spec.agent
        if record and not folder.held_run():
            folder.begin(record)
        ranks.wait_for_all()
        links = RunLinks(self.dataset.name, self.dataset.hub_revision, self.backend, folder)
        examiner = partial(Examiner, self.dataset.catalogue, spec.config, spec.setting, modality_of(agent))
        inference = Inference(agent, examiner(links, spec.interactive), recordings=self.dataset.recording)
        inference.units = units_of(rows)[ranks.index :: ranks.count]
        share = [row for unit in inference.units for row in unit]
        saved = folder.predictions(rows)
        for row in share:
            if (key := key_of(row)) in saved:
                inference.predictions[key] = read_afresh(inference.examiner, row, saved[key])
        if hasattr(agent, "fit") and (not folder.finished or any("prompts" in it for it in saved.values())):
            agent.fit(self.train_set(spec, folder, rows[0], examiner(replace(links, practice=True))))
        require_same_prompts(folder.path, inference, share)
        if record:
            folder.save_record(self._with_sources(record))

        def save_prompt(row: Row, stage: Stage, prompt: dict[str, Any]) -> None:
            if row is rows[0]:
                folder.note_use(prompts={stage.value: prompt})

        def save(prediction: Prediction) -> None:
            if record and next(saves) == 0:  # a process that is killed cannot say which files are its output
                self._note_state(folder, stopped=False)
            write(prediction)

        inference.save_prompt, inference.save, saves = save_prompt, save, count()
        try:
            if not folder.finished:
                with folder.journal() as write:
                    inference.ask(share)
        finally:
            if record:
                self._note_state(folder, stopped=True)
        ranks.wait_for_all()
        return inference

    def train_set(self, spec: RunSpec, folder: RunFolder | None, first_row: Row, examiner: Examiner) -> TrainSet:
        fingerprint = train_fingerprint(self.dataset, spec.config)

        def read_rows() -> list[Row]:
            self.dataset.require_trainable(spec.config)
            if folder:
                folder.note_use(trained_on=fingerprint)
            return list(self.dataset.rows(spec.config, "train"))

        shots, choices = len(first_row["demonstrations"]), examiner.observer.choices
        renderer = "{backend}-{renderer_version}".format(**provenance(self.backend, FPS))
        if not folder:  # what is learnt in a dry run must not be kept under the names of the real thing
            return TrainSet(spec.config, spec.setting, shots, choices, "dry-run", "blank", examiner, read_rows)
        return TrainSet(spec.config, spec.setting, shots, choices, fingerprint, renderer, examiner, read_rows)

    def _with_sources(self, record: RunRecord) -> RunRecord:
        """An agent that was mended may finish its run, and `run.json` then lists each version of its files."""
        sources = self.agent_spec.sources
        return record.changed(**sources.versions(record)) if sources else record

    def _note_state(self, folder: RunFolder, stopped: bool) -> None:
        record = self._with_sources(folder.require_record())
        if record.agent_state:
            record = record.changed(agent_state=self._identity.states(record.agent_state[0], stopped))
        folder.save_record(record)

    def _finish(self, folder: RunFolder, rows: Sequence[Row], inference: Inference, was_finished: bool) -> RunResult:
        saved = folder.predictions(rows)
        predictions = [saved.get(key_of(row), {}) for row in rows]
        if unanswered := [prediction for prediction in predictions if inference.examiner.next_stage(prediction)]:
            if was_finished:
                raise UserError(f"{folder.path / 'predictions.jsonl'} is damaged: it lacks answers. {RESTORE}.")
            cause = f"Calls failed ({inference.last_failure or 'in another process'})"
            raise UserError(f"{cause}, so {len(unanswered)} of {len(rows)} rows lack an answer. Run this again.")
        result = finish_run(folder, inference.examiner, rows, predictions)
        if was_finished:
            result.warnings.append("This run was already finished. Its stored replies were scored; nothing was asked.")
        return result
