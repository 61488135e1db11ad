"""Households: people with many habits, in pairs of twins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from statistics import fmean
from typing import Any

from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks.base import DEMONSTRATION, POINT, BuildOption, ScoredRow, Track, Trial

HISTORY = 60  # how many recordings a history has, but in `short` and `long`
SAME_ROWS_AS_TEST = ("short", "long")
HOUSEHOLD_SPLITS = ("test", *SAME_ROWS_AS_TEST, "ask", *TRAINING_SPLITS)
WISH = {"topic": str, "preference": str, "kind": str, "held_out": bool}
PAIRS = BuildOption("households", "Pairs of twins in the `test` of households.", 0, 10_000, test_points_each=10)
LONG_HISTORY = BuildOption("history", "Recordings in a history of `long`.", HISTORY, 2_000, default=240)


def pair_of(row: Mapping[str, Any]) -> str | None:
    """A name that a row shares with its twin, if it has one. Their scores are not independent."""
    return min(row["id"], row["twin"]) if row.get("twin") and row.get("id") else None


def pair_successes(rows: Sequence[ScoredRow]) -> dict[str, float]:
    """Returns whether both twins succeeded, for each pair of which both were scored.

    With several samples, it is the chance that one sample of each twin succeeds, whatever their order.
    """
    successes: dict[str, dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.unit and "success" in row.values:
            successes[row.unit][row.id].append(row.values["success"])
    return {pair: prod(map(fmean, by_id.values())) for pair, by_id in successes.items() if len(by_id) == 2}


def _rates(rows: Sequence[ScoredRow]) -> dict[str, list[Trial]]:
    """Returns the trials of `pair_success`, and of `wishes_met` for each kind of wish and for held-out ones."""
    from pbp_core.tracks.household.habits import Kind

    wishes = defaultdict(list)
    for row in rows:
        for number, (wish, holds) in enumerate(row.wishes):
            for sort in (wish.kind, "held_out") if wish.held_out else (wish.kind,):
                wishes[sort].append(Trial(row.unit or row.id, (row.id, number), float(holds)))
    pairs = [Trial(pair, pair, success) for pair, success in pair_successes(rows).items()]
    return {"pair_success": pairs} | {f"wishes_met_{sort}": wishes[sort] for sort in (*Kind, "held_out")}


HOUSEHOLD = Track(
    name="household",
    splits={"household": HOUSEHOLD_SPLITS, "household_pool": ("main", *TRAINING_SPLITS)},
    columns={
        "household": POINT
        | {"demonstrations": [DEMONSTRATION | {"occasion": str, "topic": str}]}
        | {"person": str, "twin": str, "occasion": str, "wishes": [WISH]}
    },
    scored_columns=("twin",),
    options=(PAIRS, LONG_HISTORY),
    settings=("end-to-end", "two-stage-blind", "two-stage-gt"),
    has_labels=False,
    has_video=True,
    in_pbp_score=True,
    step_limits={"household": 150},
    pools=("household_pool",),
    videos_have_requests=False,
    headline="pair_success",
    unit_of=pair_of,
    own_rates=_rates,
    own_measures={
        "pair_success": "Households. Pairs of twins in which both plans succeed (%)",
        "wishes_met": "Households. Wishes met (%)",
    },
    recognises=lambda row, task: bool(task.wishes),
)
