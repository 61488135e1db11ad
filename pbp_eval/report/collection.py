"""The runs that a report or the viewer was given, read from their folders."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from glob import glob
from pathlib import Path

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.splits import DEFAULT_SHOTS
from pbp_core.tracks import POINT_CONFIGS
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, AnswerProtocol
from pbp_eval.reference.registry import REFERENCE_AGENTS
from pbp_eval.report.naming import agent_name, one_line, telling_folders
from pbp_eval.report.notices import notices
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.asking import Interview
from pbp_eval.runs.folder import RunFolder

FLOORS = ("hedge", "guess", "copy", "nearest")
CEILING = "induction"


class RunCollection:
    """Finished runs on one dataset, and the reference agents' runs on the very same rows. It only ever reads.

    `unfinished` has the folders of the runs that were left out, and `notices` names them too.
    """

    def __init__(self, paths: Sequence[Path], dataset: DatasetReader) -> None:
        self.dataset = dataset
        self._rows_of_split: dict[tuple[str, str], list[Row]] = {}
        self._reference_runs: dict[tuple[object, ...], ScoredRun] = {}
        # An agent may work things out once, for all rows.
        self._reference_agent = cache(lambda track, name: REFERENCE_AGENTS[track][name](dataset.catalogue))
        folders = _run_folders(paths)
        self.unfinished = [folder.path for folder in folders if folder.description() and not folder.finished]
        finished = [folder for folder in folders if folder.path not in self.unfinished]
        # With nothing else to show, the first unfinished run is refused by name.
        runs = [self._read(folder) for folder in finished or folders]
        self.notices = notices(finished, self.unfinished)
        self.runs = sorted(_with_distinct_names(runs), key=_report_order)

    def reference_runs(self, agent: str, runs: Iterable[ScoredRun]) -> list[ScoredRun]:
        """A reference agent's runs on the same rows and settings as `runs`. Empty if their track lacks it."""
        return [self._reference_run(agent, run) for run in runs if agent in REFERENCE_AGENTS[run.track]]

    def _reference_run(self, agent: str, like: ScoredRun) -> ScoredRun:
        key = (agent, like.split, like.setting, like.row_ids)
        if key not in self._reference_runs:
            self._reference_runs[key] = self._run_reference_agent(agent, like)
        return self._reference_runs[key]

    def _run_reference_agent(self, agent: str, like: ScoredRun) -> ScoredRun:
        interview = Interview(self._reference_agent(like.track, agent), like.examiner)
        interview.ask(like.rows)
        predictions = [interview.predictions[row_id] for row_id in like.row_ids]
        return replace(like, name=agent, agent=agent, saved_predictions=predictions)

    def _read(self, folder: RunFolder) -> ScoredRun:
        folder.scores()  # refuses a folder that holds no finished run
        description = folder.description() or {}
        config = description["config"]
        if description["fingerprint"] != self.dataset.manifest.fingerprints.get(config):
            raise UserError(
                f"{folder.path} was run on another dataset (then at {description['data']}) than {self.dataset.name}. "
                "Report on each dataset's runs apart, naming it with --data."
            )
        split = description["split"]
        if split == f"shot_{DEFAULT_SHOTS}":  # another name for the same rows
            split = "test"
        rows = sample(self._rows(config, split), description["limit"])
        saved = folder.predictions()
        if saved.keys() != {row["id"] for row in rows}:
            raise UserError(f"The predictions in {folder.path} are not those of its run. Run it again in a new folder.")
        return ScoredRun(
            path=folder.path,
            name=agent_name(description),
            agent=description["agent"],
            config=config,
            split=split,
            setting=description["setting"],
            protocol=description.get("protocol", AnswerProtocol.FREE),
            rows=rows,
            saved_predictions=[saved[row["id"]] for row in rows],
            examiner=Examiner(self.dataset.catalogue, config, description["setting"]),
        )

    def _rows(self, config: str, split: str) -> list[Row]:
        if (config, split) not in self._rows_of_split:
            self._rows_of_split[config, split] = list(self.dataset.rows(config, split))
        return self._rows_of_split[config, split]


def _run_folders(paths: Iterable[Path]) -> list[RunFolder]:
    """Every run under `paths`, at any depth, once each. A path without any stays in, to be refused by name."""
    by_real_path = {}
    for path in paths:
        # `Path.glob` would pass over runs behind a link.
        files = glob("**/run.json", root_dir=path, recursive=True, include_hidden=True)  # noqa: PTH207
        for folder in sorted((path / file).parent for file in files) or [path]:
            by_real_path[folder.resolve()] = RunFolder(folder)
    return list(by_real_path.values())


def _with_distinct_names(runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Runs that nothing else tells apart are told apart by their folders."""
    jobs_by_name: dict[str, dict[Path, Hashable]] = defaultdict(dict)
    for run in runs:
        jobs_by_name[run.name][run.path] = (run.config, run.split, run.setting)
    folder_of: dict[Path, str] = {}
    for jobs in jobs_by_name.values():
        folder_of |= telling_folders(jobs)
    return [
        replace(run, name=f"{run.name} [{one_line(folder_of[run.path])}]") if run.path in folder_of else run
        for run in runs
    ]


def _report_order(run: ScoredRun) -> tuple[int, int]:
    return POINT_CONFIGS.index(run.config), list(SETTINGS).index(run.setting)
