"""Every block of every page is checked. A page's blocks run in order, in a folder that has only a built dataset.

A comment on the line before a block says how to check it:

    <!-- needs: WHAT -->       It cannot run here, so its commands are parsed and its Python is compiled.
    <!-- output -->            The block before it prints these lines.
    <!-- row: CONFIG -->       This YAML is part of a row of the default build's `test` split.
    <!-- part of: FILE -->     This YAML is part of that file, or these lines stand in it.
    <!-- checked by: TEST -->  That test file reads the block from the page.
"""

import importlib
import io
import json
import re
import runpy
import shlex
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
import typer
import yaml
from markdown_it import MarkdownIt
from support import ROOT, TINY_CATALOGUE, TINY_SIZES, pbp, process, python

from pbp_cli.main import app
from pbp_core.support.media import RenderFile
from pbp_core.world.primitives import PRIMITIVES
from pbp_core.world.steps import FORMS
from pbp_dataset.reader import DatasetReader
from tools.site_pages import with_generated_parts

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
COMMANDS = typer.main.get_command(app).commands
# Their options are not ours to know, so only the shell's syntax is checked.
OTHER_PROGRAMS = {"cd", "conda", "export", "git", "hf", "nvidia-smi", "source", "sudo", "./setup.sh"}


class Block(NamedTuple):
    language: str
    text: str
    marker: str
    argument: str


def blocks_of(markdown):
    blocks, previous = [], ""
    for token in MarkdownIt().parse(markdown):
        if token.type in ("fence", "code_block"):
            comment = re.fullmatch(r"<!-- ([^:]*):? ?(.*) -->\n", previous)
            blocks.append(Block(token.info, token.content, *(comment.groups() if comment else ("", ""))))
        previous = token.content
    return blocks


def commands_of(block):
    lines = block.text.replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def run(words, shows_output):
    """Every build is tiny. On a page that shows no output, a run gets few rows."""
    assert words[0] == "pbp", "mark the block with `needs`"
    if words == ["pbp", "build"]:  # the folder has it
        return ""
    if words[1] == "build":
        parse_pbp(*words[1:])
        if "--catalogue" in words:  # `test_custom_catalogue.py` builds the example
            assert Path(words[words.index("--catalogue") + 1]).is_file()
        words = [*words, "--catalogue", TINY_CATALOGUE, *TINY_SIZES]
    elif words[1] in ("run", "grid") and not shows_output:
        words = [*words, "--limit", 1 if words[1] == "run" else 2]
    result = pbp(*words[1:])
    assert result.exit_code == 0, result.output
    return result.stdout


def parse_pbp(name, *arguments):
    COMMANDS[name].make_context(name, list(arguments))


def parse_accelerate(*arguments):
    from accelerate.commands.launch import launch_command_parser

    assert arguments[0] == "launch"
    launch = launch_command_parser().parse_args(arguments[1:])
    if launch.no_python:
        parse([launch.training_script, *launch.training_script_args])
        return
    script = launch.training_script.replace(".", "/") + ".py" if launch.module else launch.training_script
    assert (ROOT / script).is_file()
    if script.startswith("examples/"):
        example = typer.Typer()
        example.command()(runpy.run_path(str(ROOT / script))["main"])
        typer.main.get_command(example).make_context(script, launch.training_script_args)
    else:
        parse_pbp("run", Path(script).stem, *launch.training_script_args)


def parse_lm_eval(*arguments):
    """As far as loading the tasks' rows."""
    from lm_eval._cli import HarnessCLI
    from lm_eval.tasks import TaskManager

    from baselines.harnesses.evaluation import Options

    with patch.object(sys, "argv", ["lm_eval", *arguments]):
        options = HarnessCLI().parse_args()
    [module] = re.findall(r"^\$\(python -m ([\w.]+)\)$", options.include_path)
    folder = process(sys.executable, "-m", module).strip()
    assert (options.metadata or {}).keys() <= Options.model_fields.keys()
    TaskManager(include_path=folder, include_defaults=False, metadata=options.metadata).load(options.tasks)


def parse_lmms_eval(*arguments):
    """As far as finding the tasks' files. `test_harnesses.py` runs them."""
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    flags = (ROOT / ".venv/lmms-eval/lmms_eval/__main__.py").read_text()
    assert [flag for flag in options if f'"{flag}"' not in flags] == []
    [command] = re.findall(r"^\$\(python (.*)\)$", options["--include_path"])
    assert Path(process(sys.executable, *command.split()).strip(), f"{options['--tasks']}.yaml").is_file()


