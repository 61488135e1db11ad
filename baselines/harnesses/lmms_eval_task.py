"""The class of the tasks in `lmms_eval_tasks`, for lmms-eval."""

import json
import os
from collections.abc import Mapping
from typing import Any

from lmms_eval.api.task import ConfigurableMessagesTask
from lmms_eval.models import get_model

from baselines.harnesses.evaluation import Evaluation
from baselines.harnesses.task_config import documents, task_config
from pbp_core.support.errors import UserError
from pbp_eval.models.base import parts_of

# It has no flag for a task's options.
OPTIONS_VARIABLE = "PBP_OPTIONS"
# How the text begins that it gives in place of a reply, when a call failed or its budget was spent.
NO_REPLY = "[LMMS_EVAL_"


class PbpTask(ConfigurableMessagesTask):  # type: ignore[misc]
    """A task that shows each recording as its frames, at its place in the prompt."""

    args: Any = None  # the command line, which lmms-eval sets before it builds the requests

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.evaluation = Evaluation(**{"modality": "video"} | config["dataset_kwargs"] | _options())
        # The metric tells reasoning from the answer, so it must get the whole reply.
        own = {"doc_to_text": "id", "reasoning_tags": "none"}
        super().__init__(config=task_config(self.evaluation, config, "max_new_tokens") | own)

    def download(self, *arguments: Any, **options: Any) -> None:
        self.dataset = self.dataset_no_image = documents(self.evaluation)

    def build_all_requests(self, **options: Any) -> None:
        if self.args and get_model(self.args.model, self.args.force_simple).is_simple:
            cause = f"lmms-eval runs {self.args.model} as a simple model, which cannot take frames between texts"
            raise UserError(f"{cause}. Choose one of its chat models, such as huggingface, vllm or openai.")
        # The cache of requests is keyed by the task's name, so it would give the prompts of other options.
        super().build_all_requests(**options | {"cache_requests": False})

    def doc_to_messages(self, doc: Mapping[str, Any]) -> list[dict[str, Any]]:
        parts = parts_of({"content": self.evaluation.prompt(self.evaluation.rows[doc["id"]], {})})
        content = [{"type": "image", "url": part["image"]} if "image" in part else part for part in parts]
        return [{"role": "user", "content": content}]

    def process_results(self, doc: Mapping[str, Any], results: list[Any]) -> Any:
        [reply] = results
        if reply and reply.startswith(NO_REPLY):
            raise UserError(f"The model gave no reply to row {doc['id']}: {reply}. Mend that, and run it again.")
        return self.config.process_results(doc, results)


def _options() -> dict[str, Any]:
    text = os.environ.get(OPTIONS_VARIABLE) or "{}"
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        raise UserError(f"""{OPTIONS_VARIABLE} is {text!r}. Give a JSON object, such as {{"frames": 4}}.""") from None
