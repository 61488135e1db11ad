"""The paper's own tables and figures, and the scores that it published."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import product
from math import nan
from statistics import fmean
from typing import ClassVar

import yaml
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import WHISKERS_NOTE, Curve, curves_panel
from pbp_eval.report.figures.plotting import (
    BLUE,
    GREEN,
    ORANGE,
    SMALLEST_FONT,
    YELLOW,
    Panel,
    ReportFigure,
    finish_panel,
    new_axis,
)
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.scores import level_lines, split_lines
from pbp_eval.report.tables.table import ReportTables
from pbp_eval.report.track_report import TrackReport, legend_name

PUBLISHED = yaml.safe_load((files("pbp_eval.tracks.paper") / "published.yaml").read_bytes())
PUBLISHED_LEVELS = ("option", "sequence")
SCENE_INCHES = 0.135
COLOURS = {
    "wrong with both": ORANGE,
    "right only with the same home": YELLOW,
    "right only with other homes": BLUE,
    "right with both": GREEN,
}
# A test point's accuracy in `direct` and in `test`, for each entry of COLOURS.
OUTCOMES = [(0, 0), (1, 0), (0, 1), (1, 1)]
NEEDS_LABELS = "a run that predicts labels, such as one with --setting preference-blind"
NEEDS_DIRECT = "runs with --split direct and with --split test, of one agent, level and setting"
NEEDS_SHOTS = "runs of one agent, level and setting on two of the splits shot_0, shot_1, shot_2, test and shot_5"


class PaperReport(TrackReport):
    """Tables 2 and 3, Figures 6 and 7, and the paper's column in the other tables."""

    words: ClassVar = {
        **TrackReport.words,
        "test": "three demonstrations from other homes",
        "direct": "three demonstrations from the same home",
        "shot_0": "no demonstrations",
        "shot_1": "one demonstration",
        "shot_2": "two demonstrations",
        "shot_5": "five demonstrations",
    }

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> Iterator[ReportTables]:
        labelling = [run for run in runs if ACCURACY in run.scores]
        lines = split_lines(collection, (run for run in labelling if run.split != "direct"), ACCURACY, "table2")
        yield ReportTables("table2", "Table 2. Preference accuracy (%)", "", NEEDS_LABELS, lines)
        direct = {_series_of(run) for run in labelling if run.split == "direct"}
        in_both = [run for run in labelling if run.split in ("direct", "test") and _series_of(run) in direct]
        title = "Table 3. Preference accuracy (%) in the same home and in others"
        yield ReportTables("table3", title, "", NEEDS_DIRECT, level_lines(collection, in_both, ACCURACY))

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
        return [_outcomes_by_scene(runs), _scores_by_shots(collection, runs)]

    def averaged(self, configs: Sequence[str], measure: str) -> Sequence[str]:
        """In its own tables, the paper gives the mean of its two levels."""
        is_published = measure in (DISTANCE, ACCURACY) and set(PUBLISHED_LEVELS) <= set(configs)
        return PUBLISHED_LEVELS if is_published else configs

    def published(self, runs: Sequence[ScoredRun], measure: str) -> tuple[str, float] | None:
        first = runs[0]
        model = PUBLISHED.get(first.agent, {})
        figures = model.get(f"{first.split} {first.setting}")
        if (
            not figures
            or measure != _published_measure(first)
            or any(run.config not in PUBLISHED_LEVELS for run in runs)
        ):
            return None
        by_level = dict(zip(PUBLISHED_LEVELS, figures, strict=True))
        mean = fmean(by_level[run.config] for run in runs)
        return model["name"], mean if measure == DISTANCE else mean / 100

    def is_paired(self, run: ScoredRun) -> bool:
        """Figure 7 already shows what the number of demonstrations does."""
        return not run.split.startswith("shot_")


PART = PaperReport()


def _series_of(run: ScoredRun) -> tuple[str, str, str]:
    """Runs of one series differ only in their split."""
    return run.name, run.setting, run.config


def _published_measure(run: ScoredRun) -> str:
    return DISTANCE if run.plans else ACCURACY


def _scores_by_shots(collection: RunCollection, runs: Sequence[ScoredRun]) -> ReportFigure:
    """Returns Figure 7, with a panel for each measure and level."""
    numbers: dict[tuple[str, str], int] = {}
    curves = []
    for series in grouped((run for run in runs if run.split == "test" or run.split.startswith("shot_")), _series_of):
        if len(series) > 1:
            series.sort(key=_shots)
            number = numbers.setdefault((series[0].name, series[0].setting), len(numbers))
            curves.append(Curve(series, list(map(_shots, series)), number))
    panels = []
    for measure in SUCCESS, ACCURACY, DISTANCE:
        shown = [
            curve for curve in curves if measure in (curve.runs[0].main_measure, _published_measure(curve.runs[0]))
        ]
        for config in dict.fromkeys(curve.runs[0].config for curve in shown):
            of_config = [curve for curve in shown if curve.runs[0].config == config]
            ticks = {shots: str(shots) for curve in of_config for shots in curve.places}
            panels.append(curves_panel(collection, of_config, measure, "demonstrations", ticks))
    most = collection.dataset.manifest.recipe["related"]
    note = (
        "One demonstration is related, or two of five." if most is None else f"Up to {most} demonstrations are related."
    )
    return ReportFigure("figure7", "Figure 7. Number of demonstrations", f"{note} {WHISKERS_NOTE}", NEEDS_SHOTS, panels)


def _shots(run: ScoredRun) -> int:
    return len(run.rows[0]["demonstrations"])


def _outcomes_by_scene(runs: Sequence[ScoredRun]) -> ReportFigure:
    """Returns Figure 6: a square for each test point, coloured by whether it was right in `direct` and in `test`."""
    panels = [
        _squares_panel(direct, test)
        for direct, test in product(runs, repeat=2)
        if (direct.split, test.split) == ("direct", "test") and _series_of(direct) == _series_of(test)
    ]
    note = "A line for each scene, and a mark for each test point: with which demonstrations its label was right."
    title = "Figure 6. Each test point, in the same home and in others"
    return ReportFigure("figure6", title, note, NEEDS_DIRECT, panels)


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

    axis = new_axis(SCENE_INCHES * len(scenes))
    colours = ListedColormap(list(COLOURS.values()))
    axis.pcolormesh(grid, cmap=colours, vmin=-0.5, vmax=len(OUTCOMES) - 0.5, edgecolors="white", linewidth=0.3)
    axis.set_yticks([line + 0.5 for line in range(len(scenes))], scenes, fontsize=SMALLEST_FONT)
    axis.xaxis.get_major_locator().set_params(integer=True, nbins=4)
    axis.set(xlabel="test points", ylim=(len(scenes), 0))
    legend = [Patch(color=colour, label=outcome) for outcome, colour in COLOURS.items()]
    return finish_panel(axis, f"{test.config}, {legend_name(test)}", legend)
