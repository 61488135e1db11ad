import json
from statistics import fmean, stdev

import pytest
from report_tables import cell, table
from support import TINY_BUILD, pbp, read_json, refusal

from pbp_eval.protocol.sampling import sample


@pytest.fixture
def scored(small, rows, tmp_path):
    """Makes a run in which the plans for the sample of `right` rows are the reference, and the others are empty."""

    def make(folder, right, *options, config="action", limit=30):
        good = sample(rows[config], right)
        answers = [
            {"id": row["id"], "actions": row["actions"] if row in good else []} for row in sample(rows[config], limit)
        ]
        (tmp_path / "answers.json").write_text(json.dumps(answers))
        job = ["--config", config, "--partial", "--data", small, "--out", tmp_path / "runs" / folder]
        assert pbp("score", tmp_path / "answers.json", *job, *options).exit_code == 0

    return make


@pytest.fixture
def report(small, tmp_path, monkeypatch):
    monkeypatch.setattr("pbp_eval.report.writing.bar_figures", lambda *_: [])  # drawing takes most of the time

    def make():
        assert pbp("report", tmp_path / "runs", "--data", small, "--out", tmp_path / "report").exit_code == 0
        return tmp_path / "report"

    return make


def columns(lines, *titles):
    return [tuple(line[title] for title in titles) for line in lines]


def test_agents_are_ranked_within_their_protocol_with_the_leads_that_are_real(scored, report):
    for name, right in ("poor", 3), ("best", 30), ("near", 29), ("twin", 29):
        scored(name, right, "--name", name, "--modality", "text")
    scored("helped", 30, "--name", "helped", "--protocol", "legal")
    folder = report()
    lines = table(folder, "Ranking")
    assert columns(lines, "rank", "agent", "really ahead of", "bold") == [
        ("1", "best", "4, floor", ["score"]),
        ("2", "near", "4, floor", []),
        ("2", "twin", "4, floor", []),
        ("4", "poor", "none", []),
        ("1", "helped (legal)", "floor", []),
    ]
    assert {"free protocol", "text input", "30 of 135 rows"} <= set(lines[0]["terms"])
    assert {"legal protocol", "unstated input"} <= set(lines[-1]["terms"])
    assert lines[0]["score"] == "100.0 (88.6 to 100.0)"
    assert cell(folder, "Ranking", "ceiling (induction)", "score", "free protocol") == "100.0"
    assert lines[0]["lead over next"].startswith("3.3 (-")


def test_agents_are_rows_and_levels_columns_with_the_best_first_and_marked(scored, report):
    for name, rights in ("even", (2, 2)), ("uneven", (1, 4)), ("partial", (4,)):
        for config, right in zip(("action", "option"), rights, strict=False):
            scored(name + config, right, "--name", name, config=config, limit=4)
    folder = report()
    lines = table(folder, "Success")
    assert [(line["agent"], line["mean"][:4], line["bold"]) for line in lines] == [
        ("partial", "", ["action"]),  # the only level that all three have decides
        ("even", "50.0", []),
        ("uneven", "62.5", ["mean", "option"]),
    ]
    assert "| Agent | Mean | Action | Option |" in (folder / "tables.md").read_text()
    assert [line["agent"] for line in table(folder, "Table 1")] == ["partial", "even", "uneven"]  # lower is better


def test_a_mean_over_levels_is_never_ranked_against_one_level(scored, report):
    scored("a1", 2, "--name", "both", limit=8)
    scored("a2", 8, "--name", "both", limit=8, config="option")
    scored("b", 2, "--name", "one", limit=4)
    lines = table(report(), "Ranking")
    assert [(line["terms"][-2], line["agent"], line["score"].split()[0]) for line in lines] == [
        ("success on action and option", "both", "62.5"),
        ("success on action", "both", "25.0"),
        ("success on action", "both", "50.0"),
        ("success on action", "one", "50.0"),
    ]
    assert [line["terms"][-1] for line in lines] == [
        "a sample of 8 rows of each level",
        *(f"{count} of 135 rows" for count in (8, 4, 4)),
    ]


def test_samples_that_cross_are_also_ranked_on_the_rows_that_they_share(scored, report):
    for name, limits in ("a", (2, 4)), ("b", (4, 2)):
        for config, limit in zip(("action", "option"), limits, strict=True):
            scored(name + config, 2, "--name", name, config=config, limit=limit)
    assert [(line["rank"], line["agent"], line["terms"][-1]) for line in table(report(), "Ranking")[2:]] == [
        ("1", name, "a sample of 2 rows of each level") for name in "ab"
    ]


