import tarfile
from pathlib import Path

import pytest
from support import read_json

RELEASE = Path(__file__).with_name("releases") / "9368e6d"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The current folder is what a user of the release left."""
    with tarfile.open(RELEASE / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def released():
    return read_json(RELEASE / "surface.json")
