"""The paper's Figure 7: scores against the number of demonstrations."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pbp_eval.report.collection import CEILING, RunCollection
from pbp_eval.report.figures.plotting import AXIS_LABELS, Picture, as_png, means, panels, short_name, whiskers
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS
from pbp_eval.report.scored_run import ScoredRun

REFERENCE_LINES = {"hedge": "dashed", CEILING: "dotted"}


def scores_by_shots(collection: RunCollection) -> Picture | None:
    """A column of panels for each level, and a row for each measure."""
    curves = _curves(collection.runs)
    if not curves:
        return None
    configs = list(dict.fromkeys(curve[0].config for curve in curves))
    measures = [measure for measure in AXIS_LABELS if any(measure in _measures_of(curve[0]) for curve in curves)]
    figure, axes = panels(len(measures), len(configs), row_inches=3.6)
    for curve in curves:
        column = configs.index(curve[0].config)
        for measure in _measures_of(curve[0]):
            _draw_curve(axes[measures.index(measure), column], curve, collection, measure)
    return Picture("figure7", "Figure 7. Number of demonstrations", _note(collection), as_png(figure))


def _measures_of(run: ScoredRun) -> tuple[str, ...]:
    return (SUCCESS, DISTANCE) if run.plans else (ACCURACY,)


def _curves(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """Each set of runs that differ only in their number of demonstrations."""
    alike = defaultdict(list)
    for run in runs:
        if run.split == "test" or run.split.startswith("shot_"):
            alike[run.name, run.setting, run.row_ids].append(run)
    return [sorted(group, key=lambda run: run.shots) for group in alike.values() if len(group) > 1]


def _draw_curve(axis: Any, runs: Sequence[ScoredRun], collection: RunCollection, measure: str) -> None:
    first = runs[0]
    shots = [run.shots for run in runs]
    label = f"{short_name(first)}, {first.setting}, n={len(first.rows)}"
    drawn = axis.errorbar(shots, means(runs, measure), whiskers(runs, measure), marker="o", capsize=3, label=label)
    colour = drawn.lines[0].get_color()
    for agent, style in REFERENCE_LINES.items():
        if references := collection.reference_runs(agent, runs):
            axis.plot(shots, means(references, measure), linestyle=style, color=colour, linewidth=1)
    axis.set(title=first.config, xlabel="demonstrations", ylabel=AXIS_LABELS[measure], xticks=shots)
    axis.legend(fontsize=7)


def _note(collection: RunCollection) -> str:
    related = collection.dataset.manifest.recipe["related"]
    lines = f"Dashed lines are the floor, hedge, and dotted ones the ceiling, {CEILING}."
    if related is None:
        return f"One demonstration is related, or two of five. {lines}"
    return f"Up to {related} demonstrations are related. {lines}"
