"""The paper's Figures 5, 6 and 7."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pbp_core.preferences.topics import LEVELS
from pbp_core.tracks import POINT_CONFIGS
from pbp_eval.report.results import CEILING, Result, Results
from pbp_eval.report.tables import scaled

MEASURES = {"accuracy": "accuracy (%)", "levenshtein": "edit distance"}
OUTCOMES = {
    "wrong in both": "#d55e00",
    "right only in direct": "#f0c75e",
    "right only in test": "#56b4e9",
    "right in both": "#0b7a5b",
}


class Picture(NamedTuple):
    name: str
    title: str
    note: str
    png: bytes


def _panels(count: int, height: float, rows: int = 1) -> tuple[Figure, Any]:
    figure = Figure((max(7.0, 4.6 * count), height), layout="constrained")
    return figure, figure.subplots(rows, count, squeeze=False)


def _point(run: Result) -> tuple[float, list[float]]:
    mean, (low, high) = (
        scaled(run.key, run.scores[run.key]),
        (scaled(run.key, x) for x in run.scores[f"{run.key}_ci95"]),
    )
    return mean, [mean - low, high - mean]


def _short(name: str) -> str:
    return " ".join(word.rpartition("/")[2] for word in name.split() if "=" not in word or len(word) < 15)[:44]


def _distances(results: Results) -> Figure | None:
    runs = [run for run in results.runs if run.key == "levenshtein" and run.split == "test"]
    levels = [level for level in POINT_CONFIGS if any(run.level == level for run in runs)]
    if not runs:
        return None
    figure, axes = _panels(len(levels), 1.6 + 0.5 * max(sum(run.level == level for run in runs) for level in levels))
    for axis, level in zip(axes[0], levels, strict=True):
        own = [run for run in runs if run.level == level]
        places, (means, errors) = range(len(own)), zip(*map(_point, own), strict=True)
        axis.barh(places, means, 0.6, xerr=np.transpose(errors), color="#7aa6d6")
        for agent, marker, colour in (("guess", "D", "#d55e00"), (CEILING, "o", "#0b7a5b")):
            if agent not in own[0].beside:
                continue
            scores = [results.reference(agent, run).scores[run.key] for run in own]
            axis.plot(scores, places, marker, color=colour, label=agent, clip_on=False)
        lengths = [fmean(len(row["actions"]) for row in run.rows) for run in own]
        axis.plot(lengths, places, "|", color="black", markersize=20, label="reference length")
        axis.set_yticks(places, [f"{_short(run.name)}\n{run.setting}, n={len(run.rows)}" for run in own], fontsize=8)
        axis.set(title=level, xlabel=MEASURES["levenshtein"], ylim=(len(own) - 0.5, -0.5))
    figure.legend(*axes[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _scenes(results: Results) -> Figure | None:
    pairs = [
        (direct, test)
        for direct in results.runs
        for test in results.runs
        if (direct.split, test.split) == ("direct", "test")
        and (direct.name, direct.setting, direct.sample) == (test.name, test.setting, test.sample)
    ]
    if not pairs:
        return None
    columns = min(3, len(pairs))
    lines = max(len({row["scene"] for row in test.rows}) for _, test in pairs)
    figure, axes = _panels(columns, (1.2 + 0.13 * lines) * -(-len(pairs) // columns), -(-len(pairs) // columns))
    for axis in axes.flat[len(pairs) :]:
        axis.set_visible(False)
    for axis, (direct, test) in zip(axes.flat, pairs, strict=False):
        by_scene = defaultdict(list)
        for row, near, far in zip(test.rows, direct.by_row, test.by_row, strict=True):
            by_scene[row["scene"]].append(near.values["accuracy"] + 2 * far.values["accuracy"])
        scenes, width = sorted(by_scene), max(map(len, by_scene.values()))
        grid = [sorted(by_scene[scene], reverse=True) + [np.nan] * (width - len(by_scene[scene])) for scene in scenes]
        axis.pcolormesh(
            grid, cmap=ListedColormap(list(OUTCOMES.values())), vmin=-0.5, vmax=3.5, edgecolors="white", lw=0.3
        )
        axis.set_yticks(np.arange(len(scenes)) + 0.5, scenes, fontsize=6)
        axis.xaxis.get_major_locator().set_params(integer=True)
        axis.set_title(f"{_short(test.name)}\n{test.level}, {test.setting}", fontsize=9)
        axis.set(xlabel="test points", ylim=(len(scenes), 0))
    figure.legend(
        handles=[Patch(color=c, label=label) for label, c in OUTCOMES.items()], loc="outside lower center", ncols=4
    )
    return figure


def _shots(results: Results) -> Figure | None:
    series: dict[tuple[str, str, tuple[str, ...]], list[Result]] = defaultdict(list)
    for run in results.runs:
        if run.split == "test" or run.split.startswith("shot_"):
            series[run.name, run.setting, run.sample].append(run)
    lines = [sorted(runs, key=lambda run: run.shots) for runs in series.values() if len(runs) > 1]
    levels = [level for level in LEVELS if any(line[0].level == level for line in lines)]
    keys = [key for key in MEASURES if any(line[0].key == key for line in lines)]
    if not lines:
        return None
    figure, axes = _panels(len(levels), 3.6 * len(keys), len(keys))
    for line in lines:
        _line(axes[keys.index(line[0].key)][levels.index(line[0].level)], line, results)
    return figure


def _line(axis: Any, runs: Sequence[Result], results: Results) -> None:
    first, shots, (means, errors) = runs[0], [run.shots for run in runs], zip(*map(_point, runs), strict=True)
    label = f"{_short(first.name)}, {first.setting}, n={len(first.rows)}"
    colour = axis.errorbar(shots, means, np.transpose(errors), marker="o", capsize=3, label=label)[0].get_color()
    for agent, style in (("guess", "--"), (CEILING, ":")):
        scores = [scaled(run.key, results.reference(agent, run).scores[run.key]) for run in runs]
        axis.plot(shots, scores, style, color=colour, linewidth=1)
    axis.set(title=first.level, xlabel="demonstrations", ylabel=MEASURES[first.key], xticks=shots)
    axis.legend(fontsize=7)


def all_figures(results: Results) -> Iterator[Picture]:
    related = results.dataset.manifest.recipe["related"]
    shown = (
        "One demonstration is related, or two of five"
        if related is None
        else f"Up to {related} demonstrations are related"
    )
    for name, title, note, draw in [
        ("figure5", "Figure 5. Edit distance by setting", "Lower is better. Whiskers are 95% intervals.", _distances),
        ("figure6", "Figure 6. Each test point, in the same home and in another", "A line for each scene.", _scenes),
        ("figure7", "Figure 7. Number of demonstrations", f"{shown}. Dashed is guess; dotted, {CEILING}.", _shots),
    ]:
        with matplotlib.rc_context({"text.parse_math": False}):
            if figure := draw(results):
                file = io.BytesIO()
                figure.savefig(file, format="png", dpi=110)
                yield Picture(name, title, note, file.getvalue())
