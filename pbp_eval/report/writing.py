"""The report as HTML, Markdown and LaTeX."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes, write_text
from pbp_eval.report.figures import all_figures
from pbp_eval.report.results import Results
from pbp_eval.report.tables import Table

MARKER = ".pbp-report"
DOCUMENTS = {"page.html": "index.html", "tables.md": "tables.md", "tables.tex": "tables.tex"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}


def claim(out: Path) -> None:
    if out.exists() and not (out / MARKER).exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} exists and is not a PbP report. Choose another --out.")


def write_report(results: Results, tables: Sequence[Table], out: Path) -> Path:
    figures = list(all_figures(results))
    templates = Environment(
        loader=PackageLoader("pbp_eval.report", "templates"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.filters["markdown"] = lambda text: re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text)
    templates.filters["latex"] = lambda text: re.sub(
        r"[\\~^\[\]<>|&%$#_{}]", lambda c: _LATEX.get(c[0], "\\" + c[0]), text
    )
    write_text(out / MARKER, "")
    for stale in {*out.glob("figure[567].png")} - {out / f"{figure.name}.png" for figure in figures}:
        stale.unlink()
    for figure in figures:
        write_bytes(out / f"{figure.name}.png", figure.png)
    for template, name in DOCUMENTS.items():
        text = templates.get_template(template).render(
            tables=tables, figures=figures, manifest=results.dataset.manifest
        )
        write_text(out / name, text)
    return out / "index.html"
