"""A run whose agent is another program, which asks for its rows one at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from pbp_core import Demonstration, Observation
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import DEFAULT_COUNT, FPS, provenance, require_options, require_whole_number
from pbp_core.tracks import POINT_CONFIGS, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol import prompts
from pbp_eval.protocol.examiner import Examiner, Prediction, unanswered
from pbp_eval.protocol.settings import AnswerProtocol, require_runnable
from pbp_eval.protocol.simulator import Simulator
from pbp_eval.protocol.stay import Recordings, Stay, feedback_in, units_of, with_feedback
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.identity import require_same_client
from pbp_eval.runs.inference import play_turn
from pbp_eval.runs.links import RunLinks
from pbp_eval.runs.record import RunRecord
from pbp_eval.runs.registry import MODALITIES
from pbp_eval.runs.runner import RunSpec
from pbp_eval.runs.scoring import finish_run

SETTING = "end-to-end"
MOST_FRAMES = 32  # of one call
HOW_TO_ANSWER = (
    "Give one step at a time to `step`, and `done` once the request is fulfilled. "
    "Or give the whole plan to `submit_plan`."
)
NONE_LEFT = "No request is left. The run is finished."
NEW_PERSON = "You now have a new user. Nothing that you learnt of another holds for them."
EVENTS_LEFT_OUT = "To be told all that has happened with this user, call `next_request` again."


@dataclass
class _Episode:
    """The row in hand. `calls` has each turn, and each look at frames, so that a restart loses neither."""

    row: Row
    observation: Observation
    simulator: Simulator
    calls: list[dict[str, Any]]
    stay: Stay | None

    @property
    def recordings(self) -> tuple[Demonstration, ...]:
        """Those that `watch` takes, by their numbers from 1."""
        return (self.stay.show(self.observation) if self.stay else self.observation).recordings

    def show(self, recording: Demonstration) -> str:
        if recording.actions is not None:
            return ", ".join(recording.actions)
        return f"see recording {[other.id for other in self.recordings].index(recording.id) + 1}, with `watch`"


class ExternalRun:
    """The rows of one split, as the tools of `pbp serve` give them out. No method returns a score, an answer or an id.

    In a stay, the end of a task says what the person says, and no more.

    Args:
        folder: A locked folder, in which the run has begun.
        recordings: Gives the row of a recording that the person shows during a stay.
        save: Writes a row's new state to the folder's journal.
        finish: Scores the run, once every row has its answer.
    """

    def __init__(
        self,
        folder: RunFolder,
        examiner: Examiner,
        rows: Sequence[Row],
        recordings: Recordings,
        save: Callable[[Prediction], None],
        finish: Callable[[Sequence[Prediction]], None],
    ) -> None:
        self._examiner, self._rows, self._save, self._finish = examiner, rows, save, finish
        self._recordings = recordings
        self._has_heard_all = False  # whether the client was just told the stay's latest events
        saved = folder.predictions(rows)
        self._predictions = {row["id"]: saved.get(row["id"], unanswered(row)) for row in rows}
        self._episode: _Episode | None = None
        if not (due := self._due()) and not folder.finished:
            finish(list(self._predictions.values()))
        elif due and "calls" in self._predictions[due[0]["id"]]:
            self._episode = self._begin(due[0])

    def next_request(self) -> str:
        """Gives the task in hand, with your steps so far, or else the next task, or says that none is left."""
        if not (due := self._due()):
            return NONE_LEFT
        episode = self._episode = self._episode or self._begin(due[0])
        shown, remarks = episode.observation, []
        if stay := episode.stay:
            # A client keeps what it was told, and would soon be full if each request repeated it.
            shown = stay.show(shown, episode.simulator.answers, with_events=not self._has_heard_all)
            remarks = [NEW_PERSON] if not stay.events else [EVENTS_LEFT_OUT] if self._has_heard_all else []
            self._has_heard_all = False
        turn = self._examiner.observer.turns(episode.row, episode.simulator)()
        # The prompt of an interactive run, as text alone, less its last line.
        [message] = prompts.messages(replace(shown, turn=turn, modality="text"), show=episode.show)
        task = message["content"].rpartition("\n")[0]
        heading = f"Request {len(self._rows) - len(due) + 1} of {len(self._rows)}."
        return "\n".join([heading, *remarks, task, HOW_TO_ANSWER])

    def watch(self, recording: int, count: int = DEFAULT_COUNT) -> Any:
        """Gives `count` evenly spaced frames, in order of time, of the earlier request with the number `recording`."""
        episode = self._in_hand()
        demonstrations = episode.recordings
        if not demonstrations or not track_of(episode.row["level"]).has_video:
            raise UserError("This task has no recording to watch.")
        require_whole_number("recording", recording, 1, len(demonstrations))
        require_whole_number("count", count, 1, MOST_FRAMES)
        frames = demonstrations[recording - 1].frames(count)
        self._note(episode, {"frames": len(frames)})
        return frames

    def step(self, action: str) -> str:
        """Does one step, or asks one question where the task allows that, and says what happened.

        The action `done` ends the task. A step cannot be taken back, and one that fails counts as a try.
        """
        episode = self._in_hand()
        simulator = episode.simulator
        self._note(episode, {"turn": play_turn(simulator, action)})
        outcome = prompts.step_text(simulator)
        if simulator.is_over:
            return f"{outcome}\n{self._end(episode, simulator.steps)}"
        return "\n".join([outcome, "You can do any of these:", *simulator.legal])

    def submit_plan(self, plan: str | list[str]) -> str:
        """Gives the whole plan at once, one step a line, which ends the task. Only questions may come before it."""
        episode = self._in_hand()
        if episode.simulator.steps:  # a plan from the start would be a second try
            raise UserError("Steps of this task are already done. Go on with `step`, and end with `done`.")
        if episode.stay and episode.stay.answer(episode.row, plan, episode.simulator.answers):
            raise UserError("This is a question, and no plan. Give it to `step`.")
        return self._end(episode, plan)

    def _due(self) -> list[Row]:
        return [row for row in self._rows if self._examiner.next_stage(self._predictions[row["id"]])]

    def _begin(self, row: Row) -> _Episode:
        calls = list(self._predictions[row["id"]].get("calls", ()))
        if stay := Stay.begin(row["level"], self._examiner.observer, self._recordings):
            unit = next(unit for unit in units_of(self._rows) if row in unit)
            for earlier in unit[: unit.index(row)]:
                stay.add(earlier, feedback_in(self._predictions[earlier["id"]]))
        simulator = Simulator.for_playing(row, stay.questions_left if stay else None)
        episode = _Episode(row, self._examiner.question(row, {}), simulator, calls, stay)
        for call in calls:
            if "turn" in call:
                episode.simulator.step(call["turn"]["reply"])
        return episode

    def _in_hand(self) -> _Episode:
        if not self._episode:
            raise UserError("No task is in hand. Call `next_request`." if self._due() else NONE_LEFT)
        return self._episode

    def _note(self, episode: _Episode, call: dict[str, Any]) -> None:
        episode.calls.append(call)
        if not episode.simulator.is_over:  # the last turn is saved with the answer
            self._save(unanswered(episode.row) | {"calls": episode.calls})

    def _end(self, episode: _Episode, plan: str | list[str]) -> str:
        prediction = self._examiner.with_reply(episode.row, unanswered(episode.row), plan)
        prediction["turns"] = [call["turn"] for call in episode.calls if "turn" in call]
        if frames := sum(call.get("frames", 0) for call in episode.calls):
            prediction["usage"] = {"actions": {"frames": frames}}
        reaction = ""
        if stay := episode.stay:
            feedback = stay.react(episode.row, plan, episode.simulator.answers)
            prediction = with_feedback(prediction, feedback)
            reaction = f"{prompts.told(stay.add(episode.row, feedback), episode.show)}\n"
            self._has_heard_all = True
        self._save(prediction)
        self._predictions[prediction["id"]], self._episode = prediction, None
        if self._due():
            return f"{reaction}This task is over. Call `next_request`."
        self._finish(list(self._predictions.values()))
        return f"{reaction}This task is over. {NONE_LEFT}"


@contextmanager
def external_run(
    name: str, config: str, split: str, limit: int | None, modality: Any, backend: str, data: str, out: Path
) -> Iterator[ExternalRun]:
    """Begins a run in `out`, or carries on the one that is there, and keeps other commands out of it meanwhile."""
    require_choice("config", config, POINT_CONFIGS)
    require_choice("modality", modality, MODALITIES)
    require_options([], backend, FPS)
    dataset, folder = DatasetReader.open(data), RunFolder(out)
    require_runnable(dataset, config, split, SETTING, takes_stays=True)
    links = RunLinks(dataset.name, dataset.hub_revision, backend, folder)
    examiner = Examiner(dataset.catalogue, config, SETTING, modality, links, interactive=True)
    spec = RunSpec(config, split, SETTING, limit, interactive=True)
    rows = spec.rows(dataset)
    record = RunRecord(agent=name, model=None, **spec.describe(dataset, data)).changed(
        protocol=AnswerProtocol.EXTERNAL, modality=modality, agent_settings={"prompts": prompts.PROMPTS_HASH}
    )
    render = provenance(backend, FPS)

    def refuse() -> NoReturn:
        raise UserError(f"Another command is writing to {out}. Stop it, or choose another --out.")

    with folder.locked(before_waiting=refuse), ExitStack() as journal:
        if held := folder.held_run():
            require_same_client(out, held, record.changed(render=held.render if folder.finished else render), dataset)
        else:
            folder.begin(record.changed(render=render) if modality == "video" else record)

        def finish(predictions: Sequence[Prediction]) -> None:
            journal.close()
            finish_run(folder, examiner, rows, predictions)

        save = (lambda prediction: None) if folder.finished else journal.enter_context(folder.journal())
        yield ExternalRun(folder, examiner, rows, dataset.recording, save, finish)
