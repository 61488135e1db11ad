"""A way round for the hand, from OMPL, where the straight way would collide."""

from collections.abc import Callable
from itertools import count
from math import dist
from typing import Any

from generation.rendering.embedded.motion.arm import Pose
from pbp_core.support.errors import UserError

# The base's slide is one coordinate, so that it can help. Angles and the gaze simply follow it.
_FREE = ("forward", "left", "z")
_BOUNDS = ((0.1, 0.92), (-0.6, 0.6), (0.0, 1.6), (0.0, 0.5))
CHECK_EVERY = 0.015
MAX_ROUNDS = 3000  # rounds, not seconds: the result must not depend on the machine
NO_OMPL = (
    "Rendering this recording needs ompl, to steer the arm round an obstacle. Install PbP with its `render` extra, "
    "which has ompl only for Python 3.11 to 3.13, on Linux or on macOS 15 and later."
)


def detour(start: Pose, goal: Pose, is_free: Callable[[Pose], bool]) -> list[Pose] | None:
    """The poses after `start`, ending with `goal`."""
    try:
        from ompl import base, geometric, util
    except ModuleNotFoundError:
        # Any other planner would give other videos under the same renderer version.
        raise UserError(NO_OMPL) from None

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)  # every generator made from here on is seeded from this one
    space, bounds = base.RealVectorStateSpace(len(_BOUNDS)), base.RealVectorBounds(len(_BOUNDS))
    for axis, (low, high) in enumerate(_BOUNDS):
        bounds.setLow(axis, low)
        bounds.setHigh(axis, high)
    space.setBounds(bounds)
    space.setLongestValidSegmentFraction(CHECK_EVERY / dist(*zip(*_BOUNDS, strict=True)))

    def as_pose(state: Any) -> Pose:
        return start.towards(goal, state[3] / _BOUNDS[3][1])._replace(forward=state[0], left=state[1], z=state[2])

    def as_state(pose: Pose, slide: float) -> Any:
        state = space.allocState()
        for axis, value in enumerate((*(getattr(pose, name) for name in _FREE), slide)):
            state[axis] = value
        return state

    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(lambda state: is_free(as_pose(state)))
    setup.setStartAndGoalStates(as_state(start, 0), as_state(goal, _BOUNDS[3][1]))
    planner = geometric.RRTConnect(setup.getSpaceInformation())
    planner.setRange(0.15)
    setup.setPlanner(planner)
    rounds = count()
    setup.solve(base.PlannerTerminationCondition(lambda: next(rounds) > MAX_ROUNDS))
    if not setup.haveExactSolutionPath():
        return None
    path = setup.getSolutionPath()
    setup.getPathSimplifier().reduceVertices(path)
    return [as_pose(path.getState(index)) for index in range(1, path.getStateCount() - 1)] + [goal]
