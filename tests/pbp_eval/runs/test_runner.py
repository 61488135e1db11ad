import json

import pytest
from support import pbp, read_json, read_lines, refusal

from pbp_core.preferences.topics import LEVELS
from pbp_eval.protocol.sampling import sample
from pbp_eval.protocol.settings import SETTINGS

SPY = """
import dataclasses, json, pathlib

class Spy:
    def __init__(self, model):
        self.log = pathlib.Path(model)

    def note(self, observation):
        with self.log.open("a") as file:
            print(json.dumps(dataclasses.asdict(observation)), file=file)

    def predict_preference(self, observation):
        self.note(observation)
        return "Surely **Fruit on Bed**!"

    def plan(self, observation):
        self.note(observation)
        if len(self.log.read_text().splitlines()) == BREAKS_AT:
            raise KeyError("a bug")
        return "1. Wait 5"

BREAKS_AT = 0
"""


@pytest.fixture
def command(small, tmp_path):
    def arguments(agent, setting, *options, level="option", out="run"):
        return "run", agent, "--config", level, "--setting", setting, "--data", small, "--out", tmp_path / out, *options

    return arguments


@pytest.fixture
def spy(tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    return f"{tmp_path / 'spy.py'}:Spy"


def shown(record):
    return {key for key, value in record.items() if value not in (None, [], 0)} - {"stage", "track", "modality"}


WATCHED = ({"demonstrations", "query", "choices"}, {"actions", "preference"})
BLIND = ({"demonstrations", "instruction", "scene_description", "choices"}, {"actions", "instruction"})
PLANNING = ({"demonstrations", "instruction", "scene_description", "primitives"}, {"actions", "instruction"})
TOLD = (PLANNING[0] | {"preference"}, PLANNING[1])


@pytest.mark.parametrize(
    ("setting", "stages"),
    [
        ("preference", [WATCHED]),
        ("preference-blind", [BLIND]),
        ("end-to-end", [PLANNING]),
        ("two-stage", [WATCHED, TOLD]),
        ("two-stage-blind", [BLIND, TOLD]),
        ("two-stage-gt", [TOLD]),
    ],
)
def test_each_setting_shows_what_it_should_and_no_more(command, spy, tmp_path, rows, setting, stages):
    pbp(*command(spy, setting, "--limit", 1, "--model", tmp_path / "log"))
    seen = read_lines(tmp_path / "log")
    assert [(shown(stage), shown(stage["demonstrations"][0])) for stage in seen] == stages
    assert [stage["stage"] for stage in seen] == list(SETTINGS[setting].stages)
    assert all(shown(stage["query"]) == {"actions"} for stage in seen if stage["query"])
    if stages[-1] is TOLD:
        truth = sample(rows["option"], 1)[0]["preference"]
        assert seen[-1]["preference"] == (truth if setting == "two-stage-gt" else "fruit on bed")
    scores = read_json(tmp_path / "run" / "scores.json")
    assert ("accuracy" in scores, "levenshtein" in scores) == (
        stages[0] in (WATCHED, BLIND),
        stages[-1] in (PLANNING, TOLD),
    )


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("setting", "split"),
    [
        *((s, "test") for s in SETTINGS),
        ("end-to-end", "shot_1"),
        ("end-to-end", "shot_5"),
        ("preference-blind", "direct"),
    ],
)
def test_induction_is_perfect_wherever_there_are_demonstrations(command, tmp_path, level, setting, split):
    pbp(*command("induction", setting, "--split", split, level=level))
    scores = read_json(tmp_path / "run" / "scores.json")
    assert (scores.get("accuracy", 1), scores.get("levenshtein", 0), scores["unparsed"]) == (1, 0, 0)


