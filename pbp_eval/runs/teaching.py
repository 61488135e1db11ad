"""Showing the `train` split to a baseline that learns."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from pbp_core.observation import Observation
from pbp_core.rows import Row
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.answering import Example, Learner, TrainSet
from pbp_eval.protocol.examiner import Examiner

# What of a run decides the weights, beside the number of demonstrations.
_DECISIVE = ("agent", "agent_settings", "trained_on", "setting", "render", "pbp_version")


def describe_training(dataset: DatasetReader, config: str, is_finished: bool) -> dict[str, str]:
    """Returns the entry of `run.json` that names the rows to train on. Refuses a `train` that overlaps the tests."""
    if is_finished and dataset.training_overlap(config):  # it is only scored again
        return {}
    dataset.require_trainable(config)
    return {"trained_on": dataset.fingerprint(config, "train")}


def teach(learner: Learner, examiner: Examiner, rows: Iterable[Row], shots: int, run: Mapping[str, Any]) -> None:
    """Unless the learner sees whole rows, each is shown as the run will show its own, with `shots` demonstrations."""

    def shown(row: Row) -> Observation:
        if learner.sees_whole_rows:
            return examiner.whole_row(row)
        return examiner.question(keep_related_first(row, shots), {})

    examples = [Example(shown(row), row["preference"], row["actions"]) for row in rows]
    shots_shown = len(examples[0].observation.demonstrations)
    conditions = [*map(run.get, _DECISIVE), shots_shown]
    weights_key = hashlib.sha256(repr(conditions).encode()).hexdigest()[:16]
    learner.fit(TrainSet(examples, weights_key, run))


def keep_related_first(row: Row, shots: int) -> Row:
    """The row with at most `shots` demonstrations, in their old order. Unrelated ones are the first to go."""
    positions = range(len(row["related"]))
    related_first = sorted(positions, key=lambda position: not row["related"][position])
    kept = sorted(related_first[:shots])
    return row | {
        "demonstrations": [row["demonstrations"][position] for position in kept],
        "related": [row["related"][position] for position in kept],
    }
