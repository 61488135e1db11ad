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
from pbp_eval.report.figures.bars import bar_figures
from pbp_eval.report.figures.cost import cost_figure
from pbp_eval.report.figures.plotting import STYLE, ReportFigure
from pbp_eval.report.naming import one_line
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.details import detail_tables
from pbp_eval.report.tables.scores import plan_tables
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import TrackReport, report_of
from pbp_eval.tracks import EVAL_TRACKS

MARKER = ".pbp-report"
FILE_OF_TEMPLATE = {"page.html": "index.html", "tables.md": "tables.md", "tables.tex": "tables.tex"}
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


def report_parts(collection: RunCollection) -> list[Table | ReportFigure]:
    """All that follows the ranking, in order. Those for which there are no runs are empty."""
    return [
        *plan_tables(collection),
        *(table for report, runs in _by_track(collection.runs) for table in report.tables(collection, runs)),
        *_figures(collection, collection.runs),
        *detail_tables(collection),
    ]


def _figures(collection: RunCollection, runs: Sequence[ScoredRun]) -> list[ReportFigure]:
    with matplotlib.rc_context(STYLE):
        shared = [*bar_figures(collection, runs), cost_figure(collection, runs)]
        return shared + [figure for report, own in _by_track(runs) for figure in report.figures(collection, own)]


def _by_track(runs: Sequence[ScoredRun]) -> list[tuple[TrackReport, list[ScoredRun]]]:
    return [(report_of(track), [run for run in runs if run.eval_track is track]) for track in EVAL_TRACKS]


def write_report(collection: RunCollection, parts: Sequence[Table | ReportFigure], out: Path) -> Path:
    """Returns the path of its page."""
    tables = [part for part in parts if isinstance(part, Table) and part.rows]
    figures = [part for part in parts if isinstance(part, ReportFigure) and part.panels]
    write_text(out / MARKER, "")
    _write_figures(collection, figures, out)
    contents = {
        "parts": [part for part in parts if part in tables or part in figures],
        "tables": tables,
        "builds": [
            (dataset.manifest, sorted({run.fingerprint for run in collection.runs if run.dataset == dataset}))
            for dataset in dict.fromkeys(run.dataset for run in collection.runs)
        ],
        "unfinished": collection.unfinished,
        "notices": collection.notices,
        "statement": collection.statement,
    }
    templates = _templates()
    for template, file in FILE_OF_TEMPLATE.items():
        write_text(out / file, templates.get_template(template).render(contents))
    return out / "index.html"


def _write_figures(collection: RunCollection, figures: Sequence[ReportFigure], out: Path) -> None:
    """An earlier report's figure would pass for one of this report, so it is removed."""
    for figure in _figures(collection, runs=[]):
        (out / f"{figure.name}.png").unlink(missing_ok=True)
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
