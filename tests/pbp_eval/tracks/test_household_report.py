from collections import Counter
from functools import partial
from types import SimpleNamespace

import pytest
from report_tables import cell, table
from support import pbp, read_json

from pbp_core.tracks import HOUSEHOLD
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample
from pbp_eval.report.ranking import paired_lead
from pbp_eval.report.scored_run import ScoredRun
from pbp_metric.row_score import RowScore


def run_with(successes, twins):
    scores = [
        RowScore({"success": float(success)}, id=str(index), unit=f"pair {index // 2}" if twins else None)
        for index, success in enumerate(successes)
    ]
    run = SimpleNamespace(sample_scores=scores, track=HOUSEHOLD)
    run.values_by_unit = partial(ScoredRun.values_by_unit, run)
    return run


def test_twins_that_agree_count_once_in_a_difference():
    one_of_each_pair = [1, 1, 1, 0, 0, 0, 0, 0]
    doubled = [success for success in one_of_each_pair for _ in range(2)]

    def lead(successes, twins, measure="success"):
        return paired_lead(run_with(successes, twins), run_with([0] * len(successes), twins), measure)

    assert lead(doubled, twins=True) == lead(doubled, True, "pair_success") == lead(one_of_each_pair, twins=False)
    assert lead(doubled, twins=True).low < 0 < lead(doubled, twins=False).low
    assert lead([1, 0] * 8, twins=True).mean == 0.5
    assert lead([1, 0] * 8, True, "pair_success").mean == 0


@pytest.mark.slow
def test_scores_by_kind_topic_history_and_questions(small, tmp_path):
    runs, report = tmp_path / "runs", tmp_path / "report"
    job = ["--config", "household", "--setting", "end-to-end", "--data", small]
    for split, limit in ("short", 12), ("test", 12), ("long", 4):
        pbp("run", "latest", *job, "--split", split, "--limit", limit, "--out", runs / split)
    pbp("run", "asker", *job, "--split", "ask", "--interactive", "--limit", 6, "--out", runs / "asker")
    pbp("run", "induction", *job, "--split", "ask", "--limit", 6, "--out", runs / "mute")
    assert pbp("report", runs, "--data", small, "--out", report).exit_code == 0
    scores = read_json(runs / "test/scores.json")
    wishes = [
        wish for row in sample(list(DatasetReader.open(small).rows("household", "test")), 12) for wish in row["wishes"]
    ]

    references = "floor (hedge)", "floor (latest)", "ceiling (induction)"
    assert [cell(report, "Households. Pairs", name, "household", "test set") for name in references] == [
        "0.0",
        f"{100 * scores['pair_success']:.1f}",
        "100.0",
    ]

    for kind in {wish["kind"] for wish in wishes} | {"held_out"}:
        mean, low, high = (100 * value for value in (scores[f"wishes_met_{kind}"], *scores[f"wishes_met_{kind}_ci95"]))
        shown = [
            cell(report, "Wishes met, by kind", name, kind.replace("_", " "), "test set")
            for name in ("latest", "ceiling (induction)")
        ]
        assert shown == [f"{mean:.1f} ({low:.1f} to {high:.1f})", "100.0"]
    assert cell(report, "Wishes met, by kind", "latest", "change", "test set").startswith("100.0")
    assert f"{sum(wish['held_out'] for wish in wishes)} held out" in (report / "tables/kinds-continued.tex").read_text()

    topics = {
        line["topic"]: int(line["count"]) for line in table(report, "Scores by topic") if "latest" in line["terms"]
    }
    assert topics == Counter(wish["topic"] for wish in wishes)

    short, *longer = table(report, "Scores by length")
    assert int(short["terms"][-2].removesuffix(" recordings")) < 60
    assert [line["terms"][-2:] for line in longer] == [
        ["60 recordings", "12 of 80 rows"],
        ["240 recordings", "4 of 80 rows"],
    ]

    asking = {line["agent"]: line for line in table(report, "Asking", references=True)}
    questions = {agent: float(line["questions"]) for agent, line in asking.items()}
    assert questions["asker (interactive)"] == round(read_json(runs / "asker/scores.json")["questions"], 2)
    assert 0 == questions["induction"] < questions["induction (reference)"] < questions["asker (reference)"]
    assert asking["induction (reference)"]["success"].startswith("100.0")
    assert cell(report, "Ranking", "ceiling (induction)", "score", "interactive protocol") == "100.0"
    assert {"figure_history", "figure_questions"} <= {path.stem for path in report.glob("*.png")}
