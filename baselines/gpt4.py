"""GPT-4's successor, reading the demonstrations' steps as text."""

import os
from typing import Any

from pbp_cli import run_script
from pbp_core import UserError
from pbp_eval import PromptAgent


class Gpt4(PromptAgent):
    """The paper's text model behind an API. Unless `model` says whose API that is, the environment does."""

    def __init__(self, model: str = "gpt-5.6-sol", **options: Any) -> None:
        if not model.startswith(("openai:", "azure:")):
            if "AZURE_OPENAI_ENDPOINT" in os.environ and "OPENAI_BASE_URL" in os.environ:
                raise UserError("Both AZURE_OPENAI_ENDPOINT and OPENAI_BASE_URL are set. Unset one.")
            model = f"azure:{model}" if "AZURE_OPENAI_ENDPOINT" in os.environ else f"openai:{model}"
        self.on_azure = model.startswith("azure:")
        super().__init__(model, **options)


if __name__ == "__main__":
    run_script("gpt4")
