"""What the files in `lm_eval_tasks` cannot say in YAML: that no prompt is cut, and that twins are scored together."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval.api.model import CachingLM, TemplateLM
from lm_eval.api.task import ConfigurableTask

from baselines.harnesses import twins
from pbp_core.rows import pair_of
from pbp_core.support.errors import UserError


class WholePromptTask(ConfigurableTask):  # type: ignore[misc]
    """A task that stops before anything is asked, if the harness would cut the beginning off a prompt."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config={key: value for key, value in config.items() if key != "class"})

    def build_all_requests(self, **options: Any) -> None:
        super().build_all_requests(**options)
        # The harness never shows a task its model, and some of its back ends cut without a word in the log.
        callers = (caller.frame.f_locals for caller in inspect.stack(context=0))
        model = next((variables["lm"] for variables in callers if "lm" in variables), None)
        if isinstance(model, CachingLM):
            model = model.lm
        # A chat API is sent the whole text, and answers for its own limit.
        if isinstance(model, TemplateLM) and getattr(model, "tokenized_requests", True):
            for request in self.instances:
                prompt, generation = request.args
                self._require_room(model, len(model.tok_encode(prompt)), generation["max_gen_toks"])

    def _require_room(self, model: Any, prompt: int, reply: int) -> None:
        has_encoder = getattr(model, "backend", None) == "seq2seq"
        room = model.max_length if has_encoder else model.max_length - reply
        if prompt > room:
            raise UserError(
                f"lm_eval would cut a prompt of {self.config.task} from {prompt} tokens to {room}. Keep fewer "
                """recordings with --metadata '{"retrieve": K}', or raise max_length in --model_args if the model """
                "can hold more."
            )


class TwinsTask(WholePromptTask):
    """A task on the household track. It adds `pair_success`, and its standard errors take a pair as one draw.

    The harness files a standard error under `<metric>_stderr`. A later metric of that name takes its place.
    """

    def process_results(self, doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, Any]:
        values = super().process_results(doc, results)
        pair = pair_of(doc)
        assert pair, "every household's row has a twin"
        scores = {key: twins.TwinScore(pair, doc["id"], value) for key, value in values.items() if key != "unparsed"}
        scores["pair_success"] = scores["success"]
        errors = {f"{key}_stderr": score for key, score in scores.items()}
        return {**values, "pair_success": scores["pair_success"], **errors}

    def aggregation(self) -> dict[str, Any]:
        usual = super().aggregation()
        means = {**usual, "wishes_met": usual["success"], "pair_success": twins.pair_success}
        errors = {f"{key}_stderr": twins.stderr for key in means}
        return means | errors | {"pair_success_stderr": twins.pair_success_stderr}

    def higher_is_better(self) -> dict[str, bool]:
        return {**super().higher_is_better(), "wishes_met": True, "pair_success": True}
