"""Choose each scene's layout, after a change to the furniture or the rules: python tools/choose_layouts.py

Of a few seeds, it keeps the one with the shortest journeys between pieces of furniture. It looks at no recording.
"""

import json
from contextlib import suppress
from itertools import combinations, pairwise
from pathlib import Path
from random import Random
from statistics import fmean

from generation.rendering.embedded.layout.floor_plan import NoDoorwayError
from generation.rendering.embedded.layout.geometry import distance
from generation.rendering.embedded.layout.home import Home, lay_out
from generation.rendering.embedded.motion.stances import in_lane
from pbp_core.world.scenes import scenes

SEEDS = 12
JOURNEYS = 120
OUT = Path(__file__).parents[1] / "generation" / "rendering" / "embedded" / "layout" / "seeds.json"


def mean_journey(home: Home) -> float:
    """In metres, between pieces that hold things."""
    holders = sorted(name for name, piece in home.pieces.items() if piece.slots and piece.kind != "floor")
    pairs = list(combinations(holders, 2))
    lengths = []
    for pair in Random(0).sample(pairs, min(JOURNEYS, len(pairs))):
        start, goal = (home.pieces[name] for name in pair)
        route = home.roadmap.route(
            start.place.point(in_lane(start)), start.room, goal.place.point(in_lane(goal)), goal.room
        )
        assert route
        lengths.append(sum(distance(*leg) for leg in pairwise(route)))
    return fmean(lengths) if lengths else 0


def best_seed(scene: str) -> int:
    journeys = {}
    for seed in range(SEEDS):
        with suppress(NoDoorwayError):
            journeys[seed] = mean_journey(Home(scene, lay_out(scene, seed)))
    return min(journeys, key=journeys.__getitem__)


if __name__ == "__main__":
    OUT.write_text(json.dumps({scene: best_seed(scene) for scene in scenes()}, indent=1) + "\n", encoding="utf-8")
