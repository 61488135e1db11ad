"""The settings: which stages an agent goes through for each test point."""

from dataclasses import dataclass
from enum import StrEnum

from pbp_core.observation import Stage
from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import Track, track_of
from pbp_dataset.reader import DatasetReader


class AnswerProtocol(StrEnum):
    """How a plan was made. Scores under different protocols are never pooled or ranked as one."""

    FREE = "free"  # written whole, in any words
    LEGAL = "legal"  # written whole, with a simulator at hand
    INTERACTIVE = "interactive"  # played a step at a time
    EXTERNAL = "external"  # given through `pbp serve`, by a program that may have used anything else


# Those in which the agent can take turns, and so ask questions.
PLAYED = (AnswerProtocol.INTERACTIVE, AnswerProtocol.EXTERNAL)


def marked(title: str, protocol: str) -> str:
    """The title of a run or table, with its protocol unless that is the usual one."""
    return title if protocol == AnswerProtocol.FREE else f"{title} ({protocol})"


@dataclass(frozen=True)
class Setting:
    """One way of testing. A plan that follows another stage is made with that stage's answer."""

    stages: tuple[Stage, ...]
    tells_preference: bool = False

    @property
    def plans(self) -> bool:
        return Stage.PLAN in self.stages

    def stages_on(self, track: Track, interactive: bool = False) -> tuple[Stage, ...]:
        """Without a list of labels the agent sums up in its own words, and an interactive one plans by acting."""
        replaced = {}
        if not track.has_labels:
            replaced[Stage.BLIND] = Stage.SUMMARY
        if interactive:
            replaced[Stage.PLAN] = Stage.ACT
        return tuple(replaced.get(stage, stage) for stage in self.stages)


SETTINGS = {
    "preference": Setting((Stage.WATCHED,)),
    "preference-blind": Setting((Stage.BLIND,)),
    "end-to-end": Setting((Stage.PLAN,)),
    "two-stage": Setting((Stage.WATCHED, Stage.PLAN)),
    "two-stage-blind": Setting((Stage.BLIND, Stage.PLAN)),
    "two-stage-gt": Setting((Stage.PLAN,), tells_preference=True),
}

# Those that ask for a plan and nothing else.
PLANNING_SETTINGS = [name for name, setting in SETTINGS.items() if setting.stages == (Stage.PLAN,)]


def require_runnable(
    dataset: DatasetReader, config: str, split: str, setting: str, *, takes_stays: bool = False
) -> None:
    """Refuses a config, split and setting that do not go together, and stays unless the caller `takes_stays`."""
    dataset.require_points(config, split)
    require_choice("setting", setting, SETTINGS)
    track = track_of(config)
    if track.sequential and not takes_stays:
        cause = f"The requests of {config} must be asked in order, with feedback between them, and this cannot do that"
        raise UserError(f"{cause}. Use `pbp run` or the Gymnasium environment, or choose another config.")
    if SETTINGS[setting].plans:
        track.require_plannable(split)
    if setting not in track.settings:
        cause = f"{config} has no closed list of labels, which --setting {setting} needs"
        if track.sequential:
            cause = f"On {config} an agent learns only from what the person says, which --setting {setting} would undo"
        raise UserError(f"{cause}. Choose from: {', '.join(track.settings)}.")
