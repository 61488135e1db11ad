"""Time the symbolic half: building, scoring and starting up. Takes about seven minutes with --tenfold."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from pbp_dataset.reader import DatasetReader
from pbp_metric.parsing.replies import MAX_CHARACTERS
from pbp_metric.scoring import score

PBP = str(Path(sys.executable).with_name("pbp"))
AWKWARD = ["a, ", "wait 1\n", "[", "1. ", "*", "cook then ", "not iced tea ", " ", "`", "pick up a", "<think>", "x\n"]
AWKWARD += ["a) ", "a\t", ": 1. ", "<|a", "_", "> # a\nb\n", "- x\n", '["', "\\boxed{"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return round(time.perf_counter() - start, 2)


def command(*arguments: str) -> float:
    return seconds(lambda: subprocess.run([PBP, *arguments], check=True, capture_output=True))


def scoring_seconds(predictions: Sequence[object], references: Sequence[object]) -> float:
    """In CPU time, which other work on the machine changes least."""
    start = time.process_time()
    score(predictions, references)
    return round(time.process_time() - start, 2)


def slowest_reply(length: int) -> float:
    """Of replies in which a model loops on one awkward piece, read as a label and as a plan."""
    replies = ["a" + piece * ((length - 2) // len(piece)) + "a" for piece in AWKWARD]
    return max(scoring_seconds([reply], [reference]) for reply in replies for reference in ("iced tea", ["wait 1"]))


def measure_scoring(data: str) -> dict[str, float]:
    rows = list(islice(cycle(DatasetReader.open(data).rows("sequence", "train")), 5000))
    lists = [{"preference": row["preference"], "actions": row["actions"]} for row in rows]
    numbered = ["\n".join(f"{number}. {step}" for number, step in enumerate(row["actions"], 1)) for row in rows]
    chatty = [f"Here is the plan:\n\n{text}\n\nBoth chores are now done." for text in numbered]
    return {
        "score_5000_sequence_plans_seconds": scoring_seconds(lists, rows),
        "the_same_as_numbered_text_seconds": scoring_seconds([{"actions": text} for text in numbered], rows),
        "the_same_with_prose_around_seconds": scoring_seconds([{"actions": text} for text in chatty], rows),
        "slowest_reply_at_the_limit_seconds": slowest_reply(MAX_CHARACTERS),
        "slowest_megabyte_reply_seconds": slowest_reply(10**6),
    }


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
    found |= measure_scoring(f"{folder}/pbp")
    if tenfold:
        larger = command("build", "--recordings", "150000", "--test-points", "50000", "--data", f"{folder}/pbp")
        found["tenfold_build_ratio"] = round(larger / found["build_seconds"], 1)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="also build ten times the recordings and test points")
    parser.add_argument("--build-only", action="store_true", help="only time the default build")
    parser.add_argument("--scoring-only", metavar="DATA", help="build nothing, and time scoring on this dataset")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.scoring_only:
            found = measure_scoring(options.scoring_only)
        else:
            found = measure_build(f"{scratch}/pbp") if options.build_only else measure(scratch, options.tenfold)
    print(json.dumps(found, indent=2))
