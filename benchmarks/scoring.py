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
    "numbered": "{numbered}",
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


def measure_layouts(data: str | None) -> dict[str, float]:
    rows = [row for row in pbp_dataset.load("pool", "main", data=data) if row["level"] == "sequence"]
    found = {"lists_seconds": cold_seconds([{"actions": row["actions"]} for row in rows], rows)}
    for name, layout in LAYOUTS.items():
        replies = [{"actions": written(layout, number, row)} for number, row in enumerate(rows)]
        found[f"{name}_ratio"] = cold_seconds(replies, rows) / found["lists_seconds"]
    return found


def slowest_loop(length: int) -> float:
    """Reads each loop as a label and as a plan."""
    replies = ["a" + piece * ((length - 2) // len(piece)) + "a" for piece in LOOPS]
    return max(seconds([reply], [reference]) for reply in replies for reference in ("iced tea", ["wait 1"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a default build")
    found = measure_layouts(parser.parse_args().data)
    for length in (MAX_CHARACTERS // 4, MAX_CHARACTERS, 10 * MAX_CHARACTERS):
        found[f"slowest_loop_of_{length}_characters_seconds"] = slowest_loop(length)
    print(json.dumps({name: round(value, 2) for name, value in found.items()}, indent=2))
