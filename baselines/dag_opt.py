"""DAG-Opt: a NOTEARS model of how labels and actions depend on each other.

The paper does not say how actions become variables, or how a label is read out; both are our design.
"""

import io
from collections.abc import Sequence
from dataclasses import astuple
from itertools import combinations
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path
from pydantic import PositiveInt
from sklearn.feature_selection import chi2
from sklearn.preprocessing import MultiLabelBinarizer

from baselines.backends.command import main
from baselines.training import notears
from pbp_core import Observation
from pbp_core.support.files import write_bytes
from pbp_core.support.progress import progress
from pbp_core.world.steps import kind_of, parse_step
from pbp_eval.protocol.answering import Answer, Example, Learner


def traits_of(observation: Observation) -> set[str]:
    """What the query does, to what and where, and in which order it is done with its verbs."""
    assert observation.query
    steps = [step for step in map(parse_step, observation.query.actions or ()) if step and step.verb != "move to"]
    traits = {f"{step.verb} {step.qualifier or step.target * (step.verb == 'wait')}" for step in steps}
    traits |= {kind_of(step.target) for step in steps} | {f"{step.link} {kind_of(step.other)}" for step in steps}
    last_first = dict.fromkeys(step.verb for step in reversed(steps))
    return traits | {f"{earlier} < {later}" for later, earlier in combinations(last_first, 2)}


class DagOpt(Learner):
    settings = ("preference",)

    def __init__(self, traits: PositiveInt = 60, examples: PositiveInt = 4, iterations: PositiveInt = 60) -> None:
        """The graph has the labels and the `traits` most telling traits, and is fitted on `examples` of each label."""
        self.pbp_settings = {"traits": traits, "examples": examples, "iterations": iterations}

    def fit(self, examples: Sequence[Example], key: str) -> None:
        self.labels = list(examples[0].observation.choices or ())
        binariser = MultiLabelBinarizer()
        present = binariser.fit_transform(traits_of(example.observation) for example in examples)
        answers = np.array([self.labels.index(example.preference) for example in examples])
        distinct = np.unique(present, axis=1, return_index=True)[1]
        telling = distinct[np.argsort(-chi2(present[:, distinct], answers)[0], kind="stable")][
            : self.pbp_settings["traits"]
        ]
        self.traits = binariser.classes_[telling].tolist()
        each = (np.flatnonzero(answers == label)[: self.pbp_settings["examples"]] for label in range(len(self.labels)))
        kept = np.concatenate(list(each))
        data = np.hstack([np.eye(len(self.labels))[answers], present[:, telling]])[kept]
        self.mean, self.spread = data.mean(axis=0), data.std(axis=0) + 1e-3
        self.equations = self._learnt(
            (data - self.mean) / self.spread, cached_assets_path("pbp", "dag_opt") / f"{key}.npz"
        )

    def _learnt(self, data: notears.Array, path: Any) -> notears.Equations:
        if not path.exists():
            with progress("Learning the graph", notears.MAX_RHO_POWER) as advance:
                equations, file = notears.learn(data, self.pbp_settings["iterations"], advance), io.BytesIO()
            np.savez(file, *astuple(equations))
            write_bytes(path, file.getvalue())
        return notears.Equations(*np.load(path).values())

    def answer(self, observation: Observation) -> Answer:
        """The demonstrated label (with no demonstrations, any) under which the equations fit the query best."""
        candidates = sorted({shown.preference or "" for shown in observation.demonstrations}) or self.labels
        traits = traits_of(observation)
        rows = [
            [label == one for label in self.labels] + [trait in traits for trait in self.traits] for one in candidates
        ]
        errors = self.equations.errors((np.array(rows, float) - self.mean) / self.spread)
        return Answer(candidates[int((errors**2).sum(axis=1).argmin())])


if __name__ == "__main__":
    main("dag_opt")
