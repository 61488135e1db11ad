"""One config, split and setting as a text model takes it, for a tool that brings its own model."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_dataset.loading import locate
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import answer_tokens, messages
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import require_job
from pbp_metric.row_score import RowScore
from pbp_metric.scoring import score_rows


class Question(NamedTuple):
    """One stage of one row, as a chat model is asked it."""

    prompt: str
    max_tokens: int


class Exam:
    """The rows of one split, the prompts for them, and the scores of replies."""

    def __init__(
        self, config: str, setting: str, split: str = "test", data: str | None = None, retrieve: int | None = None
    ) -> None:
        if retrieve is not None and (type(retrieve) is not int or retrieve < 1):
            raise UserError(f"retrieve is {retrieve!r}. Give a number of recordings, from 1 up.")
        self.retriever = WordRetriever(retrieve)
        self.dataset = locate(data)
        self.config = config
        self.split = split
        require_job(self.dataset, config, split, setting)
        self.examiner = Examiner(self.dataset.catalogue, config, setting)

    @cached_property
    def fingerprint(self) -> str:
        return self.dataset.fingerprint(self.config, self.split)

    def rows(self, limit: int | None = None) -> list[Row]:
        """`limit` takes the sample that `pbp run --limit` does."""
        return sample(list(self.dataset.rows(self.config, self.split)), limit)

    def question(self, row: Row, prediction: Mapping[str, Any]) -> Question:
        """That of the first stage which `prediction` has not answered."""
        observation = self.examiner.question(row, prediction)
        [message] = messages(self.retriever.narrow(observation))
        return Question(message["content"], answer_tokens(observation))

    def score(self, row: Mapping[str, Any], replies: Mapping[str, Any]) -> RowScore:
        """`replies` are raw, under `preference` and `actions`."""
        prediction = {stage.answer: replies.get(stage.answer) for stage in self.examiner.stages}
        return score_rows([prediction], [row], self.examiner.labels)[0]
