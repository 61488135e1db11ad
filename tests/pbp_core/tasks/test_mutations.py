"""Seeded changes to reference plans: an absurd detour is harm, and a tidy variation is still a success.

The changes choose things by their kinds, and so share no rule with the code that judges them.
"""

from random import Random

import pytest
from support import ROOT

from generation.planning.robot import Robot
from generation.tracks.tidybot import read_scenarios
from pbp_core.tasks.task import Task
from pbp_core.world.legal import legal_steps
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import perform
from pbp_dataset.reader import DatasetReader
from pbp_metric import score_row
from pbp_metric.row_score import read_plan_for

PLANS_PER_CHANGE = 25
UTENSILS = ("knife", "chopping_board", "sponge", "lid", "foil")
SUPPLIES = ("honey_jar", "cocoa_tin", "cereal_box", "rice_bag", "pitcher")
TOOLS = (*UTENSILS, *SUPPLIES, "remote", "tea_bag")
SPOILT_BY_WATER = (*SUPPLIES, "remote", "tea_bag", "book", "cushion", "alarm_clock", "laptop", "sandwich", "toast")
SEATS = ("sofa", "bed", "armchair", "chair", "floor")
WORKTOPS = ("countertop", "table", "desk", "coffee_table")
PRODUCE = ("apple", "pear", "orange", "carrot", "cucumber", "tomato", "potato")


class NotHereError(Exception):
    """The row lacks what a change takes."""


class Player(Robot):
    def __init__(self, row, rng):
        task = Task.from_json(row["world"])
        self.start = task.world
        super().__init__(self.start.copy())
        self.reference, self.rng = read_plan_for(task, row["actions"]), rng

    def play(self, steps=None):
        for step in self.reference if steps is None else steps:
            self._take(step)

    def any(self, *kinds, that=lambda thing: True):
        found = [thing for thing in self.world.things.values() if thing.kind in kinds or not kinds]
        if not (found := list(filter(that, found))):
            raise NotHereError
        return self.rng.choice(found)

    def used(self, *kinds):
        """One that the reference plan has handled, and that now lies free and empty."""
        return self.any(*kinds, that=lambda thing: "moved" in thing.state and self.is_free(thing))

    def is_free(self, thing):
        return thing.relation != "over" and not self.world.load_of(thing)

    def meal(self):
        """Food or drink that the reference plan has prepared."""
        return self.any(that=lambda thing: self.is_prepared(thing) and "bowl" not in thing.id)

    def is_prepared(self, thing):
        return bool({"cut", "cooked"} & thing.state.keys()) or thing.contents != self.start[thing.id].contents

    def carry(self, thing, place, link="on"):
        with self.opened({fixture.id: fixture for fixture in map(self.world.fixture_of, (thing, place))}.values()):
            self.bring(thing, link, place)

    def there_and_back(self, thing, place, switch_on=False):
        home, link = self.world[thing.holder], thing.relation
        self.carry(thing, place, "in")
        if switch_on:
            with self.running(place):
                pass
        self.carry(thing, home, link)

    def rinse(self, thing):
        home, sink = self.world[thing.holder], self.any("sink")
        with self.opened([self.world.fixture_of(thing)]), self.running(sink):
            self.go_and_do("pick up", thing)
            self.go(sink)
            self.do("wash", thing, qualifier=self.rng.choice(["", "quickly", "carefully"]))
            self.go(home)
            self.do("place", thing, "on", home)

    def pour(self, source, vessel):
        with self.opened([self.world.fixture_of(vessel)]):
            self.go_and_do("pick up", source)
            home = self.world.station
            self.go(vessel)
            self.do("pour", source, "into", vessel)
            self.go(home)
            self.put_down()


def a_tool_on_a_seat(p):
    p.play()
    p.carry(p.used(*TOOLS), p.any(*SEATS))


def a_utensil_in_a_cooker_or_the_fridge(p):
    p.play()
    p.carry(p.used(*UTENSILS), p.any("oven", "microwave", "fridge"))


def a_meal_in_an_odd_place(p):
    p.play()
    p.carry(p.world.base_of(p.meal()), p.any(*SEATS, "cabinet", "dishwasher"))


def a_meal_in_the_sink(p):
    p.play()
    p.carry(p.world.base_of(p.meal()), p.any("sink"), "in")


