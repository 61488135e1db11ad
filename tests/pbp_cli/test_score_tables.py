"""Predictions as pandas and `datasets` save them."""

import json

import numpy as np
import pandas as pd
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from support import pbp, refusal

from pbp_metric.prediction_file import PredictionFile
from pbp_metric.scoring import score

FORMS = {"lists": list, "arrays": np.array, "NumPy's strings": lambda plan: list(np.array(plan)), "text": "\n".join}
WRITERS = {
    "pandas.csv": lambda frame, path: frame.to_csv(path),
    "excel.CSV": lambda frame, path: frame.to_csv(path, sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "indexed.tsv": lambda frame, path: frame.set_index("id").to_csv(path, sep="\t"),
    "titled.csv": lambda frame, path: path.write_text(f"My model, run 2\n\n{frame.to_csv(index=False)}\n,,\n"),
    "datasets.csv": lambda frame, path: Dataset.from_pandas(frame).to_csv(path),
    "pandas.parquet": lambda frame, path: frame.iloc[::-1].to_parquet(path, index=True),
    "indexed.parquet": lambda frame, path: frame.set_index("id").to_parquet(path),
    "datasets.parquet": lambda frame, path: Dataset.from_pandas(frame).to_parquet(path),
}


def command(small, path):
    return "score", path, "--config", "option", "--data", small, "--partial", "--json"


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("name", WRITERS)
def test_a_table_gets_the_scores_of_its_answers(small, rows, tmp_path, name, form):
    references = rows["option"][:4]
    plans = [references[0]["actions"], [*references[1]["actions"][:2], "don't stop"], ["wait 1"], None]
    labels = [references[0]["preference"], None, 'It is "iced tea", I think.', references[3]["preference"]]
    answers = [{"preference": label, "actions": plan} for label, plan in zip(labels, plans, strict=True)]
    frame = pd.DataFrame({"id": [row["id"] for row in references], "preference": labels})
    frame["actions"] = pd.Series([form(plan) if plan else np.nan for plan in plans], dtype=object)
    WRITERS[name](frame, tmp_path / name)
    scores = json.loads(pbp(*command(small, tmp_path / name)).stdout)
    assert scores == score(answers, references) | {"partial": True, "missing": 131}
    assert (scores["success"], scores["accuracy"]) == (0.25, 0.5)


@pytest.mark.parametrize("name", WRITERS)
def test_an_index_is_no_other_column_but_a_models_is(small, rows, tmp_path, name):
    frame = pd.DataFrame(rows["option"][:3])[["id", "preference", "actions"]]
    WRITERS[name](frame, tmp_path / name)
    assert json.loads(pbp(*command(small, tmp_path / name)).stdout)["success"] == 1
    WRITERS[name](frame.assign(llama3="wait 1"), tmp_path / name)
    assert "dataset's own answers, beside `llama3`" in refusal(*command(small, tmp_path / name))


def test_an_empty_column_hides_no_other_that_has_no_name(small, rows, tmp_path):
    row = rows["option"][0]
    (tmp_path / "a.csv").write_text(f"id,preference,,\n{row['id']},{row['preference']},iced tea,\n")
    assert "dataset's own answers" in refusal(*command(small, tmp_path / "a.csv"))


@given(st.lists(st.none() | st.text(st.characters(max_codepoint=0x2FFF), max_size=40), max_size=6))
def test_any_list_comes_back_from_a_cell(tmp_path_factory, plan):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    cells = [str(plan), str(tuple(plan)), str(np.array(plan, dtype=object)), json.dumps(plan)]
    ids = ["0012", "1e10", "12", "nan"]
    pd.DataFrame({"id": ids, "actions": cells}).to_csv(path)
    predictions = PredictionFile.read(path).predictions
    assert [predictions[row_id]["actions"] for row_id in ids] == [plan] * 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "key,actions\n1,wait 1\n", "has no column `id`"),
        ("a.csv", "id,actions\n", "holds no predictions"),
        ("a.csv", 'id,actions\n1,"wait 1\nwait 2"\n2,wait 1, wait 2\n', "line 4: this row is not valid CSV (it has 3"),
        ("a.csv", 'id,actions\n1,"wait 1\n', "line 2: this row is not valid CSV"),
        ("a.csv", "id,actions,Actions\n1,wait 1,wait 2\n", "two columns are named `actions`"),
        ("a.csv", f'id,actions\n1,"{np.array(["wait 1"] * 1001)}"\n', "line 2: NumPy left steps out"),
        ("a.json", '{"id": "1", "actions": [], "Actions": []}', "two columns are named `actions`"),
        ("a.parquet", "PAR1 and no more", "is no Parquet file"),
        ("a.txt", "id,actions\n1,wait 1\n", "end its name in .csv"),
    ],
    ids=range(9),
)
def test_a_broken_table_is_refused_with_the_cause(small, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    assert cause in refusal(*command(small, tmp_path / name))
