"""The report's tables and figures in a two-column paper, compiled by pdflatex with texlive-latex-recommended."""

import json
import re
import shutil
import subprocess
from random import Random

import pytest
from support import pbp, read_json

from pbp_eval.report import latex

QWEN = "Qwen (τ=0.7, k≥3)"
AWKWARD = '[a_b] 50% & $x$ #1 {é--ü} ~^\\ <"|> 通义 🚀 an-owner/A-Model-With-A-Long-Name-360M-Instruct ' + "W" * 60
# Each time a table or a caption is set, the size of its type goes to the log.
PREAMBLE = r"""
\documentclass[twocolumn]{article}
\usepackage{booktabs,graphicx}
\showboxdepth=99 \showboxbreadth=99999 \tracingoutput=1 \tracinglostchars=3
"""
COLUMN_POINTS = 229.5


def compiled(folder, body):
    """Returns LaTeX's log, which lists every box and every letter on the pages."""
    (folder / "paper.tex").write_text(f"{PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    failed = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    log = (folder / "paper.log").read_text(errors="replace")
    assert not failed, re.findall(r"^!.*\n.*\n.*", log, re.MULTILINE)
    return log


def faults(log):
    """Lists what would keep the pages from print: what sticks out, small or scaled type, and a label used twice."""
    sizes = {float(size) for size in re.findall(r"^\.+\\[A-Z0-9]+/\w+/\w+/\w+/([\d.]+) ", log, re.MULTILINE)}
    scales = {float(scale) for scale in re.findall(r"\\pdfsetmatrix\{([\d.]+) ", log)}
    warnings = re.findall(r"Overfull \\[hv]box|Float too large|multiply defined", log)
    return warnings + [f"{min(sizes)} pt"] * (min(sizes) < 8) + ["shrunk"] * (min(scales, default=1) < 1)


@pytest.fixture(scope="module")
def report(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("latex")
    runs, common = folder / "runs", ["--limit", 6, "--data", small, "--out"]
    assert pbp("benchmark", "induction", *common, runs / "awkward").exit_code == 0
    assert pbp("benchmark", "hedge", *common, runs / "qwen").exit_code == 0
    for split in "test", "shot_0":
        job = ["--config", "option", "--split", split, "--setting", "preference-blind"]
        assert pbp("run", "hedge", *job, *common, runs / "qwen" / split).exit_code == 0
    for name, model in ("awkward", AWKWARD), ("qwen", QWEN):
        for file in (runs / name).rglob("run.json"):
            file.write_text(json.dumps(read_json(file) | {"agent": "/home/me/agents/mine.py:Mine", "model": model}))
    assert pbp("report", runs, "--data", small, "--out", folder / "report").exit_code == 0
    return folder / "report"


def test_the_check_finds_what_sticks_out_and_what_is_small(tmp_path):
    body = r"\begin{tabular}{l}" + "wide " * 40 + r"\end{tabular} {\tiny a} \resizebox{9pt}{!}{scaled}"
    assert set(faults(compiled(tmp_path, body))) == {r"Overfull \hbox", "5.0 pt", "shrunk"}


def test_all_tables_and_figures_fit_two_columns_at_8_points(report):
    log = compiled(report, r"\input{tables.tex}\clearpage\input{figures.tex}")
    assert faults(log) == []
    assert re.search(r"\\OML/cmm/m/it/8 (\^\^\\|\x1c)", log)  # a real tau
    tables = {file.stem: file.read_text() for file in (report / "tables").iterdir()}
    assert all(text in (report / "tables.tex").read_text() for text in tables.values())
    assert all(f"\\label{{tab:pbp-{name}}}" in text for name, text in tables.items())
    assert {"ranking", "score", "success", "table1", "table2", "table2-no-demonstrations"} <= tables.keys()
    assert not re.search(r"shot|pair\\_success|levenshtein|/home|agents/", "".join(tables.values()))


def test_a_table_is_used_alone_with_its_best_agent_first_and_in_bold(report, tmp_path):
    shutil.copy(report / "tables/score.tex", tmp_path)
    assert faults(compiled(tmp_path, r"See \ref{tab:pbp-score}. \input{score}")) == []
    header, best, other, *_ = (line for line in (tmp_path / "score.tex").read_text().splitlines() if " & " in line)
    assert header.startswith("Agent & PbP score & Action & Option & Sequence & Household")
    assert best.count(r"\textbf{100.0}") == 5
    assert r"Qwen ($\tau$=0.7, k$\geq$3)" in other
    assert r"\textbf" not in other


def test_each_figure_is_a_vector_file_of_a_columns_width(report):
    figures = [file.read_bytes() for file in (report / "figures").iterdir()]
    assert len(figures) == 9
    for pdf in figures:
        assert 0.95 * COLUMN_POINTS < float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) < COLUMN_POINTS
        assert b"/Subtype /Image" not in pdf
        assert b"/Subtype /Type3" not in pdf


def test_any_text_compiles_and_is_no_wider_than_reckoned(tmp_path):
    letters = [chr(code) for code in (*range(32, 0x180), *range(0x370, 0x410), *range(0x2010, 0x2270), 0x4E2D, 0x1F680)]
    rng = Random(0)
    mixes = ["".join(rng.choices(letters[:95], k=12)) for _ in range(100)]
    texts = [latex.one_line(text) for text in (*letters, *mixes)]
    lines = [f"\\sbox0{{{latex.escaped(text)}}}\\typeout{{WIDTH \\the\\wd0}}" for text in texts]
    log = compiled(tmp_path, "\n".join([r"\fontsize{8}{9.5}\selectfont a", *lines]))
    widths = map(float, re.findall(r"^WIDTH (-?[\d.]+)pt", log, re.MULTILINE))
    real = dict(zip(texts, widths, strict=True))
    assert {text: width for text, width in real.items() if width > latex.width(text) + 0.5} == {}
    assert [text for text, width in real.items() if text and not width > 0] == []
