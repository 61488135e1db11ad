"""One config, split and setting as a text model takes it, for a tool that brings its own model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pbp_dataset.loading import locate
from pbp_eval.protocol.answering import reply_tokens
from pbp_eval.protocol.prompting import prompt_for
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, Observer, Row, require_job
from pbp_eval.runs.stages import parsed_label
from pbp_metric.parsing.labels import reader_of
from pbp_metric.scoring import RowScore, score_rows


@dataclass(frozen=True)
class Question:
    prompt: str
    max_tokens: int


class Exam:
    def __init__(self, config: str, setting: str, split: str = "test", data: str | None = None) -> None:
        self.dataset, self.config, self.split = locate(data), config, split
        require_job(self.dataset, config, split, setting)
        self.setting, self.labels = SETTINGS[setting], frozenset(self.dataset.catalogue.preferences)
        self._observer = Observer.of(self.dataset.catalogue, config, "text", _no_footage)

    @cached_property
    def fingerprint(self) -> str:
        return self.dataset.manifest.fingerprints[self.config]

    def rows(self, limit: int | None = None) -> list[Row]:
        """`limit` takes the sample that `pbp run --limit` does."""
        return sample(list(self.dataset.rows(self.config, self.split)), limit)

    def question(self, row: Row, replies: dict[str, str]) -> tuple[str, Question] | None:
        """The next stage's name and question, given the replies so far."""
        stage = next((stage for stage in self.setting.answers if stage not in replies), None)
        if stage is None:
            return None
        if stage == "preference":
            observation = self._observer.for_label(row, self.setting)
        else:
            own = parsed_label(replies.get("preference"), self._observer, reader_of(self.labels))
            observation = self._observer.for_plan(row, row["preference"] if self.setting.label == "true" else own)
        return stage, Question(prompt_for(observation), reply_tokens(observation))

    def score(self, row: Row, replies: dict[str, Any]) -> RowScore:
        return score_rows([{stage: replies.get(stage) for stage in self.setting.answers}], [row], self.labels)[0]


def _no_footage(recording_id: str) -> Any:
    return None
