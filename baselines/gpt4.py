"""GPT-4, or any model behind an OpenAI-compatible API, reading the demonstrations' actions as text."""

from baselines.backends.api import Api
from baselines.backends.command import main
from pbp_core import Observation
from pbp_eval.protocol.prompting import prompt_for


class Gpt4(Api):
    """A model behind an API, asked in text."""

    def content(self, observation: Observation) -> str:
        return prompt_for(observation)


if __name__ == "__main__":
    main("gpt4")
