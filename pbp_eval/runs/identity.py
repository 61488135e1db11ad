"""Whether a folder's answers and a command's belong to one run. Nothing else decides that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.settings import PLAYED
from pbp_eval.runs import state
from pbp_eval.runs.inference import Inference
from pbp_eval.runs.record import OVERLAPPING, SPEC_KEYS, RunRecord
from pbp_eval.runs.registry import AgentSpec
from pbp_eval.runs.sources import AgentSources
from pbp_metric.inputs import key_of

ANOTHER_OUT = "Use another --out"
ROWS_PROBED = 4
PROBES_FOR_CHANCE = 10  # so many, since a random prompt may have only two forms


def require_same_spec(folder: Path, held: RunRecord, wanted: RunRecord, dataset: DatasetReader) -> None:
    """Compares all that is known before the agent is made, which may take minutes."""
    if held.protocol != wanted.protocol and (held.protocol in PLAYED or wanted.protocol in PLAYED):
        _refuse(folder, "protocol", str(held.protocol), str(wanted.protocol))
    # `--model` may name the checkpoint that was the default when the run began.
    if held.model is None and wanted.model == held.settings.get("checkpoint"):
        held = held.changed(model=wanted.model)
    # Format 1 has a number as text, where its parameter had no annotation.
    numbers = {name: it for name, it in wanted.options.items() if type(it) in (int, float)}
    held = held.changed(
        options=held.options | {name: it for name, it in numbers.items() if held.options.get(name) == str(it)}
    )
    for key in ("agent", "model", "options", *SPEC_KEYS, "repeats", "dialogue", "track_prompts"):
        if getattr(held, key) != getattr(wanted, key):
            _refuse(folder, key, getattr(held, key), getattr(wanted, key))
    if not dataset.has_rows(held.config, held.split, held.fingerprint):
        _refuse(folder, "fingerprint", held.fingerprint, wanted.fingerprint)
    if held.trained_on and held.trained_on != train_fingerprint(dataset, held.config):
        which = "an earlier, overlapping" if held.trained_on == OVERLAPPING else "another"
        raise UserError(f"{folder} holds a run that was trained on {which} `train`. {ANOTHER_OUT}.")


def require_same_file(
    folder: Path, held: RunRecord, wanted: RunRecord, dataset: DatasetReader, of_replies: str
) -> None:
    """For predictions that were made elsewhere. Format 1 recorded the checksum `of_replies`, as they were read."""
    require_same_spec(folder, held, wanted, dataset)
    if held.protocol != wanted.protocol:
        raise UserError(f"{folder} holds a run with the protocol {held.protocol}. {ANOTHER_OUT}.")
    if wanted.modality not in (None, held.modality):
        _refuse(folder, "modality", held.modality, wanted.modality)
    if held.agent_sources not in (wanted.agent_sources, [of_replies]):
        raise UserError(f"{wanted.scored_file} has changed since {folder} was made. {ANOTHER_OUT}.")


def require_same_client(folder: Path, held: RunRecord, wanted: RunRecord, dataset: DatasetReader) -> None:
    """For an agent in another program, of which PbP knows only its name and what it was shown."""
    require_same_spec(folder, held, wanted, dataset)
    _require_same_view(folder, held, wanted)


def train_fingerprint(dataset: DatasetReader, config: str) -> str:
    return OVERLAPPING if dataset.training_overlap(config) else dataset.fingerprint(config, "train")


@dataclass
class AgentIdentity:
    """What tells one agent from another: its settings, its code, what it holds, and the prompts that it sends.

    An agent that is made from a command is told by its options, so of what it holds only weights and files count.
    """

    spec: AgentSpec
    working_folder: Path

    @cached_property
    def at_start(self) -> dict[str, str]:
        return self._held() | self._files()

    def _held(self) -> dict[str, str]:
        return state.snapshot(state.values_of(self.spec.agent), weights_only=self.spec.instance is None)

    def _files(self) -> dict[str, str]:
        given = {f"option {name}": value for name, value in (self.spec.options | {"model": self.spec.model}).items()}
        return state.files_named(state.values_of(self.spec.agent) | given)

    def states(self, start: Mapping[str, str], stopped: bool) -> list[dict[str, str]]:
        """Returns a run's `agent_state`. A file that changed while the agent worked is its output, not its input."""
        files = self._files()
        outputs = {
            name for name in {*files, *start} if name.startswith(state.FILE) and files.get(name) != start.get(name)
        }
        kept = [start, self._held() | files] if stopped and self.spec.instance is not None else [start]
        return [{name: value for name, value in it.items() if name not in outputs} for it in kept]

    def with_held_name(self, held: RunRecord, wanted: RunRecord) -> RunRecord:
        """Returns `wanted`, under the name that `held` has for the agent if that is another path to the same file."""
        file, _, class_name = held.agent.rpartition(":")
        sources = self.spec.sources
        if not isinstance(sources, AgentSources) or not wanted.agent.endswith(f":{class_name}"):
            return wanted
        # The run may have been started from another folder.
        moved = Path(file).name == sources.file.name and sources.checksum in held.agent_sources
        return (
            wanted.changed(agent=held.agent)
            if moved or (self.working_folder / file).resolve() == sources.file
            else wanted
        )

    def require_same(self, folder: Path, held: RunRecord, wanted: RunRecord, may_be_mended: bool) -> bool:
        """Returns whether the agent's code was edited, as it may be to finish a run that it crashed."""
        _require_same_view(folder, held, wanted)
        self._require_comparable(folder, held, may_be_mended)
        # An object may be as it was when the run began, or as the run left it.
        changes = [self._changed_since(then) for then in held.agent_state or [self.at_start]]
        changed = min(changes, key=lambda names: (not all(map(_is_code, names)), len(names)))
        if refused := [name for name in changed if not (may_be_mended and _is_code(name))]:
            raise UserError(f"The {refused[0]} of {wanted.agent} has changed since the run in {folder}. {ANOTHER_OUT}.")
        edited = self.spec.sources and self.spec.sources.changed_since(held)
        if edited and not may_be_mended:
            raise UserError(f"{edited} has changed since the run in {folder}. {ANOTHER_OUT}.")
        return bool(edited or changed)

    def _require_comparable(self, folder: Path, held: RunRecord, may_be_mended: bool) -> None:
        if held.agent_state is None:
            if self.spec.sources and not all(map(_is_code, self.at_start)):
                cause = f"The run in {folder} does not say which values and weights its agent held"
                raise UserError(f"{cause}, so PbP cannot tell whether this is the same one. {ANOTHER_OUT}.")
            return
        for name, value in self.at_start.items():
            if value.startswith(state.UNREADABLE) and not (may_be_mended and _is_code(name)):
                cause = f"PbP cannot look into the {value.split()[1]} in the {name}"
                remedy = f"{ANOTHER_OUT}. If an attribute decides no answer, leave it out in `__getstate__`"
                raise UserError(f"{cause}, so it cannot tell whether {folder} holds this agent's run. {remedy}.")

    def _changed_since(self, then: Mapping[str, str]) -> list[str]:
        added = [name for name in self.at_start if name.startswith(state.ATTRIBUTE)]
        return [name for name in sorted({*then, *added}) if then.get(name) != self.at_start.get(name)]


