"""Time scoring, in CPU time: 5,000 plans in several layouts, and the replies that are slowest to read."""

import argparse
import json
import multiprocessing
import time
from collections.abc import Sequence
from typing import Any

import pbp_dataset
from pbp_metric.parsing.replies import MAX_CHARACTERS
from pbp_metric.scoring import score

LAYOUTS = {
    "with_prose": "You asked: {instruction} (request {n}).\n\nGoing by the demonstrations, this user likes to"
    " {preference}. Here is the plan:\n\n{numbered}\n\nAll chores are now done. Let me know what to change.",
    "in_answer_tags": "<think>They asked: {instruction}</think>This user likes to {preference}.\n"
    "<answer>\n{numbered}\n</answer>",
}
# A model that loops writes one of these again and again.
LOOPS = ["a, ", "wait 1\n", "[", "1. ", "*", "cook then ", "not iced tea ", " ", "`", "pick up a", "<think>", "x\n"]
LOOPS += ["a) ", "a\t", ": 1. ", "<|a", "_", "> # a\nb\n", "- x\n", '["', "\\boxed{", "iced tea, ", "the robot ", "a|"]
LOOPS += ["<answer>a", "<action>a", "**a**\n", "so i will ", "move to a_1 (", "move to a_1. ", "plan:\nopen a_1\n"]


def seconds(predictions: Sequence[Any], references: Sequence[Any]) -> float:
    start = time.process_time()
    score(predictions, references)
    return time.process_time() - start


def cold_seconds(predictions: Sequence[Any], references: Sequence[Any]) -> float:
    """Scores in a process of its own, so that no layout gains from what another has cached."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(seconds, (predictions, references))


def written(layout: str, number: int, row: dict[str, Any]) -> str:
    numbered = "\n".join(f"{index}. {step}" for index, step in enumerate(row["actions"], 1))
    return layout.format(n=number, numbered=numbered, **row)


def measure_layouts(data: str | None, rounds: int) -> dict[str, float]:
    """Takes each layout's best time. The layouts take turns, so that other work on the machine slows them alike."""
    rows = [row for row in pbp_dataset.load("pool", "main", data=data) if row["level"] == "sequence"]
    plans = {"lists": [row["actions"] for row in rows]}
    plans |= {name: [written(layout, n, row) for n, row in enumerate(rows)] for name, layout in LAYOUTS.items()}
    best = dict.fromkeys(plans, float("inf"))
    for name in [*plans] * rounds:
        best[name] = min(best[name], cold_seconds([{"actions": plan} for plan in plans[name]], rows))
    return {"lists_seconds": best["lists"]} | {f"{name}_ratio": best[name] / best["lists"] for name in LAYOUTS}


def slowest_loop(length: int) -> float:
    """Reads each loop as a label and as a plan."""
    replies = ["a" + piece * ((length - 2) // len(piece)) + "a" for piece in LOOPS]
    return max(seconds([reply], [reference]) for reply in replies for reference in ("iced tea", ["wait 1"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a default build")
    parser.add_argument("--rounds", type=int, default=3, help="how often each layout is timed")
    options = parser.parse_args()
    found = measure_layouts(options.data, options.rounds)
    for length in (MAX_CHARACTERS // 4, MAX_CHARACTERS):
        found[f"slowest_loop_of_{length}_characters_seconds"] = slowest_loop(length)
    print(json.dumps({name: round(value, 2) for name, value in found.items()}, indent=2))
