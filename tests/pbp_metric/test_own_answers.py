"""The dataset's own answers are never scored as a model's."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import pbp, read_lines, refusal

import pbp_dataset
import pbp_metric
from pbp_dataset.reader import DatasetReader
from pbp_metric.scoring import score

OWN = "holds the dataset's own answers"
WRONG = {"preference": "iced tea", "actions": ["wait 1"]}
NAMES = ["llama3", "reply", "scores", "config", "split", "index", "Unnamed: 2", "instruction", "", "turns"]


def cut(row, *columns):
    return {column: row[column] for column in columns}


TABLES = {
    "a column named after the model": lambda row: cut(row, "id", "instruction", "actions") | {"llama3": "wait 1"},
    "labels": lambda row: cut(row, "id", "preference") | {"gpt": "iced tea"},
    "the plans were left": lambda row: row | cut(WRONG, "preference"),
    "the labels were left": lambda row: row | cut(WRONG, "actions"),
    "left in a narrow table": lambda row: cut(row, "id", "preference") | cut(WRONG, "actions") | {"mine": "iced tea"},
    "nothing was added": lambda row: row,
    "joined": lambda row: {"id": row["id"], "actions": "; ".join(row["actions"]).upper(), "mine": "wait 1"},
    "numbered": lambda row: {
        "id": row["id"],
        "actions": "\n".join(f"{number}. {step}" for number, step in enumerate(row["actions"], 1)),
        "mine": ["wait 1"],
    },
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_they_are_refused_on_every_route(small, rows, table, tmp_path):
    references = rows["option"][:4]
    predictions = list(map(table, references))
    with pytest.raises(ValueError, match=OWN):
        score(predictions, references)
    with pytest.raises(ValueError, match=OWN):
        pbp_metric.score_row(predictions[0], references[0])
    (tmp_path / "file.json").write_text(json.dumps(predictions))
    assert OWN in refusal("score", tmp_path / "file.json", "--config", "option", "--partial", "--data", small)


@given(st.sampled_from(NAMES) | st.text().filter(lambda name: name not in ("id", *WRONG)), st.integers(0, 2))
def test_whatever_the_other_column_is_called_and_whichever_row_has_it(rows, name, position):
    references = rows["action"][:3]
    predictions = [{"id": row["id"], "actions": np.array(row["actions"])} for row in references]
    predictions[position][name] = "wait 1"
    with pytest.raises(ValueError, match=OWN):
        score(predictions, references)


@pytest.mark.parametrize("replaced", [WRONG, dict.fromkeys(WRONG, np.nan)])
def test_a_few_replaced_answers_do_not_hide_the_rest(rows, replaced):
    references = rows["action"][:20]
    with pytest.raises(ValueError, match=OWN):
        score([row | replaced for row in references[:2]] + references[2:], references)


@pytest.mark.slow
def test_rows_that_were_mapped_must_have_each_answer_replaced_or_removed(small):
    rows, metric = pbp_dataset.load("option", "test[:4]", small), pbp_metric.load()
    labelled = rows.map(lambda row: cut(WRONG, "preference"))
    with pytest.raises(ValueError, match=f"`actions` {OWN}"):
        metric.compute(predictions=labelled, references=rows)
    assert "success" not in metric.compute(predictions=labelled.remove_columns("actions"), references=rows)
    assert metric.compute(predictions=rows.map(lambda row: WRONG), references=rows)["success"] == 0
    assert metric.compute(predictions=rows.select_columns(["id", *WRONG]), references=rows)["success"] == 1


def test_what_a_model_wrote_is_scored_beside_any_columns(small, rows):
    references = rows["option"][:4]
    nearly = [row | (WRONG if row is references[-1] else {}) | {"llama3": "text"} for row in references]
    assert score(nearly, references)["success"] == 0.75
    indexed = [cut(row, "id", *WRONG) | {"__index_level_0__": 7, "split": "test"} for row in references]
    assert score(indexed, references)["success"] == 1
    households = list(DatasetReader.open(small).rows("household", "test"))[:2]  # their `preference` is not scored
    assert score([row | cut(WRONG, "actions") for row in households], households)["success"] == 0


def test_one_right_answer_is_scored_beside_the_users_notes(rows):
    row = rows["option"][0]
    notes = {"response": "\n".join(row["actions"]), "model": "llama3", "seconds": 1.5, 7: None}
    assert pbp_metric.score_row(cut(row, *WRONG) | notes, row)["success"] == 1


def test_a_perfect_run_is_scored_until_the_dataset_is_joined_to_it(small, rows, tmp_path):
    job = ["--config", "option", "--setting", "two-stage-gt", "--limit", 4, "--data", small]
    pbp("run", "induction", *job, "--out", tmp_path / "run")
    lines, by_id = read_lines(tmp_path / "run/predictions.jsonl"), {row["id"]: row for row in rows["option"]}
    references = [by_id[line["id"]] for line in lines]
    assert score(lines, references)["exact_match"] == pbp_metric.score_row(lines[0], references[0])["success"] == 1
    with pytest.raises(ValueError, match=OWN):
        score([line | cut(by_id[line["id"]], "instruction", "actions") for line in lines], references)
