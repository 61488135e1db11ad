import os

import pytest
from filelock import FileLock
from hypothesis import settings
from support import SMALL, pbp

from pbp_core.catalogue import default_catalogue
from pbp_dataset.stored import Stored

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def shared(tmp_path_factory):
    """A folder that all workers share. The Hugging Face caches that tests fill lie in it too."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    for name in ("DATASETS", "ASSETS", "MODULES", "METRICS"):
        os.environ[f"HF_{name}_CACHE"] = str(folder / name.lower())
    return folder


def built_once(folder, *options):
    with FileLock(f"{folder}.lock"):
        if not (folder / "pbp" / "README.md").exists():
            assert pbp("build", "--data", folder / "pbp", *options).exit_code == 0
    return folder / "pbp"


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
    return {level: list(Stored.open(small).rows(level, "test")) for level in ("action", "option", "sequence")}


@pytest.fixture(scope="session")
def all_rows(rows):
    return [row for level in rows.values() for row in level]
