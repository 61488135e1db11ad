"""Writing a build as a folder that stock `load_dataset` reads."""

import dataclasses
import hashlib
import shutil
from pathlib import Path

import pyarrow.parquet as pq

from generation.custom.file import CatalogueFile
from generation.recipe import Recipe
from generation.tracks.paper.benchmark import Benchmark, generate
from pbp_core.fingerprint import Fingerprint
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.support.files import write_text
from pbp_core.support.layout import REVISION, TABLES, WORKSHOP
from pbp_core.support.progress import progress
from pbp_core.tracks import PAPER
from pbp_dataset.build.builder import Pbp
from pbp_dataset.build.folder import editing, publish
from pbp_dataset.manifest import Manifest, table_path


def build(folder: Path, recipe: Recipe, custom: CatalogueFile | None = None) -> Manifest:
    """Build into `folder`. Readers see the previous build, whole, until the new README replaces the old."""
    catalogue = custom.catalogue if custom else default_catalogue()
    recipe.check(catalogue)
    staging = folder / WORKSHOP / "staging"
    with editing(folder):
        with progress("Recording", recipe.recordings) as advance:
            benchmark = custom.generate(recipe, advance) if custom else generate(catalogue, recipe, advance)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        manifest = _stage(benchmark, staging)
        manifest.custom = catalogue.model_dump() != default_catalogue().model_dump()
        for path in manifest.paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).replace(folder / path)
        publish(folder, manifest)
        shutil.rmtree(staging)
    return manifest


def _stage(benchmark: Benchmark, staging: Path) -> Manifest:
    fingerprints, files = {}, {}
    with progress("Writing", sum(len(PAPER.splits[config]) for config in benchmark.configs)) as advance:
        for config in benchmark.configs:
            splits = PAPER.splits[config]
            builder = Pbp(benchmark, config_name=config, cache_dir=str(staging / "builder"))
            fingerprint = Fingerprint()
            for split in splits:
                with pq.ParquetWriter(staging / split, builder.info.features.arrow_schema, compression="zstd") as file:
                    for rows, table in builder.batches(split):
                        fingerprint.add(split, rows)
                        file.write_table(table)
                advance(1)
            fingerprints[config] = str(fingerprint)
            files[config] = {split: table_path(config, split, str(fingerprint)) for split in splits}
            (staging / TABLES / config).mkdir(parents=True)
            for split, path in files[config].items():
                (staging / split).replace(staging / path)
    catalogue = benchmark.catalogue.model_dump_json(exclude_defaults=True)
    catalogue_path = f"{TABLES}/catalogue-{hashlib.sha256(catalogue.encode()).hexdigest()[:16]}.json"
    write_text(staging / catalogue_path, catalogue)
    recipe = dataclasses.asdict(benchmark.recipe)
    return Manifest(revision=REVISION, recipe=recipe, catalogue=catalogue_path, fingerprints=fingerprints, files=files)
