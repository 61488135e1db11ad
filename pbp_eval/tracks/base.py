"""What `pbp_eval` knows of a track."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from pbp_core.tracks import Track
from pbp_eval.tracks.reference import Reference


@dataclass(frozen=True, eq=False)
class EvalTrack:
    """A track's part in testing agents. It is declared as `TRACK` in the folder that has the track's name.

    Attributes:
        core: Its splits, settings and scores.
        floors: The reference agents that a score must beat. On any rows, the best of them is the floor.
        landmarks: Reference agents that reports show between the floor and the ceiling.
        ceiling: The reference agent that shows what can be reached, if there is one.
        partial_credit: Scores that an agent can raise without raising the headline, and which so name no winner.
    """

    core: Track
    floors: tuple[str, ...]
    landmarks: tuple[str, ...] = ()
    ceiling: str | None = None
    partial_credit: tuple[str, ...] = ()

    @property
    def shown_agents(self) -> tuple[str, ...]:
        """The reference agents that stand beside a run's scores, from the floors to the ceiling."""
        return (*self.floors, *self.landmarks, *filter(None, [self.ceiling]))

    @property
    def reference_agents(self) -> Mapping[str, type[Reference]]:
        """The agents without a model, by the name that `pbp run` takes."""
        agents: Mapping[str, type[Reference]] = self.module("agents").AGENTS
        return agents

    def module(self, name: str) -> ModuleType:
        """Imports the track's `agents`, `report` or `viewer`. They build on layers that themselves need the track."""
        return import_module(f"pbp_eval.tracks.{self.core.name}.{name}")
