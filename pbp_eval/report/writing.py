"""The report as HTML, Markdown and LaTeX."""

import base64
import re
from pathlib import Path

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes, write_text
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.by_scene import outcomes_by_scene
from pbp_eval.report.figures.by_setting import distance_by_setting, success_by_setting
from pbp_eval.report.figures.by_shots import scores_by_shots
from pbp_eval.report.figures.plotting import Picture
from pbp_eval.report.naming import one_line
from pbp_eval.report.tables.differences import differences
from pbp_eval.report.tables.mistakes import confusions, failures, harms
from pbp_eval.report.tables.scores import score_tables
from pbp_eval.report.tables.table import Table

MARKER = ".pbp-report"
FILE_OF_TEMPLATE = {"page.html": "index.html", "tables.md": "tables.md", "tables.tex": "tables.tex"}
FIGURES = (success_by_setting, distance_by_setting, outcomes_by_scene, scores_by_shots)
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


def write_report(collection: RunCollection, out: Path) -> Path:
    """Returns the path of its page."""
    tables = _tables(collection)
    figures = _figures(collection)
    write_text(out / MARKER, "")
    pictures = {out / f"{figure.name}.png": figure.png for figure in figures}
    earlier_pictures = {*out.glob("figure[567].png"), *out.glob("figure_success.png")}
    for stale in earlier_pictures - pictures.keys():
        stale.unlink()
    for path, png in pictures.items():
        write_bytes(path, png)
    templates = _templates()
    for template, file in FILE_OF_TEMPLATE.items():
        text = templates.get_template(template).render(
            tables=tables, figures=figures, manifest=collection.dataset.manifest, notices=collection.notices
        )
        write_text(out / file, text)
    return out / "index.html"


def _tables(collection: RunCollection) -> list[Table]:
    tables = [*score_tables(collection), differences(collection)]
    tables += [confusions(collection), failures(collection), harms(collection)]
    return [table for table in tables if table.rows]


def _figures(collection: RunCollection) -> list[Picture]:
    with matplotlib.rc_context({"text.parse_math": False}):  # an agent's name may hold dollar signs
        pictures = [draw(collection) for draw in FIGURES]
    return [picture for picture in pictures if picture]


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
