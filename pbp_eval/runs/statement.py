"""The sentence for a paper, which says how some runs' scores were measured."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from generation.recipe import Recipe
from pbp_core import __version__
from pbp_core.support.media import DEFAULT_BACKEND, KEY
from pbp_core.tracks import POINT_CONFIGS, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.runs.record import RunRecord, checksum
from pbp_metric.scoring import METRIC_VERSION

MOST_FINGERPRINTS = 4  # that a sentence spells out


class Split(NamedTuple):
    """One split of one build."""

    config: str
    name: str
    size: int
    fingerprint: str


class StatedRun(NamedTuple):
    """A finished run of the agent `name`, which answered `rows` of the `split_size` rows of its split in `dataset`."""

    name: str
    record: RunRecord
    dataset: DatasetReader
    rows: int
    split_size: int

    @property
    def split(self) -> Split:
        config = self.record.config
        name = track_of(config).split_aliases.get(self.record.split, self.record.split)
        return Split(config, name, self.split_size, self.dataset.fingerprint(config, name))


def statement(runs: Sequence[StatedRun]) -> str:
    """Returns one sentence that holds for all these runs, once today's metric has scored them. No runs need none."""
    if not runs:
        return ""
    runs = sorted(runs, key=lambda run: POINT_CONFIGS.index(run.record.config))
    records = [run.record for run in runs]
    splits = list(dict.fromkeys(run.split for run in runs))
    terms = [
        f"in the {listed(sorted(record.setting for record in records), 'or')} setting",
        f"under the {listed(sorted(record.protocol for record in records), 'or')} protocol",
        f"with {listed(sorted(record.modality or 'unstated' for record in records), 'or')} input",
    ]
    remarks = [list(_remarks(run)) for run in runs]
    clauses = [
        remark if all(remark in own for own in remarks) else f"in some runs {remark}"
        for remark in dict.fromkeys(remark for own in remarks for remark in own)
    ]
    scores = (
        f"Scores were computed by PbP {__version__} (metric version {METRIC_VERSION}) on {_rows(runs, splits)} of "
        f"{_splits(splits)} ({_fingerprints(splits)}), {', '.join(terms)}"
    )
    return "; ".join([scores, *clauses]) + "."


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Returns the distinct items as in a sentence: `a, b and c`."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} {conjunction} {last}" if others else f"{last}"


def is_default_build(dataset: DatasetReader) -> bool:
    """Returns whether the dataset's rows for the PbP score are those that `pbp build` gives without options."""
    return not dataset.manifest.custom and Recipe.from_dict(dataset.manifest.recipe).gives_default_tests


def _rows(runs: Sequence[StatedRun], splits: Sequence[Split]) -> str:
    """A total is given only if every agent answered just those rows."""
    answered = {(run.split, run.rows) for run in runs}
    of_agent = defaultdict(set)
    for run in runs:
        of_agent[run.name].add((run.split, run.rows))
    available = sum(split.size for split in splits)
    if len(answered) == len(splits) and all(own == answered for own in of_agent.values()):
        total = sum(rows for _, rows in answered)
        return f"all {total:,} rows" if total == available else f"a fixed sample of {total:,} of the {available:,} rows"
    fewest, most = min(run.rows for run in runs), max(run.rows for run in runs)
    return f"{listed((f'{fewest:,}', f'{most:,}'), 'to')} rows a run, out of the {available:,} rows"


def _splits(splits: Sequence[Split]) -> str:
    """Splits that were run on the same configs are named together."""
    names_of_configs = defaultdict(list)
    for name in dict.fromkeys(split.name for split in splits):
        names_of_configs[listed(split.config for split in splits if split.name == name)].append(name)
    return " and of ".join(
        f"the {listed(names)} split{'s' * (len(names) > 1)} of {configs}" for configs, names in names_of_configs.items()
    )


def _fingerprints(splits: Sequence[Split]) -> str:
    fingerprints = [split.fingerprint for split in splits]
    if len(splits) > MOST_FINGERPRINTS:
        return f"joint fingerprint {checksum(sorted(fingerprints))}"
    return f"fingerprint{'s' * (len(splits) > 1)} {listed(fingerprints)}"


def _remarks(run: StatedRun) -> Iterator[str]:
    """Yields all else that a reader must know before comparing the run's scores with others."""
    record, manifest = run.record, run.dataset.manifest
    if not track_of(record.config).imported and not is_default_build(run.dataset):
        catalogue = ", a custom catalogue" if manifest.custom else ""
        yield f"the dataset was not the default build (seed {manifest.recipe['seed']}{catalogue})"
    if record.repeats > 1:
        yield f"each row was answered {record.repeats} times"
    if record.render and record.modality == "text":
        yield "the agent could also see frames"
    if KEY in record.sampling:
        yield "key frames were shown, which are chosen from the steps"
    if record.render:
        backend = record.render.get("backend", DEFAULT_BACKEND)
        version = record.render.get("renderer_version")
        stored = ", stored as JPEG," if "frames" in record.render else ""
        yield f"the frames{stored} came from version {version} of the {backend} renderer"
    if record.trained_on_overlap:
        yield "the agent was trained on data that overlaps the tests"
    versions = [record.pbp_version, *record.resumed_with]
    if record.scored_file:
        assumed = ", and the setting is only assumed" if record.setting_assumed else ""
        yield f"the answers were scored from a file, with no check of how they were made{assumed}"
    elif set(versions) != {__version__}:
        # The first release recorded no version.
        collectors = listed(f"PbP {version}" if version else "an earlier version of PbP" for version in versions)
        yield f"the answers were collected with {collectors}"
    if record.edited:
        yield "the agent's code was edited between answers"
