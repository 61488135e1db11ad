"""The paper's Figure 6: a square for each test point, coloured by whether it was right in `direct` and in `test`."""

from collections import defaultdict
from itertools import product
from math import nan

from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.plotting import (
    BLUE,
    GREEN,
    ORANGE,
    SMALLEST_FONT,
    YELLOW,
    Panel,
    Picture,
    finish_panel,
    new_axis,
)
from pbp_eval.report.measures import ACCURACY
from pbp_eval.report.scored_run import ScoredRun

SCENE_INCHES = 0.135
COLOURS = {"wrong in both": ORANGE, "right only in direct": YELLOW, "right only in test": BLUE, "right in both": GREEN}
# A test point's accuracy in `direct` and in `test`, for each entry of COLOURS.
OUTCOMES = [(0, 0), (1, 0), (0, 1), (1, 1)]


def outcomes_by_scene(collection: RunCollection) -> Picture:
    panels = [_squares_panel(*pair) for pair in product(collection.runs, repeat=2) if _are_direct_and_test(*pair)]
    title = "Figure 6. Each test point, in the same home and in another"
    note = (
        "A line for each scene, and a mark for each test point's label. In direct, the demonstrations share its home."
    )
    return Picture("figure6", title, note, panels)


def _are_direct_and_test(direct: ScoredRun, test: ScoredRun) -> bool:
    same_questions = (direct.config, direct.setting) == (test.config, test.setting)
    return direct.split == "direct" and test.split == "test" and direct.name == test.name and same_questions


def _squares_panel(direct: ScoredRun, test: ScoredRun) -> Panel:
    outcomes_of_scene: dict[str, list[float]] = defaultdict(list)
    in_direct = dict(zip(direct.row_ids, direct.row_scores, strict=True))
    for row, in_test in zip(test.rows, test.row_scores, strict=True):
        if row["id"] in in_direct:  # the runs may have different limits
            accuracies = (int(in_direct[row["id"]].values[ACCURACY]), int(in_test.values[ACCURACY]))
            outcomes_of_scene[row["scene"]].append(OUTCOMES.index(accuracies))
    scenes = sorted(outcomes_of_scene)
    width = max(map(len, outcomes_of_scene.values()))
    grid = []
    for scene in scenes:
        best_first = sorted(outcomes_of_scene[scene], reverse=True)
        grid.append(best_first + [nan] * (width - len(best_first)))

    axis = new_axis(1.6, SCENE_INCHES * len(scenes))
    colours = ListedColormap(list(COLOURS.values()))
    axis.pcolormesh(grid, cmap=colours, vmin=-0.5, vmax=len(OUTCOMES) - 0.5, edgecolors="white", linewidth=0.3)
    axis.set_yticks([line + 0.5 for line in range(len(scenes))], scenes, fontsize=SMALLEST_FONT)
    axis.xaxis.get_major_locator().set_params(integer=True, nbins=4)
    axis.set(xlabel="test points", ylim=(len(scenes), 0))
    legend = [Patch(color=colour, label=outcome) for outcome, colour in COLOURS.items()]
    return finish_panel(axis, f"{test.config}, {test.setting}: {test.name}", legend)
