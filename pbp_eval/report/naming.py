"""What a report calls each run's agent. Runs of one name are joined in means, curves and the PbP score."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from os.path import commonpath, relpath
from pathlib import Path

from pbp_core.support.media import BACKENDS, DEFAULT_BACKEND, KEY
from pbp_eval.protocol.settings import marked
from pbp_eval.runs.record import RunRecord


def one_line(text: str) -> str:
    """A user's text, with nothing in it that could end a table's row or steer a terminal."""
    spaced = " ".join(text.split())
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in spaced)


def agent_name(record: RunRecord) -> str:
    """Returns the agent's name, with all that was chosen for it."""
    parts = [record.agent]
    if record.model:
        parts.append(record.model)
    parts += [f"{option}={value}" for option, value in record.options.items()]
    if record.repeats > 1:
        parts.append(f"repeats={record.repeats}")
    if KEY in record.sampling and f"sampling={KEY}" not in parts:
        parts.append(f"sampling={KEY}")
    if record.render and record.modality == "text":
        parts.append("with frames")
    render = record.render or {}
    backend = render.get("backend", DEFAULT_BACKEND)
    if backend != DEFAULT_BACKEND:
        parts.append(f"on {backend}")
    if render and render.get("renderer_version") != BACKENDS.get(backend):
        parts.append(f"on renderer {render.get('renderer_version')}")
    if "frames" in render:
        parts.append("on JPEG frames")
    if record.trained_on_overlap:
        parts.append("trained on overlapping data")
    return marked(one_line(" ".join(parts)), record.protocol)


def distinguishing_folders(experiments: Mapping[Path, Hashable]) -> dict[Path, str]:
    """Returns the folder that tells each run of one name from those that repeat its experiment.

    Runs stay together in the largest folders that repeat no experiment. If none is repeated, the result is empty.
    """
    if len(set(experiments.values())) == len(experiments):
        return {}
    absolute_experiments = {path.absolute(): experiment for path, experiment in experiments.items()}
    folder_of = _largest_folders(absolute_experiments)
    # A folder is shown from the place where the runs part, since all before that is the same for all.
    shared = commonpath([folder.parent for folder in folder_of.values()])
    return {path: relpath(folder_of[path.absolute()], shared) for path in experiments}


def _largest_folders(experiments: Mapping[Path, Hashable]) -> dict[Path, Path]:
    top = Path(commonpath(list(experiments)))
    if len(set(experiments.values())) == len(experiments):
        return dict.fromkeys(experiments, top)
    loose = {}
    outer_folders = {folder for path in experiments for folder in path.parents}
    branches: dict[str, dict[Path, Hashable]] = defaultdict(dict)
    for path, experiment in experiments.items():
        if path == top or (path.parent == top and path not in outer_folders):
            loose[path] = experiment
        else:
            branches[path.relative_to(top).parts[0]][path] = experiment

    counts = Counter(loose.values())
    unrepeated = [path for path, experiment in loose.items() if counts[experiment] == 1]
    folder_of = {path: path for path in loose}
    if len(unrepeated) > 1 and top not in loose:
        folder_of |= dict.fromkeys(unrepeated, top)
    for branch in branches.values():
        folder_of |= _largest_folders(branch)
    return folder_of
