"""The runs that a report or the viewer was given, read from their folders."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from glob import glob
from pathlib import Path

from pbp_core.support.errors import UserError
from pbp_core.tracks import POINT_CONFIGS, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import PLAYED, SETTINGS, AnswerProtocol
from pbp_eval.report.measures import merit
from pbp_eval.report.naming import agent_name, distinguishing_folders, one_line, short_names, without_folders
from pbp_eval.report.notices import notices
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.inference import Inference
from pbp_eval.runs.record import RunRecord
from pbp_eval.runs.scoring import repeated
from pbp_eval.runs.statement import StatedRun, statement
from pbp_eval.tracks import eval_track
from pbp_metric.inputs import key_of


class RunCollection:
    """Finished runs on one dataset, and the reference agents' runs on the very same rows. It only ever reads.

    `unfinished` has the folders of the runs that were left out, and `notices` names them too.
    Runs may also be on `other_builds`, to be averaged over their seeds.
    """

    def __init__(self, paths: Sequence[Path], dataset: DatasetReader, *other_builds: DatasetReader) -> None:
        self.dataset = dataset
        self._builds = (dataset, *other_builds)
        self._rows = cache(lambda build, config, split: list(build.rows(config, split)))
        self._reference_runs: dict[tuple[object, ...], ScoredRun] = {}
        # An agent may work things out once, for all rows.
        self._reference_agent = cache(
            lambda build, track, name: eval_track(track).reference_agents[name](build.catalogue)
        )
        folders = run_folders(paths)
        self.unfinished = [folder.path for folder in folders if folder.record() and not folder.finished]
        finished = [folder for folder in folders if folder.path not in self.unfinished]
        # With nothing else to show, the first unfinished run is refused by name.
        runs = [self._read(folder) for folder in finished or folders]
        records = {folder.path: folder.require_record() for folder in finished}
        names = short_names(records)
        runs = [replace(run, short_name=names[run.path]) for run in runs]
        unnamed = {path for path, record in records.items() if record.scored_file and not record.agent_named}
        self.runs = sorted(_with_distinct_names(runs, unnamed), key=_report_order)
        self.notices = notices(finished, self.unfinished, self.runs)
        self._records = records

    @property
    def statement(self) -> str:
        """The sentence for a paper."""
        return statement(
            [
                StatedRun(run.name, self._records[run.path], run.dataset, len(run.rows), run.split_size)
                for run in self.runs
            ]
        )

    def reference_runs(self, agent: str, runs: Iterable[ScoredRun]) -> list[ScoredRun]:
        """A reference agent's runs on the same rows and settings as `runs`. Empty if their track lacks it."""
        return [self._reference_run(agent, run) for run in runs if agent in eval_track(run.track).reference_agents]

    def floor(self, run: ScoredRun, measure: str) -> ScoredRun:
        """Returns the run of the floor that does best by `measure` on the rows of `run`."""
        return max(self.floors(run), key=lambda floor: merit(measure, floor.scores[measure]))

    def floors(self, run: ScoredRun) -> list[ScoredRun]:
        """Returns the runs of all its track's floors on the rows of `run`."""
        return [self._reference_run(agent, run) for agent in run.eval_track.floors]

    def ceilings(self, runs: Iterable[ScoredRun]) -> list[ScoredRun]:
        """Returns the ceiling's run on the rows of each of `runs` whose track has a ceiling."""
        return [self._reference_run(run.eval_track.ceiling, run) for run in runs if run.eval_track.ceiling]

    def _reference_run(self, agent: str, like: ScoredRun) -> ScoredRun:
        # Where the run could ask, so can the reference. Anywhere else, its whole plan gives the same steps sooner.
        asks = agent in like.eval_track.askers.get(like.split, ()) and like.protocol in PLAYED
        key = (agent, asks, like.dataset, like.split, like.setting, like.row_ids)
        if key not in self._reference_runs:
            self._reference_runs[key] = self._run_reference_agent(agent, like, asks)
        return self._reference_runs[key]

    def _run_reference_agent(self, agent: str, like: ScoredRun, interactive: bool) -> ScoredRun:
        examiner = Examiner(like.dataset.catalogue, like.config, like.setting, interactive=interactive)
        inference = Inference(
            self._reference_agent(like.dataset, like.track, agent), examiner, recordings=like.dataset.recording
        )
        inference.ask(like.rows)
        predictions = [inference.predictions[row_id] for row_id in like.row_ids]
        name = f"{agent} (reference)"
        protocol = AnswerProtocol.INTERACTIVE if interactive else AnswerProtocol.FREE
        named = replace(like, own_name=name, short_name="", folder_label="", agent=agent)
        return replace(named, protocol=protocol, saved_predictions=predictions)

    def _read(self, folder: RunFolder) -> ScoredRun:
        folder.scores()  # refuses a folder that holds no finished run
        record = folder.require_record()
        config = record.config
        dataset = self._build_of(folder, record)
        split = track_of(config).split_aliases.get(record.split, record.split)
        all_rows = self._rows(dataset, config, split)
        rows = sample(all_rows, record.limit)
        samples = repeated(rows, record.repeats)
        saved = folder.predictions(samples)
        if len(saved) != len(samples):
            raise UserError(f"The predictions in {folder.path} are not those of its run. Run it again in a new folder.")
        return ScoredRun(
            path=folder.path,
            own_name=agent_name(record),
            agent=record.agent,
            config=config,
            split=split,
            setting=record.setting,
            protocol=record.protocol,
            modality=record.stated_modality,
            dataset=dataset,
            split_size=len(all_rows),
            rows=rows,
            saved_predictions=[saved[key_of(sample)] for sample in samples],
            examiner=Examiner(dataset.catalogue, config, record.setting),
        )

    def _build_of(self, folder: RunFolder, record: RunRecord) -> DatasetReader:
        for build in self._builds:
            if build.has_rows(record.config, record.split, record.fingerprint):
                return build
        known = ", ".join(dict.fromkeys(build.name for build in self._builds))
        raise UserError(
            f"{folder.path} was run on another dataset (then at {record.data}) than {known}. Name its dataset "
            "with --data. Only `pbp report --average-seeds` takes runs on several."
        )


