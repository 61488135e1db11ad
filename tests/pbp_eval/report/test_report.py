import json
import re
import shutil

import pytest
from support import pbp, read_json, refusal


@pytest.fixture(scope="module")
def grid(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    assert pbp("grid", "nearest", "--limit", 12, "--data", small, "--out", folder).exit_code == 0
    return folder


def table(report, title):
    text = (report / "tables.md").read_text().split(f"## {title}")[1].split("\n## ")[0]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line[:1] == "|"
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def edited(source, target, **changes):
    shutil.copytree(source, target)
    (target / "run.json").write_text(json.dumps(read_json(target / "run.json") | changes))
    return target


def test_the_grid_covers_the_paper_and_gives_every_table_and_figure(grid, small, tmp_path):
    names = {path.name for path in grid.iterdir()}
    assert {"option-direct-preference", "sequence-shot_5-two-stage", "action-test-two-stage-gt"} <= names
    assert pbp("report", grid, "--data", small, "--out", tmp_path).exit_code == 0
    page = (tmp_path / "index.html").read_text()
    assert re.findall(r"<h2[^>]*>((?:Table|Figure) \d)", page) == [
        *(f"Table {n}" for n in "123"),
        *(f"Figure {n}" for n in "567"),
    ]
    assert set(re.findall(r'(?:src|href)="(.{0,5})', page)) <= {
        "data:",
        "#tabl",
        "#sati",
        "#diff",
        "#conf",
        "#fail",
        "#figu",
    }
    for row in table(tmp_path, "Table 2"):
        assert row["score (95%)"].split()[0] == row["nearest"]  # the floors are measured on the run's own rows
    assert {row["induction"] for row in table(tmp_path, "Table 1")} == {"0.00"}


def test_a_grid_names_what_an_agent_cannot_do_and_resumes(small, tmp_path):
    (tmp_path / "a.py").write_text("class A:\n    def plan(self, observation):\n        print('asked')")
    arguments = ["grid", f"{tmp_path}/a.py:A", "--limit", 1, "--data", small, "--out", tmp_path / "grid"]
    first = pbp(*arguments).stdout
    assert (first.count("Left out"), first.count("asked"), pbp(*arguments).stdout.count("asked")) == (4, 6, 0)
    assert "not a PbP run" in refusal(*arguments[:-1], tmp_path)


def test_a_paired_difference_and_the_papers_column(grid, small, tmp_path):
    first = edited(grid / "option-test-preference", tmp_path / "first", agent="gpt4", model="<b>50%_off</b>")
    job = ["--config", "option", "--setting", "preference", "--limit", 12, "--data", small]
    pbp("run", "empty", *job, "--out", tmp_path / "second")
    pbp("report", first, tmp_path / "second", "--data", small, "--out", tmp_path / "report")
    accuracy = read_json(first / "scores.json")["accuracy"]
    assert table(tmp_path / "report", "Paired")[0]["B - A (95%)"].startswith(f"{-100 * accuracy:.1f} (")
    assert [row["paper (other data)"] for row in table(tmp_path / "report", "Table 2")] == ["86.27 (GPT-4)", ""]
    assert table(tmp_path / "report", "Most confused")[-1]["rows"] == "12 of 12"
    assert "<b>" not in (tmp_path / "report/index.html").read_text()
    assert r"50\%\_off" in (tmp_path / "report/tables.tex").read_text()


def test_no_run_is_left_out_of_a_folder_however_deep_it_lies(grid, small, tmp_path):
    run, runs = grid / "option-test-preference", tmp_path / "runs"
    edited(run, runs / "near", agent="near")
    edited(run, runs / "near/inside", agent="inside")
    edited(run, runs / "grid/deep", agent="deep")
    (runs / "linked").symlink_to(edited(run, tmp_path / "elsewhere", agent="linked"))
    (runs / "disk").symlink_to(edited(run, tmp_path / "scratch/one", agent="far").parent)
    (runs / "grid/loop").symlink_to(runs / "grid")
    for folder, agents in (runs, {"near", "inside", "deep", "linked", "far"}), (runs / "near", {"near", "inside"}):
        assert pbp("report", folder, "--data", small, "--out", tmp_path / "report").exit_code == 0
        assert {next(iter(row.values())) for row in table(tmp_path / "report", "Table 2")} == agents


def test_other_samples_are_not_paired_and_other_datasets_are_refused(grid, small, tmp_path):
    run, options = grid / "option-test-preference", ["--data", small, "--out", tmp_path / "report"]
    pbp(
        "run",
        "nearest",
        "--config",
        "option",
        "--setting",
        "preference",
        "--limit",
        5,
        "--data",
        small,
        "--out",
        tmp_path / "few",
    )
    pbp("report", run, tmp_path / "few", *options)
    assert [row["rows"] for row in table(tmp_path / "report", "Table 2")] == ["12", "5"]
    assert "Paired" not in (tmp_path / "report/tables.md").read_text()
    assert "another dataset" in refusal("report", run, edited(run, tmp_path / "other", fingerprint="0"), *options)
    assert "not a PbP report" in refusal("report", run, "--data", small, "--out", tmp_path)
    assert "no finished run" in refusal("report", tmp_path / "none", *options)
