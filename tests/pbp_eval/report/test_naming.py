from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp_eval.report.naming import distinguishing_folders, one_line, short_names
from pbp_eval.runs.record import RunRecord


@pytest.mark.parametrize(
    "layout",
    [
        {"r/old/a": "old", "r/old/b": "old", "r/new/a": "new", "r/new/b": "new"},
        {"r/old/x/a": "old", "r/old/y/b": "old", "r/new/x/a": "new", "r/new/y/b": "new"},
        {"r/grid/a": "grid", "r/grid/b": "grid", "r/single-a": "single-a"},
        {"r/one-a": "r/one-a", "r/two-a": "r/two-a", "r/b": "r", "r/c": "r"},
        {"x/runs/a": "x/runs", "x/runs/b": "x/runs", "y/runs/a": "y/runs", "y/runs/b": "y/runs"},
    ],
)
def test_runs_stay_together_in_the_largest_folder_that_repeats_no_experiment(layout):
    """A run's experiment is the last letter of its folder."""
    experiments = {Path(path): path[-1] for path in layout}
    assert distinguishing_folders(experiments) == {Path(path): label for path, label in layout.items()}


@given(st.dictionaries(st.lists(st.sampled_from("xyz"), min_size=1, max_size=3).map(tuple), st.sampled_from("ab")))
def test_no_two_runs_of_one_experiment_share_a_name(layout):
    experiments = {Path(*parts): experiment for parts, experiment in layout.items()}
    folders = distinguishing_folders(experiments)
    assert len({(folders.get(path), experiment) for path, experiment in experiments.items()}) == len(experiments)


def names_of(*agents):
    rows = {"config": "action", "split": "test", "setting": "end-to-end", "limit": None, "fingerprint": "", "data": ""}
    records = {Path(str(n)): RunRecord(agent=agent, model=model, **rows) for n, (agent, model) in enumerate(agents)}
    return list(short_names(records).values())


def test_paths_lose_the_folders_that_tell_nothing_apart():
    models = ["/scratch/me/lora/final", "/scratch/me/full/final", "Qwen/Qwen3-8B", "llama w/ memory", "C:\\a\\best"]
    assert names_of(*(("agents/mine.py:Mine", model) for model in models)) == [
        f"mine.py:Mine {model}" for model in ("lora final", "full final", "Qwen/Qwen3-8B", "llama w/ memory", "best")
    ]


@given(st.sets(st.lists(st.sampled_from(["/", "a", "b", " "]), min_size=1, max_size=6).map("".join), min_size=1))
def test_short_names_join_no_agents_that_differ(models):
    whole = {one_line(f"x {model}") for model in models}
    assert len(set(names_of(*(("x", model) for model in models)))) == len(whole)


def test_a_name_is_one_line_of_visible_text():
    assert one_line("a\r\n\nb\u2028é \x1b[2J") == r"a b é \x1b[2J"
