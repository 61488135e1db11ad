"""Running an agent over a split, and scoring it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import Any

from baselines.agents import find_agent
from baselines.ranks import current_ranks
from baselines.run_folder import Prediction, RunFolder
from baselines.settings import SETTINGS, Observer, Row, Setting
from generation.rendering import provenance
from pbp_core.errors import UserError, require_choice
from pbp_core.media import BACKEND, FPS
from pbp_core.preferences import LEVELS
from pbp_core.progress import progress
from pbp_dataset import frames
from pbp_dataset.stored import Stored
from pbp_metric.labels import LabelReader
from pbp_metric.plans import read_plan
from pbp_metric.scoring import require_plannable, score


@dataclass(frozen=True)
class Job:
    agent: str
    config: str
    split: str
    setting: str
    limit: int | None = None
    model: str | None = None


def run(job: Job, data: str, out: Path) -> dict[str, Any] | None:
    """Answer what `out` does not yet hold. The first process returns the scores."""
    require_choice("config", job.config, LEVELS)
    require_choice("setting", job.setting, SETTINGS)
    setting, stored, folder = SETTINGS[job.setting], Stored.open(data), RunFolder(out)
    if setting.plans:
        require_plannable(job.split)
    rows = sample(list(stored.rows(job.config, job.split)), job.limit)
    agent_class = find_agent(job.agent)
    agent_class.require(job.setting, setting)

    described = asdict(job) | {"fingerprint": stored.manifest.fingerprints[job.config]}
    folder.require_same(described)  # before a model is loaded
    ranks = current_ranks()
    agent = agent_class.make(job.model, stored.catalogue)
    described |= {"agent_settings": getattr(agent, "pbp_settings", {}), "data": data}
    described |= {"recipe": stored.manifest.recipe, "pbp_version": version("pbp")}
    folder.require_same(described)
    if ranks.index == 0:
        folder.begin(described, agent_class.source)
    ranks.wait_for_all()

    labels = stored.catalogue.preferences
    choices = tuple(preference.label for preference in stored.catalogue.preferences_of(job.config))
    observer = Observer(choices, getattr(agent, "modality", "text"), partial(_frames, data, folder))
    reader, done = LabelReader(labels), folder.predictions()
    todo = [row for row in rows[ranks.index :: ranks.count] if row["id"] not in done]
    with folder.journal() as note, progress(job.agent, len(todo)) as advance:
        for row in todo:
            note(_predict(agent, row, setting, observer, reader))
            advance(1)
    ranks.wait_for_all()
    if ranks.index:
        return None

    done = folder.predictions()
    predictions = [done[row["id"]] for row in rows]
    scores = score(predictions, rows, labels)
    folder.finish(predictions, scores)
    return scores


def sample(rows: Sequence[Row], limit: int | None) -> list[Row]:
    """`limit` rows, dealt from each label in turn. A smaller sample is part of a larger one, in every split alike."""
    if limit is None:
        return list(rows)
    by_label: dict[str, list[str]] = defaultdict(list)
    for row in Random(0).sample(rows, len(rows)):
        by_label[row["preference"]].append(row["id"])
    dealt = [row_id for turn in zip_longest(*by_label.values()) for row_id in turn if row_id]
    chosen = set(dealt[:limit])
    return [row for row in rows if row["id"] in chosen]


def _frames(data: str, folder: RunFolder, recording_id: str, count: int, view: str) -> Any:
    pixels = frames(recording_id, count, view, data)
    folder.note_render(provenance(BACKEND, FPS))
    return pixels


def _predict(agent: Any, row: Row, setting: Setting, observer: Observer, reader: LabelReader) -> Prediction:
    prediction: Prediction = {"id": row["id"]}
    replies: dict[str, Any] = {}
    label = row["preference"] if setting.label == "true" else None
    if setting.predicts:
        reply = replies["preference"] = agent.predict_preference(observer.for_label(row, setting))
        if not isinstance(reply, str | None):
            raise UserError(f"`predict_preference` returned a {type(reply).__name__}. Return text or None.")
        label = prediction["preference"] = reader.read(reply)
    if setting.plans:
        reply = replies["actions"] = agent.plan(observer.for_plan(row, label))
        is_steps = isinstance(reply, list | tuple) and all(isinstance(step, str) for step in reply)
        if not is_steps and not isinstance(reply, str | None):
            raise UserError(f"`plan` returned {str(reply)[:60]!r}. Return text, a list of text, or None.")
        prediction["actions"] = [str(step) for step in read_plan(reply)]
    return prediction | {"reply": replies}