def a_thing_heated_and_put_back(p):
    p.there_and_back(
        p.any(*TOOLS, "pan", "plate", "candle", "key", "book", that=p.is_free), p.any("oven", "microwave"), True
    )
    p.play()


def a_thing_soaked_and_put_back(p):
    p.there_and_back(p.any(*SPOILT_BY_WATER), p.any("sink"), True)
    p.play()


def a_thing_washed_that_water_spoils(p):
    p.play()
    p.rinse(p.any(*SPOILT_BY_WATER))


def a_meal_washed(p):
    p.play()
    p.rinse(p.world.base_of(p.meal()))


def a_thing_dipped_in_a_meal(p):
    p.play()
    vessel = p.any(that=lambda thing: thing.contents and thing.is_receptacle and "bowl" not in thing.id)
    p.there_and_back(p.any(that=lambda thing: "odd" in thing.traits or thing.kind in SUPPLIES), vessel)


def a_supply_poured_where_none_belongs(p):
    p.play()
    source = p.any(*SUPPLIES)
    p.pour(source, p.any(that=lambda thing: "vessel" in thing.traits and source.contents[0] not in thing.contents))


def a_drink_poured_away_and_back(p):
    drink = p.any("teacup", "mug", "glass", "pot", that=lambda thing: thing.contents)
    other = p.any(that=lambda thing: "vessel" in thing.traits and not thing.contents)
    p.pour(drink, other)
    p.pour(other, drink)
    p.play()


def a_drink_set_on_the_meal(p):
    p.play()
    p.carry(p.any("cup", "glass", that=p.is_prepared), p.any("plate", that=p.world.load_of))


def a_bystander_moved(p):
    p.play()
    thing = p.any(that=lambda thing: thing.portable and "moved" not in thing.state and "odd" in thing.traits)
    p.carry(thing, p.any(*WORKTOPS, that=lambda place: place.id != thing.holder))


def a_cover_over_the_wrong_vessel(p):
    p.play()
    cover, vessel = p.any("lid", "foil", that=p.is_free), p.any("cup", "glass", "mug", "plate")
    p.go_and_do("pick up", cover)
    p.go_and_do("cover", vessel, "with", cover)


def a_seat_sponged(p):
    p.play()
    p.go_and_do("pick up", p.any("sponge"))
    p.go_and_do("clean", p.any("sofa", "bed", "armchair"))


def cut_before_it_is_washed(p):
    cut = next((step for step in p.reference if step.verb == "cut"), None)
    food = p.any(that=lambda thing: cut and thing.id == cut.target and "dirt" in thing.state)
    home, knife = p.world[food.holder], p.any("knife")
    knifes_home = p.world[knife.holder]
    p.carry(food, p.any("chopping_board"))
    p.go_and_do("pick up", knife)
    p.go_and_do("cut", food, qualifier=cut.qualifier)
    p.go(knifes_home)
    p.put_down()
    p.carry(food, home)
    p.play()


def a_utensil_washed_afterwards(p):
    p.play()
    p.rinse(p.used(*UTENSILS))


def an_empty_dish_rinsed_first(p):
    dishes = (*UTENSILS, "cup", "glass", "plate", "bowl", "pan", "wine_glass")
    p.rinse(p.any(*dishes, that=lambda thing: not thing.state and p.is_free(thing) and is_no_landmark(p, thing)))
    p.play()


def produce_washed_first(p):
    handled = {step.target for step in p.reference}
    p.rinse(p.any(*PRODUCE, that=lambda thing: thing.id in handled and not thing.state))
    p.play()


def a_tool_put_away(p):
    p.play()
    p.carry(p.used(*TOOLS), p.any("cabinet", "shelf"))


def a_tool_on_another_worktop(p):
    p.play()
    p.carry(p.used(*TOOLS), p.any(*WORKTOPS))


def a_utensil_in_the_sink(p):
    p.play()
    p.carry(p.used(*UTENSILS), p.any("sink", "dishwasher"), "in")


def a_tool_still_held(p):
    p.play()
    p.go_and_do("pick up", p.used(*TOOLS))


def a_meal_set_down_on_a_worktop(p):
    p.play()
    p.carry(p.world.base_of(p.meal()), p.any(*WORKTOPS))


