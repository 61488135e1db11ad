"""Time the symbolic half: building, scoring and starting up. Takes about seven minutes with --tenfold."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from pbp_dataset.reader import DatasetReader
from pbp_metric.parsing.replies import MAX_CHARACTERS
from pbp_metric.scoring import score

PBP = str(Path(sys.executable).with_name("pbp"))
AWKWARD = ["a, ", "wait 1\n", "[", "1. ", "*", "cook then ", "not iced tea ", " ", "`", "pick up a", "<think>", "x\n"]
AWKWARD += ["a) ", "a\t", ": 1. ", "<|a"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return round(time.perf_counter() - start, 2)


def command(*arguments: str) -> float:
    return seconds(lambda: subprocess.run([PBP, *arguments], check=True, capture_output=True))


def slowest_reply(length: int) -> float:
    def scored(reply: str, reference: object) -> None:
        try:
            score([reply], [reference])
        except ValueError:
            assert len(reply) > MAX_CHARACTERS

    replies = ["a" + piece * ((length - 2) // len(piece)) + "a" for piece in AWKWARD]
    return max(seconds(lambda r=r, x=x: scored(r, x)) for r in replies for x in ("iced tea", ["wait 1"]))


def measure(folder: str, tenfold: bool) -> dict[str, float]:
    found = {"help_seconds": min(command("--help") for _ in range(3))}
    found["build_seconds"] = command("build", "--data", f"{folder}/pbp")
    found["build_megabytes"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    rows = list(islice(cycle(DatasetReader.open(f"{folder}/pbp").rows("sequence", "train")), 5000))
    found["score_5000_sequence_plans_seconds"] = seconds(lambda: score(rows, rows))
    texts = [{"actions": "\n".join(f"{n}. {step}" for n, step in enumerate(row["actions"], 1))} for row in rows]
    found["the_same_as_numbered_text_seconds"] = seconds(lambda: score(texts, rows))
    found["slowest_reply_at_the_limit_seconds"] = slowest_reply(MAX_CHARACTERS)
    found["slowest_megabyte_reply_seconds"] = slowest_reply(10**6)
    if tenfold:
        larger = command("build", "--recordings", "150000", "--test-points", "50000", "--data", f"{folder}/pbp")
        found["tenfold_build_ratio"] = round(larger / found["build_seconds"], 1)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="also build ten times the recordings and test points")
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(scratch, parser.parse_args().tenfold), indent=2))
