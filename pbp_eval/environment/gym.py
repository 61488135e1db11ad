"""The Gymnasium environment `pbp_eval:PbP-v0`."""

import string
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import gymnasium

from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import track_of
from pbp_dataset.loading import Data, locate
from pbp_eval.environment.rewards import plan_reward
from pbp_eval.environment.spaces import SharedText
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import opening_text, step_text
from pbp_eval.protocol.settings import PLANNING_SETTINGS, require_job
from pbp_eval.protocol.simulator import Simulator
from pbp_metric.scoring import score_rows

if TYPE_CHECKING:
    from generation.rendering.renderer import LiveCamera

LONGEST_SAMPLED_ACTION = 100
# What an observation has beside its row's own texts: the grammar, headings, and the states that steps bring about.
OTHER_CHARACTERS = 8000


class PbpEnv(gymnasium.Env[str, str]):
    """One split's test points as episodes, in which observations and actions are text."""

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
        require_job(dataset, config, split, setting)
        dataset.require_trainable(config, split)
        if render_mode is not None:
            require_choice("render mode", render_mode, self.metadata["render_modes"])
            if not track_of(config).has_video:
                raise UserError(f"{config} has no scenes to draw. Leave out `render_mode`.")
        self.render_mode = render_mode
        self._camera: LiveCamera | None = None
        self._examiner = Examiner(dataset.catalogue, config, setting)
        self._rows = {row["id"]: row for row in dataset.rows(config, split)}
        self._ids = list(self._rows)
        self._playing: tuple[Row, Simulator] | None = None
        texts = ["\n".join(_texts_of(row)) for row in self._rows.values()]
        self._characters = frozenset(string.printable).union(*texts)
        longest = 2 * max(map(len, texts)) + OTHER_CHARACTERS
        self.observation_space = SharedText(longest, charset=self._characters)
        self.action_space = gymnasium.spaces.Text(LONGEST_SAMPLED_ACTION, charset=self._characters)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Begin on a random row, or with `options={"id": ...}` on that one."""
        super().reset(seed=seed)
        row = self._choose_row(options or {})
        observation = self._examiner.question(row, {})
        simulator = Simulator.for_playing(row)
        self._playing = row, simulator
        self._camera = None
        return opening_text(observation, simulator), {"id": row["id"], "legal": simulator.legal, "error": None}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if self._playing is None or self._playing[1].is_over:
            raise gymnasium.error.ResetNeeded("No episode is in progress. Call `reset` first.")
        row, simulator = self._playing
        error = simulator.step(action)
        info: dict[str, Any] = {"legal": simulator.legal, "error": error}
        text = step_text(simulator)
        if error:  # which repeats the action's own words
            text = "".join(letter if letter in self._characters else "?" for letter in text)
        if not simulator.is_over:
            return text, 0.0, False, False, info
        [scored] = score_rows([{"actions": simulator.steps}], [row])
        info["scores"] = scored.as_dict() | {"illegal_steps": simulator.illegal_steps} | simulator.question_counts
        wasted_tries = simulator.illegal_steps + simulator.question_counts.get("needless_questions", 0)
        return text, plan_reward(scored, row, wasted_tries), simulator.said_done, not simulator.said_done, info

    def render(self) -> Any:
        """What the head camera sees now, as a uint8 array `[512, 512, 3]`. Nothing is drawn until this is called."""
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

    def _choose_row(self, options: dict[str, Any]) -> Row:
        for name in options:
            require_choice("option", name, ["id"])
        if "id" not in options:
            return self._rows[self._ids[self.np_random.integers(len(self._ids))]]
        if options["id"] not in self._rows:
            raise UserError(f"This split has no row {options['id']!r}. Take an id from one of its rows.")
        return self._rows[options["id"]]


def _texts_of(row: Row) -> Iterator[str]:
    yield from (row["scene_description"], row["instruction"], row["preference"])
    for demonstration in row["demonstrations"]:
        yield from (demonstration.get("occasion", ""), demonstration["instruction"], *demonstration["actions"])
