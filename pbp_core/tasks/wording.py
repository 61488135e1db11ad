"""Conditions that do not hold, in plain words."""

from pbp_core.tasks.conditions import Check, Condition, Fact
from pbp_core.world.steps import spoken
from pbp_core.world.things import World

# What each attribute asks of a thing. `{value}` is the fact's value, and `{words}` the same without underscores.
_WISHES = {
    "holder": "be on or in {value}",
    "fixture": "be {value}",
    "place": "be {words}",
    "spot": "be at the {value}",
    "room": "be in the {words}",
    "beside": "be next to {value}",
    "moved": "stay where it was",
    "chosen": "be the one that is taken",
    "level": "be filled to {value}",
    "brew": "be brewed {value}",
    "washed": "be washed {words}",
    "cooked": "be cooked until {value}",
    "cooker": "be cooked with the {words}",
    "cut": "be cut into {value}",
    "cover": "be covered with the {words}",
    "dirt": "be {value}",
    "power": "be {value}",
    "door": "be {value}",
}
# What it asks that an attribute is set at all.
_TO_BE_SET = {"cooked": "be cooked", "holder": "be put down"}
# What a chore is called, by the attribute of its first fact.
_CHORES = {"holder": "cooking", "fixture": "rearranging", "dirt": "cleaning"}


def missed_in_words(condition: Condition, world: World) -> str:
    """What `condition` asks for that is not so in `world`."""
    if condition.after:
        return f"{_chore(condition.after, world)} should be finished before {_chore(condition.facts, world)} is begun"
    return "; ".join(f"{fact.thing} should {_wish(fact, world)}" for fact in condition.facts if not fact.holds(world))


def _wish(fact: Fact, world: World) -> str:
    if not fact.true:
        return f"not {_wish(fact.negated(), world)}" if fact.value else _TO_BE_SET[fact.attribute]
    if fact.ingredient:
        return f"have {_amount_of(fact.ingredient, fact.value, world)} in it"
    words = spoken(fact.value)
    if words.startswith(("on ", "in ")):
        words = words.replace(" ", " the ", 1)
    return _WISHES[fact.attribute].format(value=fact.value, words=words)


def _amount_of(ingredient: str, count: str, world: World) -> str:
    if not world.of_kind(ingredient):  # a substance, which is not counted
        return ingredient
    return f"{count} {spoken(ingredient)}" if count == "1" else f"{count} {spoken(ingredient)}s"


def _chore(facts: Check, world: World) -> str:
    first = facts[0]
    if first.ingredient:
        doing = f"pouring {first.ingredient} into"
    elif first.attribute == "dirt" and world[first.thing].portable:
        doing = "washing"
    else:
        doing = _CHORES[first.attribute]
    return f"{doing} {', '.join(dict.fromkeys(fact.thing for fact in facts))}"
