"""Each page's snippets run in order, in a folder that has only a built dataset.

A block after `<!-- needs: ... -->` cannot run here, so its `pbp` commands are parsed and its Python compiled.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from support import ROOT, pbp, python, read_json

from pbp_cli.main import app

PAGES = [ROOT / "README.md", ROOT / "dataset_card.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- needs: .* -->\n)?```(sh|python)\n((?s:.*?))```")
QUICK = {False: ["--recordings", 2100, "--test-points", 408], True: ["--recordings", 4455, "--test-points", 405]}


def commands(block):
    return [words for line in block.replace("\\\n", "").splitlines() if (words := shlex.split(line, comments=True))]


def parse(words):
    typer.main.get_command(app).commands[words[1]].make_context(words[1], words[2:])


def run(words):
    assert words[0] == "pbp"
    if words == ["pbp", "build"]:  # the folder has it
        return
    result = pbp(*words[1:], *QUICK["--related" in words] * (words[1] == "build"))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_snippets_work(page, small, tmp_path, monkeypatch):
    shutil.copytree(small.parent, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "tests/generation/tracks/scenarios.yml", tmp_path)
    monkeypatch.chdir(tmp_path)
    for needs, language, block in BLOCK.findall(page.read_text()):
        if language == "sh":
            for words in commands(block):
                if not needs:
                    run(words)
                elif words[0] == "pbp":
                    parse(words)
        elif file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block)
        elif needs:
            compile(block, page.name, "exec")
        else:
            python(block, HF_HUB_OFFLINE="1")
    if page.name == "tutorial.md":
        assert [read_json(f"runs/orderly/{run}/scores.json")["accuracy"] for run in ("three", "none")] == [1, 0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_synopses_name_real_options(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
    for name, rest in re.findall(r"```text\npbp (\w+)(.*)", text):
        known = {option for parameter in typer.main.get_command(app).commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= known
