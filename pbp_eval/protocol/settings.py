"""The settings: which stages an agent goes through for each test point."""

from dataclasses import dataclass

from pbp_core.observation import Stage
from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader


@dataclass(frozen=True)
class Setting:
    """One way of testing. A plan that follows another stage is made with that stage's answer."""

    stages: tuple[Stage, ...]
    tells_preference: bool = False

    @property
    def plans(self) -> bool:
        return Stage.PLAN in self.stages


SETTINGS = {
    "preference": Setting((Stage.WATCHED,)),
    "preference-blind": Setting((Stage.BLIND,)),
    "end-to-end": Setting((Stage.PLAN,)),
    "two-stage": Setting((Stage.WATCHED, Stage.PLAN)),
    "two-stage-blind": Setting((Stage.BLIND, Stage.PLAN)),
    "two-stage-gt": Setting((Stage.PLAN,), tells_preference=True),
}


def require_job(dataset: DatasetReader, config: str, split: str, setting: str) -> None:
    """Refuse a config, split and setting that do not go together."""
    dataset.require_points(config, split)
    require_choice("setting", setting, SETTINGS)
    track = track_of(config)
    if SETTINGS[setting].plans:
        track.require_plannable(split)
    if setting not in track.settings:
        cause = f"{config} has no closed list of labels, which --setting {setting} needs"
        raise UserError(f"{cause}. Choose from: {', '.join(track.settings)}.")
