"""The paper's whole grid of experiments, and our blind settings beside it."""

from collections.abc import Iterator, Sequence

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.layout import DEFAULT_SHOTS, SHOTS
from pbp_eval.protocol.settings import SETTINGS

LABEL_SETTINGS = ("preference", "preference-blind")
SHOT_SETTINGS = (*LABEL_SETTINGS, "two-stage", "two-stage-blind")


def cells(levels: Sequence[str] = LEVELS) -> Iterator[tuple[str, str, str]]:
    """Config, split and setting."""
    for level in levels:
        yield from ((level, "test", setting) for setting in SETTINGS)
        yield from ((level, split, setting) for split in ("shot_0", "direct") for setting in LABEL_SETTINGS)
        for shots in SHOTS:
            if shots not in (0, DEFAULT_SHOTS):
                yield from ((level, f"shot_{shots}", setting) for setting in SHOT_SETTINGS)
