"""What a reader must know about how a report's or the viewer's scores came about."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pbp_eval.report.naming import one_line
from pbp_eval.runs.folder import RunFolder
from pbp_metric.scoring import METRIC_VERSION

UNRECORDED_VERSION = 1  # runs began to record the metric's version with the second


def notices(folders: Sequence[RunFolder], unfinished: Sequence[Path]) -> list[str]:
    paths_by_version = defaultdict(list)
    with_assumed_setting = []
    for folder in folders:
        description = folder.description() or {}
        paths_by_version[str(description.get("metric_version", UNRECORDED_VERSION))].append(str(folder.path))
        if description.get("setting_assumed"):
            with_assumed_setting.append(str(folder.path))

    sentences = []
    if unfinished:
        which = ", ".join(map(str, unfinished))
        sentences.append(f"Left out, because unfinished: {which}. The command that began a run also finishes it.")
    sentences.append(f"All scores were computed from the raw replies with version {METRIC_VERSION} of the metric.")
    for version, paths in sorted(paths_by_version.items()):
        if version != str(METRIC_VERSION):
            which = "all runs" if len(paths) == len(folders) > 1 else ", ".join(paths)
            sentences.append(f"Made under version {version}, so their own scores.json may differ: {which}.")
    if with_assumed_setting:
        sentences.append(f"Scored from a file, with the setting only assumed: {', '.join(with_assumed_setting)}.")
    return [one_line(sentence) for sentence in sentences]