@pytest.mark.slow
def test_the_pbp_score_is_ranked_on_the_same_rows_above_each_parts_best_floor(small, report, tmp_path):
    for agent, limit in ("hedge", 12), ("guess", 4):
        pbp("benchmark", agent, "--limit", limit, "--data", small, "--out", tmp_path / "runs" / agent)
    pbp("benchmark", "hedge", "--limit", 4, "--data", small, "--out", tmp_path / "few")
    folder = report()
    alone, *together = table(folder, "Ranking")
    twelve = "a sample of 12 rows of each level"
    assert (alone["agent"], alone["terms"][0], alone["terms"][-1]) == ("hedge", "PbP score", twelve)
    scores = {line["agent"]: line["score"].split()[0] for line in together}
    folders = {"hedge": "few", "guess": "runs/guess"}
    assert scores == {
        agent: f"{100 * read_json(tmp_path / path / 'score.json')['pbp_score']:.1f}" for agent, path in folders.items()
    }
    best = [float(cell(folder, "Success", "floor", level, twelve)) for level in ("action", "option", "sequence")]
    best.append(float(cell(folder, "Households. Pairs", "floor", "household", "12 of 80 rows")))
    assert float(cell(folder, "Ranking", "floor", "score", twelve)) == pytest.approx(fmean(best), abs=0.1)
    assert table(folder, "The PbP score")[0]["pbp score"] == alone["score"]


def test_households_are_ranked_and_compared_by_pairs_above_the_best_floor(small, report, tmp_path):
    job = ["--config", "household", "--setting", "end-to-end", "--data", small, "--out"]
    for agent in "heuristic", "latest", "majority":
        pbp("run", agent, *job, tmp_path / "runs" / agent)
    folder = report()
    assert columns(table(folder, "Ranking"), "rank", "agent", "really ahead of") == [
        ("1", "heuristic", "2, floor"),
        ("2", "latest", "none"),
        ("2", "majority", "none"),
    ]
    assert [cell(folder, "Ranking", name, "score") for name in ("floor", "reference (heuristic)")] == ["10.0", "50.0"]
    paired = table(folder, "Paired")
    assert columns(paired[:1], "measure", "really better") == [("pair success", "heuristic")]
    floors = [line for line in paired if "latest against majority" in line["terms"]]
    assert columns(floors[:1], "measure", "really better") == [("pair success", "neither")]
    assert {line["really better"] for line in floors[1:]} == {"see pair success"}


def test_files_that_only_share_their_name_are_not_taken_for_one_agent(scored, report):
    scored("first", 1, config="option", limit=2)
    scored("second", 2, config="sequence", limit=2)
    folder = report()
    assert {(line["agent"], line["option"][:4], line["sequence"][:5]) for line in table(folder, "Success")} == {
        ("answers.json [first]", "50.0", ""),
        ("answers.json [second]", "", "100.0"),
    }
    assert "give scored files a --name" in (folder / "index.html").read_text()


def test_scores_by_topic(scored, report, rows):
    scored("run", 10, limit=20)
    hits = {}
    for row in sample(rows["action"], 20):
        hits.setdefault(row["topic"], []).append(row in sample(rows["action"], 10))
    lines = table(report(), "Scores by topic")
    found = {line["topic"]: (int(line["count"]), float(line["score"].split()[0])) for line in lines}
    assert found == {topic: (len(own), round(100 * fmean(own), 1)) for topic, own in hits.items()}
    assert list(found.values()) == sorted(found.values(), key=lambda pair: pair[1])


@pytest.mark.slow
def test_runs_on_builds_with_other_seeds_are_averaged_on_request(tiny, small, tmp_path):
    other = tmp_path / "other/pbp"
    assert pbp("build", *TINY_BUILD, "--seed", 1, "--data", other).exit_code == 0
    job = ["run", "guess", "--config", "action", "--setting", "end-to-end", "--limit", 40]
    for folder, data in ("runs/0", tiny), ("runs/1", other), ("larger", small):
        pbp(*job, "--data", data, "--out", tmp_path / folder)
    scores = [100 * read_json(tmp_path / f"runs/{seed}/scores.json")["success"] for seed in "01"]
    assert scores[0] != scores[1]
    command = ["report", tmp_path / "runs", "--out", tmp_path / "report"]
    assert "--average-seeds" in refusal(*command, "--data", tiny)

    assert pbp(*command, "--average-seeds").exit_code == 0
    assert columns(table(tmp_path / "report", "Ranking"), "agent", "mean", "standard deviation", "by seed") == [
        ("guess", f"{fmean(scores):.1f}", f"{stdev(scores):.1f}", f"0: {scores[0]:.1f}; 1: {scores[1]:.1f}")
    ]
    pbp("run", "hedge", *job[2:-1], 10, "--data", tiny, "--out", tmp_path / "few")
    assert pbp(*command, tmp_path / "few", "--average-seeds").exit_code == 0
    for title in "Ranking", "Each run":
        lines = table(tmp_path / "report", title)[:3]
        assert sorted((*line["terms"][-2:], line["agent"]) for line in lines) == [
            ("builds with seed 0", "10 of 45 rows", "guess"),
            ("builds with seed 0", "10 of 45 rows", "hedge"),
            ("builds with seed 0 and 1", "40 of 45 rows", "guess"),
        ]
    assert "differ in" in refusal(*command, tmp_path / "larger", "--average-seeds")
    assert "one seed" in refusal("report", tmp_path / "runs/0", "--average-seeds", "--out", tmp_path / "report")
    moved = other.rename(tmp_path / "moved")
    assert "Name its dataset with --data" in refusal(*command, "--average-seeds")
    assert pbp(*command, "--average-seeds", "--data", moved).exit_code == 0
