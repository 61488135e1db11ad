"""Against a real Slurm of one node, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest
from sudden_death import python_path_that_kills
from support import free_port, pbp, process, refusal, until

from pbp_dataset.reader import DatasetReader

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=night Nodes={host} State=DOWN
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """Its partition is down, so jobs wait until a test brings it up."""
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().partition(".")[0]
    ports = free_port(), free_port()
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(folder=folder, host=host, ports=ports, user=getpass.getuser())
    )
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        patch.setenv("PATH", "/usr/sbin", prepend=os.pathsep)
        daemons = [subprocess.Popen([name, "-D"], stdout=log, stderr=log) for name in ("slurmctld", "slurmd")]
        try:
            time.sleep(0.5)
            until(lambda: subprocess.run(["sinfo", "-ho", "%t"], capture_output=True).stdout == b"idle\n")
            yield
        finally:
            subprocess.run(["scancel", "--name=pbp-render"], check=False)
            for daemon in daemons:
                daemon.kill()
                daemon.wait()


def queue(*options):
    return process("squeue", "--noheader", "--array", "--format=%i", *options).split()


def test_a_second_call_submits_only_what_a_killed_task_left(slurm, small, short, tmp_path, monkeypatch):
    own = shutil.copytree(small, tmp_path / "my data")
    ids = [row["id"] for row in short]
    submit = ["render", *ids, "--views", "map", "--slurm", "--jobs", 2, "--partition", "night", "--data", own]
    with monkeypatch.context() as patch:  # tasks inherit the environment in which they were submitted
        patch.setenv("PYTHONPATH", python_path_that_kills(tmp_path / "deadly", f"{ids[0]}.map.mp4"))
        first = pbp(*submit, "--time", 9, "--sbatch", "comment=a b")
    assert "0 rendered, 0 already in the queue, 4 submitted" in first.stdout
    assert process("squeue", "--noheader", "--array", "--format=%P %l %k").splitlines() == ["night 9:00 a b"] * 2
    assert "0 rendered, 4 already in the queue, 0 submitted" in pbp(*submit).stdout

    process("scontrol", "update", "PartitionName=night", "State=UP")
    until(lambda: not queue())
    early = {path: path.stat().st_mtime_ns for path in own.glob("videos/**/*.mp4")}
    assert 0 < len(early) < 4

    assert f"{len(early)} rendered, 0 already in the queue, {4 - len(early)} submitted" in pbp(*submit).stdout
    until(lambda: not queue())
    assert "4 rendered, 0 already in the queue, 0 submitted" in pbp(*submit).stdout
    assert all(path.stat().st_mtime_ns == written for path, written in early.items())
    result = pbp("verify", "--no-rules", "--data", own)
    assert (result.exit_code, "4 sound" in result.stdout) == (0, True)


def test_mistakes(slurm, small, tmp_path, monkeypatch):
    submit = ["render", "--limit", 2, "--slurm", "--data", shutil.copytree(small, tmp_path / "pbp")]
    assert "Slurm refused the job" in refusal(*submit, "--partition", "day")
    assert "on one line" in refusal(*submit, "--partition", "night\ndate")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "--slurm needs sbatch" in refusal(*submit)


def test_tasks_fill_one_config_of_frames(slurm, small, short, tmp_path):
    own = shutil.copytree(small, tmp_path / "pbp")
    submit = ["render", *(row["id"] for row in short[:2]), "--frames", 2, "--size", 32, "--slurm", "--jobs", 2]
    submit += ["--partition", "night", "--data", own]
    process("scontrol", "update", "PartitionName=night", "State=DOWN")
    assert "2 submitted" in pbp(*submit).stdout
    assert "2 already in the queue" in pbp(*submit).stdout
    process("scontrol", "update", "PartitionName=night", "State=UP")
    until(lambda: not queue())
    assert DatasetReader.open(own).manifest.frames.recordings == 2
    assert "2 rendered" in pbp(*submit).stdout
