"""What `pbp_eval` knows of a track."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pbp_core.observation import Feedback
from pbp_core.tasks.task import Outcome
from pbp_core.tracks import Track
from pbp_eval.tracks.reference import Reference

Part = TypeVar("Part")


class StayRules(NamedTuple):
    """How the rows of one unit follow one another. A `sequential` track declares it as `PART` in its `protocol.py`.

    Attributes:
        questions: How many the person answers in the whole stay.
        feedback: Gives what the person says, from a row and what came of the plan for it.
    """

    questions: int
    feedback: Callable[[Mapping[str, Any], Outcome], Feedback]


@dataclass(frozen=True, eq=False)
class EvalTrack:
    """A track's part in testing agents. It is declared as `TRACK` in the folder that has the track's name.

    That folder's `agents.py`, `report.py` and `viewer.py` build on layers that themselves need the track, so each is
    imported only when it is first asked for.

    Attributes:
        core: Its splits, settings and scores.
        floors: The reference agents that a score must beat. On any rows, the best of them is the floor.
        intermediates: Reference agents that reports show between the floor and the ceiling.
        ceiling: The reference agent that shows what can be reached, if there is one.
        askers: For each split in which the person answers questions, the reference agents that ask them.
    """

    core: Track
    floors: tuple[str, ...]
    intermediates: tuple[str, ...] = ()
    ceiling: str | None = None
    askers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def shown_agents(self) -> tuple[str, ...]:
        """The reference agents that stand beside a run's scores, from the floors to the ceiling."""
        return (*self.floors, *self.intermediates, *filter(None, [self.ceiling]))

    @property
    def reference_agents(self) -> Mapping[str, type[Reference]]:
        """The agents without a model, by the name that `pbp run` takes."""
        agents: Mapping[str, type[Reference]] = import_module(f"{self._package}.agents").AGENTS
        return agents

    @property
    def stay_rules(self) -> StayRules | None:
        """How its rows follow one another, if they do."""
        return import_module(f"{self._package}.protocol").PART if self.core.sequential else None

    def part(self, module: str, default: Part) -> Part:
        """Returns the `PART` of the track's `report` or `viewer`, or `default` if it has no such module."""
        name = f"{self._package}.{module}"
        return import_module(name).PART if find_spec(name) else default

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name(self.core.name)

    @property
    def _package(self) -> str:
        return f"{__package__}.{self.core.name}"
