"""What an agent is shown at each stage. Observations are built here and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from pbp_core.observation import Demonstration, Footage, Observation, Stage, with_footage, with_simulator
from pbp_core.rows import RecordingRow, Row
from pbp_core.tracks import track_of
from pbp_core.world.primitives import primitives_text
from pbp_eval.protocol.simulator import Simulator


@dataclass
class Observer:
    """A maker of observations for one agent. `footage` gives a recording's pixels from its id."""

    choices: tuple[str, ...] | None
    modality: str = "text"
    footage: Callable[[str], Footage] | None = None
    simulator_was_used: bool = False

    def observe(self, row: Row, stage: Stage, preference: str | None = None) -> Observation:
        """`preference` is what a planner is told, if anything."""
        if stage is Stage.WATCHED:
            return self._watching(row)
        tells_requests = self.modality == "text" or track_of(row["level"]).videos_have_requests
        shown = [
            self._show(recording, instruction=recording["instruction"] if tells_requests else None)
            for recording in row["demonstrations"]
        ]
        observation = Observation(
            instruction=row["instruction"],
            scene_description=row["scene_description"],
            demonstrations=tuple(shown),
            query=None,
            choices=None if stage.plans else self.choices,
            preference=preference,
            primitives=primitives_text().strip() if stage.plans else None,
            stage=stage,
            occasion=row.get("occasion"),
        )
        return with_simulator(partial(self._simulator, row["world"], row["level"]), observation)

    def reveal(self, row: Row) -> Observation:
        """A training row with nothing withheld: each recording has its request, its steps and its label."""
        reader = replace(self, modality="text")
        query, *shown = (
            reader._show(recording, recording["instruction"], recording["preference"])
            for recording in (row, *row["demonstrations"])
        )
        observation = Observation(
            instruction=row["instruction"],
            scene_description=row["scene_description"],
            demonstrations=tuple(shown),
            query=query,
            choices=self.choices,
            preference=row["preference"],
            primitives=primitives_text().strip(),
            occasion=row.get("occasion"),
        )
        # Practising does not change the protocol of the run's own answers.
        return with_simulator(partial(Simulator.of, row["world"], row["level"]), observation)

    def _simulator(self, world: str, config: str) -> Simulator:
        self.simulator_was_used = True
        return Simulator.of(world, config)

    def _watching(self, row: Row) -> Observation:
        shown = [self._show(recording, preference=recording["preference"]) for recording in row["demonstrations"]]
        return Observation(
            instruction=None,
            scene_description=None,
            demonstrations=tuple(shown),
            query=self._show(row),
            choices=self.choices,
            preference=None,
            primitives=None,
            stage=Stage.WATCHED,
        )

    def _show(
        self, recording: RecordingRow, instruction: str | None = None, preference: str | None = None
    ) -> Demonstration:
        actions = tuple(recording["actions"]) if self.modality == "text" else None
        demonstration = Demonstration(instruction, actions, preference, recording.get("occasion"))
        return with_footage(self.footage(recording["id"]), demonstration) if self.footage else demonstration
