"""The Gymnasium environment `pbp_eval:PbP-v0`."""

import string
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium

from pbp_core.observation import Observation
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import track_of
from pbp_dataset.loading import Data, locate
from pbp_eval.environment.rewards import plan_reward
from pbp_eval.environment.spaces import SharedText
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import opening_text, request_text, step_text, told
from pbp_eval.protocol.settings import PLANNING_SETTINGS, require_runnable
from pbp_eval.protocol.simulator import Simulator
from pbp_eval.protocol.stay import Stay, units_of
from pbp_metric.scoring import score_rows
from pbp_metric.summary import summarise

if TYPE_CHECKING:
    from generation.rendering.renderer import LiveCamera

LONGEST_SAMPLED_ACTION = 100
# What an observation has beside its row's own texts: the grammar, headings, and the states that steps bring about.
OTHER_CHARACTERS = 8000


class PbpEnv(gymnasium.Env[str, str]):
    """One split's test points as episodes of text. `gymnasium.make("pbp_eval:PbP-v0", ...)` makes it.

    It passes Gymnasium's `check_env`, works in its vector environments, and can be pickled in mid-episode.

    An action is one step, read as leniently as a plan, or `done`, which ends the episode. Either may be in `<action>`
    tags or a tool call. An episode is truncated after 30 tries on `action`, 60 on `option`, 150 on `sequence` and
    `household`, and 300 on `tidybot`. Steps that cannot be done count as tries. So does text that is not exactly one
    step, or is over 10,000 characters long. An action that is not text, or comes after the end, raises an error and
    leaves the episode as it was.

    The reward is 0 until the end, and then `pbp_eval.reward` of the steps that were done, lowered by each illegal step
    and needless question. `info` has these keys:

    - `legal` lists the steps that can be done now, spelt as in reference plans, and `done`. It leaves out steps that
      would change nothing, so it has `wait`, for 10 and 30 seconds, only while tea steeps. It depends on the world
      alone, never on the preference.
    - `error` says why the step could not be done, or is `None`.
    - `id`, after `reset`, is the row's id.
    - `scores`, at the end, is `pbp_metric.score_row` of the steps that were done, with the number of `illegal_steps`.

    On `continual` an episode is a whole stay, with 150 tries for each request. `done` ends one request, and brings the
    person's reaction, `info["events"]` and the next request. That earns 1 if it succeeded and else 0, since a finer
    reward would tell more than the person does. The last `info["scores"]` has the stay's means.

    Args:
        config: As for `pbp run`, like `split`.
        setting: `end-to-end` or `two-stage-gt`.
        data: As for `pbp_dataset.load`.
        render_mode: With `rgb_array`, `render` draws. That needs the `render` extra, and `tidybot` has no scenes.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012 (Gymnasium's own attribute)

    def __init__(
        self,
        config: str = "option",
        split: str = "train",
        setting: str = "end-to-end",
        data: Data = None,
        render_mode: str | None = None,
    ) -> None:
        dataset = locate(data)
        require_choice("setting", setting, PLANNING_SETTINGS)
        require_runnable(dataset, config, split, setting, takes_stays=True)
        dataset.require_trainable(config, split)
        if render_mode is not None:
            require_choice("render mode", render_mode, self.metadata["render_modes"])
            if not track_of(config).has_video:
                raise UserError(f"{config} has no scenes to draw. Leave out `render_mode`.")
        self.render_mode = render_mode
        self._camera: LiveCamera | None = None
        self._examiner = Examiner(dataset.catalogue, config, setting)
        rows = list(dataset.rows(config, split))
        self._units = {unit[0]["id"]: unit for unit in units_of(rows)}
        self._ids = list(self._units)
        self._recordings = dataset.recording if track_of(config).sequential else None
        self._unit: list[Row] = []
        self._stay: Stay | None = None
        self._illegal_steps = 0  # in the stay's finished requests
        self._playing: tuple[Row, Simulator] | None = None
        texts = ["\n".join(_texts_of(row)) for row in rows]
        self._characters = frozenset(string.printable).union(*texts)
        longest = 2 * max(map(len, texts)) + OTHER_CHARACTERS
        self.observation_space = SharedText(longest, charset=self._characters)
        self.action_space = gymnasium.spaces.Text(LONGEST_SAMPLED_ACTION, charset=self._characters)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Begins on a random row or stay, or with `options={"id": ...}` on the one that begins with that row."""
        super().reset(seed=seed)
        self._unit = self._choose_unit(options or {})
        row = self._unit[0]
        self._stay, self._illegal_steps = Stay.begin(row["level"], self._examiner.observer, self._recordings), 0
        observation, simulator = self._begin(row)
        return opening_text(observation, simulator), {"id": row["id"], **self._info(simulator, None)}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if self._playing is None or self._playing[1].is_over:
            raise gymnasium.error.ResetNeeded("No episode is in progress. Call `reset` first.")
        row, simulator = self._playing
        error = simulator.step(action)
        if self._stay and simulator.is_over:
            return self._end_request(self._stay, row, simulator, error)
        info, text = self._info(simulator, error), step_text(simulator)
        if error:  # which repeats the action's own words
            text = "".join(letter if letter in self._characters else "?" for letter in text)
        if not simulator.is_over:
            return text, 0.0, False, False, info
        [scored] = score_rows([{"actions": simulator.steps}], [row])
        info["scores"] = scored.as_dict() | {"illegal_steps": simulator.illegal_steps} | simulator.question_counts
        wasted_tries = simulator.illegal_steps + simulator.question_counts.get("needless_questions", 0)
        return text, plan_reward(scored, row, wasted_tries), simulator.said_done, not simulator.said_done, info

    def _begin(self, row: Row) -> tuple[Observation, Simulator]:
        observation, stay = self._examiner.question(row, {}), self._stay
        simulator = Simulator.for_playing(row, stay.questions_left if stay else None)
        self._playing, self._camera = (row, simulator), None
        return stay.show(observation) if stay else observation, simulator

    def _info(self, simulator: Simulator, error: str | None) -> dict[str, Any]:
        info: dict[str, Any] = {"legal": simulator.legal, "error": error}
        if self._stay:
            asked = 0 if simulator.is_over else len(simulator.answers)  # the stay has those of a finished request
            info["questions_left"] = self._stay.questions_left - asked
        return info

    def _end_request(
        self, stay: Stay, row: Row, simulator: Simulator, error: str | None
    ) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Returns the step in which the person reacts, and makes their next request if they have one."""
        feedback = stay.react(row, simulator.steps, simulator.answers)
        events = tuple(stay.add(row, feedback))
        self._illegal_steps += simulator.illegal_steps
        if later := self._unit[len(stay.reactions) :]:
            observation, simulator = self._begin(later[0])
            info = self._info(simulator, error) | {"events": events}
            return request_text(replace(observation, events=events)), float(feedback.success), False, False, info
        scored = score_rows([{"actions": list(reaction.actions)} for reaction in stay.reactions], self._unit)
        counts = {"questions": stay.rules.questions - stay.questions_left, "illegal_steps": self._illegal_steps}
        scores = {key: value for key, value in summarise(scored).items() if not key.endswith("_ci95")}
        scores |= {key: count / len(scored) for key, count in counts.items()}
        info = self._info(simulator, error) | {"events": events, "scores": scores}
        text = told(events, lambda recording: ", ".join(recording.actions or ()))
        return f"{text}\nThe stay is over.", float(feedback.success), True, False, info

    def render(self) -> Any:
        """Returns what the head camera sees now, as a uint8 array `[512, 512, 3]`.

        Nothing is drawn until this is called. The picture is the last frame of a video of the steps that were done.
        """
        if self.render_mode is None:
            gymnasium.logger.warn('To draw pictures, make the environment with render_mode="rgb_array".')
            return None
        if self._playing is None:
            raise gymnasium.error.ResetNeeded("No episode has begun. Call `reset` first.")
        # Late, since a user's own `generation` may shadow ours without harm to the rest of the environment.
        from generation.rendering.backends import renderer_for

        row, simulator = self._playing
        self._camera = self._camera or renderer_for().live_camera(row)
        return self._camera.picture(simulator.steps)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the camera, whose planned motions cannot be pickled. `render` makes a new one from the steps."""
        return vars(self) | {"_camera": None}

    def _choose_unit(self, options: dict[str, Any]) -> list[Row]:
        for name in options:
            require_choice("option", name, ["id"])
        if "id" not in options:
            return self._units[self._ids[self.np_random.integers(len(self._ids))]]
        if options["id"] not in self._units:
            which = "the first row of a stay" if self._recordings else "one of its rows"
            raise UserError(f"This split has no row {options['id']!r} to begin on. Take an id from {which}.")
        return self._units[options["id"]]


def _texts_of(row: Row) -> Iterator[str]:
    yield from (row["scene_description"], row["instruction"], row["preference"])
    for demonstration in row["demonstrations"]:
        yield from (demonstration.get("occasion", ""), demonstration["instruction"], *demonstration["actions"])
