import io
import json
import re
import shutil

import pytest
from PIL import Image
from report_tables import cell, table
from support import pbp, read_json, read_lines, refusal

from pbp_metric.scoring import METRIC_VERSION

LABELLING = ["--config", "option", "--setting", "preference"]


@pytest.fixture(scope="module")
def run(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert pbp("run", "nearest", *LABELLING, "--limit", 12, "--data", small, "--out", folder).exit_code == 0
    return folder


@pytest.fixture
def no_figures(monkeypatch):
    """For tests of the tables. Drawing takes most of a report's time."""
    monkeypatch.setattr("pbp_eval.report.writing._figures", lambda collection, runs: [])


@pytest.fixture
def blank_panels(monkeypatch):
    """For tests of which figures there are. Their plots are laid out, but not drawn."""
    Image.new("RGB", (8, 8)).save(blank := io.BytesIO(), "png")
    monkeypatch.setattr("pbp_eval.report.figures.plotting._saved", lambda *_, **__: blank.getvalue())


def edited(source, target, **changes):
    shutil.copytree(source, target)
    (target / "run.json").write_text(json.dumps(read_json(target / "run.json") | changes))
    return target


@pytest.mark.slow
@pytest.mark.usefixtures("blank_panels")
def test_two_grids_cover_the_paper_and_give_every_table_and_figure(small, tmp_path, tmp_path_factory):
    grid = tmp_path_factory.mktemp("runs") / "before"
    assert pbp("grid", "nearest", "--limit", 4, "--data", small, "--out", grid).exit_code == 0
    again = shutil.copytree(grid, grid.with_name("after"))
    names = {path.name for path in grid.iterdir()}
    assert {"option-direct-preference", "sequence-shot_5-two-stage", "action-test-two-stage-gt"} <= names
    assert pbp("report", grid, again, "--data", small, "--out", tmp_path).exit_code == 0
    page = (tmp_path / "index.html").read_text()
    assert re.findall(r"<h2[^>]*>((?:Table|Figure) \d)", page) == [
        *(f"Table {n}" for n in "123"),
        *(f"Figure {n}" for n in "567"),
    ]
    assert re.search(r"<h2[^>]*>(\w+)", page)[1] == "Ranking"
    assert all(address.startswith(("data:", "#")) for address in re.findall(r'(?:src|href)="(.{0,5})', page))
    assert {path.stem for path in tmp_path.glob("*.png")} == {"figure_success", "figure5", "figure6", "figure7"}
    assert len(re.findall(r'alt="Figure 6', page)) == 2 * 3 * 2  # grids, levels and label settings
    assert [row["agent"] for row in table(tmp_path, "Table 1")[:2]] == ["nearest [before]", "nearest [after]"]
    assert "reference plan, lower is better</h2>" in page
    assert "The ceiling (induction) is 100.0 throughout." in (tmp_path / "tables/success.tex").read_text()
    assert "The ceiling (induction) is 0.00 throughout." in (tmp_path / "tables/table1.tex").read_text()
    assert (tmp_path / "tables/table2.tex").read_text().count("caption") == 1  # it is one float
    for row in table(tmp_path, "Table 3"):  # the floors are measured on the run's own rows
        floor = cell(tmp_path, "Table 3", "floor", "option", *row["terms"])
        assert float(row["option"].split()[0]) <= float(floor)
    assert "Length of history <span>needs runs of one agent and setting with --config household" in page


def test_a_grid_names_what_an_agent_cannot_do_and_resumes(small, tmp_path):
    (tmp_path / "a.py").write_text("class A:\n    def plan(self, observation):\n        print('asked')")
    arguments = ["grid", f"{tmp_path}/a.py:A", "--limit", 1, "--data", small, "--out", tmp_path / "grid"]
    first = pbp(*arguments).stdout
    assert (first.count("Left out"), first.count("asked"), pbp(*arguments).stdout.count("asked")) == (4, 6, 0)
    assert "not a PbP run" in refusal(*arguments[:-1], tmp_path)


def test_a_paired_difference_and_the_papers_column(run, small, tmp_path):
    first = edited(run, tmp_path / "first", agent="gpt4", model="<b>50%_off</b>")
    pbp("run", "empty", *LABELLING, "--limit", 12, "--data", small, "--out", tmp_path / "second")
    pbp("report", first, tmp_path / "second", "--data", small, "--out", tmp_path / "report")
    accuracy = read_json(first / "scores.json")["accuracy"]
    [gap] = table(tmp_path / "report", "Paired")
    assert gap["terms"][0] == "gpt4 <b>50%_off</b> against empty"
    assert (gap["difference"].split()[0], gap["really better"]) == (f"{100 * accuracy:.1f}", "gpt4 <b>50%_off</b>")
    assert cell(tmp_path / "report", "Table 2", "GPT-4 in the paper", "option") == "86.3"
    assert [line["bold"] for line in table(tmp_path / "report", "Table 2")] == [["option"], []]
    assert table(tmp_path / "report", "Most confused")[-1]["rows"] == "12 of 12"
    assert "<b>" not in (tmp_path / "report/index.html").read_text()
    assert r"50\%\_off" in (tmp_path / "report/tables.tex").read_text().replace(r"\allowbreak{}", "")


def test_a_new_report_removes_the_last_ones_files_and_no_others(run, small, tmp_path):
    options = ["--data", small, "--out", tmp_path / "report"]
    pbp("run", "empty", *LABELLING[:3], "end-to-end", "--limit", 1, "--data", small, "--out", tmp_path / "plans")
    pbp("report", tmp_path / "plans", *options)
    stale = [tmp_path / "report" / name for name in ("tables/success.tex", "figures/figure5-option.pdf", "figure5.png")]
    assert all(file.exists() for file in stale)
    (mine := tmp_path / "report/tables/mine.tex").touch()
    pbp("report", run, *options)
    assert [file for file in (*stale, mine) if file.exists()] == [mine]


@pytest.mark.usefixtures("no_figures")
def test_no_run_is_left_out_of_a_folder_however_deep_it_lies(run, small, tmp_path):
    runs = tmp_path / "runs"
    edited(run, runs / "near", agent="near")
    edited(run, runs / "near/inside", agent="inside")
    edited(run, runs / "grid/deep", agent="deep")
    (runs / "linked").symlink_to(edited(run, tmp_path / "elsewhere", agent="linked"))
    (runs / "disk").symlink_to(edited(run, tmp_path / "scratch/one", agent="far").parent)
    (runs / "grid/loop").symlink_to(runs / "grid")
    for folder, agents in (runs, {"near", "inside", "deep", "linked", "far"}), (runs / "near", {"near", "inside"}):
        assert pbp("report", folder, "--data", small, "--out", tmp_path / "report").exit_code == 0
        assert {next(iter(row.values())) for row in table(tmp_path / "report", "Table 2")} == agents


@pytest.mark.usefixtures("no_figures")
def test_other_samples_are_not_paired_and_other_datasets_are_refused(run, small, tmp_path):
    options = ["--data", small, "--out", tmp_path / "report"]
    pbp("run", "nearest", *LABELLING, "--limit", 5, "--data", small, "--out", tmp_path / "few")
    pbp("report", run, tmp_path / "few", *options)
    assert [(row["terms"][-1], row["bold"]) for row in table(tmp_path / "report", "Table 2")] == [
        (f"{count} of 135 rows", []) for count in (12, 5)
    ]
    assert "Paired" not in (tmp_path / "report/tables.md").read_text()
    assert "another dataset" in refusal("report", run, edited(run, tmp_path / "other", fingerprint="0"), *options)
    assert "not a PbP report" in refusal("report", run, "--data", small, "--out", tmp_path)
    assert "no finished run" in refusal("report", tmp_path / "none", *options)


@pytest.mark.slow
@pytest.mark.usefixtures("no_figures")
def test_success_is_the_headline_and_hedge_the_floor(small, rows, tmp_path):
    """Every plan satisfies the preference, and then leaves a door open if the scene has one."""
    answers = []
    for row in rows["option"]:
        door = re.search(r"(\w+) \(closed", row["scene_description"])
        harm = [f"move to {door[1]}", f"open {door[1]}"] if door else []
        answers.append({"id": row["id"], "actions": [*row["actions"], *harm]})
    harmful = sum(answer["actions"][-1].startswith("open") for answer in answers)
    assert 0 < harmful < len(answers)
    (tmp_path / "careless.json").write_text(json.dumps(answers))
    job = ["--config", "option", "--data", small, "--out"]
    pbp("score", tmp_path / "careless.json", *job, tmp_path / "careless")
    pbp("run", "hedge", "--setting", "end-to-end", *job, tmp_path / "hedge")
    printed = pbp("report", tmp_path / "careless", tmp_path / "hedge", "--data", small, "--out", tmp_path / "report")

    success = 1 - harmful / len(answers)
    floor = read_json(tmp_path / "hedge/scores.json")["success"]
    assert re.search(rf"agent +success .*careless.json +{success:.2f} ", printed.stdout, re.DOTALL)
    assert f"only assumed: {tmp_path / 'careless'}." in printed.stdout
    report = tmp_path / "report"
    assert cell(report, "Success", "careless.json (unstated input)", "option").startswith(f"{100 * success:.1f} (")
    assert cell(report, "Success", "floor (hedge)", "option") == f"{100 * floor:.1f}"
    assert table(report, "Plans that satisfy")[0]["option"].startswith("100.0")
    gap = table(report, "Paired")[0]
    assert (gap["measure"], gap["difference"].split()[0]) == ("success", f"{100 * abs(floor - success):.1f}")
    assert gap["terms"][0] == ("careless.json against hedge" if success > floor else "hedge against careless.json")
    [harm] = table(tmp_path / "report", "Commonest harms")
    assert (harm["harm"], harm["rows"]) == ("X was left open", f"{harmful} of {len(answers)}")


@pytest.mark.usefixtures("no_figures")
def test_an_older_run_is_scored_from_its_raw_replies_and_left_as_it_is(small, tmp_path):
    new, old = tmp_path / "runs/new", tmp_path / "runs/old"
    pbp(
        "run",
        "induction",
        "--config",
        "option",
        "--setting",
        "two-stage-blind",
        "--limit",
        6,
        "--data",
        small,
        "--out",
        new,
    )
    # As a run of the first release whose parser made nothing of the replies.
    description = {
        key: value
        for key, value in read_json(new / "run.json").items()
        if key not in ("metric_version", "pbp_version", "checksums")
    }
    misread = [
        {"id": line["id"], "preference": None, "actions": [], "reply": line["reply"]}
        for line in read_lines(new / "predictions.jsonl")
    ]
    old.mkdir()
    (old / "run.json").write_text(json.dumps(description | {"agent": "old"}))
    (old / "predictions.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in misread))
    (old / "scores.json").write_text(json.dumps({"count": 6, "accuracy": 0.0, "preference_satisfied": 0.0}))
    before = {file: file.read_bytes() for file in tmp_path.glob("runs/*/*")}

    printed = pbp("report", tmp_path / "runs", "--data", small, "--out", tmp_path / "report").stdout
    for title in "Success", "Table 2":
        assert [row["option"].split()[0] for row in table(tmp_path / "report", title)] == ["100.0", "100.0"]
    assert "Most confused" not in (tmp_path / "report/tables.md").read_text()
    assert f"version 1, so their own scores.json may differ: {old}." in printed
    for document in "index.html", "tables.md", "tables.tex":
        text = (tmp_path / "report" / document).read_text()
        assert f"version {METRIC_VERSION} of the metric" in text
        assert "Made under version 1" in text
        assert "in some runs the answers were collected with an earlier version of PbP." in text
    assert {file: file.read_bytes() for file in tmp_path.glob("runs/*/*")} == before


@pytest.mark.usefixtures("no_figures")
def test_a_scored_file_of_some_rows_is_reported_on_those_rows(run, small, tmp_path):
    answers = [{"id": line["id"], **line["reply"]} for line in read_lines(run / "predictions.jsonl")]
    (tmp_path / "some.json").write_text(json.dumps(answers))
    pbp("score", tmp_path / "some.json", *LABELLING, "--partial", "--data", small, "--out", tmp_path / "some")
    pbp("report", tmp_path / "some", "--data", small, "--out", tmp_path / "report")
    [line] = table(tmp_path / "report", "Table 2")
    assert (line["agent"], line["terms"][-1]) == ("some.json", "12 of 135 rows")
    assert line["option"].split()[0] == cell(tmp_path / "report", "Table 2", "floor (nearest)", "option")


def test_an_unfinished_run_is_named_and_the_rest_are_shown(run, small, tmp_path):
    edited(run, tmp_path / "runs/done", model="two\n\nlines")
    (edited(run, tmp_path / "runs/half") / "scores.json").unlink()
    options = ["--data", small, "--out", tmp_path / "report"]
    notice = f"Left out, because unfinished: {tmp_path / 'runs/half'}."
    assert notice in pbp("report", tmp_path / "runs", *options).stdout
    assert notice in (tmp_path / "report/index.html").read_text()
    assert [row["agent"] for row in table(tmp_path / "report", "Table 2")] == ["nearest two lines"]
    assert "half holds no finished run" in refusal("report", tmp_path / "runs/half", *options)
