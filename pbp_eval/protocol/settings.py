"""What an agent sees in each setting. Observations are built here and nowhere else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pbp_core import Demonstration, Observation
from pbp_core.observation import Footage, with_footage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.layout import IMPORTED
from pbp_dataset.reader import DatasetReader
from pbp_metric.scoring import require_plannable

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """`label` says where a label comes from: watching the query, the demonstrations alone, or the answer."""

    label: Literal["watched", "blind", "true"] | None
    plans: bool

    @property
    def predicts(self) -> bool:
        return self.label in ("watched", "blind")

    @property
    def answers(self) -> tuple[str, ...]:
        return ("preference",) * self.predicts + ("actions",) * self.plans


SETTINGS = {
    "preference": Setting("watched", plans=False),
    "preference-blind": Setting("blind", plans=False),
    "end-to-end": Setting(None, plans=True),
    "two-stage": Setting("watched", plans=True),
    "two-stage-blind": Setting("blind", plans=True),
    "two-stage-gt": Setting("true", plans=True),
}
WITHOUT_LABELS = ("end-to-end", "two-stage-blind", "two-stage-gt")


def require_job(dataset: DatasetReader, config: str, split: str, setting: str) -> None:
    dataset.require_points(config, split)
    require_choice("setting", setting, SETTINGS)
    if SETTINGS[setting].plans:
        require_plannable(split)
    if config in IMPORTED and setting not in WITHOUT_LABELS:
        cause = f"{config} has no closed list of labels, which --setting {setting} needs"
        raise UserError(f"{cause}. Choose from: {', '.join(WITHOUT_LABELS)}.")


@dataclass(frozen=True)
class Observer:
    """`footage` gives a recording's pixels from its id. Without `choices`, a preference is free text."""

    choices: tuple[str, ...] | None
    modality: str
    footage: Callable[[str], Footage]

    @classmethod
    def of(cls, catalogue: Catalogue, config: str, modality: str, footage: Callable[[str], Footage]) -> "Observer":
        if config in IMPORTED and modality == "video":
            raise UserError(f"{config} has no video. Choose a text agent.")
        labels = tuple(preference.label for preference in catalogue.preferences_of(config))
        return cls(labels or None, modality, footage)

    def for_label(self, row: Row, setting: Setting) -> Observation:
        if setting.label == "blind":
            return self._request(row, choices=self.choices)
        return Observation(
            instruction=None,
            scene_description=None,
            demonstrations=tuple(self._show(demo, preference=demo["preference"]) for demo in row["demonstrations"]),
            query=self._show(row),
            choices=self.choices,
            preference=None,
            primitives=None,
        )

    def for_plan(self, row: Row, preference: str | None) -> Observation:
        return self._request(row, preference=preference, primitives=primitives())

    def _request(
        self,
        row: Row,
        choices: tuple[str, ...] | None = None,
        preference: str | None = None,
        primitives: str | None = None,
    ) -> Observation:
        return Observation(
            instruction=row["instruction"],
            scene_description=row["scene_description"],
            demonstrations=tuple(self._show(demo, instruction=demo["instruction"]) for demo in row["demonstrations"]),
            query=None,
            choices=choices,
            preference=preference,
            primitives=primitives,
        )

    def _show(self, recording: Row, instruction: str | None = None, preference: str | None = None) -> Demonstration:
        actions = tuple(recording["actions"]) if self.modality == "text" else None
        return with_footage(
            self.footage(recording["id"] if recording["video"] else ""), Demonstration(instruction, actions, preference)
        )


@cache
def primitives() -> str:
    return (files("pbp_core.world") / "data" / "primitives.txt").read_text(encoding="utf-8").strip()
