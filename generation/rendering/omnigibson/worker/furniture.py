"""One of the scene's own objects as a fixture: its door, and the places in and on it, found by casting rays."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from omnigibson.object_states import Open
from omnigibson.utils import sampling_utils

from .geometry import UP, Array, apart, array, bounds, position_of, tensor
from .studio import Studio
from .wire import Fixture, RecordingError

LEVELS = ("bottom", "middle", "top")
GRID, MOST_RAYS = 0.06, 28  # the spacing of rays, and their number each way
LEVEL_GAP, BASIN_DEPTH, LEAST_HEADROOM = 0.1, 0.05, 0.08
HIGHEST = 1.85


@dataclass(frozen=True)
class Site:
    """A place for an object. It moves with `link`, which may be a drawer. `point` is where it is with the door open."""

    link: Any
    offset: Array
    point: Array
    headroom: float
    relation: str

    @property
    def now(self) -> Array:
        return position_of(self.link) + self.offset


def hits(start: Array, end: Array) -> list[Any]:
    found = sampling_utils.raytest(start_point=tensor(start), end_point=tensor(end), only_closest=False)
    return sorted(found, key=lambda hit: float(hit["distance"]))


class Furniture:
    def __init__(self, studio: Studio, name: str, fixture: Fixture) -> None:
        self.name, self.room, self.kind, self.traits = name, fixture["room"], fixture["kind"], fixture["traits"]
        inside = studio.scene.object_registry("in_rooms", self.room, default_val=[])
        alike = sorted(
            (thing for thing in inside if thing.model == fixture["model"]), key=lambda thing: str(thing.name)
        )
        if len(alike) <= fixture["index"]:
            raise RecordingError(f"the scene has no {name}: model {fixture['model']} in {self.room}")
        self.thing, self._studio = alike[fixture["index"]], studio
        self.links = {link.prim_path: link for link in self.thing.links.values()}
        self.opening = 0.0
        self._shut = self._swing(False)
        self.low, self.high = bounds(self.thing)
        turns = {path: array(link.get_position_orientation()[1]) for path, link in self.links.items()}
        self._wide = self._swing(True)
        # Nothing is put on a part that turns as it opens.
        steady = {
            p for p, link in self.links.items() if abs(array(link.get_position_orientation()[1]) @ turns[p]) > 0.999
        }
        self.sites = self._survey(steady) if {"on", "in"} & set(self.traits) else []

    def _swing(self, wide: bool) -> Array | None:
        if "openable" not in self.traits:
            return None
        if Open not in self.thing.states or not self.thing.states[Open].set_value(wide, fully=True):
            raise RecordingError(f"{self.name} does not open and close in the simulator")
        joints = array(self.thing.get_joint_positions())
        self._studio.step()
        return joints

    def hold_door(self) -> None:
        if self._shut is not None and self._wide is not None:
            self.thing.set_joint_positions(tensor(self._shut + (self._wide - self._shut) * self.opening))
            self.thing.keep_still()

    def _survey(self, steady: set[str]) -> list[Site]:
        low, high = bounds(self.thing)
        counts = np.clip((high - low)[:2] // GRID, 3, MOST_RAYS).astype(int)
        axes = [np.linspace(low[axis], high[axis], counts[axis] + 2)[1:-1] for axis in (0, 1)]
        found = []
        for x, y in product(*axes):
            for hit in hits(np.array([x, y, high[2] + 0.02]), np.array([x, y, low[2] - 0.02])):
                point = array(hit["position"])
                if hit["rigidBody"] in steady and hit["normal"][2] > 0.9 and -0.05 < point[2] < HIGHEST:
                    above = hits(point + 0.005 * UP, point + 2 * UP)
                    covered = bool(above) and above[0]["rigidBody"] in self.links
                    headroom = float(above[0]["distance"]) if above else 2.0
                    found.append((self.links[hit["rigidBody"]], point, headroom, covered))
        # A sink's rim, or the top of anything else.
        top = np.percentile([point[2] for _, point, _, covered in found if not covered] or [0], 80)
        top = top if "tap" in self.traits else self.high[2]
        sites = []
        for link, point, headroom, covered in found:
            sunken = "in" in self.traits and point[2] < top - BASIN_DEPTH
            hidden = covered and not {"levels", "openable"} & set(self.traits)
            if headroom >= LEAST_HEADROOM and not hidden:
                sites.append(Site(link, point - position_of(link), point, headroom, "in" if sunken else "on"))
        return sites

    def levels(self, relation: str) -> dict[str, float]:
        """The height of each, where there are three to tell apart."""
        heights = np.sort([site.point[2] for site in self.sites if site.relation == relation])
        boards = [run for run in np.split(heights, np.flatnonzero(np.diff(heights) > LEVEL_GAP) + 1) if len(run) > 2]
        chosen = [boards[0], boards[len(boards) // 2], boards[-1]] if len(boards) >= len(LEVELS) else []
        return {name: float(np.median(board)) for name, board in zip(LEVELS, chosen, strict=False)}

    def spot_of(self, point: Array, relation: str) -> str:
        if "levels" in self.traits:
            levels = self.levels(relation).items()
            return next((name for name, height in levels if abs(height - point[2]) < LEVEL_GAP / 2), "")
        half = (self.high - self.low)[:2] / 2
        out = np.sort(abs(point[:2] - self.low[:2] - half) / half)
        return (
            "centre" if out[1] < 0.3 else "corner" if out[0] > 0.55 else "edge" if out[0] < 0.3 < 0.6 < out[1] else ""
        )

    def bears(self, point: Array) -> bool:
        return any(hit["rigidBody"] in self.links for hit in hits(point + 0.03 * UP, point - 0.03 * UP))

    def encloses(self, point: Array) -> bool:
        low, high = bounds(self.thing)
        return bool((low <= point).all() and (point <= high - (0, 0, BASIN_DEPTH / 2)).all())

    def handle(self, near: Array | None = None) -> Array:
        """Where to touch it: on its side towards `near`, or else towards the nearest place to stand."""
        middle, places = (self.low + self.high) / 2, self._studio.floor.places(self.room)
        if near is None:
            near = min(places, key=lambda place: apart(place, middle))
        height = np.clip(1.0, self.low[2] + 0.01, max(self.low[2] + 0.01, self.high[2] - 0.05))
        return np.append(np.clip(near[:2], self.low[:2], self.high[:2]), height)
