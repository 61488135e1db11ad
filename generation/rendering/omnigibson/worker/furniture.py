"""One of the scene's own objects as a fixture: its door, and the places in and on it, found by casting rays."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from omnigibson.object_states import Open
from omnigibson.utils import sampling_utils

from .geometry import UP, Array, at_height, bounds, floor_distance, position_of, quaternion_of, to_array, to_tensor
from .scene import LoadedScene
from .wire import FixtureSpec, RecordingError

RAY_SPACING = 0.06
MOST_RAYS = 28  # along each side
BOARD_GAP = 0.1  # surfaces that are further apart in height belong to different boards
BASIN_DEPTH = 0.05
LEAST_HEADROOM = 0.08
OPEN_HEADROOM = 2.0
HIGHEST_SURFACE = 1.85
HANDLE_HEIGHT = 1.0


@dataclass(frozen=True)
class RestingPlace:
    """A point in or on a fixture where an object can lie."""

    link: Any  # the part of the fixture that it moves with, which may be a drawer
    offset: Array  # from that part's origin
    point: Array  # where it is with the door open
    headroom: float
    relation: str  # on or in

    @property
    def current_point(self) -> Array:
        return position_of(self.link) + self.offset


class SurfaceHit(NamedTuple):
    """A point where a ray from above met a level surface of a fixture."""

    link: Any
    point: Array
    headroom: float
    covered: bool  # by another part of the same fixture


def ray_hits(start: Array, end: Array) -> list[Any]:
    """Nearest first."""
    hits = sampling_utils.raytest(start_point=to_tensor(start), end_point=to_tensor(end), only_closest=False)
    return sorted(hits, key=lambda hit: float(hit["distance"]))


class Furniture:
    """The shape of a fixture: its bounds, how its door moves, and where objects can lie."""

    def __init__(self, scene: LoadedScene, name: str, spec: FixtureSpec) -> None:
        self._scene = scene
        self.name = name
        self.room = spec["room"]
        self.kind = spec["kind"]
        self.traits = spec["traits"]
        self.body = self._find_body(spec["model"], spec["index"])
        self._links = {link.prim_path: link for link in self.body.links.values()}

        self._joints_when_shut = self._swing_door(wide_open=False)
        self.low, self.high = bounds(self.body)
        when_shut = {path: quaternion_of(link) for path, link in self._links.items()}
        self._joints_when_open = self._swing_door(wide_open=True)
        # Nothing is put on a part that turns as it opens.
        steady = {path for path, link in self._links.items() if abs(quaternion_of(link) @ when_shut[path]) > 0.999}
        holds_things = "on" in self.traits or "in" in self.traits
        self.resting_places = self._find_resting_places(steady) if holds_things else []

    @property
    def loads_from_front(self) -> bool:
        return "levels" in self.traits or "openable" in self.traits

    def _find_body(self, model: str, index: int) -> Any:
        copies = [body for body in self._scene.bodies_in(self.room) if body.model == model]
        if len(copies) <= index:
            raise RecordingError(f"the scene has no {self.name}: model {model} in {self.room}")
        copies.sort(key=lambda body: str(body.name))
        return copies[index]

    def _swing_door(self, wide_open: bool) -> Array | None:
        """Open or shut it fully, and give its joints' positions; `None` if it has no door."""
        if "openable" not in self.traits:
            return None
        if Open not in self.body.states or not self.body.states[Open].set_value(wide_open, fully=True):
            raise RecordingError(f"{self.name} does not open and close in the simulator")
        joints = to_array(self.body.get_joint_positions())
        self._scene.step()
        return joints

    def hold_door(self, opening: float) -> None:
        """`opening` runs from 0, shut, to 1."""
        if self._joints_when_shut is not None and self._joints_when_open is not None:
            travel = self._joints_when_open - self._joints_when_shut
            self.body.set_joint_positions(to_tensor(self._joints_when_shut + travel * opening))
            self.body.keep_still()

    def _find_resting_places(self, steady_links: set[str]) -> list[RestingPlace]:
        surfaces = list(self._level_surfaces(steady_links))
        top = self._rim_height(surfaces) if "tap" in self.traits else self.high[2]
        places = []
        for link, point, headroom, covered in surfaces:
            out_of_sight = covered and not self.loads_from_front
            if headroom < LEAST_HEADROOM or out_of_sight:
                continue
            inside = "in" in self.traits and point[2] < top - BASIN_DEPTH
            places.append(RestingPlace(link, point - position_of(link), point, headroom, "in" if inside else "on"))
        return places

    def _level_surfaces(self, steady_links: set[str]) -> Iterator[SurfaceHit]:
        """Cast a grid of rays down through the whole fixture."""
        low, high = bounds(self.body)
        for x, y in product(_ray_positions(low[0], high[0]), _ray_positions(low[1], high[1])):
            for hit in ray_hits(np.array([x, y, high[2] + 0.02]), np.array([x, y, low[2] - 0.02])):
                point = to_array(hit["position"])
                faces_up = hit["normal"][2] > 0.9
                if hit["rigidBody"] in steady_links and faces_up and -0.05 < point[2] < HIGHEST_SURFACE:
                    yield self._with_headroom(self._links[hit["rigidBody"]], point)

    def _with_headroom(self, link: Any, point: Array) -> SurfaceHit:
        above = ray_hits(point + 0.005 * UP, point + OPEN_HEADROOM * UP)
        if not above:
            return SurfaceHit(link, point, OPEN_HEADROOM, covered=False)
        nearest = above[0]
        return SurfaceHit(link, point, float(nearest["distance"]), covered=nearest["rigidBody"] in self._links)

    @staticmethod
    def _rim_height(surfaces: list[SurfaceHit]) -> float:
        """A sink's highest point is its tap, so the rim is taken to be among its higher open surfaces."""
        heights = [surface.point[2] for surface in surfaces if not surface.covered]
        return float(np.percentile(heights, 80)) if heights else 0.0

    def _board_heights(self, relation: str) -> dict[str, float]:
        """Those of the bottom, middle and top board, if there are three to tell apart."""
        heights = np.sort([place.point[2] for place in self.resting_places if place.relation == relation])
        board_starts = np.flatnonzero(np.diff(heights) > BOARD_GAP) + 1
        boards = [float(np.median(group)) for group in np.split(heights, board_starts) if len(group) > 2]
        if len(boards) < 3:
            return {}
        return {"bottom": boards[0], "middle": boards[len(boards) // 2], "top": boards[-1]}

    def spot_of(self, point: Array, relation: str) -> str:
        """The word for where `point` lies, such as `top` or `corner`; empty if none fits."""
        if "levels" in self.traits:
            for spot, height in self._board_heights(relation).items():
                if abs(height - point[2]) < BOARD_GAP / 2:
                    return spot
            return ""
        half_size = (self.high - self.low)[:2] / 2
        # How far out it lies along each axis, from 0 at the centre to 1 at the edge.
        less_far, farther = np.sort(abs(point[:2] - self.low[:2] - half_size) / half_size)
        if farther < 0.3:
            return "centre"
        if less_far > 0.55:
            return "corner"
        if less_far < 0.3 and farther > 0.6:
            return "edge"
        return ""

    def bears(self, point: Array) -> bool:
        return any(hit["rigidBody"] in self._links for hit in ray_hits(point + 0.03 * UP, point - 0.03 * UP))

    def encloses(self, point: Array) -> bool:
        low, high = bounds(self.body)
        below_rim = high - BASIN_DEPTH / 2 * UP
        return bool((low <= point).all() and (point <= below_rim).all())

    def handle(self) -> Array:
        """Where to touch it: on its side that faces the nearest place to stand."""
        middle = (self.low + self.high) / 2
        nearest = min(self._scene.floor.places(self.room), key=lambda place: floor_distance(place, middle))
        lowest = self.low[2] + 0.01
        highest = max(lowest, self.high[2] - 0.05)
        on_its_side = np.clip(nearest, self.low[:2], self.high[:2])
        return at_height(on_its_side, np.clip(HANDLE_HEIGHT, lowest, highest))


def _ray_positions(low: float, high: float) -> Array:
    """Evenly spaced between two edges, with none on an edge."""
    count = int(np.clip((high - low) // RAY_SPACING, 3, MOST_RAYS))
    return np.linspace(low, high, count + 2)[1:-1]
