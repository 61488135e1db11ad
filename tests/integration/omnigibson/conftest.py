import os
import shlex
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import ROOT

INSIDE = Path(__file__).with_name("inside")


def make_simulator(assets, **variables):
    """`real` is the Python of OmniGibson's environment, which `make test` sets up; `double` runs the double in it."""
    real = Path(os.environ.get("OMNIGIBSON_PYTHON", ROOT / ".venv/omnigibson/bin/python"))
    (assets / "scenes").mkdir()
    paths = {f"OMNIGIBSON_{name}_PATH": str(assets) for name in ("DATASET", "ASSET", "KEY")} | {"PYTHONPATH": ""}
    assignments = [f"{name}={value}" for name, value in (paths | variables).items()]
    command = ["env", *assignments, str(real), "-u", str(INSIDE / "double.py")]
    double = assets / "python"
    double.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    double.chmod(0o755)
    return SimpleNamespace(real=real, double=double, assets=assets, paths=paths, inside=INSIDE)


@pytest.fixture(scope="session")
def simulator(tmp_path_factory):
    return make_simulator(tmp_path_factory.mktemp("assets"))


@pytest.fixture(scope="session")
def simulator_3_7_2(tmp_path_factory):
    """The double with that release's version, inventory and known differences."""
    assets = tmp_path_factory.mktemp("assets")
    (assets / "omnigibson-3.7.2.dist-info").mkdir()
    (assets / "omnigibson-3.7.2.dist-info/METADATA").write_text("Name: omnigibson\nVersion: 3.7.2\n")
    inventory = distribution("bddl").locate_file("bddl/generated_data")
    return make_simulator(assets, PYTHONPATH=assets, DOUBLE_INVENTORY=inventory)
