"""Rendering as a Slurm job array."""

import io
import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_text
from pbp_core.support.layout import SCRATCH
from pbp_dataset.videos.batch import BatchSpec, render_all
from pbp_dataset.videos.shards import shards

JOB_NAME = "pbp-render"


@dataclass(frozen=True)
class Allocation:
    """What each task of the array asks Slurm for."""

    partition: str | None
    minutes: int
    cpus: int
    memory_gb: int | None
    gpus: int | None
    # Other options of sbatch, each as NAME=VALUE or NAME.
    other_options: Sequence[str]

    def sbatch_parameters(self) -> dict[str, str | bool]:
        mistake = "--sbatch takes NAME=VALUE, such as account=lab, and --partition a name; each on one line."
        # A line break would end sbatch's comment line, and what follows would run.
        if not all(text.isprintable() for text in (*self.other_options, self.partition or "")):
            raise UserError(mistake)
        parameters: dict[str, str | bool] = {}
        for text in self.other_options:
            option = re.fullmatch(r"(?:--)?(?P<name>[a-z][a-z-]*)(?:=(?P<value>.+))?", text)
            if not option:
                raise UserError(mistake)
            parameters[option["name"].replace("-", "_")] = option["value"] or True
        return parameters


@dataclass(frozen=True)
class Submission:
    """The outcome of `submit`: how many recordings were in which state, and the tasks that it started."""

    done: int
    queued: int
    submitted: int
    task_ids: Sequence[str]
    logs: Path


def submit(spec: BatchSpec, rows: Sequence[Row], tasks: int, allocation: Allocation, workers: int | None) -> Submission:
    """Submit what is neither rendered nor in a task that is still waiting or running."""
    spec.require_valid()
    if missing := [name for name in ("sbatch", "squeue", "srun") if not shutil.which(name)]:
        raise UserError(
            f"--slurm needs {missing[0]}. Run this on a login node, or use --shard I/N with your own queue."
        )
    folder = spec.root / SCRATCH / "slurm"
    with FileLock(folder / "lock"):
        # The queue is read first: a task that ends in between has then left its files.
        queued = _queued_recordings(spec, folder)
        unfinished = spec.unfinished(rows)
        todo = [row for row in unfinished if row["id"] not in queued]
        parts = [part for part in shards(todo, tasks) if part]
        task_ids = []
        if parts:
            task_ids = _submit_array(
                spec, parts, folder, allocation, workers or spec.renderer.workers_for(allocation.cpus)
            )
            _record_tasks(spec, task_ids, parts, folder)
    if not unfinished:  # the last task may have been killed before it got so far
        spec.finish()
    return Submission(
        done=len(rows) - len(unfinished),
        queued=len(unfinished) - len(todo),
        submitted=len(todo),
        task_ids=task_ids,
        logs=folder,
    )


def _record_tasks(spec: BatchSpec, task_ids: Sequence[str], parts: Sequence[Sequence[Row]], folder: Path) -> None:
    """So that a later call knows which recordings are in the queue."""
    recordings_of_task = {task: [row["id"] for row in part] for task, part in zip(task_ids, parts, strict=True)}
    record = {"outputs": spec.outputs, "tasks": recordings_of_task}
    write_text(folder / f"{task_ids[0]}.json", json.dumps(record))


def _queued_recordings(spec: BatchSpec, folder: Path) -> set[str]:
    """The ids of those that a waiting or running task will render as `spec` asks."""
    tasks_in_queue = _tasks_in_queue()
    queued: set[str] = set()
    for path in folder.glob("*.json"):
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            raise UserError(f"{path} is damaged. Delete it once `squeue` shows no job named {JOB_NAME}.") from None
        live_tasks = tasks_in_queue & record["tasks"].keys()
        if not live_tasks:
            path.unlink()  # Slurm uses job ids again
        elif set(spec.outputs) <= set(record.get("outputs", [])):
            for task in live_tasks:
                queued.update(record["tasks"][task])
    return queued


def _tasks_in_queue() -> set[str]:
    command = ["squeue", "--noheader", "--all", "--array", f"--name={JOB_NAME}", "--format=%i"]
    queue = subprocess.run(command, capture_output=True, text=True)
    if queue.returncode:
        raise UserError(f"Slurm does not answer ({_last_line(queue.stderr)}). Try again when `squeue` works.")
    return set(queue.stdout.split())


def _submit_array(
    spec: BatchSpec, parts: Sequence[Sequence[Row]], folder: Path, allocation: Allocation, workers: int
) -> list[str]:
    import submitit
    from submitit.core.utils import FailedJobError, FailedSubmissionError

    executor = submitit.SlurmExecutor(folder)
    executor.update_parameters(
        partition=allocation.partition,
        time=allocation.minutes,
        cpus_per_task=allocation.cpus,
        mem=f"{allocation.memory_gb}G" if allocation.memory_gb else None,
        gpus_per_node=allocation.gpus,
        stderr_to_stdout=True,
        additional_parameters={**allocation.sbatch_parameters(), "job_name": JOB_NAME},
    )
    try:
        with redirect_stderr(io.StringIO()):  # submitit would echo what the message below says
            tasks = executor.map_array(partial(_run_task, spec, workers=workers), parts)
    except (FailedJobError, FailedSubmissionError) as error:
        raise UserError(
            f"Slurm refused the job ({_last_line(str(error))}). Check the options against `sinfo`."
        ) from None
    return [task.job_id for task in tasks]


def _run_task(spec: BatchSpec, rows: Sequence[Row], workers: int) -> None:
    failures = 0
    for recording_id, cause in render_all(spec, rows, workers):
        print(f"FAILED {recording_id}: {cause}", flush=True)
        failures += 1
    if failures:
        raise UserError(f"{failures} recordings failed.")


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
