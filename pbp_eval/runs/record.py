"""`run.json`: the one record of what a run was, and of what happened in it."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, Field, PositiveInt
from pydantic_core import to_jsonable_python

from pbp_core.tracks import splits_of
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol

FORMAT = 2
# The entries that say which rows were asked, and how.
SPEC_KEYS = ("config", "split", "setting", "limit")
OVERLAPPING = "overlapping"  # stands for a `train` that shares recordings with the tests
_CREDENTIAL = re.compile(r"((api|secret)_?key|secret|password|(hf|api|auth|access)_?token)$", re.IGNORECASE)
_LEARNERS_OF_FORMAT_1 = ("apprentice", "dag_opt", "vivit")
_PROMPTS_OF_FORMAT_1 = "a8148ea1e103abb1"


class RunRecord(BaseModel, strict=True, frozen=True, extra="allow"):
    """The content of `run.json`. An entry that was never set is left out of the file."""

    pbp_run_format: int = FORMAT
    pbp_version: str | None = None  # that began the run
    resumed_with: list[str] = []  # other versions that added answers

    # The agent.
    agent: str
    model: str | None
    options: dict[str, Any] = {}
    speed_options: dict[str, Any] = {}  # which change no answer
    default_options: dict[str, Any] = {}  # which were not given
    agent_settings: Any = None  # its own `pbp_settings`
    modality: str | None = None  # `video` only if it was shown no steps; `None` if that is not known
    agent_sources: list[str] = []  # the checksum of each version of its code
    agent_modules: dict[str, list[str]] = {}
    agent_state: list[dict[str, str]] | None = None  # checksums of what it held, when it began and when it stopped
    edited: bool = False  # whether its code changed between answers

    # The rows.
    config: str
    split: str
    setting: str
    limit: PositiveInt | None
    repeats: PositiveInt = 1
    fingerprint: str
    data: str
    recipe: dict[str, Any] = {}
    dialogue: str | None = None  # hashes of prompts
    track_prompts: str | None = None

    # What the agent used.
    protocol: AnswerProtocol = Field(AnswerProtocol.FREE, strict=False)
    render: dict[str, Any] | None = None
    sampling: list[str] = []
    trained_on: str | None = None
    prompts: dict[str, Any] = {}  # for each stage, the first call that the first row made

    # The outcome.
    metric_version: int = 1
    incidents: dict[str, list[str]] = {}
    usage: dict[str, int] = {}
    served_models: list[str] = []
    requests: list[dict[str, Any]] = []
    checksums: dict[str, str] = {}

    # Of predictions that were made elsewhere.
    scored_file: str | None = None
    setting_assumed: bool = False
    agent_named: bool = False

    @classmethod
    def read(cls, content: Mapping[str, Any]) -> Self:
        """Returns the record in a `run.json` of any released format. Raises `ValueError` if it is damaged."""
        record = cls.model_validate(content)
        if record.setting not in SETTINGS or record.split not in splits_of(record.config):
            raise ValueError("no such split or setting")
        if record.checksums and record.checksums != record.sealed(record.checksums).checksums:
            raise ValueError("the checksum differs")
        return record._from_format_1() if record.pbp_run_format == 1 else record

    def _from_format_1(self) -> Self:
        """That format says neither what the agent was shown nor whether it was trained, so state what is certain."""
        changes: dict[str, Any] = {"pbp_run_format": FORMAT} | (
            {"options": recorded(self.options)} if self.options else {}
        )
        if not self.scored_file:
            # Our own text agents never asked for a frame. A user's may have.
            changes["modality"] = "text" if not self.render else None if self.agent_sources else "video"
            if self.agent in _LEARNERS_OF_FORMAT_1 and not self.model and not self.trained_on:
                changes["trained_on"] = OVERLAPPING
            # Its hash covered the prompts of all stages. Those that ask for a label are as they were.
            if not SETTINGS[self.setting].plans and self.settings.get("prompts") == _PROMPTS_OF_FORMAT_1:
                changes["agent_settings"] = {**self.settings, "prompts": None}
        return self.changed(**changes)

    def changed(self, **entries: Any) -> Self:
        return self.model_copy(update=entries)

    def with_use(self, use: Mapping[str, Any]) -> Self:
        """Returns the record with one more thing that the agent used."""
        merged = dict(use)
        if "protocol" in use:  # a simulator makes a free run legal, and leaves an interactive one as it is
            merged["protocol"] = AnswerProtocol(use["protocol"] if self.protocol == "free" else self.protocol)
        if "sampling" in use:
            merged["sampling"] = sorted({*self.sampling, *use["sampling"]})
        if "prompts" in use:
            merged["prompts"] = self.prompts | use["prompts"]
        return self.changed(**merged)

    def sealed(self, of_files: Mapping[str, str]) -> Self:
        """Returns the record with the other files' checksums, and its own, which covers them and the rows asked."""
        others = {name: value for name, value in of_files.items() if name != "run"}
        return self.changed(checksums=others | {"run": checksum([others, *(getattr(self, key) for key in SPEC_KEYS)])})

    def as_json(self) -> dict[str, Any]:
        return {"pbp_run_format": FORMAT} | self.model_dump(mode="json", exclude_unset=True)

    @property
    def settings(self) -> Mapping[str, Any]:
        """The agent's settings, as a mapping. A user's agent may keep any value there."""
        return self.agent_settings if isinstance(self.agent_settings, dict) else {"value": self.agent_settings}

    @property
    def stated_modality(self) -> str:
        return self.modality or "not stated"

    @property
    def trained_on_overlap(self) -> bool:
        """Whether the agent learnt from a `train` that overlaps the tests, or loaded weights that did."""
        return self.trained_on == OVERLAPPING or (self.agent == "apprentice" and self.settings.get("format") == 1)


def recorded(value: Any) -> Any:
    """Returns an option or a setting as a run keeps it: as JSON that is the same in every process, and with no key."""
    if isinstance(value, Mapping):
        hidden = {name for name, it in value.items() if isinstance(it, str) and _CREDENTIAL.search(str(name))}
        return {str(name): "hidden" if name in hidden else recorded(it) for name, it in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(recorded, value), key=repr)
    if isinstance(value, list | tuple):
        return list(map(recorded, value))
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return recorded(value.tolist()) if hasattr(value, "tolist") else to_jsonable_python(value, fallback=str)


def checksum(content: Any) -> str:
    """Returns a hash of JSON's content, so that an editor's or git's line endings change nothing."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
