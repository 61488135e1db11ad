"""The report as HTML, Markdown and LaTeX."""

import base64
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes, write_text
from pbp_eval.report import latex
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.bars import bar_figures
from pbp_eval.report.figures.cost import cost_figure
from pbp_eval.report.figures.plotting import STYLE, ReportFigure
from pbp_eval.report.naming import one_line
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.details import detail_tables
from pbp_eval.report.tables.scores import plan_tables
from pbp_eval.report.tables.table import ReportTables
from pbp_eval.report.track_report import TrackReport, report_of
from pbp_eval.tracks import EVAL_TRACKS

# It lists the files that the last report wrote.
MARKER = ".pbp-report"
FILE_OF_TEMPLATE = {"page.html": "index.html", **{name: name for name in ("tables.md", "tables.tex", "figures.tex")}}
# On the page, a part with more lines is folded, but for the first table of its scores.
MOST_LINES_SHOWN = 16
Part = ReportTables | ReportFigure


def require_report_folder(out: Path) -> None:
    """Refuse to write anywhere but a new folder, an empty one or an earlier report."""
    if not out.exists() or (out / MARKER).exists():
        return
    if not out.is_dir() or any(out.iterdir()):
        raise UserError(f"{out} exists and is not a PbP report. Choose another --out.")


def report_parts(collection: RunCollection) -> list[Part]:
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


def write_report(collection: RunCollection, parts: Sequence[Part], out: Path) -> Path:
    """Returns the path of its page."""
    templates = _templates()
    table_parts = [part for part in parts if part and isinstance(part, ReportTables)]
    figures = [part for part in parts if part and isinstance(part, ReportFigure)]
    latex_tables = {
        f"tables/{table.name}.tex": templates.get_template("table.tex").render(part=part, table=table)
        for part in table_parts
        for table in part.tables
    }
    contents = {
        "parts": [part for part in parts if part],
        "left_out": [part for part in parts if not part],
        "table_parts": table_parts,
        "latex_tables": latex_tables,
        "figures": figures,
        "builds": [
            (dataset.manifest, sorted({run.fingerprint for run in collection.runs if run.dataset == dataset}))
            for dataset in dict.fromkeys(run.dataset for run in collection.runs)
        ],
        "unfinished": collection.unfinished,
        "notices": collection.notices,
        "statement": collection.statement,
        "most_lines_shown": MOST_LINES_SHOWN,
    }
    texts = latex_tables | {
        file: templates.get_template(name).render(contents) for name, file in FILE_OF_TEMPLATE.items()
    }
    files = {file: text.encode() for file, text in texts.items()}
    for figure in figures:
        files[f"{figure.name}.png"] = figure.as_one_png()
        files |= {f"figures/{name}.pdf": panel.pdf for name, panel in figure.files.items()}
    _replace_files(collection, out, files)
    return out / "index.html"


def _replace_files(collection: RunCollection, out: Path, files: Mapping[str, bytes]) -> None:
    """An earlier report's table or figure would pass for one of this report, so it is removed. A user's files stay."""
    earlier = {f"{figure.name}.png" for figure in _figures(collection, runs=[])}
    if (out / MARKER).exists():
        earlier |= set((out / MARKER).read_text().splitlines())
    for path in [*out.glob("*.png"), *out.glob("*/*")]:
        if path.relative_to(out).as_posix() in earlier:
            path.unlink()
    write_text(out / MARKER, "".join(f"{file}\n" for file in files))
    for file, content in files.items():
        write_bytes(out / file, content)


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
    templates.filters["latex"] = latex.escaped
    templates.filters["layout"] = latex.Layout.of
    # LaTeX numbers tables and figures itself.
    templates.filters["unnumbered"] = lambda title: re.sub(r"^(Table|Figure) \d\. ", "", title)
    return templates
