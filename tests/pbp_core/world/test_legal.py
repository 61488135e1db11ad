from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp_core.tasks.task import Task
from pbp_core.world.description import describe
from pbp_core.world.effects import as_meant, as_pouring
from pbp_core.world.idle import without_idle_steps
from pbp_core.world.legal import legal_steps
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import PRIMITIVES, perform
from pbp_core.world.steps import FORMS, Step, parse_step
from pbp_dataset.reader import DatasetReader


def every_step(world):
    """All of the grammar, on every thing."""
    yield from (Step("wait", seconds) for seconds in ("10", "30"))
    for verb, form in FORMS.items():
        others = ["water", "juice", "milk"] if verb == "fill" else world.things
        links = [("", ""), *product(form.links, others)]
        for target, link, qualifier in product(world.things if verb != "wait" else (), links, ["", *form.qualifiers]):
            yield Step(verb, target, *link, qualifier)


def usual_spelling(world, step):
    if step.verb == "move to" and world.held:
        return step._replace(link="with", other=world.held.id)
    return (step.verb == "fill" and as_pouring(world, step)) or as_meant(world, step)


def by_brute_force(world):
    found, before = set(), describe(world)
    for step in every_step(world):
        try:
            PRIMITIVES[step.verb].check(world, step)
        except StepError:
            continue
        after = world.copy()
        perform(after, step)
        if describe(after) != before:
            found.add(usual_spelling(world, step))
    return found


def walk(row, data):
    """Part of the reference plan, which leads to the rarer states, and then random steps, mostly work."""
    episode = Task.from_json(row["world"]).start()
    for action in row["actions"][: data.draw(st.integers(0, len(row["actions"])))]:
        episode.step(parse_step(action))
    for _ in range(data.draw(st.integers(0, 12))):
        legal = legal_steps(episode.world)
        verb = data.draw(st.sampled_from(sorted({step.verb for step in legal})))
        episode.step(data.draw(st.sampled_from([step for step in legal if step.verb == verb])))
    return episode.world


@pytest.mark.slow
@settings(max_examples=250)
@given(st.data())
def test_the_legal_steps_are_just_those_that_can_be_done_and_change_something(all_rows, data):
    world = walk(data.draw(st.sampled_from(all_rows)), data)
    legal = legal_steps(world)
    assert len(set(legal)) == len(legal)
    assert set(legal) == by_brute_force(world)


def assert_offered_at_every_step(row):
    episode, last = Task.from_json(row["world"]).start(), None
    for step in map(parse_step, row["actions"]):
        legal = legal_steps(episode.world)
        assert step in legal, row["id"]
        assert step in without_idle_steps(legal, episode.world, last, episode.taken_from), row["id"]
        episode.step(step)
        last = step


def test_no_step_of_a_reference_plan_is_illegal_or_idle(all_rows):
    for row in all_rows:
        assert_offered_at_every_step(row)


@pytest.mark.slow
def test_nor_is_any_in_a_sample_of_the_default_build(default):
    for split in "main", "direct":
        for row in islice(DatasetReader.open(default).rows("pool", split), 750):  # in the order of their hashes
            assert_offered_at_every_step(row)
