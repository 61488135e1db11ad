"""`pbp run` for an agent object."""

import os
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import EMBEDDED
from pbp_core.tracks import POINT_CONFIGS, track_of
from pbp_dataset.loading import Data, locate


def run(
    agent: Any,
    *,
    config: str,
    setting: str,
    split: str = "test",
    limit: int | None = None,
    interactive: bool = False,
    out: str | os.PathLike[str] | None = None,
    data: Data = None,
    backend: str = EMBEDDED,
) -> dict[str, Any] | None:
    """Run an agent object, or the agent that `pbp run` knows by this name, and return the scores.

    With `out`, the run is kept in that folder, and an unfinished one there is resumed. Where several processes share a
    run, only the first gets the scores.
    """
    # Late, since these need `generation`, which a user's own module may shadow without harm to the rest of pbp_eval.
    from pbp_eval.models.devices import current_ranks
    from pbp_eval.runs.runner import Runner, RunSpec

    require_choice("config", config, POINT_CONFIGS)
    if limit is not None and (type(limit) is not int or limit < 1):
        raise UserError(f"`limit` must be a whole number from 1, not {limit!r}.")
    if out is None and current_ranks().count > 1:
        raise UserError("Processes share a run through its folder. Pass `out`.")
    runner = Runner(agent, track_of(config), None, [], locate(data).name, backend)
    with TemporaryDirectory(prefix="pbp-run-") as scratch:
        result = runner.run(RunSpec(config, split, setting, limit, interactive), Path(out or scratch).expanduser())
    if result is None:
        return None
    for warning in result.warnings:
        warnings.warn(warning, stacklevel=2)
    return result.scores
