"""The `train` split, as an agent's `fit` is given it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pbp_core.observation import Observation
from pbp_core.rows import Row
from pbp_eval.protocol.examiner import Examiner


class Example(NamedTuple):
    """A training row.

    Attributes:
        observation: What the agent would be shown.
        preference: The right label.
        actions: The reference plan.
    """

    observation: Observation
    preference: str
    actions: Sequence[str]


@dataclass(frozen=True)
class TrainSet(Sequence[Example]):
    """The `train` split's examples, each shown as the run will show its own rows at their first stage.

    It is a sequence of `Example`. On `continual` those are the requests in order, without events.

    Attributes:
        config: That of the run.
        setting: That of the run.
        shots: How many demonstrations the run's rows have. Examples have no more.
        choices: The config's labels, if it has a closed list.
        fingerprint: The hash of the split's rows, under which to keep what is learnt from them.
        renderer: The back end and version that draw the frames.
    """

    config: str
    setting: str
    shots: int
    choices: tuple[str, ...] | None
    fingerprint: str
    renderer: str
    _examiner: Examiner
    _read_rows: Callable[[], Sequence[Row]]  # called only if the agent looks, since a run records that it did

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._examples[index]

    def revealed(self) -> list[Example]:
        """Returns the examples with nothing withheld. The query and each demonstration have steps and a label."""
        return [Example(self._examiner.observer.reveal(row), row["preference"], row["actions"]) for row in self._rows]

    @cached_property
    def _rows(self) -> Sequence[Row]:
        return self._read_rows()

    @cached_property
    def _examples(self) -> list[Example]:
        return [
            Example(self._examiner.question(keep_related_first(row, self.shots), {}), row["preference"], row["actions"])
            for row in self._rows
        ]


def keep_related_first(row: Row, shots: int) -> Row:
    """The row with at most `shots` demonstrations, in their old order. Unrelated ones are the first to go."""
    positions = range(len(row["related"]))
    related_first = sorted(positions, key=lambda position: not row["related"][position])
    kept = sorted(related_first[:shots])
    return row | {
        "demonstrations": [row["demonstrations"][position] for position in kept],
        "related": [row["related"][position] for position in kept],
    }
