import pytest

from pbp_core import __version__
from pbp_core.support.media import provenance
from pbp_dataset.reader import DatasetReader
from pbp_eval.runs.record import RunRecord
from pbp_eval.runs.statement import StatedRun, statement
from pbp_metric.scoring import METRIC_VERSION

FRAMES = provenance("embedded", 8) | {"renderer_version": 2}


@pytest.fixture(scope="module")
def run(default):
    dataset = DatasetReader.open(default)
    usual = {"agent": "a", "model": None, "config": "action", "split": "test", "setting": "end-to-end", "limit": None}
    usual |= {"fingerprint": "as an old release had it", "data": "pbp", "modality": "text", "pbp_version": __version__}
    return lambda rows=1000, name="a", dataset=dataset, **changes: StatedRun(
        name, RunRecord(**usual | changes), dataset, rows, 1000
    )


def test_a_plain_run(run):
    assert statement([run(split="shot_3")]) == (
        f"Scores were computed by PbP {__version__} (metric version {METRIC_VERSION}) on all 1,000 rows of the test "
        f"split of action (fingerprint {run().dataset.fingerprint('action', 'test')}), in the end-to-end setting, "
        "under the free protocol, with text input."
    )


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"repeats": 3}, "each row was answered 3 times"),
        ({"sampling": ["even", "key"]}, "key frames were shown, which are chosen from the steps"),
        ({"render": FRAMES, "modality": "video"}, "the frames came from version 2 of the embedded renderer"),
        ({"pbp_version": None}, "the answers were collected with an earlier version of PbP"),
        (
            {"pbp_version": "0.1.5", "resumed_with": [__version__]},
            f"the answers were collected with PbP 0.1.5 and PbP {__version__}",
        ),
        (
            {"scored_file": "a.json", "setting_assumed": True, "pbp_version": None},
            "the answers were scored from a file, with no check of how they were made, and the setting is only assumed",
        ),
        ({"trained_on": "overlapping"}, "the agent was trained on data that overlaps the tests"),
    ],
)
def test_what_qualifies_a_score_is_said_of_all_runs_or_of_some(run, changes, remark):
    assert statement([run(**changes)]).endswith(f" input; {remark}.")
    assert statement([run(**changes), run(name="b")]).endswith(f" input; in some runs {remark}.")


def test_another_build_is_never_passed_off_as_the_default(run, small):
    assert "; the dataset was not the default build (seed 0)." in statement([run(dataset=DatasetReader.open(small))])


def test_a_total_of_rows_is_given_only_if_every_agent_answered_them(run):
    both = [run(10), run(12, config="option")]
    assert "on a fixed sample of 22 of the 2,000 rows of the test split of action and option" in statement(both)
    assert "on 10 to 12 rows a run, out of the 2,000 rows" in statement([*both, run(10, name="b")])
    assert "on 10 to 1,000 rows a run, out of the 1,000 rows" in statement([run(10), run(setting="two-stage")])


def test_a_mix_names_every_split_protocol_and_modality(run):
    runs = [run(config=config, split=split) for config in ("option", "action") for split in ("test", "shot_1")]
    runs.append(run(config="household", split="ask", protocol="interactive", modality=None))
    said = statement(runs)
    assert "the test and shot_1 splits of action and option and of the ask split of household (joint " in said
    assert said.endswith("under the free or interactive protocol, with text or unstated input.")
    prints = {statement(some).split("joint fingerprint ")[1][:16] for some in (runs, runs[::-1])}
    assert len(prints) == 1
    assert prints.pop() not in statement([*runs[1:], run(config="sequence")])