def parse_inspect(name, *arguments):
    """As far as making the task."""
    from inspect_ai._cli.main import inspect as group
    from inspect_ai._cli.util import parse_cli_args
    from inspect_ai.util import registry_create

    options = group.commands[name].make_context(name, list(arguments)).params
    [task] = options["tasks"]
    registry_create("task", task, **parse_cli_args(options["t"]))


def parse_make(*targets):
    for target in targets:
        assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE), target


def parse_pip(*arguments):
    for extras in re.findall(r"\.\[(.*?)\]", " ".join(arguments)):
        for extra in extras.split(","):
            assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text(), extra


def parse_python(*arguments):
    script = arguments[1].replace(".", "/") if arguments[0] == "-m" else arguments[0]
    is_ours = (ROOT / Path(script).parts[0]).exists()
    assert not is_ours or (ROOT / script).exists() or (ROOT / f"{script}.py").exists(), script


PARSERS = {
    "pbp": parse_pbp,
    "accelerate": parse_accelerate,
    "lm_eval": parse_lm_eval,
    "lmms-eval": parse_lmms_eval,
    "inspect": parse_inspect,
    "make": parse_make,
    "pip": parse_pip,
    "python": parse_python,
}


def parse(words):
    program, *arguments = words
    if re.match(r"[A-Z_]+=", program):  # a variable of the environment
        parse(arguments)
    elif program not in OTHER_PROGRAMS:
        assert program in PARSERS, f"nothing checks the options of {program}"
        PARSERS[program](*arguments)


def check_shell(block, shows_output):
    if block.marker != "needs":
        return "".join(run(words, shows_output) for words in commands_of(block))
    process("bash", "-n", "-c", block.text)
    for words in commands_of(block):
        parse(words)
    return ""


def check_python(block, page):
    compile(block.text, "block", "exec")
    for package, name in re.findall(r"\b(pbp_dataset|pbp_metric|pbp_eval)\.(\w+)\(", block.text):
        assert name in importlib.import_module(package).__all__
    if file := re.match(r"# (\w+\.py)\n", block.text):
        assert f" {file[1]}:" in page, f"no command runs {file[1]}"
        Path(file[1]).write_text(block.text)
    elif block.marker != "needs":
        if "evaluate.load(" in block.text:  # it asks the Hub unless told otherwise, before it is imported
            return python(block.text, HF_HUB_OFFLINE="1")
        with redirect_stdout(io.StringIO()) as printed:
            exec(block.text, {"__name__": "__main__"})
        return printed.getvalue()
    return ""


def check_video_path(block):
    values = {"back end": "embedded", "fps": "8", "first two digits of the id": "00", "id": "0" * 16, "view": "ego"}
    video, annotations = re.sub("<(.*?)>", lambda name: values[name[1]], block.text).removeprefix("pbp/").split()
    assert RenderFile.parse(video)
    assert RenderFile.parse(str(Path(video).with_name(annotations)))


