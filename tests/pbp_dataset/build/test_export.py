import shutil
import subprocess
import sys

import pytest
from support import SMALL, TINY_BUILD, python

from generation.recipe import Recipe
from generation.tracks.paper.rows import generate
from pbp_core.fingerprint import fingerprint
from pbp_core.support.errors import UserError
from pbp_core.tracks import PAPER
from pbp_dataset.build.workers import run_in_workers
from pbp_dataset.reader import DatasetReader

BUILD_IN_WORKERS = """
import os, sys
from pbp_cli.main import app
from pbp_dataset.build import export
export.MIN_RECORDINGS_FOR_WORKERS = 0
def build(*options):
    app(["build", *options], standalone_mode=False)
    print({"torch", "mujoco", "moderngl"} & set(sys.modules))
def die(*arguments):
    os.kill(os.getpid(), 9)
"""
JOBS = """
import os, time
def count(advance):
    advance(2)
    advance(3)
    return os.getpid()
def fail(advance):
    raise KeyError("no such thing")
def die(advance):
    os._exit(1)
def linger(advance):
    advance(1)
    time.sleep(3600)
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "worker_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("worker_jobs")
    del sys.modules["worker_jobs"]


def test_each_job_has_its_own_process_and_reports_its_progress(jobs):
    done = []
    assert len(set(run_in_workers([jobs.count, jobs.count], done.append))) == 2
    assert sorted(done) == [2, 2, 3, 3]


def test_a_jobs_error_is_raised_without_waiting_for_later_jobs(jobs):
    with pytest.raises(KeyError, match="no such thing"):
        list(run_in_workers([jobs.fail, jobs.linger, jobs.linger], print))


def test_a_worker_that_dies_is_reported(jobs):
    with pytest.raises(UserError, match="was stopped"):
        list(run_in_workers([jobs.die], print))


def test_workers_end_when_their_parent_is_killed(jobs, tmp_path):
    code = """
import os, worker_jobs
from pbp_dataset.build.workers import run_in_workers
list(run_in_workers([worker_jobs.linger], lambda done: os.kill(os.getpid(), 9)))
"""
    # The worker shares the parent's stderr, so reading that to its end waits for the worker too.
    killed = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, timeout=300)
    assert (killed.returncode, killed.stderr) == (-9, b"")


@pytest.mark.slow
def test_workers_give_the_same_rows_from_a_daemon_of_an_unguarded_script_without_heavy_libraries(small, tmp_path):
    script = f"""
import multiprocessing
print("started", flush=True)
options = {[*SMALL, "--households", "0", "--stays", "0"]}
daemon = multiprocessing.get_context("fork").Process(target=build, args=options, daemon=True)
daemon.start()
daemon.join()
"""
    (tmp_path / "script.py").write_text(BUILD_IN_WORKERS + script)
    code = "import runpy; runpy.run_path('script.py', run_name='__main__')"
    printed = python(code, cwd=tmp_path, PYTHONHASHSEED="12345").splitlines()
    assert (printed.count("started"), printed[-1]) == (1, "set()")
    theirs, ours = DatasetReader.open(tmp_path / "pbp").manifest, DatasetReader.open(small).manifest
    assert theirs.fingerprints == {config: ours.fingerprints[config] for config in PAPER.splits}
    assert theirs.former_fingerprints.items() <= ours.former_fingerprints.items()


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["write_config", "publish"])
def test_a_killed_build_leaves_the_previous_one_whole(tiny, tmp_path, moment):
    folder = shutil.copytree(tiny, tmp_path / "pbp")
    before = DatasetReader.open(folder).manifest
    code = f"{BUILD_IN_WORKERS}\nexport.{moment} = die\nbuild('--seed', '1', *{TINY_BUILD})"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -9
    after = DatasetReader.open(folder)
    assert after.manifest == before
    assert all((folder / path).exists() for path in before.paths)
    for config, of_splits in before.fingerprints.items():
        assert {split: fingerprint(after.rows(config, split)) for split in of_splits} == of_splits


@pytest.mark.slow
def test_the_builder_gives_the_stored_rows(tiny, tmp_path):
    from pbp_dataset.build.builder import Pbp

    stored = DatasetReader.open(tiny)
    benchmark = generate(stored.catalogue, Recipe.from_dict(stored.manifest.recipe), levels=["action"])
    builder = Pbp(benchmark, config_name="action", cache_dir=str(tmp_path))
    builder.download_and_prepare()
    assert builder.as_dataset("shot_5").to_list() == list(stored.rows("action", "shot_5"))
