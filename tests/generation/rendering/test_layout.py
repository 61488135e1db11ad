import hashlib
from itertools import combinations, pairwise, product
from math import dist
from statistics import median

import numpy as np
import pytest

from generation.rendering.assets.shapes import bounds_of
from generation.rendering.embedded.layout.decoration import model_of_ornament, ornaments_of
from generation.rendering.embedded.layout.floor_plan import daylight_of
from generation.rendering.embedded.layout.furniture import DECORATION, DOOR_LEAF, SLOT_SIDE
from generation.rendering.embedded.layout.geometry import Move, Rect
from generation.rendering.embedded.layout.groups import HUNG, UNITS
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.layout.navigation import ROBOT_RADIUS, RoomMap
from generation.rendering.embedded.layout.shell import floor_of, shell_of
from generation.rendering.embedded.motion.stances import in_lane
from pbp_core.world.scenes import scenes

RESIDENTIAL = [name for name in scenes() if name.endswith(("_int", "_garden")) or name.startswith("house")]
SORTS = ("slim", "bushy", "wall")


def all_rooms(names=None):
    return [room for name in names or scenes() for room in home_for(name).rooms.values()]


def of_kind(room, *kinds):
    return [piece for piece in room.pieces if piece.kind in kinds]


def standing(room):
    return [piece for piece in room.pieces if piece.kind not in (*HUNG, "rug")]


def gap(first, second):
    across = max(first.left - second.right, second.left - first.right, 0)
    deep = max(first.near - second.far, second.near - first.far, 0)
    return dist((0, 0), (across, deep))


def obstacles(room):
    """The furniture, with every door open."""
    found = [piece.footprint for piece in standing(room)]
    for piece in standing(room):
        if piece.has_door and not piece.has_lid:
            x, _, _ = piece.point("hinge")
            found.append(piece.place.rect(Rect(x - 0.05, -DOOR_LEAF, x + 0.05, 0)))
    return found


def test_a_move_can_be_undone_and_chained():
    first, second = Move(1, (2.0, 0.5)), Move(2, (-1.0, 3.0))
    assert first.point((1, 0)) == (2, 1.5)
    assert first.undone.point((2, 1.5)) == (1, 0)
    assert first.then(second).point((1, 0)) == second.point((2, 1.5))
    assert first.rect(Rect(0, 0, 2, 1)) == Rect(1, 0.5, 2, 2.5)


@pytest.mark.parametrize(("passage", "can_pass"), [(0.7, True), (0.55, False)])
def test_the_robot_gets_round_an_obstacle_only_where_it_fits(passage, can_pass):
    start, goal = (0.5, 0.5), (3.5, 0.5)
    room_map = RoomMap(Rect(0, 0, 4, 3), [Rect(1.5, 0, 2.5, 3 - passage)], [start])
    assert not room_map.visible(start, [goal])
    assert bool(room_map.reachable(start, [goal])) == can_pass


@pytest.mark.slow
@pytest.mark.parametrize("scene", scenes())
def test_every_usable_fixture_stands_clear_and_can_be_reached(scene, catalogue):
    home = home_for(scene)
    for room in home.rooms.values():
        footprints = [piece.footprint for piece in standing(room)]
        assert all(room.floor.contains(corner) for footprint in footprints for corner in footprint.corners)
        assert not any(first.overlaps(second) for first, second in combinations(footprints, 2))
    assert not any(first.floor.overlaps(second.floor) for first, second in combinations(home.rooms.values(), 2))

    goals = [(room.hub, room.id) for room in home.rooms.values()]
    for fixture in scenes()[scene].fixtures:
        if catalogue.furniture[fixture.kind].traits:
            piece = home.pieces[fixture.id]
            assert piece.room == fixture.room
            places = {in_lane(piece, along) for along in (0, *(slot.x for slot in piece.slots))}
            goals += [(piece.place.point(place), piece.room) for place in {min(places), max(places)}]
    legs = set()
    for goal in goals:
        legs.update(pairwise(home.roadmap.route(*goals[0], *goal)))
    in_the_way = {room: obstacles(room) for room in home.rooms.values()}
    for leg in legs:
        for point in np.linspace(*leg, 12).tolist():
            spot = Rect.around(point, 0)
            assert all(gap(spot, obstacle) >= ROBOT_RADIUS for obstacle in in_the_way[home.room_at(point)])


@pytest.mark.slow
def test_every_surface_has_a_slot_for_each_thing_that_may_start_on_it(catalogue):
    for room in all_rooms():
        for piece in room.pieces:
            if piece.is_usable:
                assert len(piece.slots) >= catalogue.furniture[piece.kind].capacity


def plan_of(home):
    return tuple(
        (piece.id, piece.place.turns, *(round(10_000 * x) for x in piece.origin)) for piece in home.pieces.values()
    )


@pytest.mark.slow
def test_layouts_are_the_same_on_every_platform_and_differ_between_scenes():
    """Stored videos agree with frames drawn later only while this holds. A new layout is a new renderer version."""
    plans = [plan_of(home_for(scene)) for scene in scenes()]
    assert plan_of(home_for.__wrapped__("Rs_int")) == plan_of(home_for("Rs_int"))
    assert len(set(plans)) == 50
    assert hashlib.sha256(repr(plans).encode()).hexdigest()[:12] == "5cc74575daee"


