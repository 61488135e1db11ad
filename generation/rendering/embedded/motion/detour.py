"""A way round for the hand, from OMPL, where the straight way would collide."""

from collections.abc import Callable
from itertools import count
from math import dist
from typing import Any

from generation.rendering.embedded.motion.arm import Pose
from pbp_core.support.errors import UndrawableError

# The search has four axes: the fingertips' forward, left and z, and the progress of the rest of the pose from start to
# goal. So the base's slide can help, while angles and the gaze simply follow it.
FULL_PROGRESS = 0.5
LOWEST = (0.05, -0.6, 0.0, 0.0)
HIGHEST = (0.92, 0.6, 1.6, FULL_PROGRESS)
AXES = len(LOWEST)
CHECK_EVERY = 0.015
LONGEST_BRANCH = 0.15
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
        raise UndrawableError(NO_OMPL) from None

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)  # every generator made from here on is seeded from this one
    space = base.RealVectorStateSpace(AXES)
    bounds = base.RealVectorBounds(AXES)
    for axis in range(AXES):
        bounds.setLow(axis, LOWEST[axis])
        bounds.setHigh(axis, HIGHEST[axis])
    space.setBounds(bounds)
    space.setLongestValidSegmentFraction(CHECK_EVERY / dist(LOWEST, HIGHEST))

    def as_pose(state: Any) -> Pose:
        forward, left, z, progress = (state[axis] for axis in range(AXES))
        return start.towards(goal, progress / FULL_PROGRESS)._replace(forward=forward, left=left, z=z)

    def as_state(pose: Pose, progress: float) -> Any:
        state = space.allocState()
        for axis, value in enumerate((*pose.fingertips, progress)):
            state[axis] = value
        return state

    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(lambda state: is_free(as_pose(state)))
    setup.setStartAndGoalStates(as_state(start, 0), as_state(goal, FULL_PROGRESS))
    planner = geometric.RRTConnect(setup.getSpaceInformation())
    planner.setRange(LONGEST_BRANCH)
    setup.setPlanner(planner)
    rounds = count()
    setup.solve(base.PlannerTerminationCondition(lambda: next(rounds) > MAX_ROUNDS))
    if not setup.haveExactSolutionPath():
        return None
    path = setup.getSolutionPath()
    setup.getPathSimplifier().reduceVertices(path)
    on_the_way = [as_pose(path.getState(index)) for index in range(1, path.getStateCount() - 1)]
    return [*on_the_way, goal]
