"""The class of the tasks in `lm_eval_tasks`, for lm-evaluation-harness."""

from collections.abc import Callable, Mapping
from typing import Any

from lm_eval.api.model import TemplateLM
from lm_eval.api.task import ConfigurableTask

from baselines.harnesses.evaluation import Evaluation, Options
from baselines.harnesses.task_config import documents, task_config
from pbp_core.support.errors import UserError


class PbpTask(ConfigurableTask):  # type: ignore[misc]
    """A task that takes its options from `--metadata`, and stops before anything is asked if a prompt would be cut."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        # The harness puts the model's arguments among the metadata too.
        options = {key: value for key, value in config.get("metadata", {}).items() if key in Options.model_fields}
        if options.get("modality", "text") != "text":
            raise UserError("These tasks are for text models. For video, use Inspect or lmms-eval.")
        self.evaluation = evaluation = Evaluation(**config["dataset_kwargs"] | options)

        def doc_to_text(doc: Mapping[str, Any]) -> Any:
            return evaluation.prompt(evaluation.rows[doc["id"]], {})

        super().__init__(config=task_config(evaluation, config, "max_gen_toks") | {"doc_to_text": doc_to_text})

    def download(self, *arguments: Any, **options: Any) -> None:
        self.dataset = documents(self.evaluation)

    def build_all_requests(self, **options: Any) -> None:
        # The cache of requests is keyed by the task's name, so it would give the prompts of other options.
        super().build_all_requests(**options | {"cache_requests": False})
        # A task is never handed the model, but it is handed the model's own method for applying the chat template.
        model = getattr(options.get("chat_template"), "__self__", None)
        if model is None:
            self._require_room(*self._declared_context())
        elif isinstance(model, TemplateLM) and getattr(model, "tokenized_requests", True):
            self._require_room(model.tok_encode, model.max_length, getattr(model, "backend", None) == "seq2seq")
        # Any other model is sent the whole text, and answers for its own limit.

    def _declared_context(self) -> tuple[Callable[[str], Any], int]:
        """Returns the tokenizer and the length that `--model_args` states, less the token that some back ends keep."""
        stated = self.config.metadata
        name = stated.get("tokenizer") or stated.get("pretrained") or stated.get("model")
        length = stated.get("max_length") or stated.get("max_model_len")
        if not name or not length:
            raise UserError(
                "lm_eval cuts long prompts, and PbP cannot tell whether it would. Pass --apply_chat_template or, for a "
                "base model, state max_length=N and the model or its tokenizer in --model_args."
            )
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(name).encode, int(length) - 1

    def _require_room(self, encode: Callable[[str], Any], length: int, has_encoder: bool = False) -> None:
        """Some of the harness's back ends cut the beginning off a prompt without a word in the log."""
        for prompt, generation in (request.args for request in self.instances):
            room = length if has_encoder else length - generation["max_gen_toks"]
            if (tokens := len(encode(prompt))) > room:
                raise UserError(
                    f"lm_eval would cut a prompt of {self.config.task} from {tokens} tokens to {room}. Keep fewer "
                    """recordings with --metadata '{"retrieve": K}', or raise max_length in --model_args if the """
                    "model can hold more."
                )
