"""Whether a folder's answers and a command's belong to one run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.support.media import EVEN
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.runs.records import JOB_KEYS

# Answers made under different values of these entries of `run.json` never share a folder.
IDENTITY = (
    *("agent", "model", "options", *JOB_KEYS, "fingerprint", "trained_on"),
    *("render", "dialogue", "track_prompts", "modality"),
)
# The baselines that PbP 0.1.0 trained. Its runs do not say that they were trained.
_FORMER_LEARNERS = ("apprentice", "dag_opt", "vivit")


def recorded_modality(description: Mapping[str, Any]) -> str:
    """What the agent of a `run.json` was shown. Of a file that was made elsewhere, only its user can tell."""
    if "scored_file" in description:
        return str(description.get("modality", "not stated"))
    return "video" if "render" in description else "text"


def is_unnamed_file(description: Mapping[str, Any]) -> bool:
    """Whether its agent is known only by the name of a file of predictions."""
    return "scored_file" in description and not description.get("agent_named")


def trained_on_overlap(description: Mapping[str, Any]) -> bool:
    """Returns whether its agent learnt from a `train` that overlaps the tests, or loaded weights that did."""
    is_learner = description["agent"] in _FORMER_LEARNERS and "scored_file" not in description
    return is_learner and "trained_on" not in description and _settings(description).get("format", 1) == 1


def require_same_run(folder: Path, held: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Both are descriptions, as in `run.json`. What `wanted` leaves out is not compared."""
    if not held:
        return
    held_settings = {"sampling": EVEN, **_settings(held)}  # the only one that PbP 0.1.0 had
    # `--model` may name the checkpoint that was the default when the run began.
    if held["model"] is None and wanted.get("model") == held_settings.get("checkpoint"):
        held = {**held, "model": wanted.get("model")}
    if held["fingerprint"] == wanted.get("former_fingerprint"):
        held = {**held, "fingerprint": wanted["fingerprint"]}
    # Whether a run that writes whole plans is `free` or `legal` shows only as its agent answers.
    protocols = [description.get("protocol", AnswerProtocol.FREE) for description in (held, wanted)]
    if "protocol" in wanted and protocols.count(AnswerProtocol.INTERACTIVE) == 1:
        raise _refusal(folder, "protocol", *map(str, protocols))
    for key in IDENTITY:
        if key in wanted and held.get(key) != wanted[key]:
            raise _refusal(folder, key, held.get(key), wanted[key])
    for key, value in _settings(wanted).items():
        if held_settings.get(key) != value:
            raise _refusal(folder, f"agent_settings.{key}", held_settings.get(key), value)


def _settings(description: Mapping[str, Any]) -> Mapping[str, Any]:
    """A user's agent may keep any value in `pbp_settings`."""
    settings = description.get("agent_settings", {})
    return settings if isinstance(settings, Mapping) else {"value": settings}


def _refusal(folder: Path, key: str, held: Any, wanted: Any) -> UserError:
    remedy = "Use another --out"
    if key == "render" and held and held | {"renderer_version": wanted["renderer_version"]} == wanted:
        versions = f"renderer version {held.get('renderer_version')}, not today's {wanted['renderer_version']}"
        return UserError(f"{folder} holds a run with frames of {versions}, and a run never mixes them. {remedy}.")
    if key == "trained_on" and not held:
        return UserError(f"{folder} holds a run that was trained on an earlier, overlapping `train`. {remedy}.")
    if key == "agent_settings.checkpoint":
        remedy = f"Pass --model {held}, or use another --out"
    return UserError(f"{folder} holds a run with {key} {held!r}, not {wanted!r}. {remedy}.")
