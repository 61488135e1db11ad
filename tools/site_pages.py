"""The Sphinx extension that writes the generated parts of the manual.

A page asks for one with a comment on a line of its own, such as `<!-- generated: names pbp_eval -->`. The navigation
comes from the lists of links on the front page.
"""

import importlib
import inspect
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import typer

from generation.tracks import GENERATORS
from pbp_cli.main import app as pbp
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.preferences.topics import LEVELS

ROOT = Path(__file__).parent.parent
MARKER = re.compile(r"^<!-- generated: (.+) -->$", re.MULTILINE)
# A link to Markdown that is no page of the site, such as the changelog.
OUTSIDE_LINK = re.compile(r"\]\(((?:\.\./)+(?:[A-Z]+|dataset_card)\.md)[^)]*\)")


def commands() -> Iterator[str]:
    """Yields what `--help` says of each command."""
    for name, command in typer.main.get_command(pbp).commands.items():
        context = typer.Context(command, info_name=name)
        meanings, usage = {}, ["pbp", name]
        for parameter in command.params:
            term, meaning = parameter.get_help_record(context)
            is_argument = parameter.param_type_name == "argument"
            term = parameter.metavar if is_argument else term
            meanings[term] = meaning
            usage += [term] if is_argument or parameter.required else []
        summary, _, details = inspect.cleandoc(command.help).partition("\n\n")
        yield f"## pbp {name}"
        yield f"```text\n{' '.join(usage)} [OPTIONS]\n```"
        yield _as_markdown(summary)
        yield from (f"`{term}`\n: {_as_markdown(meaning)}" for term, meaning in meanings.items())
        yield _as_markdown(details)


def _as_markdown(help_text: str) -> str:
    """Marks the options that a help text names as code, which also keeps their hyphens from becoming a dash."""
    return re.sub(r"`[^`]*`|(--[a-z][a-z-]*)", lambda found: f"`{found[1]}`" if found[1] else found[0], help_text)


def names(package: str, *lazy_names: str) -> Iterator[str]:
    """Yields the docstring of each name that a package exports, and of those that it imports only on demand."""
    exports = importlib.import_module(package)
    for name in sorted([*exports.__all__, *lazy_names], key=str.lower):
        yield f"## {name}"
        if name not in lazy_names and (values := get_args(getattr(exports, name))):
            yield f"A type for annotations. Its values are {' and '.join(f'`{value!r}`' for value in values)}."
        else:
            yield from docstring(f"{package}.{name}")


def docstring(path: str, *, members: bool = True) -> Iterator[str]:
    """Yields the signature and docstring of a function, or of a class with the members that have one."""
    is_class = path.rpartition(".")[2][0].isupper()
    options = "\n   :members:" if is_class and members else ""
    yield f"```{{eval-rst}}\n.. auto{'class' if is_class else 'function'}:: {path}{options}\n```"


def module(path: str) -> Iterator[str]:
    """Yields a module's own docstring."""
    yield f"```{{eval-rst}}\n.. automodule:: {path}\n```"


def baselines(*agents: str) -> Iterator[str]:
    """Yields the docstrings of these agents, which take their `--set` options as arguments."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for agent in agents:
        yield f"### {agent}"
        yield from docstring(project["entry-points"]["pbp.agents"][agent].replace(":", "."), members=False)


def rules(track: str) -> Iterator[str]:
    """Yields each rule of a track, as the docstring of its check states it."""
    [generator] = [generator for generator in GENERATORS if generator.core.name == track]
    for rule in generator.rules:
        yield f"**{rule.number}. {rule.name}.** {inspect.getdoc(rule.check)}"


def preferences() -> Iterator[str]:
    """Yields a table of each level's preferences."""
    catalogue = default_catalogue()
    for level in LEVELS:
        yield f"## {level.title()} level: {len(catalogue.preferences_of(level))}"
        lines = ["| topic | label | meaning |", "|---|---|---|"]
        for topic in catalogue.topics_of(level):
            for preference in topic.preferences:
                heading = topic.name if preference is topic.preferences[0] else ""
                lines.append(f"| {heading} | `{preference.label}` | {preference.description} |")
        yield "\n".join(lines)


PARTS = {part.__name__: part for part in (commands, names, docstring, module, baselines, rules, preferences)}


def with_generated_parts(page: str) -> str:
    """Returns a page with each of its markers replaced by the part that it asks for."""

    def generate(marker: re.Match[str]) -> str:
        part, *arguments = marker[1].split()
        return "\n\n".join(PARTS[part](*arguments))

    return MARKER.sub(generate, page)


def navigation(front_page: str) -> str:
    """Returns a part of the sidebar for each section of the front page, with the pages that it lists."""
    trees = []
    for section in front_page.split("\n## ")[1:]:
        caption = section.partition("\n")[0]
        pages = re.findall(r"^- \[(.+?)\]\(([\w/]+)\.md\)", section, re.MULTILINE)
        entries = "".join(f"{title} <{page}>\n" for title, page in pages)
        trees.append(f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n" if pages else "")
    return "".join(trees)


def _on_source_read(sphinx: Any, name: str, source: list[str]) -> None:
    page = OUTSIDE_LINK.sub(r"](path:\1)", with_generated_parts(source[0]))
    source[0] = page + navigation(page) if name == sphinx.config.root_doc else page


def _on_docstring(sphinx: Any, kind: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Shows an example, which a docstring gives as one line of code, as a highlighted block."""
    block = r"\1.. code-block:: python\n\n   \2"
    lines[:] = re.sub(r"(\.\. rubric:: Example\n\n)`(.+)`", block, "\n".join(lines)).split("\n")


def _on_member(sphinx: Any, kind: str, name: str, value: Any, skip: bool, options: Any) -> bool | None:
    """Skips a named tuple's fields and a function that is held under another name, which are described elsewhere."""
    return str(value.__doc__).startswith("Alias for field number") or getattr(value, "__name__", name) != name or None


def setup(sphinx: Any) -> None:
    sphinx.connect("autodoc-process-docstring", _on_docstring)
    sphinx.connect("autodoc-skip-member", _on_member)
    sphinx.connect("source-read", _on_source_read)
