"""Any image-text chat model. Each video is a run of images, at its place in the prompt."""

from typing import Any

from pbp_cli import run_script
from pbp_eval import PromptAgent


class Vlm(PromptAgent):
    """The model that `--model` names, here or behind a server."""

    modality = "video"
    overflow = "retrieve"  # it cannot hold a household's 60 videos

    def __init__(self, model: str = "HuggingFaceTB/SmolVLM2-2.2B-Instruct", **options: Any) -> None:
        super().__init__(model, **options)


if __name__ == "__main__":
    run_script("vlm")
