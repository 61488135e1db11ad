"""Train the apprentice's two stages and its imitator without some homes, and score each in those and in the others."""

import argparse
import dataclasses
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pbp_dataset
import pbp_eval
import pbp_metric
from baselines.apprentice import Apprentice

LEFT_OUT = 20  # of the 50 homes


def without(homes: Sequence[str], rows: Sequence[Any]) -> list[Any]:
    """Returns the rows in other homes. A demonstration in one of `homes` gives way to another with its label."""
    rng, kept = random.Random(0), [row for row in rows if row["scene"] not in homes]
    spare = defaultdict(list)
    for shown in (shown for row in kept for shown in row["demonstrations"] if shown["scene"] not in homes):
        spare[shown["preference"]].append(shown)

    def familiar(row: Any) -> Any:
        shown = []
        for it in row["demonstrations"]:
            others = [other for other in spare[it["preference"]] if other["scene"] != row["scene"]]
            shown += [it] if it["scene"] not in homes else rng.sample(others, min(1, len(others)))
        return row | {"demonstrations": shown}

    return list(map(familiar, kept))


class Sheltered(Apprentice):
    """An apprentice that learns nothing in `homes`."""

    def __init__(self, homes: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self.homes = list(homes)

    def fit(self, examples: pbp_eval.TrainSet) -> None:
        fingerprint = f"{examples.fingerprint} without {self.homes}"
        rows = without(self.homes, examples._read_rows())
        super().fit(dataclasses.replace(examples, fingerprint=fingerprint, _read_rows=lambda: rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="option")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--out", type=Path, default=Path("runs/unfamiliar"))
    arguments = parser.parse_args()
    rows = pbp_dataset.load(arguments.config, "test").to_list()
    homes = random.Random(0).sample(sorted({row["scene"] for row in rows}), LEFT_OUT)
    groups = defaultdict(list)
    for row in rows:
        related = row["demonstrations"][row["related"].index(True)]
        groups[" and ".join("new" if it["scene"] in homes else "known" for it in (related, row))].append(row)
    for name, imitate in ("two stages", False), ("imitator", True):
        out = arguments.out / name.replace(" ", "-")
        agent = Sheltered(homes, imitate=imitate, dtype=arguments.dtype)
        pbp_eval.run(agent, config=arguments.config, setting="end-to-end", out=out)
        lines = map(json.loads, (out / "predictions.jsonl").read_text().splitlines())
        plans = {line["id"]: {"actions": line["actions"]} for line in lines}
        for group, own in sorted(groups.items()):
            scores = pbp_metric.load().compute(predictions=[plans[row["id"]] for row in own], references=own)
            low, high = scores["success_ci95"]
            print(f"{name}, demonstration and request in {group} homes: {len(own)} rows, ", end="")
            print(f"success {scores['success']:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
