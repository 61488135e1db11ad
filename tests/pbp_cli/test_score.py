import json

import pandas as pd
import pytest
from support import pbp, read_json, read_lines, refusal

from pbp_eval.protocol.sampling import sample


@pytest.fixture
def lines(rows):
    """Right labels, and every other plan."""
    return [
        json.dumps({"id": row["id"], "preference": row["preference"], "actions": row["actions"] if index % 2 else []})
        for index, row in enumerate(rows["option"])
    ]


@pytest.fixture
def command(small, tmp_path):
    def with_file(text, *options):
        (tmp_path / "answers").write_bytes(text.encode() if isinstance(text, str) else text)
        return "score", tmp_path / "answers", "--config", "option", "--data", small, "--json", *options

    return with_file


@pytest.mark.parametrize(
    "saved",
    [
        lambda lines: "\n".join(reversed(lines)),
        lambda lines: "\ufeff" + "\r\n\r\n".join(lines) + "\r\n  \r\n",
        lambda lines: json.dumps([json.loads(line) for line in lines], indent=2),
        lambda lines: f"[{','.join(lines)}]",
        lambda lines: "\n".join(lines).upper(),
    ],
)
def test_however_it_is_saved_the_score_is_the_same(command, lines, saved):
    scores = json.loads(pbp(*command(saved(lines))).stdout)
    assert (scores["count"], scores["accuracy"], scores["exact_match"]) == (135, 1, 67 / 135)
    assert "partial" not in scores


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "nobody", "preference": "iced tea"}', "'nobody' is not in the split"),
        ('{"id": "x", "preference": ', "not valid JSON"),
        ('{"preference": "iced tea"}', "expected an object with `id`"),
        ("[" * 100_000, "not valid JSON"),
        (None, "already given on line 1"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named(command, lines, line, cause):
    lines.insert(2, line or lines[0])
    message = refusal(*command("\n".join(lines)))
    assert "line 3: " in message
    assert cause in message


def test_an_answer_of_the_wrong_type_is_named_by_its_line(command, lines):
    lines[6] = json.dumps(json.loads(lines[6]) | {"preference": 4})
    assert "line 129: A predicted label must be text" in refusal(*command("\n".join(reversed(lines))))


def test_missing_rows_are_refused_unless_asked_for_and_then_marked(command, lines):
    text = "\n".join(lines[:100])
    assert "lacks 35 of the 135 rows" in refusal(*command(text))
    scores = json.loads(pbp(*command(text, "--partial")).stdout)
    assert (scores["partial"], scores["missing"], scores["count"]) == (True, 35, 100)
    assert "PARTIAL" in pbp(*[part for part in command(text, "--partial") if part != "--json"]).stdout


def test_a_file_becomes_a_run_with_the_same_scores(command, lines, tmp_path):
    lines[0] = json.dumps(json.loads(lines[0]) | {"preference": float("nan"), "actions": ["wait 5", None]})
    text, out = "\n".join(lines), tmp_path / "run"
    scores = json.loads(pbp(*command(text)).stdout)
    assert "setting two-stage-blind" in pbp(*command(text, "--out", out)).stderr
    assert read_json(out / "scores.json") == scores
    run = read_json(out / "run.json")
    assert (run["agent"], run["setting"], run["setting_assumed"]) == ("answers", "two-stage-blind", True)
    assert [row["scores"]["success"] for row in read_lines(out / "predictions.jsonl")[:2]] == [0, 1]
    assert "has changed since" in refusal(*command(text.replace("move to", "go to"), "--out", out))


def test_a_sample_is_reported_in_the_setting_that_the_user_names(command, rows, small, tmp_path):
    plans = [json.dumps({"id": row["id"], "actions": row["actions"]}) for row in sample(rows["option"], 3)]
    options = ["--partial", "--out", tmp_path / "run", "--setting"]
    assert "has no `preference`" in refusal(*command("\n".join(plans), *options, "two-stage"))
    first = json.dumps({"id": rows["option"][0]["id"], "actions": []})
    assert "nor the sample" in refusal(*command(first, *options, "two-stage-gt"))
    assert pbp(*command("\n".join(plans), *options, "two-stage-gt")).exit_code == 0
    assert read_json(tmp_path / "run/run.json")["setting"] == "two-stage-gt"
    assert "answers" in pbp("report", tmp_path / "run", "--data", small, "--out", tmp_path / "report").stdout


def test_other_mistakes(command, lines, small):
    assert "no predictions" in refusal(*command("\n"))
    assert "UTF-8" in refusal(*command(lines[0].encode("utf-16")))
    assert "labels only" in refusal(*command("\n".join(lines), "--split", "direct"))
    assert "Cannot read" in refusal("score", "nowhere.jsonl", "--config", "option", "--data", small)


def test_what_the_user_says_of_a_file_is_recorded_and_never_changed_silently(command, rows, tmp_path):
    [row] = sample(rows["option"], 1)
    answer = {"id": row["id"], "actions": []}
    text, options = json.dumps(answer), ["--partial", "--out", tmp_path / "run", "--name", "mine"]
    assert "Add --out" in refusal(*command(text, "--name", "mine"))
    assert "text, video" in refusal(*command(text, *options, "--modality", "audio"))
    legal = json.dumps(answer | {"protocol": "legal"})
    assert "its protocol is legal" in refusal(*command(legal, *options, "--protocol", "free"))
    assert pbp(*command(text, *options, "--protocol", "legal", "--modality", "video")).exit_code == 0
    run = read_json(tmp_path / "run/run.json")
    assert (run["agent"], run["protocol"], run["modality"]) == ("mine", "legal", "video")
    assert "with the protocol legal" in refusal(*command(text, *options))
    assert "with modality 'video'" in refusal(*command(legal, *options, "--modality", "text"))


@pytest.fixture
def easy_run(small, tmp_path):
    """A run that was shown more than `test` and `end-to-end` show, and the end of a command that scores it again."""
    job = ["--config", "option", "--split", "shot_5", "--setting", "two-stage-gt", "--limit", 3, "--data", small]
    assert pbp("run", "guess", *job, "--out", tmp_path / "run").exit_code == 0
    return tmp_path / "run/predictions.jsonl", ["--partial", "--data", small, "--out", tmp_path / "again"]


def as_released(path):
    """Returns the lines as PbP 0.1.0 wrote them."""
    new = ("config", "split", "fingerprint", "setting", "metric_version")
    return [{key: value for key, value in line.items() if key not in new} for line in read_lines(path)]


@pytest.mark.parametrize("place", ["copied away", "as CSV", "as Parquet", "released, in its run"])
def test_a_runs_predictions_keep_their_config_split_and_setting(easy_run, tmp_path, place):
    file, options = easy_run
    if place == "copied away":
        file = file.rename(tmp_path / "copy.jsonl")
    elif place == "as CSV":
        pd.DataFrame(read_lines(file)).to_csv(file := tmp_path / "copy.csv")
    elif place == "as Parquet":
        pd.DataFrame(read_lines(file)).to_parquet(file := tmp_path / "copy.parquet")
    else:
        file.write_text(json.dumps(as_released(file)))
    job = {"config": "option", "split": "shot_5", "setting": "two-stage-gt"}
    for key, other in {"config": "action", "split": "test", "setting": "end-to-end"}.items():
        assert f"its {key} is {job[key]}, not {other}" in refusal("score", file, *options, f"--{key}", other)
    assert "rows of option/shot_5" in pbp("score", file, *options).stdout
    assert read_json(tmp_path / "again/run.json").items() >= (job | {"setting_assumed": False}).items()
    assert all(line.items() >= job.items() for line in read_lines(tmp_path / "again/predictions.jsonl"))


def test_no_split_is_assumed_for_a_released_runs_lines_and_their_replies_are_read_again(easy_run, tmp_path):
    file, options = easy_run
    (tmp_path / "copy.json").write_text(json.dumps([line | {"actions": []} for line in as_released(file)]))
    assert "Pass --config" in refusal("score", tmp_path / "copy.json", *options)
    command = ["score", tmp_path / "copy.json", *options, "--config", "option"]
    assert "Pass --split" in refusal(*command)
    assert pbp(*command, "--split", "shot_5").exit_code == 0
    assert read_json(tmp_path / "again/scores.json") == read_json(tmp_path / "run/scores.json")
    assert "setting" not in read_lines(tmp_path / "again/predictions.jsonl")[0]  # it was only assumed


def test_lines_that_contradict_each_other_or_their_folder_are_refused(easy_run, tmp_path):
    file, options = easy_run
    first, *others = read_lines(file)
    (tmp_path / "mixed.json").write_text(json.dumps([first | {"split": "test"}, *others]))
    assert "mixes shot_5 and test answers" in refusal("score", tmp_path / "mixed.json", *options)
    file.write_text(json.dumps([line | {"split": "test"} for line in (first, *others)]))
    assert "the run.json beside it says shot_5" in refusal("score", file, *options)


def test_the_answers_to_another_build_are_refused_though_its_ids_are_the_same(easy_run, tmp_path):
    file, options = easy_run
    (tmp_path / "copy.json").write_text(json.dumps([line | {"fingerprint": "0" * 16} for line in read_lines(file)]))
    assert "another build's option/shot_5" in refusal("score", tmp_path / "copy.json", *options)


def test_a_users_own_config_and_run_json_mean_nothing(command, lines, tmp_path):
    (tmp_path / "run.json").write_text('{"split": "shot_0"} and more')
    text = json.dumps([json.loads(line) | {"config": {"seed": 1}, "preference": None} for line in lines])
    assert "option/test" in pbp(*[part for part in command(text) if part != "--json"]).stdout
