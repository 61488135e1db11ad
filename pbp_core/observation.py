"""What an agent is shown. Whatever a setting withholds is `None`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Demonstration:
    """One recording of the robot fulfilling a request in the user's way."""

    instruction: str | None
    actions: tuple[str, ...] | None
    preference: str | None


@dataclass(frozen=True)
class Observation:
    """One test point, as far as the setting reveals it."""

    instruction: str | None
    scene_description: str | None
    demonstrations: tuple[Demonstration, ...]
    query: Demonstration | None
    choices: tuple[str, ...] | None
    preference: str | None
    primitives: str | None