def is_part(part, whole):
    """A page may leave out keys, and mappings from a list. It gives all else exactly."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(key in whole and is_part(part[key], whole[key]) for key in part)
    if isinstance(part, list) and part and isinstance(part[0], dict):
        return all(any(is_part(entry, candidate) for candidate in whole) for entry in part)
    return part == whole


def check_part_of_file(block):
    text = (ROOT / block.argument).read_text()
    if block.language != "yaml":
        assert block.text in text
        return
    whole = yaml.safe_load(text)
    assert any(is_part(yaml.safe_load(block.text), section) for section in (whole, *whole.values()))


def check_output(block, printed):
    lines = iter(line.split() for line in printed.splitlines())
    assert all(line.split() in lines for line in block.text.splitlines()), f"it prints:\n{printed}"


def check_page(page, name="page.md"):
    printed = ""
    blocks = blocks_of(page)
    shows_output = any(block.marker == "output" for block in blocks)
    for block in blocks:
        if block.marker == "output":
            check_output(block, printed)
        elif block.marker == "row":
            shown = yaml.safe_load(block.text)
            assert any(is_part(shown, row) for row in DatasetReader.open("pbp").rows(block.argument, "test")), shown
        elif block.marker == "part of":
            check_part_of_file(block)
        elif block.marker == "checked by":
            assert name in (ROOT / block.argument).read_text()
        elif block.language == "sh":
            printed = check_shell(block, shows_output)
        elif block.language == "python":
            printed = check_python(block, page)
        elif block.language == "json":
            json.loads(block.text)
        elif block.text.startswith("pbp/videos/"):
            check_video_path(block)
        else:
            raise AssertionError(f"nothing checks this block:\n{block.text}")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page.read_text())], ids=lambda page: page.name)
def test_the_blocks_work_and_the_examples_are_real(page, request, tmp_path, monkeypatch):
    shows_real_data = any(block.marker in ("row", "output") for block in blocks_of(page.read_text()))
    shutil.copytree(request.getfixturevalue("default" if shows_real_data else "small").parent, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(ROOT / "tests/generation/tracks/scenarios.yml", ".")
    check_page(page.read_text(), page.name)


def needing(command):
    return f"<!-- needs: a model -->\n```sh\n{command}\n```"


LM_EVAL = 'lm_eval --include_path "$(python -m baselines.harnesses)" --tasks'


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        (needing("inspect eval pbp/pbp -T setting=three-stage"), "three-stage"),
        (needing("inspect eval pbp/pbp -T level=option"), "level"),
        (needing(f"{LM_EVAL} pbp_action_guessing"), "pbp_action_guessing"),
        (needing(f"{LM_EVAL} pbp_action_preference --metadata '{{\"limit\": 5}}'"), "limit"),
        (needing("accelerate launch baselines/llama3.py --level option"), "--level"),
        (needing("unheard-of --option"), "nothing checks"),
        ("```text\nanything\n```", "nothing checks"),
        ("```python\nprint(1)\n```\n<!-- output -->\n```text\n2\n```", "it prints"),
        ("<!-- row: action -->\n```yaml\ninstruction: Invent something.\n```", "Invent"),
    ],
)
def test_a_wrong_block_is_noticed(page, complaint, small, monkeypatch):
    monkeypatch.chdir(small.parent)
    with pytest.raises(Exception, match=complaint):
        check_page(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", with_generated_parts(target.read_text()), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_that_a_page_names_exist(page):
    folders = "pbp_[a-z]+|generation|baselines|benchmarks|tools|tests|docs|examples"
    paths = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.-]*(?<![.])", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_written_pages_keep_to_their_limit():
    """Words are counted as by `wc -w`, with code and tables. The generated reference is not in these files."""
    words = {str(page.relative_to(ROOT)): len(page.read_text().split()) for page in ROOT.glob("docs/**/*.md")}
    assert sum(words.values()) <= 25_000, words


def test_every_page_that_the_source_names_exists():
    packages = [file.parent for file in ROOT.glob("[!.]*/__init__.py")]
    sources = [file for package in packages for kind in ("py", "yaml") for file in package.rglob(f"*.{kind}")]
    named = {
        page for file in [*sources, ROOT / "Makefile"] for page in re.findall(r"\bdocs/[\w/]+\.md", file.read_text())
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_map_of_the_code_has_every_folder():
    page = (ROOT / "docs/reference/architecture.md").read_text()
    folders = [file.parent.relative_to(ROOT) for file in ROOT.glob("[!.]*/*/__init__.py")]
    assert [folder for folder in folders if f"`{folder}/`" not in page] == []


def test_the_page_of_actions_has_every_action_and_qualifier():
    page = (ROOT / "docs/reference/actions.md").read_text()
    assert [verb for verb in PRIMITIVES if not re.search(f"`{verb} [A-Z]", page)] == []
    listed = re.findall(r"`([a-z ]+)`", page.split("## Qualifiers")[1].split("\n## ")[0])
    assert set(listed) == {qualifier for form in FORMS.values() for qualifier in form.qualifiers}


def test_the_card_has_the_manuals_schema_and_the_schema_every_column(rows):
    card = python("from tools.card_schema import card; print(card(), end='')", cwd=ROOT)
    assert card == (ROOT / "dataset_card.md").read_text(), "run `make docs`"
    assert [column for column in rows["action"][0] if f"`{column}`" not in card] == []
    assert re.findall(r"\]\((?!https://)[^)]*\.md[^)]*\)", card) == [], "the card travels without the docs"
