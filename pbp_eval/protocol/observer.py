"""What an agent is shown at each stage. Observations are built here and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from pbp_core.observation import Demonstration, Footage, Modality, Observation, Stage, Turn
from pbp_core.rows import RecordingRow, Row
from pbp_core.tasks.task import Task
from pbp_core.tracks import track_of
from pbp_core.world.conventions import drawing_conventions
from pbp_core.world.primitives import primitives_text
from pbp_eval.protocol.simulator import Simulator


class Links(Protocol):
    """How observations reach pixels, and tell their run what the agent used. It holds no row."""

    @property
    def backend(self) -> str: ...

    def footage(self, recording_id: str) -> Footage: ...

    def camera(self, config: str, scene: str, world: str) -> Callable[[tuple[str, ...], int], Any]:
        """Returns what draws the head camera's picture, given the steps that were done and a size."""

    def note_simulator(self) -> None: ...


@dataclass(frozen=True)
class Observer:
    """A maker of observations for one agent. Without `links` they have no pixels."""

    choices: tuple[str, ...] | None
    modality: Modality = "text"
    links: Links | None = None

    def observe(self, row: Row, stage: Stage, preference: str | None = None) -> Observation:
        """`preference` is what a planner is told, if anything."""
        track = track_of(row["level"])
        conventions = drawing_conventions(self.links.backend) if self.links and self.modality == "video" else None
        shown = partial(Observation, stage=stage, track=track.name, modality=self.modality, conventions=conventions)
        if stage is Stage.WATCHED:
            labelled = (self._show(recording, None, recording["preference"]) for recording in row["demonstrations"])
            return shown(None, None, tuple(labelled), self._show(row), self.choices, None, None)
        return shown(
            instruction=row["instruction"],
            scene_description=row["scene_description"],
            demonstrations=tuple(self.demonstration(row, recording) for recording in row["demonstrations"]),
            query=None,
            choices=None if stage.plans else self.choices,
            preference=preference,
            primitives=primitives_text().strip() if stage.plans else None,
            occasion=row.get("occasion"),
            link=partial(_simulator, _scene_of(row), track.step_limits[row["level"]], self.links),
        )

    def demonstration(self, row: Row, recording: RecordingRow, occasion: str | None = None) -> Demonstration:
        """Returns a recording, unlabelled, as the row's track shows it. `occasion` is for one that has none."""
        tells_request = self.modality == "text" or track_of(row["level"]).videos_have_requests
        shown = self._show(recording, recording["instruction"] if tells_request else None)
        return replace(shown, occasion=occasion) if occasion else shown

    def reveal(self, row: Row) -> Observation:
        """Returns a training row with nothing withheld: each recording has its request, its steps and its label."""
        reader = replace(self, modality="text")
        query, *shown = (
            reader._show(recording, recording["instruction"], recording["preference"])
            for recording in (row, *row["demonstrations"])
        )
        planning = self.observe(row | {"demonstrations": []}, Stage.PLAN, row["preference"])
        return replace(planning, demonstrations=tuple(shown), query=query, choices=self.choices)

    def turns(self, row: Row, simulator: Simulator) -> Callable[[], Turn]:
        """Returns what gives the present turn of that episode."""
        camera = self.links.camera(row["level"], row["scene"], _scene_of(row).to_json()) if self.links else None

        def present() -> Turn:
            picture = partial(camera, tuple(simulator.steps)) if camera else None
            return Turn(simulator.state, simulator.legal, tuple(simulator.history), simulator.answers, link=picture)

        return present

    def _show(
        self, recording: RecordingRow, instruction: str | None = None, preference: str | None = None
    ) -> Demonstration:
        actions = tuple(recording["actions"]) if self.modality == "text" else None
        footage = self.links.footage(recording["id"]) if self.links else None
        return Demonstration(instruction, actions, preference, recording.get("occasion"), link=footage)


def _scene_of(row: Row) -> Task:
    """Returns the row's world with no conditions or wishes."""
    task = Task.from_json(row["world"])
    return Task(task.world, rivals={}, names=task.names)


def _simulator(scene: Task, step_limit: int, links: Links | None) -> Simulator:
    if links:
        links.note_simulator()
    return Simulator(scene, step_limit)
