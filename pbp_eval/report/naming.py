"""What a report calls each run's agent. Runs of one name are joined in means, curves and the PbP score."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from os.path import commonpath, exists, relpath
from pathlib import Path

from pbp_core.support.media import BACKENDS, DEFAULT_BACKEND, KEY
from pbp_eval.protocol.settings import marked
from pbp_eval.runs.record import RunRecord

LONGEST_SLUG = 80
# What begins as a path does, or names an agent's file. Any other path could be a model's id, unless it exists.
_PATH = re.compile(r"(~|\.{0,2}|[A-Za-z]:)[/\\].+|.+\.py:\w+")


def one_line(text: str) -> str:
    """A user's text, with nothing in it that could end a table's row or steer a terminal."""
    spaced = " ".join(text.split())
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in spaced)


def code_point(letter: str) -> str:
    """Returns what stands for a letter that a font lacks."""
    return f"[U+{ord(letter):04X}]"


def slug(text: str) -> str:
    """Returns the text's plain words, fit for a file's name and for a label in LaTeX."""
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:LONGEST_SLUG]


def wrapped(text: str, width: int) -> str:
    """All of `text`, in lines that end at a space or slash. Only a word that is longer than a line is broken."""
    lines = [""]
    for piece in re.findall(rf"[^ /]{{0,{width}}}[ /]?", text):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines if line)


def agent_name(record: RunRecord, shown: Callable[[str], str] = str) -> str:
    """Returns the agent's name, with all that was chosen for it. Each of the user's texts is `shown` in some way."""
    parts = [record.agent if record.agent_named else shown(record.agent)]
    if record.model:
        parts.append(shown(record.model))
    parts += [f"{option}={shown(str(value))}" for option, value in record.options.items()]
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


def short_names(records: Mapping[Path, RunRecord]) -> dict[Path, str]:
    """Returns each run's agent's name, without the folders in its paths. Names that differ still do."""
    texts = {str(text) for run in records.values() for text in (run.agent, run.model, *run.options.values())}
    words = without_folders(text for text in texts if _PATH.fullmatch(text) or exists(text))  # noqa: PTH110
    short = {agent_name(run): agent_name(run, lambda text: words.get(text, text)) for run in records.values()}
    counts = Counter(short.values())
    if max(counts.values(), default=0) > 1:
        short = {name: cut if counts[cut] == 1 and cut not in short else name for name, cut in short.items()}
    return {path: short[agent_name(record)] for path, record in records.items()}


def without_folders(paths: Iterable[str]) -> dict[str, str]:
    """Returns each path's last part, after any folders that tell it from other paths that end alike."""
    parts_of = {path: re.findall(r"[^/\\]+", path) or [path] for path in paths}
    words = {}
    for path, (*folders, last) in parts_of.items():
        alike = [parts for parts in parts_of.values() if parts[-1] == last]
        words[path] = " ".join([*(name for name in folders if not all(name in parts for parts in alike)), last])
    return words if len(set(words.values())) == len(words) else {path: path for path in words}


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
