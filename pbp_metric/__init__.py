"""PbP's metric: `evaluate.load("pbp_metric")` beside a built dataset, or `pbp_metric.load()` anywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

__all__ = ["load", "score_row"]

SCRIPT = Path(__file__).with_name("pbp_metric.py")


def load(**options: Any) -> Any:
    """Returns the metric as an `evaluate.Metric`. It needs no network.

    `compute(predictions=, references=)`, `add`, `add_batch` and `evaluate.combine` all work. The kind of reference says
    what is scored:

    - Against labels, each prediction is a text, and the score is `accuracy`.
    - Against lists of steps, each prediction is a list of steps or a text. The scores are the edit distances and
      `exact_match`.
    - Against dataset rows, each prediction is a dict with `preference`, `actions` or both. The scores are those above
      for what was given and, with `actions`, those of executing the plan.

    `None`, NaN and `""` are empty answers. If any prediction has a key, a row that lacks it has an empty answer.
    `compute(labels=[...])` replaces the list of labels that replies are searched for, as a custom catalogue needs.
    Without it, a reference that is not one of PbP's labels is accepted with a warning.

    You may give a dataset row several times, once for each sample of a model. Every sample counts in the mean, but the
    row counts once in the interval. `pair_success` is then the chance that one sample of each twin succeeds.

    A misuse raises `ValueError` with the cause, such as lists of different lengths or a prediction whose `id` is not
    its row's. Rows that were added before it are kept.

    Args:
        **options: Those of `evaluate.load`.

    Example:
        `pbp_metric.load().compute(predictions=["I think **fruit on bed**."], references=["fruit on bed"])`
    """
    import evaluate  # takes seconds, and the scoring code needs none of it

    return evaluate.load(str(SCRIPT), **options)


def score_row(prediction: Mapping[str, Any] | None, row: Mapping[str, Any]) -> dict[str, Any]:
    """Returns one row's scores. It is a pure function, and is safe in threads.

    Given only answers, it never raises because of what a model wrote. It refuses the row's own answer beside a column
    of the dataset, or beside a column that holds a different answer.

    Args:
        prediction: A dict with `preference`, `actions` or both.
        row: The row of the dataset that it answers.

    Returns:
        The metric's keys, and three more in plain words. `failure` is the step that could not be done and why, or
        `None`. `missed` lists each condition that does not hold, such as `pear_1 should be cut into slices`. `harms`
        lists each harm, such as `oven_1 was left open`.

    Example:
        `pbp_metric.score_row({"actions": ["move to apple_1", "pick up apple_1"]}, row)["missed"]`
    """
    from pbp_metric.scoring import score_one

    return score_one(prediction, row).as_dict()