@pytest.mark.slow
def test_the_floors_lie_where_they_should(command, small, tmp_path):
    scores = {}
    for agent in ("empty", "random", "copy", "guess", "nearest"):
        pbp(*command(agent, "two-stage-blind", out=agent))
        scores[agent] = read_json(tmp_path / agent / "scores.json")
    accuracy = {agent: found["accuracy"] for agent, found in scores.items()}
    assert 0 == accuracy["empty"] <= accuracy["random"] < accuracy["guess"] < accuracy["copy"] < accuracy["nearest"]
    assert scores["guess"]["goal_reached"] == 1
    assert accuracy["guess"] <= scores["guess"]["preference_satisfied"] < 0.3
    assert "nearest" in pbp("report", tmp_path, "--data", small, "--out", tmp_path / "report").stdout


@pytest.mark.parametrize("agent", ["empty", "random", "copy", "guess", "nearest", "induction"])
@pytest.mark.parametrize("setting", ["two-stage", "two-stage-blind"])
def test_with_no_demonstrations_a_run_still_scores_as_its_file_does(command, small, tmp_path, agent, setting):
    pbp(*command(agent, setting, "--split", "shot_0"))
    again = pbp("score", tmp_path / "run/predictions.jsonl", "--config", "option", "--data", small, "--json")
    assert json.loads(again.stdout) == read_json(tmp_path / "run" / "scores.json")


def test_a_crashed_run_resumes_after_the_agent_is_mended(command, spy, tmp_path):
    arguments = command(spy, "end-to-end", "--limit", 6, "--model", tmp_path / "log")
    (tmp_path / "spy.py").write_text(SPY.replace("BREAKS_AT = 0", "BREAKS_AT = 4"))
    with pytest.raises(KeyError, match="a bug"):
        pbp(*arguments)
    with next((tmp_path / "run").glob("journal*")).open("a") as journal:
        journal.write('{"id": "cut off by a ki')
    (tmp_path / "spy.py").write_text(SPY)
    assert pbp(*arguments).exit_code == pbp(*arguments).exit_code == 0
    assert len(read_lines(tmp_path / "log")) == 7
    assert [row["reply"] for row in read_lines(tmp_path / "run/predictions.jsonl")] == [{"actions": "1. Wait 5"}] * 6
    assert len(read_json(tmp_path / "run/run.json")["agent_sources"]) == 2
    assert sorted(path.name for path in (tmp_path / "run").iterdir()) == [
        "predictions.jsonl",
        "run.json",
        "scores.json",
    ]

    (tmp_path / "spy.py").write_text(SPY.replace("Wait 5", "Wait 6"))
    assert "has changed since" in refusal(*arguments)


def test_runs_are_never_mixed(command, tmp_path):
    pbp(*command("guess", "preference", "--limit", 5))
    assert "with agent 'guess'" in refusal(*command("copy", "preference", "--limit", 5))
    assert "with limit 5" in refusal(*command("guess", "preference"))
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "scores.json").write_text("mine")
    assert "not a PbP run" in refusal(*command("guess", "preference", out="thesis"))


def test_a_limit_spreads_over_the_labels_and_grows_by_adding(rows):
    few, more = sample(rows["sequence"], 20), sample(rows["sequence"], 80)
    assert len({row["preference"] for row in more}) == 80
    assert all(row in more for row in few)


def test_mistakes_list_the_valid_choices(command, spy, tmp_path):
    assert "empty, random, copy" in refusal(*command("oracle", "preference"))
    assert "two-stage-gt" in refusal(*command("guess", "two_stage"))
    assert "action, option, sequence" in refusal(*command("guess", "preference", level="pool"))
    assert "shot_5" in refusal(*command("guess", "preference", "--split", "dev"))
    assert "labels only" in refusal(*command("guess", "end-to-end", "--split", "direct"))
    assert "Spy" in refusal(*command(spy + "y", "preference"))
    assert "Pass --model" in refusal(*command(spy, "preference"))
    assert "Leave out --model" in refusal(*command("guess", "preference", "--model", "big"))
    assert "pbp build" in refusal(*command("guess", "preference", "--data", tmp_path / "none"))
    (tmp_path / "idle.py").write_text("class Idle:\n    def plan(self, observation): return 3")
    assert "`predict_preference`" in refusal(*command(f"{tmp_path}/idle.py:Idle", "two-stage"))
    assert "`plan` returned '3'" in refusal(*command(f"{tmp_path}/idle.py:Idle", "end-to-end"))
