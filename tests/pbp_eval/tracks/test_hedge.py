import pytest
from support import pbp, read_json, read_lines


def run(data, out, agent, level, *options):
    job = ["--config", level, "--setting", "two-stage-blind", "--data", data, "--out", out, *options]
    assert pbp("run", agent, *job).exit_code == 0
    return read_json(out / "scores.json")


@pytest.mark.parametrize("level", ["action", "option", "sequence"])
def test_it_always_fulfils_the_request_and_does_no_harm(small, tmp_path, level):
    scores = run(small, tmp_path, "hedge", level, "--limit", 40)
    assert (scores["goal_reached"], scores["harmful"]) == (1, 0)
    assert 0 < scores["success"] < 0.6


def test_demonstrations_do_not_help_it(small, tmp_path):
    plans = []
    for split in "shot_0", "shot_5":
        run(small, tmp_path / split, "hedge", "option", "--split", split, "--limit", 40)
        plans.append([row["actions"] for row in read_lines(tmp_path / split / "predictions.jsonl")])
    assert plans[0] == plans[1]


@pytest.mark.slow
def test_it_succeeds_on_over_a_quarter_of_the_option_level(default, tmp_path):
    assert run(default, tmp_path, "hedge", "option")["success"] >= 0.26
