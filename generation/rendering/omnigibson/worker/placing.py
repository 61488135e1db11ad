"""Choosing where an object goes."""

from collections.abc import Sequence

import numpy as np

from .floor import Floor
from .furniture import GRID, Furniture, Site
from .geometry import Array, apart
from .wire import RecordingError

BESIDE = 0.45


def choose_site(
    floor: Floor,
    furniture: Furniture,
    relation: str,
    spot: str,
    size: Array,
    others: Sequence[tuple[Array, Array]],
    near: Array | None = None,
) -> Site:
    """Within reach, with room for `size`, and clear of `others`, each a point and a size."""
    sites = [site for site in furniture.sites if site.relation == relation and site.headroom > size[2]]
    points = np.array([site.point for site in sites]).reshape(-1, 3)
    width, goal = float(size[:2].max()), furniture.handle() if near is None else near

    def cost(site: Site) -> float:
        level = abs(points[:, 2] - site.point[2]) < 0.03
        support = (level & (np.linalg.norm(points - site.point, axis=1) < max(width * 0.6, 1.5 * GRID))).sum()
        gaps = [apart(site.point, p) - (width + s[:2].max()) / 2 for p, s in others if abs(p[2] - site.point[2]) < 0.1]
        crowding = sum(max(0.0, 0.03 - gap) for gap in gaps)
        return float(30 * crowding + np.linalg.norm(site.point - goal) + 1.5 / support)

    for site in sorted(sites, key=cost):
        fitting = not spot or furniture.spot_of(site.point, relation) == spot
        beside = near is None or np.linalg.norm(site.point - near) < BESIDE
        hand = site.point + np.array([0, 0, size[2] / 2])
        if fitting and beside and floor.stand(furniture.room, hand) is not None:
            return site
    where = f" at its {spot}" if spot else ""
    raise RecordingError(f"no place {relation} {furniture.name}{where} has room and is within reach")
