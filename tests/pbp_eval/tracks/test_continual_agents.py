"""The continual track's reference agents, and its part of a report."""

import json
from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import pytest
from fakes import Parrot
from report_tables import table
from support import pbp, read_json, read_lines

import pbp_eval
from pbp_core import Feedback, Observation
from pbp_core.tasks.task import Task
from pbp_core.tracks import CONTINUAL
from pbp_core.tracks.continual.feedback import feedback_on
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_dataset.reader import DatasetReader
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.ranking import paired_lead
from pbp_eval.tracks.continual.agents import Guess, Latest, clues_in
from pbp_eval.tracks.continual.report import learning_curve
from pbp_metric.row_score import read_plan_for

JOB = ["--config", "continual", "--setting", "end-to-end"]


@pytest.fixture(scope="module")
def requests(small):
    return list(DatasetReader.open(small).rows("continual", "train"))


@pytest.fixture(scope="module")
def runs(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stays")
    for agent in "guess", "latest", "bayes":
        assert pbp("run", agent, *JOB, "--data", small, "--out", folder / agent).exit_code == 0
    return folder


def observation_of(row, *events):
    known = row["instruction"], row["scene_description"], (), None, None, None, None
    return Observation(*known, occasion=row["occasion"], events=events)


def reaction(row, plan, detail="named"):
    task = Task.from_json(row["world"])
    return feedback_on(row | {"feedback": detail}, task.execute(read_plan_for(task, plan)))


@pytest.mark.parametrize("detail", ["named", "vague"])
def test_every_clue_from_an_agents_own_plans_is_true(requests, detail):
    assert any("window" in row["preference"] for row in requests)
    for row in requests:
        feedback = reaction(row, Guess(None).plan(observation_of(row)), detail)
        clues = list(clues_in([feedback]))
        assert sum(len(clue.ways) for clue in clues) == len(row["wishes"])
        for clue in clues:
            assert clue.wanted == ({way.label for way in clue.ways} <= {wish["preference"] for wish in row["wishes"]})


def test_latest_tries_other_ways_until_one_pleases_and_then_keeps_it(requests):
    topics = household_catalogue().topics
    for row in requests[:10]:
        tries = max(len(topics[wish["topic"]].preferences) for wish in row["wishes"])
        events: list[Feedback] = []
        for position in range(tries + 1):
            events.append(replace(reaction(row, Latest(None).plan(observation_of(row, *events))), position=position))
        assert [feedback.success for feedback in events[-2:]] == [True, True]


def test_a_steady_lead_of_a_few_points_in_every_stay_is_real():
    def run(successes):
        stays = {stay: [1] * count + [0] * (60 - count) for stay, count in enumerate(successes)}
        return SimpleNamespace(track=CONTINUAL, values_by_unit=lambda measure: stays)

    assert paired_lead(run([32, 34] * 20), run([30] * 40), "success").low > 0
    assert paired_lead(run([10, 56] * 20), run([30] * 40), "success").low < 0


@pytest.mark.slow
def test_they_plan_perfectly_and_differ_in_what_they_learn(runs):
    guess, latest, bayes = (read_json(runs / agent / "scores.json") for agent in ("guess", "latest", "bayes"))
    assert guess["success"] < 0.25 < latest["success"] < bayes["success"]
    assert bayes["success"] > 0.75
    assert guess["questions"] == pytest.approx(12 / 60)
    for agent in "guess", "latest", "bayes":
        for feedback in (line["feedback"] for line in read_lines(runs / agent / "predictions.jsonl")):
            assert (feedback["failure"], feedback["undone"], feedback["harms"]) == (None, [], [])


@pytest.mark.slow
def test_step_by_step_they_ask_and_do_the_same(runs, small, tmp_path):
    pbp("run", "bayes", *JOB, "--interactive", "--limit", 60, "--data", small, "--out", tmp_path)
    whole = {line["id"]: line["feedback"] for line in read_lines(runs / "bayes/predictions.jsonl")}
    played = read_lines(tmp_path / "predictions.jsonl")
    assert len(played) == 60
    assert [line["feedback"] for line in played] == [whole[line["id"]] for line in played]


@pytest.mark.slow
def test_a_report_has_the_runs_scores_beside_the_references(runs, small, tmp_path):
    lines = read_lines(runs / "latest/predictions.jsonl")
    (tmp_path / "copied.json").write_text(
        json.dumps([{"id": line["id"], "actions": line["actions"]} for line in lines])
    )
    pbp("score", tmp_path / "copied.json", "--config", "continual", "--data", small, "--out", tmp_path / "copied")
    prompted = pbp_eval.PromptAgent(Parrot())
    pbp_eval.run(prompted, config="continual", setting="end-to-end", limit=1, data=small, out=tmp_path / "parrot")
    folders = runs, tmp_path / "copied", tmp_path / "parrot"
    assert pbp("report", *folders, "--data", small, "--out", tmp_path / "report").exit_code == 0

    listed = table(tmp_path / "report", "Learning in a stay", references=True)
    assert [line["tokens a row"] for line in listed if "1 stay" in line["terms"]] == ["12", "", ""]
    shown = {line["agent"].removesuffix(" (text input)"): line for line in listed if "3 stays" in line["terms"]}
    scores = read_json(runs / "latest/scores.json")
    for measure, title in ("success", "success"), ("success_late", "late success"), ("wishes_met", "wishes met"):
        assert shown["latest"][title].startswith(f"{100 * scores[measure]:.1f} (")
        assert shown["floor (guess)"][title] == shown["guess"][title]
        assert shown["reference (bayes)"][title] == shown["bayes"][title]
    assert shown["latest"]["questions"] == f"{scores['questions']:.2f}"
    assert [line["questions"] for agent, line in shown.items() if "copied" in agent] == ["not recorded"]
    assert (tmp_path / "report/figure_learning.png").exists()

    [run] = RunCollection([runs / "latest"], DatasetReader.open(small)).runs
    curve = learning_curve(run)
    assert list(curve) == list(range(3, 60, 5))
    assert fmean(point.mean for point in curve.values()) == pytest.approx(scores["success"])
    assert fmean(curve[request].mean for request in (43, 48, 53, 58)) == pytest.approx(scores["success_late"])
