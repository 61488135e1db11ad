"""Running an agent over a split, and scoring it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from generation.rendering.job import provenance
from pbp_core.support.errors import UserError
from pbp_core.support.media import BACKEND, FPS, require_options
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.protocol.answering import Example, Learner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS, Observer, Row, require_job
from pbp_eval.runs.agents import find_agent
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.footage import RunFootage
from pbp_eval.runs.ranks import current_ranks
from pbp_eval.runs.stages import Stages
from pbp_metric.parsing.labels import LabelReader
from pbp_metric.scoring import score

# These change how fast answers come, not what they are, so a run may be resumed with others.
PACE = ("batch_size", "concurrency", "retries", "workers")


class Runner:
    """One agent, loaded once, for any number of runs on one dataset."""

    def __init__(
        self, agent: str, model: str | None, options: Sequence[str], data: str, backend: str = BACKEND
    ) -> None:
        require_options([], backend, FPS)
        self.data, self.dataset = data, DatasetReader.open(data)
        self.pixels = Pixels(self.dataset, backend)
        self.agent_class, self.model = find_agent(agent), model
        self.options = self.agent_class.read_options(options)

    @cached_property
    def agent(self) -> Any:
        return self.agent_class.make(self.model, self.options, self.dataset.catalogue)

    def run(self, config: str, split: str, setting_name: str, limit: int | None, out: Path) -> dict[str, Any] | None:
        """Answer what `out` does not yet hold. The first process returns the scores."""
        require_job(self.dataset, config, split, setting_name)
        setting, folder, catalogue = SETTINGS[setting_name], RunFolder(out), self.dataset.catalogue
        if refusal := self.agent_class.refusal(setting_name, config):
            raise UserError(refusal)
        rows = sample(list(self.dataset.rows(config, split)), limit)
        ranks = current_ranks()
        described = self._described(folder, {"config": config, "split": split, "setting": setting_name, "limit": limit})
        modality = getattr(self.agent, "modality", "text")
        observer = Observer.of(catalogue, config, modality, partial(RunFootage, self.pixels, folder))
        if ranks.index == 0:
            folder.begin(described, self.agent_class.source)
        ranks.wait_for_all()

        if isinstance(self.agent, Learner) and not folder.finished:
            self._teach(described, observer, rows[0])
        with folder.journal() as note:
            stages = Stages(
                self.agent, setting, observer, LabelReader(catalogue.preferences), folder.predictions(), note
            )
            stages.answer(rows[ranks.index :: ranks.count])
        ranks.wait_for_all()
        if ranks.index:
            return None

        done = folder.predictions()
        predictions = [done.get(row["id"], {}) for row in rows]
        if missing := sum(not prediction.keys() >= set(setting.answers) for prediction in predictions):
            cause = stages.last_failure or "in another process"
            raise UserError(f"Calls failed ({cause}), so {missing} of {len(rows)} rows lack an answer. Run this again.")
        scores = score(predictions, rows, catalogue.preferences)
        folder.finish(predictions, scores)
        return scores

    def _described(self, folder: RunFolder, job: dict[str, Any]) -> dict[str, Any]:
        options = {name: value for name, value in self.options.items() if name not in PACE}
        described = {"agent": self.agent_class.name, "model": self.model, "options": to_jsonable_python(options), **job}
        described["fingerprint"] = self.dataset.manifest.fingerprints[job["config"]]
        folder.require_same(described)  # before a model is loaded
        described["agent_settings"] = to_jsonable_python(getattr(self.agent, "pbp_settings", {}))
        if getattr(self.agent, "modality", "text") == "video" or "render" in (folder.description() or {}):
            described["render"] = provenance(self.pixels.backend, FPS)
        folder.require_same(described)
        return described | {"data": self.data, "recipe": self.dataset.manifest.recipe, "pbp_version": version("pbp")}

    def _teach(self, run: dict[str, Any], observer: Observer, like: Row) -> None:
        """Training rows have three demonstrations; for fewer shots, the related ones are kept first."""
        setting, shots = SETTINGS[run["setting"]], len(like["demonstrations"])
        examples = []
        for row in self.dataset.rows(run["config"], "train"):
            kept = sorted(sorted(range(len(row["related"])), key=lambda index: not row["related"][index])[:shots])
            shown = row | {"demonstrations": [row["demonstrations"][index] for index in kept]}
            observation = observer.for_plan(shown, None) if setting.plans else observer.for_label(shown, setting)
            examples.append(Example(observation, row["preference"], row["actions"]))
        lesson = [
            run.get(key) for key in ("agent", "agent_settings", "fingerprint", "setting", "render", "pbp_version")
        ]
        shown_at_most = len(examples[0].observation.demonstrations)
        self.agent.fit(examples, hashlib.sha256(repr([*lesson, shown_at_most]).encode()).hexdigest()[:16])
