"""A dataset that a trainer cannot cut in silence."""

from typing import Any

import datasets
import pyarrow.compute as pc

from pbp_core.support.errors import UserError

REMEDY = "Pass it SFTConfig(max_length=None)"


class WholeRows(datasets.Dataset):  # type: ignore[misc]
    """A `Dataset` that refuses a `map` which drops some of its `input_ids`.

    That is how TRL's `SFTTrainer` applies its `max_length`. The answer is at a chat's end, so it is the first to go.
    """

    def map(self, *args: Any, **options: Any) -> Any:
        mapped = _as_whole_rows(super().map(*args, **options))
        if all("input_ids" in it.column_names for it in (self, mapped)):
            before, after = (pc.list_value_length(it.with_format("arrow")[:]["input_ids"]) for it in (self, mapped))
            if (pc.sum(after).as_py() or 0) < (pc.sum(before).as_py() or 0):
                cause = f"The trainer would cut chats, which have up to {pc.max(before)} tokens, and lose their answers"
                raise UserError(f"{cause}. {REMEDY}.")
        return mapped

    def select(self, *args: Any, **options: Any) -> Any:
        """Shuffling, sharding and splitting all go through this."""
        return _as_whole_rows(super().select(*args, **options))


def _as_whole_rows(dataset: Any) -> Any:
    dataset.__class__ = WholeRows  # `datasets` makes each result a plain `Dataset`
    return dataset
