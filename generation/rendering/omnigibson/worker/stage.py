"""One recording's things, in their places."""

import numpy as np
from scipy.spatial.transform import Rotation

from .effects import Mark
from .fetch import Pose
from .furniture import Site
from .geometry import UP, Array
from .placing import choose_site
from .studio import Studio
from .things import STAIN, Fitting, Item
from .wire import Job, Look


class Stage:
    def __init__(self, studio: Studio, job: Job) -> None:
        studio.clear()
        self.studio, self.floor, start = studio, studio.floor, job["start"]
        self.floor.enter(list(job["rooms"].values()))
        self.fittings = {name: Fitting(studio, name, fixture, start[name]) for name, fixture in job["fixtures"].items()}
        states = [start, *(step["after"] for step in job["steps"])]
        self.items = {n: Item(studio, n, prop, [state[n] for state in states]) for n, prop in job["props"].items()}
        self.stream = Mark(studio)
        self._stains: list[tuple[Array, Array]] = []
        for name, fitting in self.fittings.items():
            if "tap" in fitting.traits:
                fitting.basin = self._basin(fitting)
            if start[name]["dirty"]:
                size = np.array([STAIN, STAIN, 0.05])
                fitting.stain_site = choose_site(self.floor, fitting, "on", "", size, self._stains)
                self._stains.append((fitting.stain_site.point, size))
        for name in sorted(self.items, key=lambda name: start[name]["holder"] in self.items):
            look = start[name]
            self.rest(self.items[name], *self.destination(self.items[name], look["relation"], look["holder"], ""))

    def _basin(self, sink: Fitting) -> Site:
        inside = [site.point for site in sink.sites if site.relation == "in"]
        middle = np.median(inside, axis=0) if inside else None
        return choose_site(self.floor, sink, "in", "", np.full(3, 0.08), [], middle)

    def destination(self, item: Item, link: str, name: str, spot: str) -> tuple[Site | Item, Array]:
        """What it will rest on, and the point."""
        other = self.items.get(name)
        if other and link != "next to":
            load = sum(third.carrier is other for third in self.items.values())
            aside = 0.2 * other.size[0] * (-1) ** load * (item.size[0] < other.size[0] / 2 and link != "over")
            rise = other.size[2] if link == "over" or "board" in other.traits else 0.3 * other.size[2]
            return other, other.base + np.array([aside, 0, rise])
        taken = [(third.site.point, third.size) for third in self.items.values() if third.site] + self._stains
        if other and other.site:
            fitting, relation = self.fitting_of(other), other.site.relation
            site = choose_site(self.floor, fitting, relation, "", item.size, taken, other.site.point)
        else:
            site = choose_site(self.floor, self.fittings[name], link, spot, item.size, taken)
        return site, site.point

    def rest(self, item: Item, support: Site | Item, point: Array) -> None:
        item.base, item.turn = point, None
        if isinstance(support, Item):
            item.carrier, item.offset = support, point - support.base
        else:
            item.site = support

    def fitting_of(self, item: Item) -> Fitting:
        while item.carrier:
            item = item.carrier
        return next(fitting for fitting in self.fittings.values() if any(s is item.site for s in fitting.sites))

    def show(self, pose: Pose, before: dict[str, Look], after: dict[str, Look], share: float) -> None:
        for name, fitting in self.fittings.items():
            fitting.show(before[name], after[name], share)
        for name in sorted(self.items, key=lambda name: self._height_in_pile(self.items[name])):
            item = self.items[name]
            if item.carrier:
                item.base = item.carrier.base + item.offset
            elif item.site:
                item.base = item.site.now
            else:
                forward = np.array([np.cos(pose.base[2]), np.sin(pose.base[2]), 0])
                item.turn = Rotation.from_rotvec(forward * pose.tilt)
                item.base = pose.hand - item.turn.apply(UP * item.size[2] / 2)
            item.show(before[name], after[name], share)

    def _height_in_pile(self, item: Item) -> int:
        return 1 + self._height_in_pile(item.carrier) if item.carrier else 0
