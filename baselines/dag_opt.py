"""DAG-Opt: a NOTEARS model of how labels and actions depend on each other.

The paper does not say how actions become variables, or how a label is read out; both are our design.
"""

import io
from dataclasses import astuple
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path
from pydantic import PositiveInt
from sklearn.feature_selection import chi2
from sklearn.preprocessing import MultiLabelBinarizer

from baselines.training import notears
from pbp_cli import run_script
from pbp_core import Observation, kind_of, parse_step, progress, write_bytes
from pbp_eval import TrainSet


def traits_of(observation: Observation) -> set[str]:
    """What the query does, to what and where, and in which order it is done with its verbs."""
    assert observation.query
    parsed = map(parse_step, observation.query.actions or ())
    steps = [step for step in parsed if step and step.verb != "move to"]
    traits = set()
    for step in steps:
        seconds = step.target if step.verb == "wait" else ""
        traits.add(f"{step.verb} {step.qualifier or seconds}")
        traits.add(kind_of(step.target))
        traits.add(f"{step.link} {kind_of(step.other)}")
    verbs_latest_first = dict.fromkeys(step.verb for step in reversed(steps))
    return traits | {f"{earlier} < {later}" for later, earlier in combinations(verbs_latest_first, 2)}


class DagOpt:
    """A graph over the level's labels and the `traits` most telling traits of a recording. It does `preference`.

    Traits are verbs, kinds of thing, places, and orders of verbs. NOTEARS-MLP is fitted on `examples` of each label,
    with at most `iterations` steps for each inner solve. It answers with the demonstrated label, or without
    demonstrations any label, under which the learnt equations fit the query best. The paper specifies neither the
    variables nor the answer, so both are our design.
    """

    @staticmethod
    def pbp_supports(setting: str, has_labels: bool) -> bool:
        return setting == "preference"

    def __init__(self, traits: PositiveInt = 60, examples: PositiveInt = 4, iterations: PositiveInt = 60) -> None:
        self.pbp_settings = {"traits": traits, "examples": examples, "iterations": iterations}

    def fit(self, examples: TrainSet) -> None:
        self.labels = list(examples.choices or ())
        label_numbers = np.array([self.labels.index(example.preference) for example in examples])
        binariser = MultiLabelBinarizer()
        has_trait = binariser.fit_transform(traits_of(example.observation) for example in examples)
        telling = self._most_telling(has_trait, label_numbers)
        self.traits = binariser.classes_[telling].tolist()

        has_label = np.eye(len(self.labels))[label_numbers]
        data = np.hstack([has_label, has_trait[:, telling]])[self._first_of_each_label(label_numbers)]
        self.mean = data.mean(axis=0)
        self.spread = data.std(axis=0) + 1e-3
        key = "-".join(map(str, [examples.fingerprint, *self.pbp_settings.values()]))
        cache = cached_assets_path("pbp", "dag_opt") / f"{key}.npz"
        self.equations = self._learn(self._standardised(data), cache)

    def _most_telling(self, has_trait: Any, label_numbers: Any) -> Any:
        """The columns that say most about the label. Of equal columns, one is kept."""
        _, distinct = np.unique(has_trait, axis=1, return_index=True)
        dependence, _ = chi2(has_trait[:, distinct], label_numbers)
        best_first = distinct[np.argsort(-dependence, kind="stable")]
        return best_first[: self.pbp_settings["traits"]]

    def _first_of_each_label(self, label_numbers: Any) -> Any:
        by_label = (np.flatnonzero(label_numbers == number) for number in range(len(self.labels)))
        return np.concatenate([positions[: self.pbp_settings["examples"]] for positions in by_label])

    def _standardised(self, data: notears.Array) -> notears.Array:
        return np.asarray((data - self.mean) / self.spread)

    def _learn(self, data: notears.Array, cache: Path) -> notears.Equations:
        if not cache.exists():
            with progress("Learning the graph", notears.MAX_RHO_POWER) as advance:
                equations = notears.learn(data, self.pbp_settings["iterations"], advance)
            file = io.BytesIO()
            np.savez(file, *astuple(equations))
            write_bytes(cache, file.getvalue())
        return notears.Equations(*np.load(cache).values())

    def predict_preference(self, observation: Observation) -> str:
        """The demonstrated label (with no demonstrations, any) under which the equations fit the query best."""
        candidates = sorted({shown.preference or "" for shown in observation.demonstrations}) or self.labels
        traits = traits_of(observation)
        has_trait = [trait in traits for trait in self.traits]
        rows = [[label == candidate for label in self.labels] + has_trait for candidate in candidates]
        errors = self.equations.errors(self._standardised(np.array(rows, float)))
        best = int((errors**2).sum(axis=1).argmin())
        return candidates[best]


if __name__ == "__main__":
    run_script("dag_opt")
