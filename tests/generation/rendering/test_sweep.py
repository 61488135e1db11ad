"""Skipping collision checks must never change a motion."""

from math import radians
from random import Random

import pytest

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.mjcf import home_xml
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import Placement, State

SPANS = {
    "forward": (0.0, 0.9),
    "left": (-0.4, 0.3),
    "z": (0.02, 1.6),
    "hand_yaw": (radians(-15), radians(80)),
    "pitch": (0.0, radians(90)),
    "eye": (0.7, 1.62),
    "pan": (-1.5, 1.5),
}


def random_move(rng, room):
    """Each of the joints moves in some, so that the boxes are often tight."""
    x, y = (middle + rng.uniform(-0.3, 0.3) for middle in room.hub)
    start = Pose(x, y, rng.choice([0, radians(90), rng.uniform(-3, 3)]))
    start = start._replace(**{name: rng.uniform(*span) for name, span in SPANS.items()})
    ends = {name: rng.uniform(*span) for name, span in SPANS.items()}
    ends |= {"x": x + rng.uniform(-0.2, 0.2), "yaw": start.yaw + rng.uniform(-1.2, 1.2), "tilt": radians(95)}
    return start, start._replace(**{name: value for name, value in ends.items() if rng.random() < 0.25})


def state_around(rng, pose, doors):
    """Things float at about the height of the arm."""
    resting = {}
    for number in range(2):
        x, y = (middle + rng.uniform(-0.6, 0.6) for middle in pose.base)
        resting[f"mug_{number}"] = Placement(x, y, pose.z + rng.uniform(-0.2, 0.25), 0)
    openings = {name: rng.choice([0, 0.5, 1]) for name in doors}
    return State(resting, {}, openings, held=rng.choice(["", "", "plate_1", "pitcher_1"]))


def test_no_pose_of_a_move_that_is_surely_free_meets_an_obstacle():
    home = home_for("Rs_int")
    room = home.rooms[home.pieces["fridge_1"].room]
    physics = Physics(home_xml([room]))
    doors = [piece.id for piece in room.pieces if piece.has_door]
    rng = Random(0)
    free = 0
    for _ in range(3000):
        start, end = random_move(rng, room)
        physics.arrange(state_around(rng, start, doors))
        if physics.is_surely_free(start, end):
            free += 1
            assert not any(physics.obstacle(start.towards(end, step / 8)) for step in range(9)), (start, end)
    assert free > 200


@pytest.mark.slow
def test_episodes_are_as_if_every_pose_were_checked(rows, monkeypatch):
    chosen = rows["sequence"][:3]
    quick = [EpisodeRenderer(row, 8).steps for row in chosen]
    monkeypatch.setattr(Physics, "is_surely_free", lambda *_: False)
    assert [EpisodeRenderer(row, 8).steps for row in chosen] == quick
