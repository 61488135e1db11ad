import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from support import SMALL, TINY_BUILD, pbp

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.preferences.catalogue import default_catalogue
from pbp_dataset.reader import DatasetReader

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)  # builds and imports keep most of what they make, so frequent collections free little


def pytest_configure(config):
    """One scratch folder for all workers, with the Hugging Face caches in it, set before anything reads them."""
    if not hasattr(config, "workerinput"):
        scratch = tempfile.TemporaryDirectory(prefix="pbp-tests-")
        config.add_cleanup(scratch.cleanup)
        os.environ["PBP_TEST_SCRATCH"] = scratch.name
        for name in ("DATASETS", "ASSETS", "MODULES", "METRICS"):
            os.environ[f"HF_{name}_CACHE"] = f"{scratch.name}/{name.lower()}"
        os.environ["OMP_NUM_THREADS"] = "1"  # each worker has one core


@pytest.fixture(autouse=True)
def _freeze_what_was_imported():
    """Spares later collections the libraries' objects. Accelerate asks for one before each training."""
    modules = len(sys.modules)
    yield
    if len(sys.modules) > modules + 300:
        gc.unfreeze()
        gc.collect()
        gc.freeze()


@pytest.fixture(scope="session")
def shared():
    return Path(os.environ["PBP_TEST_SCRATCH"])


def built_once(folder, *options):
    with FileLock(f"{folder}.lock"):
        if not (folder / "pbp" / "README.md").exists():
            assert pbp("build", "--data", folder / "pbp", *options).exit_code == 0
    return folder / "pbp"


@pytest.fixture(scope="session")
def tiny(shared):
    return built_once(shared / "tiny", *TINY_BUILD)


@pytest.fixture(scope="session")
def small(shared):
    return built_once(shared / "small", *SMALL)


@pytest.fixture(scope="session")
def default(shared):
    return built_once(shared / "default")


@pytest.fixture(scope="session")
def catalogue():
    return default_catalogue()


@pytest.fixture(scope="session")
def rows(small):
    """The test rows of the small build, by level. Every label is among them."""
    return {level: list(DatasetReader.open(small).rows(level, "test")) for level in ("action", "option", "sequence")}


@pytest.fixture(scope="session")
def all_rows(rows):
    return [row for level in rows.values() for row in level]


@pytest.fixture(scope="session")
def short(rows):
    """Recordings that take a moment to render."""
    return sorted(rows["action"][:40], key=lambda row: len(EpisodeRenderer(row, 8)))[:4]


@pytest.fixture(scope="session")
def rendered(small, short, shared):
    """The small build, with all views of the first two `short` recordings."""
    folder = shared / "rendered"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            shutil.copytree(small, folder, ignore=shutil.ignore_patterns("videos"))
            assert pbp("render", short[0]["id"], short[1]["id"], "--workers", 1, "--data", folder).exit_code == 0
    return folder