def run_folders(paths: Iterable[Path]) -> list[RunFolder]:
    """Every run under `paths`, at any depth, once each. A path without any stays in, to be refused by name."""
    by_real_path = {}
    for path in paths:
        # `Path.glob` would pass over runs behind a link.
        files = glob("**/run.json", root_dir=path, recursive=True, include_hidden=True)  # noqa: PTH207
        for folder in sorted((path / file).parent for file in files) or [path]:
            by_real_path[folder.resolve()] = RunFolder(folder)
    return list(by_real_path.values())


def _with_distinct_names(runs: Sequence[ScoredRun], unnamed_files: set[Path]) -> list[ScoredRun]:
    """Runs that nothing else tells apart are told apart by their folders."""
    jobs_by_name: dict[str, dict[Path, Hashable]] = defaultdict(dict)
    for run in runs:
        # Files of one name may hold different models' answers, so they count as repeats and are never joined.
        job = None if run.path in unnamed_files else (run.seed, run.config, run.split, run.setting)
        jobs_by_name[run.name][run.path] = job
    folder_of: dict[Path, str] = {}
    for jobs in jobs_by_name.values():
        folders = distinguishing_folders(jobs)
        words = without_folders(folders.values())
        folder_of |= {path: words[folder] for path, folder in folders.items()}
    return [replace(run, folder_label=one_line(folder_of[run.path])) if run.path in folder_of else run for run in runs]


def _report_order(run: ScoredRun) -> tuple[int, int, int]:
    splits = run.track.splits[run.config]
    return POINT_CONFIGS.index(run.config), list(SETTINGS).index(run.setting), splits.index(run.split)
