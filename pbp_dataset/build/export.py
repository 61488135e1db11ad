"""Writing a build, or an imported config, to a folder that stock `load_dataset` reads."""

import hashlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from generation.custom.validation import CatalogueFile, require_sound
from generation.recipe import Recipe
from generation.tracks import GENERATORS
from generation.tracks.base import Part
from pbp_core.fingerprint import Fingerprints
from pbp_core.preferences.catalogue import Catalogue, default_catalogue
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_text
from pbp_core.support.layout import REVISION, SCRATCH, TABLES
from pbp_core.support.progress import progress
from pbp_core.tracks import TRACK_OF_CONFIG, splits_of
from pbp_dataset.build.folder import editing, manifest_in, publish
from pbp_dataset.build.tables import write_config
from pbp_dataset.build.workers import Advance, run_in_workers
from pbp_dataset.manifest import Manifest
from pbp_dataset.reader import DatasetReader

# With fewer recordings, starting a process for each part costs about as much time as it saves.
MIN_RECORDINGS_FOR_WORKERS = 4000


class Staged(NamedTuple):
    """What remains of a part once its configs are written: their fingerprints, and its shares, by config and split."""

    fingerprints: dict[str, Fingerprints]
    shares: dict[str, dict[str, list[Any]]]


def build(folder: Path, recipe: Recipe, custom: CatalogueFile | None = None) -> Manifest:
    """Build into `folder`. Readers see the previous build, whole, until the new README replaces the old."""
    catalogue = custom.catalogue if custom else default_catalogue()
    recipe.require_options_in_range()
    parts = [part for each in GENERATORS if recipe.includes(each.core) for part in each.parts(catalogue, recipe)]
    with _staging(folder) as staging:
        manifest = _stage(staging, parts, catalogue, recipe, custom)
        _publish_staged(folder, staging, manifest)
    return manifest


def add_config(folder: Path, config: str, rows: Sequence[Row]) -> str:
    """Stores `rows` as `config`, in place of any earlier import of that name. Returns their fingerprint."""
    if not manifest_in(folder):
        raise UserError(f"There is no dataset at {folder} to import into. Run `pbp build --data {folder}` first.")
    with _staging(folder) as staging:
        dataset = DatasetReader.open(folder)
        dataset.require_sound(except_config=config)
        dataset.manifest.add_config(config, write_config(staging, config, lambda split: rows))
        _publish_staged(folder, staging, dataset.manifest)
    return dataset.manifest.fingerprints[config]["test"]


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Locks a dataset's folder, and yields an empty one inside it in which to write new files."""
    staging = folder / SCRATCH / "staging"
    with editing(folder):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _publish_staged(folder: Path, staging: Path, manifest: Manifest) -> None:
    for path in manifest.paths:
        if (staging / path).exists():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).replace(folder / path)
    publish(folder, manifest)


def _stage(
    staging: Path, parts: Sequence[Part], catalogue: Catalogue, recipe: Recipe, custom: CatalogueFile | None
) -> Manifest:
    """Write all the files of a build under `staging`."""
    fingerprints: dict[str, Fingerprints] = {}
    shares: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    awaited = Counter(config for part in parts for config in part.shares)
    with closing(_stage_parts(staging, parts, recipe, custom)) as finished:
        for staged in finished:
            fingerprints |= staged.fingerprints
            for config, of_splits in staged.shares.items():
                for split, rows in of_splits.items():
                    shares[config][split] += rows
                awaited[config] -= 1
                if not awaited[config]:  # other parts may still be at work
                    fingerprints[config] = _stage_shared(staging, config, shares.pop(config), custom)
    is_custom = catalogue.model_dump() != default_catalogue().model_dump()
    stored = _stage_catalogue(staging, catalogue)
    manifest = Manifest(revision=REVISION, recipe=recipe.as_dict(), catalogue=stored, custom=is_custom)
    for config in filter(fingerprints.__contains__, TRACK_OF_CONFIG):
        manifest.add_config(config, fingerprints[config])
    return manifest


def _stage_parts(
    staging: Path, parts: Sequence[Part], recipe: Recipe, custom: CatalogueFile | None
) -> Generator[Staged, None, None]:
    """Yields the parts as they are finished. The longest start first."""
    calls = [partial(_stage_part, staging, part) for part in sorted(parts, key=lambda part: -part.seconds)]
    total = sum(part.steps for part in parts)
    with custom.blamed_for_errors() if custom else nullcontext(), progress("Recording", total) as advance:
        if recipe.recordings >= MIN_RECORDINGS_FOR_WORKERS:
            yield from run_in_workers(calls, advance)
        else:
            yield from (call(advance) for call in calls)


def _stage_part(staging: Path, part: Part, advance: Advance) -> Staged:
    source = part.make(advance)
    fingerprints = {
        config: write_config(staging, config, partial(source.rows, config), partial(source.former_rows, config))
        for config in part.configs
    }
    shares = {
        config: {split: list(source.rows(config, split)) for split in splits_of(config)} for config in part.shares
    }
    return Staged(fingerprints, shares)


def _stage_shared(
    staging: Path, config: str, of_splits: Mapping[str, list[Any]], custom: CatalogueFile | None
) -> Fingerprints:
    for rows in of_splits.values():
        rows.sort(key=lambda row: row["id"])
    if custom:
        require_sound(custom.catalogue, [row for rows in of_splits.values() for row in rows], custom.place)
    return write_config(staging, config, of_splits.__getitem__)


def _stage_catalogue(staging: Path, catalogue: Catalogue) -> str:
    """Returns the file's path within the dataset."""
    text = catalogue.model_dump_json(exclude_defaults=True)
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    path = f"{TABLES}/catalogue-{digest}.json"
    write_text(staging / path, text)
    return path