@pytest.mark.slow
def test_the_median_room_of_a_home_is_about_its_real_size():
    ratios = []
    for scene in RESIDENTIAL:
        for fixture in scenes()[scene].fixtures:
            if fixture.kind == "floor":
                x, y, _ = fixture.size
                ratios.append(home_for(scene).rooms[fixture.room].floor.area / (x * y))
    assert len(RESIDENTIAL) == 23
    assert 0.9 <= median(ratios) <= 1.5


@pytest.mark.slow
def test_tables_stand_free_with_their_chairs():
    tables = 0
    for scene in scenes().values():
        consoles = {fixture.id for fixture in scene.fixtures if fixture.category == "console_table"}
        for room in all_rooms([scene.name]):
            free = [table for table in of_kind(room, "table") if table.id not in consoles]
            chairs = of_kind(room, "chair")
            if free and (chairs or room.kind in ("dining_room", "kitchen", "living_room", "meeting_room")):
                tables += 1
                table = min(free, key=lambda table: sum(gap(chair.footprint, table.footprint) for chair in chairs))
                assert all(map(room.floor.grown(-0.44).contains, table.footprint.corners))
                assert all(gap(chair.footprint, table.footprint) < 0.2 for chair in chairs)
    assert tables > 30


@pytest.mark.slow
def test_a_coffee_table_faces_the_sofa():
    rooms = [room for room in all_rooms() if of_kind(room, "sofa") and of_kind(room, "coffee_table")]
    assert len(rooms) > 15
    for room in rooms:
        sofa, table = of_kind(room, "sofa")[0], of_kind(room, "coffee_table")[0]
        x, y, _ = sofa.from_world((*table.origin, 0))
        assert abs(x) < 0.01
        assert -0.8 < y < 0
        assert (sofa.place.turns - table.place.turns) % 4 == 2


@pytest.mark.slow
def test_kitchen_units_form_one_run():
    kitchens = [room for room in all_rooms() if room.kind == "kitchen"]
    assert len(kitchens) == 18
    for kitchen in kitchens:
        apart = [piece.footprint for piece in of_kind(kitchen, *UNITS, "filler")]
        run = [apart.pop()]
        for unit in run:
            touching = [other for other in apart if gap(unit, other) < 0.04]
            run += touching
            apart = [other for other in apart if other not in touching]
        assert not apart


@pytest.mark.slow
def test_no_rug_covers_the_floor_that_recordings_use():
    pairs = [pair for room in all_rooms() for pair in product(of_kind(room, "rug"), of_kind(room, "floor"))]
    assert len(pairs) > 40
    assert not any(rug.footprint.overlaps(patch.footprint) for rug, patch in pairs)


@pytest.mark.slow
def test_windows_look_outdoors():
    for scene in scenes():
        rooms = all_rooms([scene])
        for window in (piece for room in rooms for piece in of_kind(room, "window", "fixed_window")):
            assert not any(daylight_of(window).overlaps(room.floor) for room in rooms)


@pytest.mark.slow
def test_shelves_counters_and_walls_are_decorated():
    for room in all_rooms():
        decorated = {ornament.on for ornament in ornaments_of(room)}
        assert {piece.id for piece in of_kind(room, "shelf", "countertop")} <= decorated
        assert "wall" in decorated or of_kind(room, *HUNG)


@pytest.mark.slow
def test_no_ornament_takes_or_hides_a_place_that_the_robot_uses():
    """A slot needs air above it, and a clear way to it from the front."""
    for room in all_rooms():
        needed = []
        for piece in room.pieces:
            for slot in piece.slots:
                half = SLOT_SIDE / 2 + 0.025
                area = Rect(slot.x - half, -piece.lane, slot.x + half, slot.y + half)
                headroom = 0.45 if slot.access == "top" else 0.1
                if not piece.has_door:
                    needed.append((piece.place.rect(area), slot.z, slot.z + headroom))
        for ornament in ornaments_of(room):
            (left, near, bottom), (right, far, top) = bounds_of(ornament.parts)
            body = Rect(left, near, right, far)
            assert all(map(room.floor.contains, body.corners))
            assert not any(body.overlaps(area) and bottom < high and low < top for area, low, high in needed)


def test_ornaments_keep_to_the_size_of_their_sort():
    most = {"slim": (0.08, 0.3), "bushy": (0.28, 0.45), "wall": (0.03, 0.75)}
    for sort, (most_depth, most_height) in most.items():
        for kind in DECORATION[sort]:
            low, high = bounds_of(model_of_ornament(sort, kind))
            _, depth, height = high - low
            assert depth <= most_depth, kind
            assert height <= most_height, kind


def test_no_ornament_is_named_like_a_thing_of_the_symbolic_world(catalogue):
    usable = [kind for kind, entry in catalogue.furniture.items() if entry.traits]
    words = {word for kind in [*catalogue.objects, *usable] for word in kind.split("_")}
    for sort in SORTS:
        for kind in DECORATION[sort]:
            assert not {word.removesuffix("s") for word in kind.split("_")} & words


def test_floors_and_walls_name_their_textures():
    rooms = home_for("Benevolence_0_int").rooms
    assert {"boards", "wall"} <= {
        part.role for part in (*floor_of(rooms["corridor_1"]), *shell_of(rooms["corridor_1"]))
    }
    assert {"tiles", "wall"} <= {part.role for part in shell_of(rooms["bathroom_1"])}
