"""Writing a build as a folder that stock `load_dataset` reads."""

import dataclasses
import hashlib
import shutil
from collections.abc import Generator
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from generation.custom.file import CatalogueFile
from generation.recipe import Recipe
from generation.tracks.household.rows import Households, pairs_by_split
from generation.tracks.paper.rows import generate, preference_rows
from pbp_core.fingerprint import Fingerprints
from pbp_core.preferences.catalogue import Catalogue, default_catalogue
from pbp_core.rows import Row
from pbp_core.support.files import write_text
from pbp_core.support.layout import REVISION, SCRATCH, TABLES
from pbp_core.support.progress import progress
from pbp_core.tracks import HOUSEHOLD, TRACK_OF_CONFIG, splits_of
from pbp_dataset.build.folder import editing, publish
from pbp_dataset.build.tables import write_config
from pbp_dataset.build.workers import Advance, run_in_workers
from pbp_dataset.manifest import Manifest, table_path

# With fewer recordings, starting a process for each level costs about as much time as it saves.
MIN_RECORDINGS_FOR_WORKERS = 4000


class Staged(NamedTuple):
    """What remains of a part once its configs are written: their fingerprints, and its share of `pool`."""

    fingerprints: dict[str, Fingerprints]
    pool: dict[str, list[Row]]


def build(folder: Path, recipe: Recipe, custom: CatalogueFile | None = None) -> Manifest:
    """Build into `folder`. Readers see the previous build, whole, until the new README replaces the old."""
    catalogue = custom.catalogue if custom else default_catalogue()
    recipe.check(catalogue)
    staging = folder / SCRATCH / "staging"
    with editing(folder):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            manifest = _stage(staging, catalogue, recipe, custom)
            for path in manifest.paths:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (staging / path).replace(folder / path)
            publish(folder, manifest)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return manifest


def _stage(staging: Path, catalogue: Catalogue, recipe: Recipe, custom: CatalogueFile | None) -> Manifest:
    """Write all the files of a build under `staging`."""
    fingerprints: dict[str, Fingerprints] = {}
    pool: dict[str, list[Row]] = {split: [] for split in splits_of("pool")}
    with closing(_stage_parts(staging, catalogue, recipe, custom)) as parts:
        for part in parts:
            fingerprints |= part.fingerprints
            for split, rows in part.pool.items():
                pool[split] += rows
            if part.pool and fingerprints.keys() >= set(catalogue.levels):  # the households may still be at work
                fingerprints["pool"] = _stage_pool(staging, pool, custom)
    fingerprints["preferences"] = write_config(staging, "preferences", lambda split: preference_rows(catalogue))
    fingerprints = {config: fingerprints[config] for config in TRACK_OF_CONFIG if config in fingerprints}
    files = {
        config: {split: table_path(config, split, fingerprint) for split, fingerprint in found.of_splits.items()}
        for config, found in fingerprints.items()
    }
    return Manifest(
        revision=REVISION,
        recipe=dataclasses.asdict(recipe),
        catalogue=_stage_catalogue(staging, catalogue),
        fingerprints={config: found.of_splits for config, found in fingerprints.items()},
        former_fingerprints={config: found.former for config, found in fingerprints.items()},
        files=files,
        custom=catalogue.model_dump() != default_catalogue().model_dump(),
    )


def _stage_parts(
    staging: Path, catalogue: Catalogue, recipe: Recipe, custom: CatalogueFile | None
) -> Generator[Staged, None, None]:
    """Yields the parts as they are finished. The longest calls start first."""
    calls = [partial(_stage_households, staging, recipe)] if recipe.pairs else []
    calls += [partial(_stage_level, staging, catalogue, recipe, level) for level in reversed(catalogue.levels)]
    training_queries = recipe.recordings - recipe.test_points
    total = recipe.recordings + training_queries + 2 * sum(pairs_by_split(recipe).values())
    with custom.blamed_for_errors() if custom else nullcontext(), progress("Recording", total) as advance:
        if recipe.recordings >= MIN_RECORDINGS_FOR_WORKERS:
            yield from run_in_workers(calls, advance)
        else:
            yield from (call(advance) for call in calls)


def _stage_pool(staging: Path, pool: dict[str, list[Row]], custom: CatalogueFile | None) -> Fingerprints:
    for rows in pool.values():
        rows.sort(key=lambda row: row["id"])
    if custom:
        custom.require_sound([row for rows in pool.values() for row in rows])
    return write_config(staging, "pool", pool.__getitem__)


def _stage_level(staging: Path, catalogue: Catalogue, recipe: Recipe, level: str, advance: Advance) -> Staged:
    benchmark = generate(catalogue, recipe, advance, levels=[level])
    fingerprint = write_config(staging, level, partial(benchmark.rows, level), partial(benchmark.former_rows, level))
    pool = {split: [recording.as_row() for recording in recordings] for split, recordings in benchmark.pool.items()}
    return Staged({level: fingerprint}, pool)


def _stage_households(staging: Path, recipe: Recipe, advance: Advance) -> Staged:
    households = Households(recipe, advance)
    fingerprints = {
        config: write_config(staging, config, partial(households.rows, config), partial(households.former_rows, config))
        for config in HOUSEHOLD.splits
    }
    return Staged(fingerprints, pool={})


def _stage_catalogue(staging: Path, catalogue: Catalogue) -> str:
    """Returns the file's path within the dataset."""
    text = catalogue.model_dump_json(exclude_defaults=True)
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    path = f"{TABLES}/catalogue-{digest}.json"
    write_text(staging / path, text)
    return path
