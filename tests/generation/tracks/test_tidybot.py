import json
import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import TINY_BUILD, pbp, read_json, read_lines, refusal

import pbp_dataset
import pbp_metric
from generation.tracks.tidybot import read_scenarios
from pbp_core.support.user_yaml import tidy
from pbp_core.world.names import words_of
from pbp_dataset.reader import DatasetReader
from pbp_metric.scoring import score

SCENARIOS = Path(__file__).with_name("scenarios.yml")
SOURCE = SCENARIOS.read_text(encoding="utf-8")
ROWS = read_scenarios(SCENARIOS)


@pytest.fixture(scope="module")
def data(tiny, tmp_path_factory):
    folder = shutil.copytree(tiny, tmp_path_factory.mktemp("tidybot") / "pbp")
    assert "2 scenarios" in pbp("import", "tidybot", SCENARIOS, "--data", folder).stdout
    return folder


def plan(placements, form="{}"):
    moves = (f"move to {a}\npick up {a}\nmove to {b} with {a}\nplace {a} in {b}" for a, b in placements)
    return form.format("\n".join(moves))


@pytest.mark.slow
def test_the_rows_have_the_usual_columns_in_the_files_order_and_survive_a_rebuild(data, tmp_path):
    rows = pbp_dataset.load("tidybot", "test", data)
    assert rows.features == pbp_dataset.load("option", "test", data).features
    assert list(rows["preference"]) == [scenario["annotator_notes"] for scenario in yaml.safe_load(SOURCE)]
    assert rows[0]["instruction"].startswith("Put these away: Rubik's cube; cream of tartar; crème de cassis")
    assert rows[0]["demonstrations"][0]["actions"][3] == "place jigsaw in storage_box_2"
    answers = [{"preference": "Any summary.", "actions": row["actions"]} for row in rows]
    scores = pbp_metric.load().compute(predictions=answers, references=rows)
    assert (scores["exact_match"], scores["preference_satisfied"], "accuracy" in scores) == (1, 1, False)

    own = shutil.copytree(data, tmp_path / "pbp")
    pbp("build", *TINY_BUILD, "--seed", 3, "--data", own)
    assert list(DatasetReader.open(own).rows("tidybot", "test")) == rows.to_list()
    assert "`tidybot` has 2 scenarios" in (own / "README.md").read_text()


@pytest.mark.parametrize(
    "retype", [str, str.upper, lambda text: json.dumps(text.split("\n")), lambda t: t.replace("\n", ", ")]
)
def test_progress_is_the_share_of_objects_placed_as_wanted_whatever_they_are_called(retype):
    placements = [
        ("Rubik\u2019s cube", "storage box 2"),
        ("cream of tartar", "the top shelf"),
        ("crème de cassis", "storage box"),
        ("jack_in_the_box", "storage_box_2"),
    ]
    scores = score([{"actions": retype(plan(placements))}], ROWS[:1])
    assert [scores[key] for key in ("executable", "goal_reached", "preference_satisfied")] == [1, 1, 0]
    assert (scores["preference_progress"], scores["unparsed"]) == (0.75, 0)
    assert score([{"actions": plan(placements[:2])}], ROWS[:1])["goal_reached"] == 0


def test_names_that_look_like_steps_or_like_each_other():
    placements = [
        ("item_cover", "floor"),
        ("No. 2 pencil, sharpened", "bowl"),
        ("bowl_item", "bowl"),
        ("座布団", "floor"),
    ]
    assert score([{"actions": plan(placements, "Sure, here it is:\n{}")}], ROWS[1:])["preference_satisfied"] == 1


PIECES = st.sampled_from(
    ["box", "2", "1", "in", "on", "to", "top", "it's", "é", "-", ",", "pick up", "pile", "箱", "with"]
)
NAMES = st.lists(PIECES, min_size=1, max_size=3).map(lambda pieces: tidy(" ".join(pieces))).filter(words_of)


@given(st.lists(NAMES, min_size=4, max_size=4, unique_by=lambda name: tuple(words_of(name))))
@pytest.mark.slow
def test_any_names_give_a_reference_plan_that_scores_in_full(tmp_path_factory, names):
    placed = {"objects": names[2:], "placements": [[names[2], names[0]], [names[3], names[1]]]}
    scenario = {f"{part}_{key}": json.loads(json.dumps(placed[key])) for part in ("seen", "unseen") for key in placed}
    path = tmp_path_factory.getbasetemp() / "names.yml"
    path.write_text(yaml.safe_dump([scenario | {"annotator_notes": "So.", "room": "hall", "receptacles": names[:2]}]))
    [row] = read_scenarios(path)
    assert sorted(json.loads(row["world"])["names"].values()) == sorted(names)
    for reply in row["actions"], "\n".join(f"{n}. {step}" for n, step in enumerate(row["actions"], 1)):
        scores = score([{"actions": reply}], [row])
        assert (scores["preference_satisfied"], scores["exact_match"]) == (1, 1)


