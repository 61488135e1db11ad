"""The paper's Figure 7: scores against the number of demonstrations."""

from collections import defaultdict
from collections.abc import Sequence

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.curves import WHISKERS_NOTE, Curve, curves_panel
from pbp_eval.report.figures.plotting import Picture
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS
from pbp_eval.report.scored_run import ScoredRun


def scores_by_shots(collection: RunCollection) -> Picture:
    """A panel for each measure and level."""
    curves = _curves(collection.runs)
    panels = []
    for measure in SUCCESS, ACCURACY, DISTANCE:
        curves_by_config = defaultdict(list)
        for curve in curves:
            if measure in (curve.runs[0].main_measure, curve.runs[0].paper_measure):
                curves_by_config[curve.runs[0].config].append(curve)
        for of_config in curves_by_config.values():
            ticks = {shots: str(shots) for curve in of_config for shots in curve.places}
            panels.append(curves_panel(collection, of_config, measure, "demonstrations", ticks))
    return Picture("figure7", "Figure 7. Number of demonstrations", _note(collection), panels)


def _curves(runs: Sequence[ScoredRun]) -> list[Curve]:
    """Each set of runs that differ only in their number of demonstrations."""
    alike = defaultdict(list)
    for run in runs:
        if run.split == "test" or run.split.startswith("shot_"):
            alike[run.name, run.setting, run.config].append(run)
    numbers: dict[tuple[str, str], int] = {}
    curves = []
    for (name, setting, _), group in alike.items():
        if len(group) > 1:
            group.sort(key=lambda run: run.shots)
            number = numbers.setdefault((name, setting), len(numbers))
            curves.append(Curve(group, [run.shots for run in group], number))
    return curves


def _note(collection: RunCollection) -> str:
    related = collection.dataset.manifest.recipe["related"]
    if related is None:
        return f"One demonstration is related, or two of five. {WHISKERS_NOTE}"
    return f"Up to {related} demonstrations are related. {WHISKERS_NOTE}"
