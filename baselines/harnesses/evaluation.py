"""PbP's rows, prompts and scores, for a harness that brings its own model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import BaseModel, PositiveInt, ValidationError

from pbp_core import Modality, Sampling
from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import DEFAULT_BACKEND, DEFAULT_COUNT, EVEN, FPS, provenance
from pbp_core.tracks import track_of
from pbp_core.tracks.base import Trial
from pbp_dataset.loading import locate
from pbp_eval import Model, PromptAgent, Reply, Request
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import TRACK_PROMPTS, answer_tokens
from pbp_eval.protocol.sampling import in_sample_order
from pbp_eval.protocol.settings import require_runnable
from pbp_eval.runs.links import RunLinks
from pbp_metric.intervals import variance_of_mean
from pbp_metric.row_score import RowScore
from pbp_metric.scoring import METRIC_VERSION, score_rows


class Options(BaseModel):
    """What every harness lets its user choose. `sample` is `pbp run`'s `--limit`; the last four are `PromptAgent`'s."""

    split: str = "test"
    data: str | Path | None = None
    sample: PositiveInt | None = None
    modality: Modality = "text"
    retrieve: PositiveInt | None = None
    frames: PositiveInt = DEFAULT_COUNT
    sampling: Sampling = EVEN


class Evaluation:
    """One config in one setting: its rows, the prompts for them, and the scores of replies.

    Attributes:
        rows: The rows by their ids, in an order that makes a harness's own `--limit` a fair sample.
        means: The names of the scores that each row gets.
        rates: The track's headline, if it is none of those but comes from several rows together.
        provenance: What a harness should record, beside the options, to say what was asked and how it was scored.
    """

    def __init__(self, config: str, setting: str, **given: Any) -> None:
        self.track = track_of(config)
        self.options = options = _checked(given)
        dataset = locate(options.data)
        require_runnable(dataset, config, options.split, setting)
        links = _Links(dataset.name, dataset.hub_revision, DEFAULT_BACKEND)
        self.examiner = Examiner(dataset.catalogue, config, setting, options.modality, links)
        self._agent = PromptAgent(_HarnessModel("harness"), **options.model_dump(exclude={"split", "data", "sample"}))
        rows = in_sample_order(list(dataset.rows(config, options.split)), options.sample)
        self.rows = {row["id"]: row for row in rows}
        unanswered = self.score(rows[0], {stage.answer: None for stage in self.examiner.stages})
        self.means = list(unanswered.values)
        self.rates = (
            [self.track.headline] if self.examiner.setting.plans and self.track.headline not in self.means else []
        )
        self.provenance = {
            "fingerprint": dataset.fingerprint(config, options.split),
            "metric_version": METRIC_VERSION,
            **self._agent.pbp_settings,
        }
        if self.track.name in TRACK_PROMPTS:
            self.provenance["track_prompts"] = TRACK_PROMPTS[self.track.name]
        if options.modality == "video":
            self.provenance["render"] = provenance(DEFAULT_BACKEND, FPS)

    def prompt(self, row: Row, prediction: Mapping[str, Any]) -> Any:
        """Returns the content of the one message that asks for the first stage that `prediction` has not answered."""
        [message] = self._agent.messages(self.examiner.question(row, prediction))
        return message["content"]

    def answer_tokens(self, row: Row, prediction: Mapping[str, Any]) -> int:
        """Returns how many tokens the answer to that prompt may need."""
        return answer_tokens(self.examiner.question(row, prediction))

    def score(self, row: Row, replies: Mapping[str, Any]) -> RowScore:
        """Scores a row's raw replies, which are under `preference` and `actions`."""
        return score_rows([replies], [row], self.examiner.labels)[0]


def estimate(key: str, *passes: Sequence[tuple[Row, dict[str, float]]]) -> dict[str, float]:
    """Returns a score under `key` and its standard error under `stderr`, where there are rows enough for each.

    Args:
        key: A score of each row, or a rate of the rows' track such as `pair_success`.
        *passes: For each time that the rows were asked, each row with its scores. A unit of rows counts as one draw.
    """
    trials: list[Trial] = []
    for scored in passes:
        track = track_of(scored[0][0]["level"])
        rows = [RowScore(values, row=row, id=row["id"], unit=track.unit_of(row)) for row, values in scored]
        if key in rows[0].values:
            trials += (Trial(row.unit or row.id, row.id, row.values[key]) for row in rows)
        else:
            trials += track.own_rates(rows)[key]
    if not trials:
        return {}
    units, _, values = zip(*trials, strict=True)
    return {key: fmean(values)} | ({"stderr": sqrt(variance_of_mean(values, units))} if len(set(units)) > 1 else {})


def _checked(given: Mapping[str, Any]) -> Options:
    for name in given:
        require_choice("option", name, Options.model_fields)
    try:
        options = Options(**given)
    except ValidationError as error:
        [first, *_] = error.errors()
        raise UserError(f"{first['loc'][0]} is {first['input']!r}. {first['msg']}.") from None
    if options.modality == "text" and (options.frames, options.sampling) != (DEFAULT_COUNT, EVEN):
        raise UserError("frames and sampling are for video. Set modality to video, or leave them out.")
    return options


class _HarnessModel(Model):
    """Stands for the harness's model, so that a `PromptAgent` can write its prompts."""

    @property
    def settings(self) -> Mapping[str, Any]:
        return {}

    def complete(self, request: Request) -> Reply:
        raise NotImplementedError("the harness asks its own model")


@dataclass(frozen=True)
class _Links(RunLinks):
    """A run's way to pixels, with no run folder to note their use in."""

    folder: Any = None

    def note_frames(self, *noted: Any, **more: Any) -> None:
        pass
