"""Time the symbolic half: building and starting up. Takes about seven minutes with --tenfold."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

PBP = str(Path(sys.executable).with_name("pbp"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return round(time.perf_counter() - start, 2)


def command(*arguments: str) -> float:
    return seconds(lambda: subprocess.run([PBP, *arguments], check=True, capture_output=True))


def measure_build(data: str) -> dict[str, float]:
    """The memory is the peak of all its processes together, sampled ten times a second."""
    start, before, peak = time.perf_counter(), os.times(), 0
    build = psutil.Popen([PBP, "build", "--data", data], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in (build, *build.children())))
        time.sleep(0.1)
    if build.returncode:
        raise SystemExit("`pbp build` failed.")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return {
        "build_seconds": round(time.perf_counter() - start, 1),
        "build_cpu_seconds": round(cpu, 1),
        "build_megabytes": peak // 10**6,
    }


def measure(folder: str, tenfold: bool) -> dict[str, float]:
    found = {"help_seconds": min(command("--help") for _ in range(3))}
    found |= measure_build(f"{folder}/pbp")
    if tenfold:
        larger = command("build", "--recordings", "150000", "--test-points", "50000", "--data", f"{folder}/pbp")
        found["tenfold_build_ratio"] = round(larger / found["build_seconds"], 1)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="also build ten times the recordings and test points")
    parser.add_argument("--build-only", action="store_true", help="only time the default build")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = measure_build(f"{scratch}/pbp") if options.build_only else measure(scratch, options.tenfold)
    print(json.dumps(found, indent=2))
