"""Running an agent over a split, and scoring it."""

from collections.abc import Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from generation.rendering.job import provenance
from pbp_core.support.errors import UserError
from pbp_core.support.media import EMBEDDED, FPS, require_options
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.protocol.answering import Learner
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import require_job
from pbp_eval.runs.agents import AgentClass, modality_of
from pbp_eval.runs.asking import Interview
from pbp_eval.runs.folder import RunFolder
from pbp_eval.runs.footage import RunFootage
from pbp_eval.runs.ranks import current_ranks
from pbp_eval.runs.teaching import teach
from pbp_metric.scoring import score

# These options change how fast answers come, not what they are, so a run may be resumed with others.
SPEED_OPTIONS = ("batch_size", "concurrency", "retries", "workers")


class Job(NamedTuple):
    """What one run asks: which rows, and in which setting."""

    config: str
    split: str
    setting: str
    limit: int | None = None


class Runner:
    """One agent, loaded once, for any number of runs on one dataset."""

    def __init__(
        self, agent_class: AgentClass, model: str | None, options: Sequence[str], data: str, backend: str = EMBEDDED
    ) -> None:
        require_options([], backend, FPS)
        self.data, self.dataset = data, DatasetReader.open(data)
        self.pixels = Pixels(self.dataset, backend)
        self.agent_class, self.model = agent_class, model
        self.options = agent_class.read_options(options)

    @cached_property
    def agent(self) -> Any:
        return self.agent_class.make(self.model, self.options, self.dataset.catalogue)

    def run(self, job: Job, out: Path) -> dict[str, Any] | None:
        """Answer what `out` does not yet hold. The first process returns the scores."""
        require_job(self.dataset, job.config, job.split, job.setting)
        if refusal := self.agent_class.refusal(track_of(job.config), job.setting):
            raise UserError(refusal)
        folder, ranks = RunFolder(out), current_ranks()
        rows = sample(list(self.dataset.rows(job.config, job.split)), job.limit)
        description = self._describe(folder, job)
        footage = partial(RunFootage, self.pixels, folder)
        examiner = Examiner(self.dataset.catalogue, job.config, job.setting, modality_of(self.agent), footage)
        if ranks.is_first:
            folder.begin(description, self.agent_class.source)
        ranks.wait_for_all()

        if isinstance(self.agent, Learner) and not folder.finished:
            shots = len(rows[0]["demonstrations"])
            teach(self.agent, examiner, self.dataset.rows(job.config, "train"), shots, description)
        with folder.journal() as save:
            interview = Interview(self.agent, examiner, folder.predictions(), save)
            interview.ask(rows[ranks.index :: ranks.count])
        ranks.wait_for_all()
        if not ranks.is_first:
            return None

        saved = folder.predictions()
        predictions = [saved.get(row["id"], {}) for row in rows]
        if unanswered := [prediction for prediction in predictions if examiner.next_stage(prediction)]:
            cause = f"Calls failed ({interview.last_failure or 'in another process'})"
            raise UserError(f"{cause}, so {len(unanswered)} of {len(rows)} rows lack an answer. Run this again.")
        scores = score(predictions, rows, examiner.labels)
        folder.finish(predictions, scores)
        return scores

    def _describe(self, folder: RunFolder, job: Job) -> dict[str, Any]:
        """The content of `run.json`. A folder that holds another run is refused, if possible before a model loads."""
        options = {name: value for name, value in self.options.items() if name not in SPEED_OPTIONS}
        description = {
            "agent": self.agent_class.name,
            "model": self.model,
            "options": to_jsonable_python(options),
            **job._asdict(),
            "fingerprint": self.dataset.manifest.fingerprints[job.config],
        }
        folder.require_same(description)
        description["agent_settings"] = to_jsonable_python(getattr(self.agent, "pbp_settings", {}))
        if modality_of(self.agent) == "video" or "render" in (folder.description() or {}):
            description["render"] = provenance(self.pixels.backend, FPS)
        folder.require_same(description)
        return description | {"data": self.data, "recipe": self.dataset.manifest.recipe, "pbp_version": version("pbp")}
