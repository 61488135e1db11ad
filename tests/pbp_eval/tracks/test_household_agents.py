"""The household track through the runner, with its reference agents."""

import pytest
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core.tracks.household import pair_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.prompts import messages
from pbp_eval.protocol.sampling import sample


@pytest.fixture
def run(small, tmp_path):
    def scores(agent, *options, split="test", setting="end-to-end"):
        job = ["--config", "household", "--split", split, "--setting", setting, *options]
        result = pbp("run", agent, *job, "--data", small, "--out", tmp_path / agent)
        assert result.exit_code == 0, result.output
        return read_json(tmp_path / agent / "scores.json")

    return scores


@pytest.mark.parametrize("split", ["test", "short", "long"])
def test_induction_writes_the_reference_plans(run, split):
    scores = run("induction", split=split)
    assert (scores["pair_success"], scores["exact_match"], scores["count"]) == (1, 1, 80)


def test_each_floor_fails_where_it_should(run):
    latest, majority, hedge = run("latest"), run("majority"), run("hedge")
    kinds = ("plain", "change", "slip", "occasion", "exception")
    assert [latest[f"wishes_met_{kind}"] for kind in kinds] == [1, 1, 0.5, 0.5, 0]
    assert [majority[f"wishes_met_{kind}"] for kind in kinds] == [1, 0, 1, 0.5, 0]
    assert (latest["pair_success"], majority["pair_success"], hedge["pair_success"]) == (0.1, 0.1, 0)
    assert {(scores["goal_reached"], scores["harmful"]) for scores in (latest, majority, hedge)} == {(1, 0)}


def test_the_stacked_rules_fail_only_where_the_occasion_matters(run):
    scores = run("heuristic")
    assert {scores[f"wishes_met_{kind}"] for kind in ("plain", "change", "slip", "exception", "analogy")} == {1}
    assert (scores["pair_success"], scores["harmful"]) == (0.5, 0)


def test_asking(run, tmp_path):
    induction, asker = (run(agent, "--interactive", split="ask") for agent in ("induction", "asker"))
    assert (induction["success"], induction["questions"], induction["needless_questions"]) == (1, 0.5, 0)
    assert (asker["success"], asker["questions"] - asker["needless_questions"]) == (1, 0.5)
    assert asker["needless_questions"] > 1
    first_turn = read_lines(tmp_path / "asker" / "predictions.jsonl")[0]["turns"][0]
    assert first_turn["step"].startswith("ask about")
    assert first_turn["answer"].startswith("This is how I like it: ")


def test_an_unknown_wish_takes_a_question_or_being_told(run):
    assert run("induction", split="ask")["pair_success"] == 0.5
    assert run("asker", split="ask", setting="two-stage-gt")["pair_success"] == 1


def test_a_summary_is_passed_on_but_not_scored(run):
    scores = run("induction", "--limit", 4, setting="two-stage-blind")
    assert (scores["success"], "accuracy" in scores) == (1, False)


def test_a_limit_takes_whole_pairs_and_the_same_in_every_length(small):
    dataset = DatasetReader.open(small)
    samples = [sample(list(dataset.rows("household", split)), 5) for split in ("test", "short", "long")]
    assert len({tuple(row["id"] for row in rows) for rows in samples}) == 1
    assert (len(samples[0]), len(set(map(pair_of, samples[0])))) == (6, 3)


def test_what_agents_are_shown(small, catalogue):
    row = next(DatasetReader.open(small).rows("household", "test"))
    text, video = (Examiner(catalogue, "household", "end-to-end", kind).question(row, {}) for kind in ("text", "video"))
    first = row["demonstrations"][0]
    prompt = messages(text)[0]["content"]
    assert f"Earlier request 1 ({first['occasion']}): {first['instruction']}\n" in prompt
    assert f"New request ({row['occasion']}): {row['instruction']}\n" in prompt
    assert all(wish["preference"] not in prompt for wish in row["wishes"])
    assert {(shown.instruction, shown.actions, shown.preference) for shown in video.demonstrations} == {(None,) * 3}
    assert [shown.occasion for shown in video.demonstrations] == [shown["occasion"] for shown in row["demonstrations"]]


def test_an_agent_of_another_track_is_refused(small, tmp_path):
    job = ["--config", "option", "--setting", "end-to-end", "--data", small, "--out", tmp_path]
    assert "only on the track household" in refusal("run", "latest", *job)


@pytest.mark.slow
def test_conversations_earn_the_full_reward(small):
    batch = pbp_eval.conversations("household", "validation", "end-to-end", small, prompt="turns")[:6]
    assert pbp_eval.reward(batch["completion"], **batch) == [1] * 6