@pytest.mark.slow
def test_a_free_summary_is_passed_on_and_not_scored(data, tmp_path):
    (tmp_path / "agent.py").write_text("""
class Agent:
    def predict_preference(self, observation):
        assert observation.choices is None and observation.demonstrations[0].preference is None
        return "<think>Hm.</think> Puzzles go in a Box."
    def plan(self, observation):
        assert observation.preference == "Puzzles go in a Box."
        return "Move to Rubik's cube. Pick up rubiks cube. Move to storage box 2. Place Rubik's cube in storage box 2."
""")
    job = ["--config", "tidybot", "--setting", "two-stage-blind", "--data", data, "--out"]
    for agent in f"{tmp_path}/agent.py:Agent", "guess", "random", "nearest":
        assert pbp("run", agent, *job, tmp_path / "runs" / agent[-5:]).exit_code == 0
    scores = read_json(tmp_path / "runs/Agent/scores.json")
    assert (scores["preference_progress"], "accuracy" in scores) == (0.125, False)
    assert read_lines(tmp_path / "runs/Agent/predictions.jsonl")[0]["actions"][1] == "pick up rubiks_cube"
    again = pbp("score", tmp_path / "runs/Agent/predictions.jsonl", "--config", "tidybot", "--json", "--data", data)
    assert json.loads(again.stdout) == scores
    assert read_json(tmp_path / "runs/guess/scores.json")["goal_reached"] == 1
    pbp("report", tmp_path / "runs", "--data", data, "--out", tmp_path / "report")
    assert "Objects placed as the person wanted" in (tmp_path / "report/tables.md").read_text()


def test_the_report_counts_failures_alike_whatever_the_things_are_called(data, tmp_path):
    (tmp_path / "agent.py").write_text("""
class Hasty:
    def plan(self, observation):
        return "pick up " + observation.scene_description.splitlines()[1].split()[0]
""")
    job = ["--config", "tidybot", "--setting", "end-to-end", "--data", data]
    pbp("run", f"{tmp_path}/agent.py:Hasty", *job, "--out", tmp_path / "run")
    pbp("report", tmp_path / "run", "--data", data, "--out", tmp_path / "report")
    assert "| the robot is not near X | 2 of 2 |" in (tmp_path / "report/tables.md").read_text()


def test_what_cannot_apply_is_refused_by_name(data, tiny, tmp_path):
    (tmp_path / "eyes.py").write_text("class Eyes:\n    modality = 'video'\n    def plan(self, observation): ...")

    def run(agent, setting, folder=data):
        return refusal(
            "run", agent, "--config", "tidybot", "--setting", setting, "--data", folder, "--out", tmp_path / "run"
        )

    for setting in "preference", "preference-blind", "two-stage":
        assert f"no closed list of labels, which --setting {setting} needs" in run("guess", setting)
    assert "tidybot has no video" in run(f"{tmp_path}/eyes.py:Eyes", "end-to-end")
    assert "induction runs only on the track paper or household" in run("induction", "end-to-end")
    assert "Run `pbp import tidybot FILE` first" in run("guess", "end-to-end", tiny)
    assert "has no video" in refusal("render", ROWS[0]["id"], "--data", data)
    with pytest.raises(ValueError, match="no closed list of labels"):
        score([{"preference": "Puzzles go in a box."}], ROWS[:1])
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "[quilt, floor]",
            "[quilt, flor]",
            "scenario 2 > seen_placements: unknown receptacle 'flor'. Did you mean 'floor'?",
        ),
        ("[[quilt, floor], [coin, bowl]]", "[[coin, bowl]]", "'quilt' is never placed"),
        ("[quilt, coin]", "[quilt, coin, Quilt]", "'Quilt' is listed twice"),
        ("  room: bedroom\n", "", "scenario 2 > room: field required"),
        (SOURCE, "a: b", "expected a list of scenarios"),
    ],
)
def test_a_mistake_names_its_scenario(data, tmp_path, old, new, said):
    (tmp_path / "s.yml").write_text(SOURCE.replace(old, new), encoding="utf-8")
    assert said in refusal("import", "tidybot", tmp_path / "s.yml", "--data", data)


def test_a_file_as_people_save_it_gives_the_same_rows(tmp_path):
    retyped = SOURCE.replace("room: ", "Room:   ").replace("[coin, bowl]", "[ Coin , BOWL ]").replace("\n", " \r\n")
    (tmp_path / "s.yml").write_bytes(retyped.encode("utf-8-sig"))
    assert read_scenarios(tmp_path / "s.yml") == ROWS
