"""Rendering as a Slurm job array."""

import io
import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from generation.rendering.job import RenderJob
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_text
from pbp_core.support.layout import WORKSHOP
from pbp_dataset.videos.batch import render_all
from pbp_dataset.videos.shards import shards

JOB_NAME = "pbp-render"


@dataclass(frozen=True)
class Allocation:
    """What each task of the array asks for. `memory` is in GB; `more` are other options of sbatch, as NAME=VALUE."""

    partition: str | None
    minutes: int
    cpus: int
    memory: int | None
    gpus: int | None
    more: Sequence[str]

    def options(self) -> dict[str, str | bool]:
        found = [re.fullmatch(r"(?:--)?([a-z][a-z-]*)(?:=(.+))?", text) for text in self.more]
        # A line break would end sbatch's comment line, and what follows would run.
        if not all(found) or not all(text.isprintable() for text in (*self.more, self.partition or "")):
            raise UserError("--sbatch takes NAME=VALUE, such as account=lab, and --partition a name; each on one line.")
        return {option[1].replace("-", "_"): option[2] or True for option in found if option}


@dataclass(frozen=True)
class Submission:
    """Counts of recordings."""

    done: int
    queued: int
    submitted: int
    jobs: Sequence[str]
    logs: Path


def submit(
    order: RenderJob, rows: Sequence[Row], tasks: int, allocation: Allocation, workers: int | None
) -> Submission:
    """Submit what is neither rendered nor in a task that is still waiting or running."""
    order.require_valid()
    if missing := [name for name in ("sbatch", "squeue", "srun") if not shutil.which(name)]:
        raise UserError(
            f"--slurm needs {missing[0]}. Run this on a login node, or use --shard I/N with your own queue."
        )
    folder = order.root / WORKSHOP / "slurm"
    with FileLock(folder / "lock"):
        # The queue is read first: a task that ends in between has then left its files.
        claimed = _claimed(order, folder)
        undone = [row for row in rows if not order.is_done(row)]
        todo = [row for row in undone if row["id"] not in claimed]
        parts = [part for part in shards(todo, tasks) if part]
        workers = workers or order.workers_for(allocation.cpus)
        jobs = _start(order, parts, folder, allocation, workers) if parts else []
        if jobs:
            claims = {job: [row["id"] for row in part] for job, part in zip(jobs, parts, strict=True)}
            record = {"backend": order.backend, "fps": order.fps, "views": list(order.views), "tasks": claims}
            write_text(folder / f"{jobs[0]}.json", json.dumps(record))
    return Submission(len(rows) - len(undone), len(undone) - len(todo), len(todo), jobs, folder)


def _claimed(order: RenderJob, folder: Path) -> set[str]:
    listing = ["squeue", "--noheader", "--all", "--array", f"--name={JOB_NAME}", "--format=%i"]
    queue = subprocess.run(listing, capture_output=True, text=True)
    if queue.returncode:
        raise UserError(f"Slurm does not answer ({_last_line(queue.stderr)}). Try again when `squeue` works.")
    live, claimed = set(queue.stdout.split()), set[str]()
    for path in folder.glob("*.json"):
        record = json.loads(path.read_bytes())
        if not live & record["tasks"].keys():
            path.unlink()  # Slurm uses job ids again
        elif (record["backend"], record["fps"]) == (order.backend, order.fps) and {*order.views} <= {*record["views"]}:
            claimed.update(name for job in live for name in record["tasks"].get(job, ()))
    return claimed


def _start(
    order: RenderJob, parts: Sequence[Sequence[Row]], folder: Path, asked: Allocation, workers: int
) -> list[str]:
    import submitit
    from submitit.core.utils import FailedJobError, FailedSubmissionError

    executor = submitit.SlurmExecutor(folder)
    executor.update_parameters(
        partition=asked.partition,
        time=asked.minutes,
        cpus_per_task=asked.cpus,
        mem=asked.memory and f"{asked.memory}G",
        gpus_per_node=asked.gpus,
        stderr_to_stdout=True,
        additional_parameters={**asked.options(), "job_name": JOB_NAME},
    )
    try:
        with redirect_stderr(io.StringIO()):  # submitit would echo what the message below says
            return [job.job_id for job in executor.map_array(_task, [(order, part, workers) for part in parts])]
    except (FailedJobError, FailedSubmissionError) as error:
        raise UserError(
            f"Slurm refused the job ({_last_line(str(error))}). Check the options against `sinfo`."
        ) from None


def _task(work: tuple[RenderJob, Sequence[Row], int]) -> None:
    failures = 0
    for recording_id, cause in render_all(*work):
        print(f"FAILED {recording_id}: {cause}", flush=True)
        failures += 1
    if failures:
        raise UserError(f"{failures} recordings failed.")


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
