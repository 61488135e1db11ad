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
    repeats: int = 1,
) -> dict[str, Any] | None:
    """Runs an agent as `pbp run` does, and returns its scores.

    Args:
        agent: An object, or a name that `pbp run` knows.
        config: As for `pbp run`, like `setting`, `split`, `limit`, `interactive`, `repeats` and `backend`.
        out: A folder that keeps the run. Without it, nothing is kept. A run that is there is resumed, and a finished
            one is not asked again. It is refused if the object's code, attributes or weights have changed, or if an
            attribute cannot be looked into. Of an API client, only the address counts.
        data: As for `pbp_dataset.load`.

    Returns:
        The content of `scores.json`. Where several processes share a run, all but the first get `None`.

    Example:
        `pbp_eval.run(Mine(k=3), config="option", setting="end-to-end", limit=100)["success"]`
    """
    # Late, since these need `generation`, which a user's own module may shadow without harm to the rest of pbp_eval.
    from pbp_eval.models.devices import current_ranks
    from pbp_eval.runs.runner import Runner, RunSpec

    require_choice("config", config, POINT_CONFIGS)
    for name, value in {"limit": 1 if limit is None else limit, "repeats": repeats}.items():
        if type(value) is not int or value < 1:
            raise UserError(f"`{name}` must be a whole number from 1, not {value!r}.")
    if out is None and current_ranks().count > 1:
        raise UserError("Processes share a run through its folder. Pass `out`.")
    runner = Runner(agent, track_of(config), None, [], locate(data).name, backend)
    runner.notes_state = out is not None
    with TemporaryDirectory(prefix="pbp-run-") as scratch:
        result = runner.run(
            RunSpec(config, split, setting, limit, interactive, repeats), Path(out or scratch).expanduser()
        )
    if result is None:
        return None
    for warning in result.warnings:
        warnings.warn(warning, stacklevel=2)
    return result.scores
