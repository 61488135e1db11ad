"""What a run would send to its model, counted without asking or drawing anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, inf
from pathlib import Path
from typing import Any

from pbp_core import Stage
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of
from pbp_eval.models.base import STAND_IN, CallLog, Model, Reply, Request
from pbp_eval.protocol.blank_links import BlankLinks
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.simulator import DONE
from pbp_eval.protocol.stay import units_of
from pbp_eval.runs.agent_memory import OBSERVING
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.inference import Inference
from pbp_eval.runs.registry import modality_of
from pbp_eval.runs.runner import Runner, RunSpec
from pbp_eval.runs.state import Contents, values_of
from pbp_metric.inputs import key_of

# Prompts with pictures, and whole episodes, are slow to make, so only so many rows' are counted.
SAMPLED_ROWS = 24
MOST_CALLS = 1000  # for one answer: an agent may ask until it likes the reply, and a stand-in never changes


@dataclass
class Cost:
    """What would be sent. `caveats` say why it is not exact."""

    calls: float = 0
    prompt_tokens: float = 0
    images: float = 0
    caveats: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        counts = f"{self.calls:,.0f} calls, {self.prompt_tokens:,.0f} prompt tokens and {self.images:,.0f} images"
        return "\n".join([f"This would send {counts}. Nothing was sent or written.", *sorted(self.caveats)])


@dataclass(eq=False)
class _Rehearsal(CallLog):
    """A log that takes the row's right answers, in turn, in place of whatever the agent says."""

    right: list[str] = field(default_factory=list)
    caveats: set[str] = field(default_factory=set)
    _last_call: float = inf

    def reply(self, model: Model, request: Request) -> Reply:
        if len(self.calls) >= self._last_call:
            raise UserError(f"The agent makes over {MOST_CALLS} calls for one answer. Try a run with --limit instead.")
        return super().reply(model, request)

    def text_of(self, answer: Callable[[], Any]) -> Any:
        earlier, self._last_call = len(self.calls), len(self.calls) + MOST_CALLS
        try:
            super().text_of(answer)
        except Exception as error:
            if isinstance(error, UserError) or len(self.calls) == earlier:
                raise
            self.caveats.add(f"The agent raised {type(error).__name__} on a stand-in reply. Later calls are left out.")
        return None if OBSERVING.get() else self.right.pop(0) if len(self.right) > 1 else self.right[0]


def add_cost(cost: Cost, runner: Runner, spec: RunSpec, out: Path) -> None:
    """Adds what the run would send for the rows that `out` has no answer to.

    The agent does its work as usual, but each call of a model is counted, and gets a stand-in as long as the
    right answer. That answer itself never reaches the agent, which may keep replies for a later run.
    """
    runner.require_able(spec)

    def counting(replies: Sequence[str], weight: float) -> CallLog:
        waiting = list(replies)

        def complete(model: Model, request: Request) -> Reply:
            cost.calls += weight
            cost.prompt_tokens += weight * model.count_tokens(request)
            cost.images += weight * len(request.images)
            if model.estimates_tokens:
                cost.caveats.add(
                    "Tokens are estimated from the prompts' lengths, since a server has its own tokenizer."
                )
            if OBSERVING.get():
                cost.caveats.add("Each reply to a call of `observe` is taken to be as long as it may be.")
                return Reply(STAND_IN + " the" * (request.max_tokens - len(STAND_IN) // 3))
            return Reply(STAND_IN + " the" * ((len(waiting[0]) - len(STAND_IN)) // 4))

        return _Rehearsal(complete=complete, right=waiting, caveats=cost.caveats)

    with counting([""], 1).opened():  # for calls that are made for no row
        agent = runner.agent_spec.agent
        contents = Contents(values_of(agent))
        if contents.client or not contents.has_model:
            fault = f"uses `{contents.client}` itself" if contents.client else "holds no `Model`"
            cause = f"{runner.agent_spec.name} {fault}, so PbP cannot count or stop its calls"
            raise UserError(f"{cause}. Try a run with --limit instead.")
        modality, links = modality_of(agent), BlankLinks(runner.backend)
        examiner = Examiner(runner.dataset.catalogue, spec.config, spec.setting, modality, links, spec.interactive)
        rows = spec.rows(runner.dataset)
        saved = runner.answers_held(spec, RunFolder(runner.working_folder / out), rows)
        due = [row for row in rows if examiner.next_stage(saved.get(key_of(row), {}))]
        if due and hasattr(agent, "fit"):
            agent.fit(runner.train_set(spec, None, rows[0], examiner))
        if spec.interactive:
            cost.caveats.add("Each episode is counted as if it were played like its reference plan.")
        if track_of(spec.config).sequential:
            cost.caveats.add("Each request is counted as a success with no question. Mistakes and questions cost more.")
        due_keys = set(map(key_of, due))
        units = [unit for unit in units_of(rows) if key_of(unit[-1]) in due_keys]
        is_slow = spec.interactive or modality == "video"
        if is_slow and units and len(units) > (kept := ceil(SAMPLED_ROWS / len(units[0]))):
            units = [units[len(units) * number // kept] for number in range(kept)]
            cost.caveats.add(f"The counts are scaled up from {sum(map(len, units))} rows of each run.")
        sampled = [row for unit in units for row in unit]
        counted = len(due_keys.intersection(map(key_of, sampled)))

        def new_log(row: Row, stage: Stage) -> CallLog:
            right = {Stage.ACT: [*row["actions"], DONE], Stage.PLAN: ["\n".join(row["actions"])]}
            return counting(right.get(stage, [row["preference"]]), len(due) / counted)

        recordings = runner.dataset.recording
        Inference(agent, examiner, saved, new_log=new_log, recordings=recordings, in_threads=False).ask(sampled)
