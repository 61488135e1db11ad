import pytest

from pbp_core.preferences.recognition import narrowest
from pbp_core.tasks.task import Task
from pbp_core.world.description import read_description
from pbp_core.world.steps import parse_step

SCENE = """\
kitchen_1: table_1, shelf_1, sink_1 (off), stove_1 (off).
pan_1 is on stove_1.
plate_1 is on table_1.
egg_1 is on table_1.
mug_1 (dirty) is on table_1.
mug_2 (dirty) is on table_1.
book_1 is on table_1.
book_2 is on table_1."""


def carry(thing, link, place):
    return [f"move to {thing}", f"pick up {thing}", f"move to {place}", f"place {thing} {link} {place}"]


def wash(mug):
    return [*carry(mug, "in", "sink_1"), "toggle on sink_1", f"wash {mug}", "toggle off sink_1"]


FRY = ["move to stove_1", "toggle on stove_1", "cook egg_1", "toggle off stove_1"]
PIECES = {
    "fetch": carry("egg_1", "in", "pan_1"),
    "fry": FRY,
    "plate": carry("egg_1", "on", "plate_1"),
    "soak": carry("mug_1", "in", "sink_1"),
    "mug1": wash("mug_1"),
    "mug2": wash("mug_2"),
    "book1": carry("book_1", "on", "shelf_1"),
    "book2": carry("book_2", "in", "shelf_1"),
    "unshelve": carry("book_1", "on", "table_1"),
}


@pytest.mark.parametrize(
    ("topic", "pieces", "satisfied"),
    [
        ("rearrange and wash", "book1 book2 mug1 mug2", ["rearrange then wash"]),
        ("rearrange and wash", "soak book1 book2 mug1 mug2", ["rearrange then wash"]),
        ("rearrange and wash", "book1 book2 mug1 mug2 book1", ["rearrange then wash"]),
        ("rearrange and wash", "book1 book2 unshelve mug1 mug2 book1", ["rearrange then wash"]),
        ("rearrange and wash", "book1 book2 mug1 mug2 unshelve", []),
        ("rearrange and wash", "book1 mug1 mug2 book2", []),
        ("rearrange and wash", "mug1 book1 book2 mug2", []),
        ("rearrange and wash", "book1 unshelve mug1 mug2 book1 book2", []),
        ("cook and wash", "fetch mug1 mug2 fry plate", ["wash then cook"]),
        ("cook and wash", "fetch fry mug1 mug2 plate", []),
    ],
)
def test_a_chore_must_be_complete_before_any_piece_of_the_next_is_done(catalogue, topic, pieces, satisfied):
    world = read_description(catalogue, SCENE)
    rivals = catalogue.all_topics[topic].preferences
    task = Task(world, {rival.label: rival.conditions(world, "on shelf_1") for rival in rivals})
    plan = [step for piece in pieces.split() for step in PIECES[piece]]
    outcome = task.execute(map(parse_step, plan))
    assert (outcome.failure, outcome.satisfied) == (None, satisfied)
    assert [preference.label for preference in narrowest(catalogue, plan, "sequence")] == satisfied
