"""Keep the published runs in `results/`, and write the pages' tables of scores from them."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import typer
import yaml
from pydantic import BaseModel, Field, NonNegativeInt

from pbp_core.support.errors import UserError
from pbp_core.support.files import PARTIAL, write_text
from pbp_core.support.user_yaml import Place
from pbp_eval.runs.benchmark import MEASURE_OF_PART, SCORE_FILE
from pbp_eval.runs.estimates import Estimate, mean_of
from pbp_eval.runs.folder import RunFolder

ROOT = Path(__file__).parent.parent
# These entries of `run.json` are long, and no score needs them. `scores.json` still counts the incidents.
LEFT_OUT = ("prompts", "incidents", "agent_state", "agent_modules")
MAX_FILE_BYTES = 10_000
NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")
ABSOLUTE_PATH = re.compile(r"""(?<![^\s=,("'`])(file://|~|[A-Za-z]:)?[/\\]+[\w.]""")
MARKED_TABLE = re.compile(r"^<!-- table: (\S+) -->\n(?:\|.*\n|\n)*<!-- /table -->$", re.MULTILINE)

Variables = str | dict[str, str | None] | None


class Column(BaseModel, extra="forbid"):
    """One column of a table. The comment at the top of `results/tables.yaml` explains the fields."""

    heading: str
    run: str | list[str] = "{run}"
    key: str = "{key}"
    interval: bool = False
    decimals: NonNegativeInt | None = None
    text: str | None = None


class Table(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """Each row is a label, and then the variables of all its cells, or those of each cell in turn."""

    heading: str = ""
    columns: list[Column] = Field(min_length=1)
    rows: list[list[Variables]] = Field(min_length=1)


class Results:
    """The stored runs of the checkout at `root`. `used` has the name of each that a table has read so far."""

    def __init__(self, root: Path = ROOT) -> None:
        self.root = root
        self.folder = root / "results"
        self.used: set[str] = set()

    def add(self, source: Path, name: str) -> None:
        """Stores a finished run or benchmark as `name`, in place of any that had this name."""
        target = self.folder / name
        if not NAME.fullmatch(name) or target.is_file():
            raise UserError(f"{name!r} cannot name a run. Use lower-case letters, digits, dots and hyphens.")
        texts = {file: json.dumps(_without_paths(it), indent=2) + "\n" for file, it in _small_files(source).items()}
        if large := [file for file, text in texts.items() if len(text) > MAX_FILE_BYTES]:
            raise UserError(f"{source / large[0]} is over {MAX_FILE_BYTES:,} bytes. Give the agent shorter options.")
        with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=self.folder) as staging:
            for file, text in texts.items():
                write_text(Path(staging, name, file), text)
            shutil.rmtree(target, ignore_errors=True)
            Path(staging, name).rename(target)

    def pages(self) -> dict[Path, str]:
        """Returns each page that has a marked table, with the text that it should have."""
        place = Place(self.folder / "tables.yaml")
        declared: dict[str, Table] = place.read(dict[str, Table], yaml.safe_load(place.file.read_bytes()))
        tables = {name: self._markdown(table, place / name) for name, table in declared.items()}
        pages, shown = {}, set()
        for page in [self.root / "README.md", *sorted(self.root.glob("docs/**/*.md"))]:
            text = page.read_text(encoding="utf-8")
            names = MARKED_TABLE.findall(text)
            if len(names) != len(re.findall(r"<!--\s*table:", text)):
                raise UserError(f"{page} has a `<!-- table: NAME -->` with no `<!-- /table -->` after it. Add one.")
            for name in names:
                Place(page).require("table", name, tables)
                shown.add(name)
                pages[page] = MARKED_TABLE.sub(
                    lambda found: f"<!-- table: {found[1]} -->\n\n{tables.get(found[1])}\n\n<!-- /table -->", text
                )
        if hidden := sorted(tables.keys() - shown):
            raise (place / hidden[0]).error(f"no page shows it. Mark its place with `<!-- table: {hidden[0]} -->`.")
        return pages

    def _markdown(self, table: Table, place: Place) -> str:
        lines = [[table.heading, *(column.heading for column in table.columns)]]
        for label, *variables in filter(None, table.rows):
            of_cells = variables * len(table.columns) if len(variables) == 1 else variables
            if not isinstance(label, str) or len(of_cells) != len(table.columns):
                raise (place / label).error("give a label, and then one entry, or one for each column.")
            cells = zip(table.columns, of_cells, strict=True)
            lines.append([label, *(self._cell(column, given, place / label) for column, given in cells)])
        header, *body = (f"| {' | '.join(line)} |" for line in lines)
        return "\n".join([header, "|---" * len(lines[0]) + "|", *body])

    def _cell(self, column: Column, given: Variables, place: Place) -> str:
        variables = given if isinstance(given, dict) else {"run": given}
        runs = [column.run] if isinstance(column.run, str) else column.run
        templates = [column.key, *runs] if column.text is None else [column.text]
        needed = re.findall(r"\{(\w+)\}", " ".join(templates))
        if given is None or any(variables.get(name, "") is None for name in needed):
            return ""
        if missing := [name for name in needed if name not in variables]:
            raise place.error(f"the column {column.heading!r} needs a value for {{{missing[0]}}}.")
        key, *runs = (template.format_map(variables) for template in templates)
        if column.text is not None:
            return key
        return _as_text([self._values(run, place) for run in runs], key, column, place)

    def _values(self, run: str, place: Place) -> dict[str, Any]:
        """Returns all that a table may show of a stored run, a benchmark, or a benchmark's part."""
        stored = [file.parent.relative_to(self.folder).as_posix() for file in self.folder.rglob("score*.json")]
        place.require("run", run, stored)
        self.used.add(run.split("/")[0])
        files = _small_files(self.folder / run)
        return files.get(SCORE_FILE) or files["run.json"] | files["scores.json"]


def _small_files(folder: Path) -> dict[str, dict[str, Any]]:
    """Returns the files that are kept, by their path inside `folder`. Scores that were edited are refused."""
    if not (folder / SCORE_FILE).is_file():
        scores = RunFolder(folder).scores()
        record = RunFolder(folder).require_record().as_json()
        return {"run.json": {key: it for key, it in record.items() if key not in LEFT_OUT}, "scores.json": scores}
    files = {f"{part}/{file}": it for part in MEASURE_OF_PART for file, it in _small_files(folder / part).items()}
    score = json.loads((folder / SCORE_FILE).read_bytes())
    parts = [_estimate(files[f"{part}/scores.json"], key) for part, key in MEASURE_OF_PART.items()]
    # The last digits of a mean may depend on the version of Python.
    if any(abs(a - b) > 1e-9 for a, b in zip(mean_of(parts), _estimate(score, "pbp_score"), strict=True)):
        raise UserError(f"{folder / SCORE_FILE} is not the score of the runs beside it. Run `pbp benchmark` again.")
    return {SCORE_FILE: score, **files}


def _without_paths(value: Any) -> Any:
    """Returns JSON in which each absolute path is cut down to its last part, since the rest is of one machine."""
    if isinstance(value, dict):
        return {_without_paths(key): _without_paths(it) for key, it in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if not isinstance(value, str):
        return value
    kept = PureWindowsPath(value).name if ABSOLUTE_PATH.match(value) else value  # it splits at both kinds of slash
    if ABSOLUTE_PATH.search(kept):
        raise UserError(f"The run records a path of this machine in {value[:200]!r}. Run it with a relative path.")
    return kept


def _estimate(values: Mapping[str, Any], key: str) -> Estimate:
    return Estimate(values[key], *values.get(f"{key}_ci95", [values[key]] * 2))


def _as_text(runs: list[dict[str, Any]], key: str, column: Column, place: Place) -> str:
    """Returns one cell. The figure of several runs is their plain mean."""
    for values in runs:
        for needed in [key, f"{key}_ci95"] if column.interval else [key]:
            if values.get(needed) is None:
                raise place.error(f"its run has no {needed!r}. It has: {', '.join(values)}.")
    if all(isinstance(values[key], str) for values in runs):
        return " and ".join(dict.fromkeys(values[key] for values in runs))
    if column.decimals is None and not all(isinstance(it[key], float) and 0 <= it[key] <= 1 for it in runs):
        raise place.error(f"{key!r} is no rate, so it cannot be shown in percent. Give its column `decimals`.")
    estimate = mean_of([_estimate(values, key) for values in runs])
    mean, low, high = (
        f"{100 * number:z.1f}" if column.decimals is None else f"{number:z,.{column.decimals}f}" for number in estimate
    )
    return f"{mean} ({low} to {high})" if column.interval else mean


app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


@app.command()
def add(folder: Path, name: str) -> None:
    """Store the small files of a finished `pbp run` or `pbp benchmark` as results/NAME."""
    Results().add(folder, name)
    print(f"Stored results/{name}")


@app.command()
def tables() -> None:
    """Write the tables that results/tables.yaml declares into README.md and the docs."""
    for page, text in Results().pages().items():
        if text != page.read_text(encoding="utf-8"):
            write_text(page, text)
            print(f"Wrote {page.relative_to(ROOT)}")


if __name__ == "__main__":
    try:
        app()
    except UserError as error:
        sys.exit(str(error))
