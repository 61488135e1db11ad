"""A panel of curves: each joins runs that differ only in their split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.lines import Line2D

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.plotting import GREY, Panel, finish_panel, new_axis, whiskers
from pbp_eval.report.measures import DISTANCE, as_shown, axis_label
from pbp_eval.report.scored_run import ScoredRun, role_label
from pbp_eval.report.track_report import in_words, legend_name

# Their numbers share no factor, so 42 curves pass before a colour and a marker meet again.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "os^Dv<>"
# Curves are shifted sideways within this much of a tick, so that equal ones do not hide each other.
WIDEST_SHIFT = 0.5
SHIFT_STEP = 0.14
# The lengths of a dash and a dot, and of the gap after either, in points.
DASH = 5
DOT = 1
GAP = 2
WHISKERS_NOTE = "Whiskers are 95% intervals. Curves are shifted a little sideways, so that equal ones all show."


class Curve(NamedTuple):
    """Some runs, each at a place on the x axis. Curves of one `number` look alike in all panels."""

    runs: Sequence[ScoredRun]
    places: Sequence[int]
    number: int


def style_of(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)], "markersize": 5}


def curves_panel(
    collection: RunCollection, curves: Sequence[Curve], measure: str, x_label: str, ticks: Mapping[int, str]
) -> Panel:
    axis = new_axis()
    step = min(SHIFT_STEP, WIDEST_SHIFT / len(curves))
    legend = []
    for index, curve in enumerate(curves):
        shift = step * (index - (len(curves) - 1) / 2)
        legend.append(_draw_curve(axis, curve, measure, shift))
    first = curves[0].runs[0]
    floors = [[collection.floor(run, measure) for run in curve.runs] for curve in curves]
    legend += _draw_references(axis, curves, floors, measure, "floor", DASH)
    for agent in first.eval_track.intermediates:
        intermediates = [collection.reference_runs(agent, curve.runs) for curve in curves]
        legend += _draw_references(axis, curves, intermediates, measure, "reference", 2 * DASH)
    legend += _draw_references(
        axis, curves, [collection.ceilings(curve.runs) for curve in curves], measure, "ceiling", DOT
    )
    axis.set_xticks(list(ticks), list(ticks.values()))
    axis.set(xlabel=x_label, ylabel=axis_label(measure), xlim=(min(ticks) - 0.4, max(ticks) + 0.4))
    if measure != DISTANCE:
        axis.set_ylim(-4, 104)
    return finish_panel(axis, f"{in_words(first, measure)} on {first.config}", legend)


def _means(runs: Sequence[ScoredRun], measure: str) -> tuple[float, ...]:
    return tuple(as_shown(measure, run.scores[measure]) for run in runs)


def _draw_curve(axis: Any, curve: Curve, measure: str, shift: float) -> Line2D:
    """Returns its entry in the legend."""
    first = curve.runs[0]
    style = style_of(curve.number)
    places = [place + shift for place in curve.places]
    reach = whiskers(measure, [run.estimate(measure) for run in curve.runs])
    axis.errorbar(places, _means(curve.runs, measure), reach, elinewidth=0.7, linewidth=1.2, **style)
    sizes = sorted({len(run.rows) for run in curve.runs})
    return Line2D([], [], label=f"{legend_name(first)}, n={' or '.join(map(str, sizes))}", **style)


def _draw_references(
    axis: Any, curves: Sequence[Curve], runs: Sequence[Sequence[ScoredRun]], measure: str, role: str, dash: float
) -> list[Line2D]:
    """One grey line if it is the same for all curves, and otherwise one in each curve's colour. Returns the legend."""
    colours_of_line = defaultdict(list)
    for curve, references in zip(curves, runs, strict=True):
        if references:
            colours_of_line[tuple(curve.places), _means(references, measure)].append(style_of(curve.number)["color"])
    if not colours_of_line:
        return []
    is_shared = len(colours_of_line) == 1
    for (places, means), own_colours in colours_of_line.items():
        colours = [GREY] if is_shared else own_colours
        period = (dash + GAP) * len(colours)
        for turn, colour in enumerate(colours):  # equal lines take turns, a dash each
            dashes = (turn * (dash + GAP), (dash, period - dash))
            axis.plot(places, means, linestyle=dashes, color=colour, linewidth=1, zorder=1)
    label = role_label(role, [run for references in runs for run in references])
    label += "" if is_shared else ", in the curves' colours"
    return [Line2D([], [], linestyle=(0, (dash, GAP)), color=GREY, linewidth=1, label=label)]
