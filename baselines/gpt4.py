"""GPT-4, or any model behind an OpenAI-compatible API, reading the demonstrations' actions as text."""

from baselines.api import Api
from baselines.command import main
from baselines.prompting import prompt_for
from pbp_core import Observation


class Gpt4(Api):
    def content(self, observation: Observation) -> str:
        return prompt_for(observation)


if __name__ == "__main__":
    main("gpt4")
