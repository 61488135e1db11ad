"""Writing a build as a folder that stock `load_dataset` reads."""

import dataclasses
import hashlib
import shutil
from pathlib import Path

import pyarrow.parquet as pq
from filelock import FileLock

from generation.benchmark import Benchmark, generate
from generation.recipe import Recipe
from pbp_core.catalogue import default_catalogue
from pbp_core.errors import UserError
from pbp_core.files import write_text
from pbp_core.layout import REVISION, SPLITS, Fingerprint
from pbp_core.progress import progress
from pbp_dataset.builder import Pbp
from pbp_dataset.card import render_card
from pbp_dataset.manifest import README, Manifest

# Made before anything else, so that a folder whose first build was killed is still known to be ours.
WORKSHOP = ".pbp"
TABLES = "data"


def build(folder: Path, recipe: Recipe) -> Manifest:
    """Build into `folder`. Readers see the previous build, whole, until the new README replaces the old."""
    catalogue = default_catalogue()
    recipe.check(catalogue)
    previous = _claim(folder)
    staging = folder / WORKSHOP / "staging"
    with FileLock(folder / WORKSHOP / "lock"):
        with progress("Recording", recipe.recordings) as advance:
            benchmark = generate(catalogue, recipe, advance)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        manifest = _stage(benchmark, staging)
        for path in manifest.paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (staging / path).replace(folder / path)
        write_text(folder / README, render_card(manifest, benchmark))
        for path in previous.paths - manifest.paths if previous else ():
            if (folder / path).resolve().is_relative_to((folder / TABLES).resolve()):
                (folder / path).unlink(missing_ok=True)
        shutil.rmtree(staging)
    return manifest


def _claim(folder: Path) -> Manifest | None:
    readme = folder / README
    previous = Manifest.from_readme(readme.read_text("utf-8-sig", errors="replace")) if readme.is_file() else None
    ours = previous or (folder / WORKSHOP).is_dir()
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not a PbP dataset. Move it, or choose another folder with --data.")
    (folder / WORKSHOP).mkdir(parents=True, exist_ok=True)
    return previous


def _stage(benchmark: Benchmark, staging: Path) -> Manifest:
    fingerprints, files = {}, {}
    with progress("Writing", sum(map(len, SPLITS.values()))) as advance:
        for config, splits in SPLITS.items():
            builder = Pbp(benchmark, config_name=config, cache_dir=str(staging / "builder"))
            fingerprint = Fingerprint()
            for split in splits:
                with pq.ParquetWriter(staging / split, builder.info.features.arrow_schema, compression="zstd") as file:
                    for rows, table in builder.batches(split):
                        fingerprint.add(split, rows)
                        file.write_table(table)
                advance(1)
            fingerprints[config] = str(fingerprint)
            # `datasets` keys its cache on file names, not content, so the names carry the fingerprint.
            files[config] = {split: f"{TABLES}/{config}/{split}-{fingerprint}.parquet" for split in splits}
            (staging / TABLES / config).mkdir(parents=True)
            for split, path in files[config].items():
                (staging / split).replace(staging / path)
    catalogue = benchmark.catalogue.model_dump_json(exclude_defaults=True)
    catalogue_path = f"{TABLES}/catalogue-{hashlib.sha256(catalogue.encode()).hexdigest()[:16]}.json"
    write_text(staging / catalogue_path, catalogue)
    recipe = dataclasses.asdict(benchmark.recipe)
    return Manifest(revision=REVISION, recipe=recipe, catalogue=catalogue_path, fingerprints=fingerprints, files=files)
