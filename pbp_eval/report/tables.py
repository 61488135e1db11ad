"""The report's tables, as plain text cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import combinations
from math import hypot
from typing import NamedTuple

import yaml

from pbp_core.tasks.task import Task
from pbp_core.tracks import TRACKS
from pbp_eval.report.results import CEILING, FLOORS, Result, Results
from pbp_metric.intervals import bonett_price, student

PAPER = yaml.safe_load((files("pbp_eval.report") / "paper.yaml").read_bytes())
PAPER_LEVELS = ("option", "sequence")
PAPER_COLUMN = "paper (other data)"
SHOWN = 5
BESIDE = (
    f"{', '.join(FLOORS)} are floors and {CEILING} the ceiling, all on the same rows. "
    "The paper's figure is for the model in brackets, measured on the authors' data."
)


class Table(NamedTuple):
    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def scaled(key: str, value: float) -> float:
    return value if key == "levenshtein" else 100 * value


def _cell(key: str, value: float, interval: Sequence[float] = ()) -> str:
    mean, *ends = (f"{scaled(key, number):.{2 if key == 'levenshtein' else 1}f}" for number in (value, *interval))
    return f"{mean} ({ends[0]} to {ends[1]})" if ends else mean


def _paper(runs: Sequence[Result]) -> str:
    pair = PAPER.get(runs[0].agent, {}).get(f"{runs[0].split} {runs[0].setting}")
    if not pair or runs[0].level not in PAPER_LEVELS:
        return ""
    return (
        f"{sum(pair[PAPER_LEVELS.index(run.level)] for run in runs) / len(runs):.2f} ({PAPER[runs[0].agent]['name']})"
    )


def _scores(results: Results, runs: Sequence[Result], key: str) -> Iterator[list[str]]:
    """A row for each run, then the paper's third row: the mean of its two levels."""
    twos = [
        (first, second)
        for first, second in combinations(runs, 2)
        if (first.level, second.level) == PAPER_LEVELS
        and (first.name, first.split, first.setting) == (second.name, second.split, second.setting)
    ]
    for group in [*((run,) for run in runs), *twos]:
        mean = sum(run.scores[key] for run in group) / len(group)
        below, above = (
            hypot(*(run.scores[f"{key}_ci95"][end] - run.scores[key] for run in group)) / len(group) for end in (0, 1)
        )
        beside = (sum(results.reference(a, run).scores[key] for run in group) / len(group) for a in group[0].beside)
        yield [
            group[0].name,
            group[0].level if len(group) == 1 else "mean of option, sequence",
            group[0].split,
            group[0].setting,
            " + ".join(str(len(run.rows)) for run in group),
            _cell(key, mean, (mean - below, mean + above)),
            *(_cell(key, value) for value in beside),
            *[""] * (CEILING not in group[0].beside),
            _paper(group) if key == group[0].key else "",
        ]


def score_tables(results: Results) -> Iterator[Table]:
    plans = [run for run in results.runs if run.key == "levenshtein"]
    labels = [run for run in results.runs if "accuracy" in run.scores]
    of_one_track = [
        (f"{track.name}-{key}", title, [run for run in plans if run.track is track], key)
        for track in TRACKS
        for key, title in track.own_measures.items()
    ]
    direct = {(run.name, run.level, run.setting) for run in labels if run.split == "direct"}
    both_ways = [r for r in labels if r.split in ("direct", "test") and (r.name, r.level, r.setting) in direct]
    for name, title, runs, key in [
        ("table1", "Table 1. Edit distance to the reference plan", plans, "levenshtein"),
        ("satisfied", "Plans that satisfy the preference (%)", plans, "preference_satisfied"),
        *of_one_track,
        ("table2", "Table 2. Preference accuracy (%)", [run for run in labels if run.split != "direct"], "accuracy"),
        ("table3", "Table 3. Accuracy (%) in the same home (direct) and in another (test)", both_ways, "accuracy"),
    ]:
        header = ["agent", "level", "split", "setting", "rows", "score (95%)", *FLOORS, CEILING, PAPER_COLUMN]
        yield Table(name, title, BESIDE, header, list(_scores(results, runs, key)))


def differences(results: Results) -> Table:
    def comparable(first: Result, second: Result) -> bool:
        changed = [part for part in ("name", "split", "setting") if getattr(first, part) != getattr(second, part)]
        plain = {first.split, second.split} <= {"test", "direct"} and len(changed) == 1
        return first.sample == second.sample and (plain or len(results.runs) == 2)

    rows = []
    for first, second in combinations(results.runs, 2):
        keys = [
            key
            for key in (
                "accuracy",
                "levenshtein",
                "preference_satisfied",
                *first.track.own_measures,
            )
            if key in first.scores and key in second.scores
        ]
        for key in keys if comparable(first, second) else ():
            gaps = [b.values[key] - a.values[key] for a, b in zip(first.by_row, second.by_row, strict=True)]
            widest = max(row.longer_plan for row in (*first.by_row, *second.by_row)) if key == "levenshtein" else 1
            names = [f"{run.name}, {run.split}, {run.setting}" for run in (first, second)]
            is_rate = key != "levenshtein" and {*gaps} <= {-1, 0, 1}
            interval = bonett_price(gaps) if is_rate else student(gaps, -widest, widest)
            rows.append([first.level, *names, key, str(len(gaps)), _cell(key, sum(gaps) / len(gaps), interval)])
    note = (
        "B less A, row by row; rates in points. Only runs on the same rows are paired. Give two runs to pair any two."
    )
    return Table("differences", "Paired differences", note, ["level", "A", "B", "measure", "rows", "B - A (95%)"], rows)


def _commonest(runs: Sequence[Result], counts: Sequence[Counter[tuple[str, ...]]]) -> list[list[str]]:
    return [
        [run.name, run.level, f"{run.split}, {run.setting}", *what, f"{count} of {len(run.rows)}"]
        for run, counted in zip(runs, counts, strict=True)
        for what, count in counted.most_common(SHOWN)
    ]


def confusions(results: Results) -> Table:
    runs = [run for run in results.runs if "accuracy" in run.scores]
    counts: list[Counter[tuple[str, ...]]] = [
        Counter(
            (row["preference"], prediction["preference"]) if prediction["preference"] else ("any", "no readable label")
            for row, prediction in zip(run.rows, run.predictions, strict=True)
            if prediction["preference"] != row["preference"]
        )
        for run in runs
    ]
    return Table(
        "confusions",
        "Most confused labels",
        "",
        ["agent", "level", "run", "true", "given", "rows"],
        _commonest(runs, counts),
    )


def failures(results: Results) -> Table:
    runs = [run for run in results.runs if run.key == "levenshtein"]
    counts: list[Counter[tuple[str, ...]]] = [Counter((cause,) for cause in _causes(run)) for run in runs]
    return Table(
        "failures", "Why plans failed", "", ["agent", "level", "run", "cause", "rows"], _commonest(runs, counts)
    )


def _causes(run: Result) -> Iterator[str]:
    """With X for each thing, so that causes can be counted."""
    for row, scored in zip(run.rows, run.by_row, strict=True):
        if scored.failure:
            things = "|".join(map(re.escape, Task.from_json(row["world"]).world.things))
            yield re.sub(rf"(?<=there is no ).*|\b({things})\b", "X", scored.failure.reason)
        elif scored.shortfall:
            yield scored.shortfall


def all_tables(results: Results) -> list[Table]:
    tables = [*score_tables(results), differences(results), confusions(results), failures(results)]
    return [table for table in tables if table.rows]
