"""The manual as a site, built as `make docs` builds it."""

import html
import importlib
import re
import shlex
import subprocess

import pytest
import typer
from support import BIN, ROOT

from pbp_cli.main import app
from pbp_core.preferences.catalogue import default_catalogue

[OPTIONS] = re.findall(r"sphinx-build (.*) docs site", (ROOT / "Makefile").read_text())


def build(source, out):
    command = [BIN / "sphinx-build", *shlex.split(OPTIONS), "--conf-dir", ROOT / "docs", source, out]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    done = build(ROOT / "docs", out)
    assert done.returncode == 0, done.stderr
    return out


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


@pytest.mark.parametrize("package", ["pbp_core", "pbp_dataset", "pbp_eval", "pbp_metric"])
def test_the_reference_explains_every_public_name(site, package):
    page = (site / f"reference/{package}.html").read_text()
    sections = dict(re.findall(r"<h2>(\w+)<a(.*?)</section>", page, re.DOTALL))
    for name in importlib.import_module(package).__all__:
        assert re.search(r"<p>[A-Z].* .* .*\.", sections[name], re.DOTALL), f"{name} has no docstring"


def test_the_reference_has_every_command_with_its_options(site):
    page = (site / "reference/commands.html").read_text()
    sections = dict(re.findall(r"<h2>pbp (\w+)<a(.*?)</section>", page, re.DOTALL))
    for name, command in typer.main.get_command(app).commands.items():
        terms = text_of(" ".join(re.findall(r"<dt>.*?</dt>", sections[name]))).split()
        flags = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
        assert [flag for flag in flags if flag not in terms] == []


def test_the_reference_lists_every_preference(site):
    listed = text_of((site / "reference/preferences.html").read_text()).splitlines()
    assert [label for label in default_catalogue().preferences if label not in listed] == []


def test_broken_links_and_anchors_and_a_page_that_nothing_lists_are_errors(tmp_path):
    links = "[a](gone.md) [b](listed.md#lost) [c](#nowhere) [d](../GONE.md#top)"
    (tmp_path / "index.md").write_text(f"# Front\n\n{links}\n\n## Start\n\n- [Listed](listed.md)\n")
    for name in "listed", "orphan":
        (tmp_path / f"{name}.md").write_text("# Page\n")
    done = build(tmp_path, tmp_path / "site")
    assert done.returncode == 1
    assert [fault for fault in ("gone.md", "lost", "nowhere", "GONE.md", "orphan") if fault not in done.stderr] == []
    assert len(done.stderr.splitlines()) == 5, done.stderr
