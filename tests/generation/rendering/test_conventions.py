"""What video agents are told of the drawing is what is drawn."""

import numpy as np
import pytest

from generation.rendering.assets.props import Look, parts_of
from generation.rendering.assets.shapes import colour
from generation.rendering.backends import RENDERERS, renderer_for
from generation.rendering.omnigibson.episode_spec import episode_spec
from pbp_core.support.errors import UserError
from pbp_core.support.media import BACKENDS
from pbp_core.world import conventions
from pbp_core.world.conventions import drawing_conventions
from pbp_core.world.steps import DONENESS, MANNERS


def row_with(rows, words):
    return next(row for row in rows["action"] if words in row["preference"])


def test_every_back_end_tells_of_every_manner_doneness_and_substance():
    assert set(RENDERERS) == set(BACKENDS)
    for backend in BACKENDS:
        told = drawing_conventions(backend)
        assert [word for word in (*MANNERS, *DONENESS, *conventions.SUBSTANCES) if word not in told] == []
    with pytest.raises(UserError, match="Unknown back end"):
        drawing_conventions("blender")


@pytest.mark.parametrize(
    ("label", "suds", "is_held", "strokes"),
    [
        ("rinse fruit", "blue splashes", True, 2),
        ("wash fruit carefully", "white foam", True, 8),
        ("wash fruit in sink", "white foam", False, 4),
        ("wash fruit in bowl", "white foam", False, 4),
    ],
)
def test_washing_looks_as_agents_are_told(rows, label, suds, is_held, strokes):
    row = row_with(rows, label)
    states = [now.state for now in renderer_for().episode(row, 8).moments()]
    shown = {
        (look.washing, state.held == name) for state in states for name, look in state.looks.items() if look.washing
    }
    assert shown == {(suds, is_held)}
    assert {step["strokes"] for step in episode_spec(row, [], 8, "3.6.0")["steps"]} == {0, strokes}


@pytest.mark.parametrize("doneness", ["done", *DONENESS])
def test_a_yolk_is_never_brown(doneness):
    [yolk] = [part for part in parts_of("egg", Look(browning=1.0, doneness=doneness)) if "cooks" in part.flags]
    red, green, blue, _ = yolk.colour
    assert red > 240 > green > blue
    if doneness == "done":
        assert yolk.colour == colour(conventions.YOLK.rgb)


@pytest.mark.slow
def test_a_window_in_winter_shows_nothing_green(rows):
    episode = renderer_for().episode(row_with(rows, "in winter"), 8)
    [index] = episode.key_frames(1)
    window = episode.things.index(episode.plan[episode.moment(index).step].target) + 1
    pixels = episode.array([index], "ego", 224)[0][episode.geometry(index, "ego", 224).segmentation == window]
    red, green, blue = pixels.astype(int).T
    assert len(pixels) > 5000
    assert (green > np.maximum(red, blue) + 40).mean() < 0.001
