import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import ROOT

INSIDE = Path(__file__).with_name("inside")


@pytest.fixture(scope="session")
def simulator(tmp_path_factory):
    """`real` is the Python of OmniGibson's environment, which `make test` sets up; `double` runs the double in it."""
    real = Path(os.environ.get("OMNIGIBSON_PYTHON", ROOT / ".venv/omnigibson/bin/python"))
    assets = tmp_path_factory.mktemp("assets")
    (assets / "scenes").mkdir()
    paths = {f"OMNIGIBSON_{name}_PATH": str(assets) for name in ("DATASET", "ASSET", "KEY")} | {"PYTHONPATH": ""}
    command = ["env", *(f"{name}={path}" for name, path in paths.items()), str(real), "-u", str(INSIDE / "double.py")]
    double = assets / "python"
    double.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    double.chmod(0o755)
    return SimpleNamespace(real=real, double=double, assets=assets, paths=paths, inside=INSIDE)
