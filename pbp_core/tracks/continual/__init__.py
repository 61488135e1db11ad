"""Continual learning: an agent moves in knowing nothing, and learns from what the person says after each plan."""

from collections.abc import Sequence

from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks.base import POINT, BuildOption, ScoredRow, Track, Trial
from pbp_core.tracks.household import WISH

STAYS = BuildOption("stays", "Stays in the `test` of the continual track.", 0, 400, test_points_each=125)


def _rates(rows: Sequence[ScoredRow]) -> dict[str, list[Trial]]:
    from pbp_core.tracks.continual.prior import prior

    first_late = prior().requests - prior().late_requests
    late = [row for row in rows if "success" in row.values and (row.row.get("position") or 0) >= first_late]
    return {"success_late": [Trial(row.unit or row.id, row.id, row.values["success"]) for row in late]}


CONTINUAL = Track(
    name="continual",
    splits={"continual": ("test", *TRAINING_SPLITS), "continual_pool": ("main", *TRAINING_SPLITS)},
    columns={
        "continual": POINT
        | {"person": str, "occasion": str, "wishes": [WISH], "position": int, "feedback": str, "shown": [str]}
    },
    scored_columns=("person", "position"),
    options=(STAYS,),
    settings=("end-to-end",),
    has_labels=False,
    has_video=True,
    step_limits={"continual": 150},
    pools=("continual_pool",),
    videos_have_requests=False,
    own_measures={
        "success_late": "Stays. Success on the last requests (%)",
        "wishes_met": "Stays. Wishes met (%)",
    },
    unit_of=lambda row: row.get("person"),
    few_units=True,
    sequential=True,
    own_rates=_rates,
    recognises=lambda row, task: bool(task.wishes) and row.get("position") is not None,
)