def _is_code(name: str) -> bool:
    return name.startswith((state.CODE, state.GLOBAL))


def require_same_prompts(folder: Path, inference: Inference, rows: Sequence[Row]) -> None:
    """Has the agent make its prompts for a few answered rows again, wherever their wording comes from."""
    answered = [row for row in rows if inference.predictions.get(key_of(row), {}).get("prompts")]
    for row in answered[:ROWS_PROBED]:
        recorded = inference.predictions[key_of(row)]["prompts"]
        for stage in inference.examiner.stages:
            now = inference.first_prompt(row, stage) if stage.answer in recorded else None
            if now not in (None, recorded.get(stage.answer)):  # an agent with a cache of replies sends none
                if any(inference.first_prompt(row, stage) != now for _ in range(PROBES_FOR_CHANCE)):
                    return  # its prompts are random, so only its code and state can tell
                raise UserError(f"{folder} holds answers to other prompts, or from another model. {ANOTHER_OUT}.")


def _require_same_view(folder: Path, held: RunRecord, wanted: RunRecord) -> None:
    """Compares the agent's modality, its renderer and its settings."""
    if held.modality and held.modality != wanted.modality:
        _refuse(folder, "modality", held.modality, wanted.modality)
    if held.render and held.render != wanted.render:
        _refuse_render(folder, held.render, wanted.render or {})
    keys = list({**wanted.settings, **held.settings})
    if held.agent_state is None:  # format 1 recorded fewer settings, and never a commit
        keys = [key for key in wanted.settings if held.settings.get(key) is not None or key == "weights"]
        keys = [key for key in keys if key != "retrieval"]
    for key in keys:
        then, now = held.settings.get(key), wanted.settings.get(key)
        if then != now:
            remedy = f"Pass --model {then}, or use another --out" if key == "checkpoint" else ANOTHER_OUT
            _refuse(folder, f"agent_settings.{key}", then, now, remedy)


def _refuse_render(folder: Path, held: Mapping[str, Any], wanted: Mapping[str, Any]) -> NoReturn:
    if held.get("frames") != wanted.get("frames"):
        then, now = ("stored JPEG" if "frames" in render else "drawn" for render in (held, wanted))
        raise UserError(f"{folder} holds a run with {then} frames, and here they would be {now} ones. {ANOTHER_OUT}.")
    if {**held, "renderer_version": wanted.get("renderer_version")} != wanted:
        _refuse(folder, "render", held, wanted)
    versions = f"renderer version {held.get('renderer_version')}, not today's {wanted['renderer_version']}"
    raise UserError(f"{folder} holds a run with frames of {versions}, and a run never mixes them. {ANOTHER_OUT}.")


def _refuse(folder: Path, key: str, held: Any, wanted: Any, remedy: str = ANOTHER_OUT) -> NoReturn:
    raise UserError(f"{folder} holds a run with {key} {held!r}, not {wanted!r}. {remedy}.")
