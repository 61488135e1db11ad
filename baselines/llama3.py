"""Llama 3, reading the demonstrations' steps as text."""

from typing import Any

from pbp_cli import run_script
from pbp_eval import PromptAgent


class Llama3(PromptAgent):
    """The paper's local text model."""

    overflow = "retrieve"  # a household's history can fill its 8,192 tokens

    def __init__(self, model: str = "meta-llama/Meta-Llama-3-8B-Instruct", **options: Any) -> None:
        super().__init__(model, **options)


if __name__ == "__main__":
    run_script("llama3")
