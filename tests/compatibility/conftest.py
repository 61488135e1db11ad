import tarfile
from pathlib import Path

import pytest
from support import read_json

RELEASES = Path(__file__).with_name("releases")


@pytest.fixture
def release():
    """The commit whose files are `stored`. The tests of a later release override it."""
    return "9368e6d"


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """The current folder is what a user of the release left."""
    with tarfile.open(RELEASES / release / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def released():
    """The public surface of each release."""
    return [read_json(path) for path in RELEASES.glob("*/surface.json")]
