"""What a reader must know about how a report's or the viewer's scores came about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pbp_eval.report.measures import estimate_text
from pbp_eval.report.naming import one_line
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.incidents import summaries_of
from pbp_eval.runs.record import RunRecord
from pbp_metric.scoring import METRIC_VERSION


def notices(folders: Sequence[RunFolder], unfinished: Sequence[Path], runs: Sequence[ScoredRun]) -> list[str]:
    paths_by_version = defaultdict(list)
    with_assumed_setting = []
    for folder in folders:
        record = folder.require_record()
        paths_by_version[str(record.metric_version)].append(str(folder.path))
        if record.setting_assumed:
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
    for run in runs:
        where = f"{run.name} on {run.config}/{run.split}, {run.setting}"
        sentences += [f"{where}: {summary}." for summary in summaries_of(run.scores)]
        if run.repeats > 1:
            always = estimate_text("all_repeats_succeed", run.estimate("all_repeats_succeed"))
            sentences.append(
                f"{where}: {always}% of rows succeed in every repeat. Single rows are shown by their first."
            )
    sentences += _on_joining({folder.path: folder.require_record() for folder in folders}, runs)
    return [one_line(sentence) for sentence in sentences]


def _on_joining(records: Mapping[Path, RunRecord], runs: Sequence[ScoredRun]) -> Iterator[str]:
    """Where runs are joined that perhaps should not be, or are not joined that perhaps should."""
    records_by_name = defaultdict(list)
    for run in runs:
        records_by_name[run.name].append(records[run.path])
    set_apart = []
    labelled = {run.name for run in runs if run.folder_label}
    for name, of_agent in records_by_name.items():
        if len(of_agent) == 1 and name in labelled:
            set_apart.append(name)
        own_code = [record for record in of_agent if not record.scored_file]
        if len({version for record in own_code for version in record.agent_sources}) > 1:
            yield f"The agent was edited between or during its runs, which are joined all the same: {name}."
    if set_apart:
        yield (
            f"Told apart by their folders alone, and so in no mean or curve: {', '.join(set_apart)}. To join runs, "
            "put each agent's in a folder of its own, and give scored files a --name."
        )
