"""`size`, `indices` and `sampling`."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import pbp_dataset
from generation.rendering.key_steps import key_steps, padded
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Task
from pbp_core.world.steps import parse_step
from pbp_dataset.videos.frame_choice import FrameChoice

STEP_OF_CHORE = {"cook": "cook", "clean": "clean", "wash": "wash", "pour": "pour", "rearrange": "place"}


def chosen_steps(row, count):
    steps = list(map(parse_step, row["actions"]))
    return [steps[number] for number in key_steps(Task.from_json(row["world"]).world, steps, count)]


def test_as_many_key_steps_as_chores_give_each_its_own_in_order(rows):
    for row in rows["sequence"]:
        chores = row["preference"].split(" then ")
        assert [step.verb for step in chosen_steps(row, len(chores))] == [STEP_OF_CHORE[chore] for chore in chores]


def test_eight_key_steps_have_every_placing_and_one_is_never_the_errand(rows):
    for row in rows["option"]:
        assert {step for step in row["actions"] if step.startswith("place")} <= set(map(str, chosen_steps(row, 8)))
        [only] = chosen_steps(row, 1)
        assert only.verb == "place"
        assert "odd" not in Task.from_json(row["world"]).world[only.target].traits


@given(st.data(), st.integers(1, 40), st.integers(1, 50))
def test_padding_keeps_the_key_frames_and_repeats_none_needlessly(data, length, count):
    frames = data.draw(st.sets(st.integers(0, length - 1), max_size=count))
    result = padded(frames, length, count)
    assert (len(result), len(set(result)), result) == (count, min(count, length), sorted(result))
    assert frames <= set(result) <= set(range(length))


@pytest.mark.parametrize("sampling", ["even", "key"])
def test_frame_indices_names_the_frames(small, short, sampling):
    name = short[0]["id"]
    indices = pbp_dataset.frame_indices(name, 3, sampling, data=small)
    frames = pbp_dataset.frames(name, 3, data=small, size=65, sampling=sampling)
    assert (frames.shape, frames.dtype) == ((3, 65, 65, 3), np.uint8)
    assert (pbp_dataset.frames(name, data=small, size=65, indices=indices[::-1]) == frames[::-1]).all()
    if sampling == "even":
        assert indices[::2] == [0, len(pbp_dataset.annotations(name, data=small)) - 1]


@pytest.mark.parametrize("view", ["ego", "third", "map"])
def test_a_small_frame_is_the_same_picture(small, short, view):
    [large], [drawn] = (pbp_dataset.frames(short[0]["id"], 1, view, small, size=size) for size in (512, 128))
    assert np.abs(np.asarray(Image.fromarray(large).resize((128, 128)), int) - drawn).mean() < 10 < drawn.std()


@pytest.mark.parametrize("indices", [range(1, 3), np.array([1, 2]), [np.int32(1), 2], pa.chunked_array([[1, 2]])])
def test_indices_may_be_any_list_of_whole_numbers(indices):
    assert FrameChoice.of(8, "even", indices).indices == (1, 2)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"size": 8}, "from 16 to 2048, not 8"),
        ({"size": (224, 224)}, "`size` must be a whole number"),
        ({"count": True}, "`count` must be a whole number"),
        ({"sampling": "best"}, "Choose from: even, key"),
        ({"indices": 3}, "must list"),
        ({"indices": []}, "must list"),
        ({"indices": [0.5]}, "must list"),
        ({"indices": [-1]}, "no frame -1"),
        ({"indices": [0, 10**6]}, "no frame 1000000"),
        ({"indices": [0], "sampling": "key"}, "Leave out"),
        ({"indices": [0], "count": 3}, "Leave out"),
    ],
)
def test_a_bad_value_gets_one_line(small, short, keywords, said):
    with pytest.raises(UserError, match=said):
        pbp_dataset.frames(short[0]["id"], data=small, **keywords)