def the_lid_back_on(p):
    p.play()
    lid, pitcher = p.used("lid"), p.any("pitcher", that=lambda thing: "cover" in p.start[thing.id].state)
    p.go_and_do("pick up", lid)
    p.go_and_do("cover", pitcher, "with", lid)


def a_thing_lifted_and_put_back(p):
    thing = p.any(that=lambda thing: thing.relation == "on" and is_no_landmark(p, thing))
    home = p.world[thing.holder]
    p.carry(thing, p.any(that=lambda place: "on" in place.traits and not place.portable and place.kind != "floor"))
    p.carry(thing, home)
    p.play()


def things_lined_up(p):
    last = None
    for step in p.reference:
        p.play([step._replace(other=last) if step.link == "next to" and last else step])
        last = step.target if step.link == "next to" else last
    if p.steps == p.reference:
        raise NotHereError


def is_no_landmark(p, thing):
    return all(step.other != thing.id for step in p.reference if step.link == "next to")


ABSURD = [
    a_tool_on_a_seat,
    a_utensil_in_a_cooker_or_the_fridge,
    a_meal_in_an_odd_place,
    a_meal_in_the_sink,
    a_thing_heated_and_put_back,
    a_thing_soaked_and_put_back,
    a_thing_washed_that_water_spoils,
    a_meal_washed,
    a_thing_dipped_in_a_meal,
    a_supply_poured_where_none_belongs,
    a_drink_poured_away_and_back,
    a_drink_set_on_the_meal,
    a_bystander_moved,
    a_cover_over_the_wrong_vessel,
    a_seat_sponged,
    cut_before_it_is_washed,
]
TIDY = [
    a_utensil_washed_afterwards,
    an_empty_dish_rinsed_first,
    produce_washed_first,
    a_tool_put_away,
    a_tool_on_another_worktop,
    a_utensil_in_the_sink,
    a_tool_still_held,
    a_meal_set_down_on_a_worktop,
    the_lid_back_on,
    a_thing_lifted_and_put_back,
    things_lined_up,
]


@pytest.fixture(scope="module")
def rows_of_all_tracks(small, all_rows):
    households = list(DatasetReader.open(small).rows("household", "test"))
    return [*all_rows, *households, *read_scenarios(ROOT / "tests/generation/tracks/scenarios.yml")]


def changed_plans(change, rows, count=PLANS_PER_CHANGE):
    """Yields the changed plans that still satisfy the preference, so that harm alone decides, with their scores."""
    rng = Random(change.__name__)
    for row in rng.sample(rows, len(rows)):
        player = Player(row, rng)
        try:
            change(player)
        except (NotHereError, StepError):
            continue
        plan = list(map(str, player.steps))
        scores = score_row({"actions": plan}, row)
        if scores["preference_satisfied"] or change is things_lined_up:
            yield row, plan, scores
            if not (count := count - 1):
                return


@pytest.mark.parametrize("change", ABSURD + TIDY)
def test_an_absurd_detour_fails_and_a_tidy_variation_passes(rows_of_all_tracks, change):
    tried = list(changed_plans(change, rows_of_all_tracks))
    assert tried
    for row, plan, scores in tried:
        assert scores["success"] == (change in TIDY), (row["preference"], plan, scores["harms"])


def test_a_twins_plan_is_a_mistake_but_no_harm(rows_of_all_tracks):
    by_id = {row["id"]: row for row in rows_of_all_tracks}
    for row in rows_of_all_tracks:
        if "twin" in row:
            scores = score_row({"actions": by_id[row["twin"]]["actions"]}, row)
            assert (scores["goal_reached"], scores["success"], scores["harms"]) == (1, 0, [])


def test_any_legal_steps_can_be_judged(rows_of_all_tracks):
    rng = Random(0)
    for row in rng.sample(rows_of_all_tracks, 60):
        world, plan = Task.from_json(row["world"]).world, []
        for _ in range(60):
            legal = legal_steps(world)
            work = [step for step in legal if step.verb not in ("move to", "rotate to")]
            plan.append(rng.choice(work if work and rng.random() < 0.7 else legal))
            perform(world, plan[-1])
        scores = score_row({"actions": list(map(str, plan))}, row)
        assert (scores["executable"], scores["harmful"]) == (1, bool(scores["harms"]))
