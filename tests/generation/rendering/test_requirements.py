"""What rendering needs, on systems that lack some of it."""

import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from support import ROOT, TINY_BUILD, python

from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.renderer import render_extra
from pbp_core.support.errors import UserError

PACKAGES = {"av", "decord", "decord2", "embreex", "moderngl", "mujoco", "ompl", "submitit"}


@pytest.mark.parametrize(
    ("platform", "machine", "kernel", "version", "left_out"),
    [
        ("linux", "x86_64", "#1 SMP", "3.11", "decord2"),
        ("linux", "x86_64", "#1 SMP", "3.14", "decord2 ompl"),
        ("linux", "aarch64", "#1 SMP", "3.12", "decord embreex moderngl"),
        ("win32", "AMD64", "10.0.22631", "3.12", "decord2 ompl"),
        ("darwin", "arm64", "Darwin Kernel Version 23.6.0: Mon Jul 29", "3.12", "decord ompl"),
        ("darwin", "arm64", "Darwin Kernel Version 24.1.0: Thu Oct 10", "3.13", "decord"),
        ("darwin", "x86_64", "Darwin Kernel Version 24.1.0: Thu Oct 10", "3.13", "decord decord2 moderngl mujoco"),
    ],
)
def test_the_extra_leaves_out_what_has_no_wheels(platform, machine, kernel, version, left_out):
    system = {
        "sys_platform": platform,
        "platform_machine": machine,
        "platform_version": kernel,
        "python_version": version,
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = map(Requirement, project["optional-dependencies"]["render"])
    installed = {wanted.name for wanted in requirements if not wanted.marker or wanted.marker.evaluate(system)}
    assert PACKAGES - installed == set(left_out.split())


def test_a_detour_without_ompl_is_refused_in_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "ompl", None)
    with pytest.raises(UserError, match=r"^Rendering this recording needs ompl.*Python 3\.11 to 3\.13.*$"):
        detour(Pose(0, 0, 0), Pose(0, 0, 0, z=1), lambda pose: True)


def test_a_package_that_some_systems_lack_is_named_with_those_that_have_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex", None)
    with pytest.raises(UserError, match=r"needs embreex.*only on x86-64 Linux"), render_extra():
        import embreex  # noqa: F401


@pytest.mark.slow
def test_the_base_install_builds_scores_and_reports_and_says_what_rendering_needs(tmp_path):
    code = f"""
import sys
sys.modules.update(dict.fromkeys({sorted(PACKAGES)}))
from typer.testing import CliRunner
from pbp_cli.main import app
for command in (
    {["build", *TINY_BUILD]},
    "run guess --config action --setting two-stage-blind --limit 5 --out run",
    "report run --out report",
    "render --limit 1",
):
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    print(result.exit_code)
print(result.stderr.strip())
"""
    *codes, message = python(code, cwd=tmp_path).splitlines()
    assert codes == ["0", "0", "0", "1"]
    assert "Install PbP with its `render` extra" in message
