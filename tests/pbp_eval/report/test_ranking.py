import json
from statistics import fmean, stdev

import pytest
from report_tables import table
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
    lines = table(report(), "Ranking")
    assert columns(lines, "rank", "agent", "protocol", "modality", "really ahead of") == [
        ("1", "best", "free", "text", "4, floor"),
        ("2", "near", "free", "text", "4, floor"),
        ("2", "twin", "free", "text", "4, floor"),
        ("4", "poor", "free", "text", "none"),
        ("1", "helped (legal)", "legal", "not stated", "floor"),
    ]
    assert columns(lines[:1], "score (95%)", "ceiling", "rows") == [
        ("100.0 (88.6 to 100.0)", "100.0", "limited: 30 of 135")
    ]
    assert lines[0]["lead over next (95%)"].startswith("3.3 (-")


def test_a_mean_over_levels_is_never_ranked_against_one_level(scored, report):
    scored("a1", 2, "--name", "both", limit=8)
    scored("a2", 8, "--name", "both", limit=8, config="option")
    scored("b", 2, "--name", "one", limit=4)
    lines = table(report(), "Ranking")
    assert [(line["ranked by"].split(",")[0], line["agent"], line["score (95%)"].split()[0]) for line in lines] == [
        ("success on action + option", "both", "62.5"),
        ("success on action", "both", "25.0"),
        ("success on action", "both", "50.0"),
        ("success on action", "one", "50.0"),
    ]
    assert [line["ranked by"].split(", on ")[1] for line in lines] == ["8 + 8 rows", "8 rows", "4 rows", "4 rows"]


def test_samples_that_cross_are_also_ranked_on_the_rows_that_they_share(scored, report):
    for name, limits in ("a", (2, 4)), ("b", (4, 2)):
        for config, limit in zip(("action", "option"), limits, strict=True):
            scored(name + config, 2, "--name", name, config=config, limit=limit)
    assert columns(table(report(), "Ranking")[2:], "rank", "agent", "rows") == [
        ("1", name, "limited: 4 of 270") for name in "ab"
    ]


@pytest.mark.slow
def test_the_pbp_score_is_ranked_on_the_same_rows_above_each_parts_best_floor(small, report, tmp_path):
    for agent, limit in ("hedge", 12), ("guess", 4):
        pbp("benchmark", agent, "--limit", limit, "--data", small, "--out", tmp_path / "runs" / agent)
    pbp("benchmark", "hedge", "--limit", 4, "--data", small, "--out", tmp_path / "few")
    folder = report()
    alone, *together = table(folder, "Ranking")
    assert (alone["agent"], alone["ranked by"]) == ("hedge", "PbP score (free), on 12 + 12 + 12 + 12 rows")
    scores = {line["agent"]: line["score (95%)"].split()[0] for line in together}
    folders = {"hedge": "few", "guess": "runs/guess"}
    assert scores == {
        agent: f"{100 * read_json(tmp_path / path / 'score.json')['pbp_score']:.1f}" for agent, path in folders.items()
    }
    levels = [line for line in table(folder, "Success") if line["rows"] == "12" and line["level"] != "household"]
    best = [max(float(line[agent]) for agent in ("hedge", "guess", "copy", "nearest")) for line in levels]
    best += [float(line["latest"]) for line in table(folder, "Households. Pairs") if line["rows"] == "12"]
    assert float(alone["floor"]) == pytest.approx(fmean(best), abs=0.1)


def test_households_are_ranked_and_compared_by_pairs_above_the_best_floor(small, report, tmp_path):
    job = ["--config", "household", "--setting", "end-to-end", "--data", small, "--out"]
    for agent in "heuristic", "latest", "majority":
        pbp("run", agent, *job, tmp_path / "runs" / agent)
    folder = report()
    assert columns(table(folder, "Ranking"), "rank", "agent", "floor", "heuristic", "really ahead of") == [
        ("1", "heuristic", "10.0", "50.0", "2, floor"),
        ("2", "latest", "10.0", "50.0", "none"),
        ("2", "majority", "10.0", "50.0", "none"),
    ]
    floors = [line for line in table(folder, "Paired") if line["A"].startswith("latest")]
    assert columns(floors[:1], "measure", "really better") == [("pair_success", "neither")]
    assert {line["really better"] for line in floors[1:]} == {"see pair_success"}


def test_files_that_only_share_their_name_are_not_taken_for_one_agent(scored, report):
    scored("first", 1, config="option", limit=2)
    scored("second", 2, config="sequence", limit=2)
    folder = report()
    assert columns(table(folder, "Success"), "agent", "level") == [
        ("answers.json [first]", "option"),
        ("answers.json [second]", "sequence"),
    ]
    assert "give scored files a --name" in (folder / "index.html").read_text()


def test_scores_by_topic(scored, report, rows):
    scored("run", 10, limit=20)
    hits = {}
    for row in sample(rows["action"], 20):
        hits.setdefault(row["topic"], []).append(row in sample(rows["action"], 10))
    lines = table(report(), "Scores by topic")
    found = {line["topic"]: (int(line["count"]), float(line["score (95%)"].split()[0])) for line in lines}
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
        assert sorted((line["score"].split(", on ")[1], line["agent"]) for line in lines) == [
            ("10 rows, seeds 0", "guess"),
            ("10 rows, seeds 0", "hedge"),
            ("80 rows, seeds 0, 1", "guess"),
        ]
    assert "differ in" in refusal(*command, tmp_path / "larger", "--average-seeds")
    assert "one seed" in refusal("report", tmp_path / "runs/0", "--average-seeds", "--out", tmp_path / "report")
    moved = other.rename(tmp_path / "moved")
    assert "Name its dataset with --data" in refusal(*command, "--average-seeds")
    assert pbp(*command, "--average-seeds", "--data", moved).exit_code == 0
