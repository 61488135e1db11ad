"""Any language model, reading the demonstrations' steps as text."""

from pbp_cli import run_script
from pbp_eval import PromptAgent


class Llm(PromptAgent):
    """The model that `--model` names, here or behind a server."""


if __name__ == "__main__":
    run_script("llm")
