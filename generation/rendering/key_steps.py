"""Which steps of a plan deserve its key frames. The choice reads the steps and the world, never the label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from pbp_core.world.effects import as_pouring
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step
from pbp_core.world.things import World

TREATMENTS = ("cook", "wash", "clean", "cut", "pour", "fill", "cover", "wait")
SWITCHES = ("open", "close", "toggle on", "toggle off")
TAKINGS = ("pick up", "uncover")
_USES_A_TOOL = ("clean", "cut", "pour", "uncover")


class Priority(IntEnum):
    """How much a step's result says about the way in which the work was done. The lowest says most."""

    TREATMENT = 0  # a chore's own step
    LASTING = 1  # a thing is put where it stays, or a window or light is left another way than it was found
    SERVING = 2  # a thing that was treated is put on a plate or the like
    STAGING = 3  # a thing is put where it will be treated, or is put down afterwards
    HANDLING = 4  # a thing is picked up
    INCIDENTAL = 5  # a tool is put away, or a door or tap is used on the way


class Change(NamedTuple):
    """A step that changes the world. Those of one `kind` show much the same, as two mugs that are washed do."""

    number: int
    priority: Priority
    kind: tuple[str, ...]


def key_steps(world: World, steps: Sequence[Step], count: int) -> list[int]:
    """The positions in `steps` of at most `count` that change the world, in order. The plan must execute in `world`.

    Each chore and each destination gets one before any gets a second. Of several alike, the last comes first, since
    its result shows the others' too. Of equals, the earlier comes first, so an errand at the end displaces nothing.
    """
    alike_later: Counter[tuple[Priority, tuple[str, ...]]] = Counter()
    priorities = []
    for change in reversed(list(_changes(world, steps))):
        repeats = alike_later[change.priority, change.kind]
        alike_later[change.priority, change.kind] += 1
        # A second wash still says more than a first door, so the three highest priorities take turns.
        tier = max(change.priority, Priority.SERVING)
        priorities.append((tier, repeats, change.priority, change.number))
    return sorted(number for *_, number in sorted(priorities)[:count])


def padded(frames: Iterable[int], length: int, count: int) -> list[int]:
    """Exactly `count` of a video's `length` frames, in order: `frames`, then its first, its last, and some between.

    A frame is repeated only if the video has too few.
    """
    chosen = set(frames)
    for end in (0, length - 1):
        if len(chosen) < count:
            chosen.add(end)
    while len(chosen) < min(count, length):
        before, after = max(pairwise(sorted(chosen)), key=lambda gap: gap[1] - gap[0])
        chosen.add((before + after) // 2)
    ordered = sorted(chosen)
    return [ordered[position * len(ordered) // count] for position in range(count)]


def _changes(start: World, steps: Sequence[Step]) -> Iterator[Change]:
    world = start.copy()
    changing: dict[int, Step] = {}
    tools = set()
    last_treatment_of = {}
    for number, step in enumerate(steps):
        if step.verb == "fill":
            step = as_pouring(world, step) or step
        before = [thing.copy() for thing in world.things.values()]
        perform(world, step)
        # A second wash leaves no mark in the world, but is still work to be seen.
        is_work = step.verb in TREATMENTS and step.verb != "wait"
        if is_work or before != list(world.things.values()):
            changing[number] = step
        if step.verb in _USES_A_TOOL and world.held:
            tools.add(world.held.id)
        if step.verb in TREATMENTS:
            last_treatment_of[step.other if step.verb == "pour" else step.target] = number

    last_change_of = {step.target: number for number, step in changing.items()}
    for number, step in changing.items():
        is_final = last_change_of[step.target] == number
        if step.verb in TREATMENTS:
            yield Change(number, Priority.TREATMENT, (step.verb, step.qualifier))
        elif step.verb in TAKINGS:
            yield Change(number, Priority.HANDLING, (world[step.target].kind,))
        elif step.verb in SWITCHES:
            attribute = "door" if step.verb in ("open", "close") else "power"
            lasts = is_final and start[step.target].state.get(attribute) != world[step.target].state.get(attribute)
            yield Change(number, Priority.LASTING if lasts else Priority.INCIDENTAL, (step.target,))
        elif step.target in tools:
            yield Change(number, Priority.INCIDENTAL, (step.target,))
        else:
            priority = Priority.STAGING
            if is_final and step.target not in last_treatment_of:
                priority = Priority.LASTING
            elif is_final and number > last_treatment_of[step.target] and world[step.other].portable:
                priority = Priority.SERVING
            yield Change(number, priority, (step.other, step.qualifier))
