"""Taking one test point through the stages of a setting. The runner and the harnesses all ask through this."""

from collections.abc import Mapping
from typing import Any

from pbp_core.observation import Modality, Observation, Stage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Task
from pbp_core.tracks import track_of
from pbp_eval.protocol.observer import Links, Observer
from pbp_eval.protocol.settings import SETTINGS
from pbp_metric.parsing.labels import reader_of
from pbp_metric.parsing.naming import read_named_plan
from pbp_metric.parsing.replies import is_too_long, without_reasoning

# One line of predictions.jsonl: `id`, each stage's answer as it was read, and under `reply` as it was given.
Prediction = dict[str, Any]


def unanswered(row: Row) -> Prediction:
    return {key: value for key, value in row.items() if key in ("id", "repeat")} | {"reply": {}}


class Examiner:
    """The one who asks the questions of a config and setting, and reads the replies."""

    def __init__(
        self,
        catalogue: Catalogue,
        config: str,
        setting: str,
        modality: Modality = "text",
        links: Links | None = None,
        interactive: bool = False,
    ) -> None:
        track = track_of(config)
        if modality == "video" and not track.has_video:
            raise UserError(f"{config} has no video. Choose a text agent.")
        self.setting = SETTINGS[setting]
        self.labels = frozenset(catalogue.preferences)
        self.stages = self.setting.stages_on(track, interactive)
        self.observer = Observer(track.choices(catalogue, config), modality, links)

    def next_stage(self, prediction: Mapping[str, Any]) -> Stage | None:
        """The first that `prediction` has not answered."""
        return next((stage for stage in self.stages if stage.answer not in prediction), None)

    def question(self, row: Row, prediction: Mapping[str, Any]) -> Observation:
        """What the agent is shown at the next stage."""
        stage = self.next_stage(prediction)
        assert stage, "every stage is answered"
        told = row["preference"] if self.setting.tells_preference else prediction.get("preference")
        return self.observer.observe(row, stage, told)

    def with_reply(self, row: Row, prediction: Mapping[str, Any], reply: Any) -> Prediction:
        """`prediction`, with `reply` as the answer to its next stage."""
        stage = self.next_stage(prediction)
        assert stage, "every stage is answered"
        answer = _read_plan(row, reply) if stage.plans else self._read_preference(stage, reply)
        replies = prediction.get("reply", {}) | {stage.answer: reply}
        return {"id": row["id"], **prediction, stage.answer: answer, "reply": replies}

    def _read_preference(self, stage: Stage, reply: Any) -> str | None:
        if not isinstance(reply, str | None):
            raise UserError(f"`predict_preference` returned a {type(reply).__name__}. Return text or None.")
        if stage is Stage.SUMMARY:
            return None if is_too_long(reply) else without_reasoning(reply or "") or None
        return reader_of(self.labels).read(reply)


def _read_plan(row: Row, reply: Any) -> list[str]:
    is_steps = isinstance(reply, list | tuple) and all(isinstance(step, str) for step in reply)
    if not is_steps and not isinstance(reply, str | None):
        raise UserError(f"`plan` returned {str(reply)[:60]!r}. Return text, a list of text, or None.")
    return [str(step) for step in read_named_plan(reply, Task.from_json(row["world"]).names)]
