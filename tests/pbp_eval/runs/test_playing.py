"""Interactive runs, simulators, and runs from Python."""

import json
import os

import pytest
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core.preferences.catalogue import default_catalogue
from pbp_eval.tracks.paper.agents import Induction


class Player:
    """It stumbles once, and then plays the right plan."""

    def __init__(self):
        self.induction, self.turns = Induction(default_catalogue()), []

    def predict_preference(self, observation):
        return self.induction.predict_preference(observation)

    def act(self, observation, turn):
        self.turns.append(turn)
        if str(len(self.turns)) == os.environ.get("CRASH_AT"):
            raise KeyError("a bug")
        return ["1. Pick up the moon", *self.induction.plan(observation), "Done!"][len(turn.history)]


class LookingAhead:
    def plan(self, observation):
        simulator = observation.simulator()
        assert simulator.state == observation.scene_description
        assert simulator.step("pick up moon_1") == "there is no moon_1"
        step = simulator.legal[1]
        assert simulator.step(step.upper()) is None
        assert simulator.state != observation.simulator().state
        return [step]


@pytest.fixture
def job(small, tmp_path):
    return {"config": "option", "setting": "end-to-end", "limit": 3, "data": small, "out": tmp_path / "run"}


def test_an_interactive_run_keeps_every_turn_and_scores_the_steps_that_were_done(job, small, tmp_path):
    player = Player()
    scores = pbp_eval.run(player, **job | {"setting": "two-stage-blind"}, interactive=True)
    assert (scores["success"], scores["accuracy"], scores["exact_match"]) == (1, 1, 1)
    assert player.turns[1].history == (("pick up moon", "there is no moon"),)
    assert (player.turns[1].state, player.turns[1].legal[-1]) == (player.turns[0].state, "done")
    assert read_json(tmp_path / "run/run.json")["protocol"] == "interactive"
    for prediction in read_lines(tmp_path / "run/predictions.jsonl"):
        assert [turn["step"] for turn in prediction["turns"]] == ["pick up moon", *prediction["actions"], "done"]
        assert prediction["scores"]["illegal_steps"] == 1
    again = pbp(
        "score", tmp_path / "run/predictions.jsonl", "--config", "option", "--data", small, "--json", "--partial"
    )
    assert scores.items() <= json.loads(again.stdout).items()


def test_a_crashed_run_keeps_its_finished_games(job, monkeypatch):
    whole, mended = Player(), Player()
    scores = pbp_eval.run(whole, **job | {"out": None}, interactive=True)
    monkeypatch.setenv("CRASH_AT", str(len(whole.turns)))
    with pytest.raises(KeyError, match="a bug"):
        pbp_eval.run(Player(), **job, interactive=True)
    monkeypatch.delenv("CRASH_AT")
    assert pbp_eval.run(mended, **job, interactive=True) == scores
    assert [turn.history for turn in mended.turns].count(()) == 1


def test_an_agent_that_never_stops_is_stopped(job):
    class Restless:
        def act(self, observation, turn):
            return None

    assert pbp_eval.run(Restless(), **job, interactive=True)["success"] == 0
    assert [len(prediction["turns"]) for prediction in read_lines(job["out"] / "predictions.jsonl")] == [60] * 3


def test_protocols_are_recorded_and_never_mixed(job, small, tmp_path):
    class Both(Player):
        def plan(self, observation):
            return self.induction.plan(observation)

    runs = tmp_path / "runs"
    pbp_eval.run(Both(), **job | {"out": runs / "free"})
    pbp_eval.run(Both(), **job | {"out": runs / "interactive"}, interactive=True)
    assert pbp_eval.run(LookingAhead(), **job | {"out": runs / "legal"})["executable"] == 1
    assert all(read_json(folder / "run.json")["protocol"] == folder.name for folder in runs.iterdir())
    with pytest.raises(ValueError, match="protocol 'free', not 'interactive'"):
        pbp_eval.run(Both(), **job | {"out": runs / "free"}, interactive=True)
    printed = pbp("report", runs, "--data", small, "--out", tmp_path / "report").stdout
    tables = (tmp_path / "report/tables.md").read_text()
    for mark in "", " (interactive)", " (legal)":
        assert f"option/test, end-to-end{mark}: 3 rows" in printed
    assert ("Both (interactive)" in tables, "LookingAhead (legal)" in tables, "Paired" in tables) == (True, True, False)


def test_a_finished_run_is_not_passed_off_as_that_of_a_changed_class(job):
    def agent(plan):
        return type("Mine", (), {"plan": plan})()

    scores = pbp_eval.run(agent(lambda self, observation: "wait 1"), **job)
    with pytest.warns(UserWarning, match="already finished"):
        assert pbp_eval.run(agent(lambda self, observation: "wait 1"), **job) == scores
    with pytest.raises(ValueError, match="Mine has changed since"):
        pbp_eval.run(agent(lambda self, observation: "wait 2"), **job)


def test_mistakes(job, small, tmp_path):
    class Peeking:
        def predict_preference(self, observation):
            observation.simulator()

        def act(self, observation, turn):
            return ["done"]

    command = ["run", "guess", "--config", "option", "--data", small, "--out", tmp_path / "run", "--interactive"]
    assert "needs an `act` method" in refusal(*command, "--setting", "end-to-end")
    assert "nothing to play" in refusal(*command, "--setting", "preference")
    for agent, changes, cause in [
        (Peeking(), {"setting": "preference"}, "that describes its scene"),
        (Peeking(), {"interactive": True}, "Return one step as text"),
        (Peeking, {}, "Pass an object"),
        (Player(), {"limit": 0}, "whole number from 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            pbp_eval.run(agent, **job | changes)
