"""The report as HTML, Markdown and LaTeX."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes, write_text
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.by_scene import outcomes_by_scene
from pbp_eval.report.figures.by_setting import distance_by_setting, success_by_setting
from pbp_eval.report.figures.by_shots import scores_by_shots
from pbp_eval.report.figures.households import scores_by_history, success_by_questions
from pbp_eval.report.figures.plotting import STYLE, Picture
from pbp_eval.report.naming import one_line
from pbp_eval.report.tables.differences import differences
from pbp_eval.report.tables.households import asking, by_history, by_kind
from pbp_eval.report.tables.mistakes import confusions, failures, harms
from pbp_eval.report.tables.scores import score_tables
from pbp_eval.report.tables.table import Table
from pbp_eval.report.tables.topics import by_topic

MARKER = ".pbp-report"
FILE_OF_TEMPLATE = {"page.html": "index.html", "tables.md": "tables.md", "tables.tex": "tables.tex"}
FIGURE_NAMES = ("figure5", "figure6", "figure7", "figure_success", "figure_history", "figure_questions")
LATEX_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def require_report_folder(out: Path) -> None:
    """Refuse to write anywhere but a new folder, an empty one or an earlier report."""
    if not out.exists() or (out / MARKER).exists():
        return
    if not out.is_dir() or any(out.iterdir()):
        raise UserError(f"{out} exists and is not a PbP report. Choose another --out.")


def report_parts(collection: RunCollection) -> list[Table | Picture]:
    """All that follows the ranking, in order. Those for which there are no runs are empty."""
    with matplotlib.rc_context(STYLE):
        return [
            *score_tables(collection),
            by_kind(collection),
            by_history(collection),
            asking(collection),
            success_by_setting(collection),
            distance_by_setting(collection),
            outcomes_by_scene(collection),
            scores_by_shots(collection),
            scores_by_history(collection),
            success_by_questions(collection),
            by_topic(collection),
            differences(collection),
            confusions(collection),
            failures(collection),
            harms(collection),
        ]


def write_report(collection: RunCollection, parts: Sequence[Table | Picture], out: Path) -> Path:
    """Returns the path of its page."""
    tables = [part for part in parts if isinstance(part, Table) and part.rows]
    figures = [part for part in parts if isinstance(part, Picture) and part.panels]
    write_text(out / MARKER, "")
    _write_figures(figures, out)
    contents = {
        "parts": [part for part in parts if part in tables or part in figures],
        "tables": tables,
        "builds": [
            (dataset.manifest, sorted({run.fingerprint for run in collection.runs if run.dataset == dataset}))
            for dataset in dict.fromkeys(run.dataset for run in collection.runs)
        ],
        "unfinished": collection.unfinished,
        "notices": collection.notices,
    }
    templates = _templates()
    for template, file in FILE_OF_TEMPLATE.items():
        write_text(out / file, templates.get_template(template).render(contents))
    return out / "index.html"


def _write_figures(figures: Sequence[Picture], out: Path) -> None:
    """An earlier report's figure would pass for one of this report, so it is removed."""
    for name in FIGURE_NAMES:
        (out / f"{name}.png").unlink(missing_ok=True)
    with matplotlib.rc_context(STYLE):
        for figure in figures:
            write_bytes(out / f"{figure.name}.png", figure.as_one_png())


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("pbp_eval.report", "templates"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.filters["markdown"] = lambda text: re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", one_line(text))
    templates.filters["latex"] = lambda text: one_line(text).translate(str.maketrans(LATEX_ESCAPES))
    return templates
