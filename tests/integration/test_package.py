import re
import sys

from support import ROOT, TINY_BUILD, process, python


def test_help_imports_nothing_heavy():
    heavy = "{'datasets', 'pyarrow', 'pydantic', 'numpy', 'torch'}"
    assert python(f"import sys, pbp_cli.main; print({heavy} & set(sys.modules))") == "set()\n"


def test_the_wheel_does_the_main_job_in_an_empty_folder(tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    process(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    process(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    work.mkdir()
    there = {"cwd": work, "PYTHONPATH": str(site)}
    process(site / "bin" / "pbp", "build", *TINY_BUILD, "--households", 1, "--history", 60, "--stays", 1, **there)
    run = ["run", "induction", "--config", "action", "--setting", "end-to-end", "--out", "run"]
    assert re.search(r"success +1.000", process(site / "bin" / "pbp", *run, **there))
    process(site / "bin" / "pbp", "report", "run", **there)
    code = """
import pbp_eval, datasets, evaluate, pbp_core
labels = datasets.load_dataset("pbp", "sequence")["test"]["preference"]
print(evaluate.load("pbp_metric").compute(predictions=labels, references=labels)["accuracy"], pbp_core.__file__)
"""
    assert python(code, **there).split() == ["1.0", str(site / "pbp_core" / "__init__.py")]
