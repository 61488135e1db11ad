"""GPT-4, or any model behind an OpenAI-compatible API, reading the demonstrations' actions as text."""

from typing import Unpack

from pydantic import NonNegativeInt, PositiveInt

from pbp_cli.run import main
from pbp_core import Observation
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.models.server import DEFAULT_CONCURRENCY, DEFAULT_MODEL, DEFAULT_RETRIES, Api
from pbp_eval.protocol.answering import ReplyOptions
from pbp_eval.protocol.prompts import prompt_for


class Gpt4(Api):
    """A model behind an API, asked in text."""

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        concurrency: PositiveInt = DEFAULT_CONCURRENCY,
        retries: NonNegativeInt = DEFAULT_RETRIES,
        retrieve: PositiveInt | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        super().__init__(model, concurrency, retries, **options)
        self.retriever = WordRetriever(retrieve)
        self.pbp_settings = {**self.pbp_settings, **self.retriever.settings}

    def content(self, observation: Observation) -> str:
        return prompt_for(self.retriever.narrow(observation))


if __name__ == "__main__":
    main("gpt4")
