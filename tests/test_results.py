"""The published runs in `results/` are today's, and the pages' tables say what their files say."""

import json
import shutil

import pytest
from fingerprints import FOR_TESTING, FOR_TRAINING
from support import ROOT, read_json

from pbp_core import UserError
from pbp_core.support.media import BACKENDS, EMBEDDED, FPS, provenance
from pbp_eval.runs.folder import RunFolder
from pbp_metric.scoring import METRIC_VERSION
from tools.results import Results

# No build has TidyBot's rows. Its fingerprint is that of the 48 scenarios that docs/results.md describes.
TODAY = FOR_TESTING | FOR_TRAINING | {("tidybot", "test"): "4b389d4d5898e316"}
TABLE = "{columns: [{heading: score, key: pbp_score}], rows: [[hedge, hedge]]}"


def outdated_pages(root):
    return [page.name for page, text in Results(root).pages().items() if text != page.read_text(encoding="utf-8")]


def unused_files(root):
    results = Results(root)
    results.pages()
    files = [file.relative_to(results.folder) for file in results.folder.rglob("[!.]*") if file.is_file()]
    used = [file for file in files if file.parts[0] in results.used]
    kept = [file for file in used if file.name in ("run.json", "scores.json", "score.json")]
    return sorted({file.as_posix() for file in files if file not in kept} - {"tables.yaml"})


def stale_entries(root):
    """Each entry of a stored file that is not what a run of today would record."""
    found = []
    for file in sorted(root.glob("results/*/score.json")):
        if read_json(file)["metric_version"] != METRIC_VERSION:
            found.append((file.parent.name, "metric_version"))
    for file in sorted(root.glob("results/**/run.json")):
        run = RunFolder(file.parent).require_record()
        is_current = {
            "metric_version": run.metric_version == METRIC_VERSION,
            "fingerprint": run.fingerprint == TODAY.get((run.config, run.split)),
            "render": not run.render or run.render["renderer_version"] == BACKENDS[run.render["backend"]],
            "trained_on": run.trained_on in (None, TODAY.get((run.config, "train"))) and not run.trained_on_overlap,
        }
        name = file.parent.relative_to(root / "results").as_posix()
        found += [(name, entry) for entry, holds in is_current.items() if not holds]
    return found


def test_the_tables_are_those_of_the_stored_runs():
    assert outdated_pages(ROOT) == [], "run `python tools/results.py tables`"


def test_each_stored_file_is_in_a_table():
    assert unused_files(ROOT) == [], "show it in results/tables.yaml, or delete it"


def test_the_stored_runs_are_from_todays_metric_rows_and_renderer():
    assert stale_entries(ROOT) == [], "run it again and store it, or delete it and its rows"


@pytest.fixture
def checkout(tmp_path):
    """A checkout with one stored benchmark, and a README with one table of it."""
    shutil.copytree(ROOT / "results/hedge", tmp_path / "results/hedge")
    (tmp_path / "README.md").write_text("Before\n\n<!-- table: t -->\n<!-- /table -->\n\nAfter\n")
    (tmp_path / "README.md").write_text(page_with(TABLE, tmp_path))
    assert outdated_pages(tmp_path) == unused_files(tmp_path) == stale_entries(tmp_path) == []
    return tmp_path


def page_with(table, root):
    (root / "results/tables.yaml").write_text(f"t: {table}")
    return Results(root).pages()[root / "README.md"]


def edit(file, **entries):
    file.write_text(json.dumps(read_json(file) | entries))


def test_a_retyped_figure_is_noticed(checkout):
    page = checkout / "README.md"
    page.write_text(page.read_text().replace("| hedge | ", "| hedge | 1"))
    assert outdated_pages(checkout) == ["README.md"]


@pytest.mark.parametrize(("file", "key"), [("score.json", "pbp_score"), ("option/scores.json", "levenshtein")])
def test_an_edited_score_is_noticed(checkout, file, key):
    edit(checkout / "results/hedge" / file, **{key: 0.9})
    with pytest.raises(UserError, match=file):
        outdated_pages(checkout)


def test_unused_files_are_noticed(checkout):
    Results(checkout).add(checkout / "results/hedge/action", "spare")
    (checkout / "results/hedge/action/predictions.jsonl").touch()
    assert unused_files(checkout) == ["hedge/action/predictions.jsonl", "spare/run.json", "spare/scores.json"]


@pytest.mark.parametrize(
    ("entry", "current", "stale"),
    [
        ("metric_version", METRIC_VERSION, METRIC_VERSION - 1),
        ("fingerprint", TODAY["action", "test"], TODAY["action", "shot_5"]),
        ("render", provenance(EMBEDDED, FPS), provenance(EMBEDDED, FPS) | {"renderer_version": 2}),
        ("trained_on", TODAY["action", "train"], TODAY["option", "train"]),
        ("trained_on", None, "overlapping"),
    ],
)
def test_a_stale_run_is_noticed(checkout, entry, current, stale):
    edit(checkout / "results/hedge/action/run.json", **{entry: current})
    assert stale_entries(checkout) == []
    edit(checkout / "results/hedge/action/run.json", **{entry: stale})
    assert stale_entries(checkout) == [("hedge/action", entry)]


def test_a_stale_pbp_score_is_noticed(checkout):
    edit(checkout / "results/hedge/score.json", metric_version=METRIC_VERSION - 1)
    assert stale_entries(checkout) == [("hedge", "metric_version")]


def test_each_kind_of_cell(checkout):
    table = """
      heading: agent
      columns:
        - {heading: a, key: pbp_score, interval: true}
        - {heading: b, run: "{run}/action", key: count, decimals: 0}
        - {heading: c, run: ["{run}/action", "{run}/option"], key: success}
        - {heading: d, run: "{run}/household"}
        - {heading: e, text: "{size} weights"}
      rows:
        - ["**all**", {run: hedge, key: protocol, size: 0}]
        - [some, null, hedge, null, {run: hedge, key: wishes_met}, {size: null}]
    """
    assert page_with(table, checkout).split("\n\n") == [
        "Before",
        "<!-- table: t -->",
        "| agent | a | b | c | d | e |\n|---|---|---|---|---|---|\n"
        "| **all** | 21.4 (20.5 to 22.4) | 1,667 | 30.0 | free | 0 weights |\n"
        "| some |  | 1,667 |  | 28.9 |  |",
        "<!-- /table -->",
        "After\n",
    ]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("hedge]]", "hedg]]", "Did you mean 'hedge'"),
        ("hedge]]", "hedge, hedge]]", "one for each column"),
        ("pbp_score", "success", "no 'success'"),
        ("pbp_score", "'{measure}'", "needs a value for {measure}"),
        ("key: pbp_score", "run: hedge/action, key: levenshtein", "no rate"),
        ("key: pbp_score", "run: hedge/action, key: count, interval: true", "no 'count_ci95'"),
        ("key:", "intervals: true, key:", "intervals"),
        ("]]}", f"]]}}\nu: {TABLE}", "no page shows it"),
    ],
)
def test_a_wrong_declaration_is_refused(checkout, old, new, complaint):
    with pytest.raises(UserError, match=complaint):
        page_with(TABLE.replace(old, new), checkout)


@pytest.mark.parametrize(
    ("marks", "complaint"),
    [("<!-- table: u -->\n<!-- /table -->", "unknown table"), ("<!-- table: t -->\nProse\n<!-- /table -->", "Add one")],
)
def test_a_wrong_mark_is_refused(checkout, marks, complaint):
    (checkout / "README.md").write_text(marks)
    with pytest.raises(UserError, match=complaint):
        outdated_pages(checkout)


def test_a_stored_run_has_no_prompts_predictions_or_paths(checkout):
    source = shutil.copytree(checkout / "results/hedge/action", checkout / "run")
    (source / "predictions.jsonl").touch()
    paths = {"save": "C:\\Users\\Jo Li\\weights", "files": ["~/notes.txt", "/srv/my data/"]}
    others = {"base_url": "https://example.org/v1", "prompt": "prompts/mine.txt", "ratio": "1 / 2"}
    edit(source / "run.json", agent="/home/jo/a.py:A", model="org/name", options=paths | others, prompts={"plan": "Hi"})
    Results(checkout).add(source, "hedge")
    assert sorted(file.name for file in (checkout / "results/hedge").iterdir()) == ["run.json", "scores.json"]
    run = RunFolder(checkout / "results/hedge").require_record()
    assert (run.agent, run.model, run.prompts) == ("a.py:A", "org/name", {})
    assert run.options == {"save": "weights", "files": ["notes.txt", "my data"]} | others


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("hedge", {"command": "serve --weights=/home/jo/model"}, "path of this machine"),
        ("hedge", {"prompt": "word " * 3000}, "10,000 bytes"),
        ("hedge", None, "no finished run"),
        ("../hedge", {}, "cannot name"),
        ("tables.yaml", {}, "cannot name"),
    ],
)
def test_what_cannot_be_stored_is_refused_and_replaces_nothing(checkout, name, options, complaint):
    source = shutil.copytree(checkout / "results/hedge/action", checkout / "run")
    if options is None:
        (source / "scores.json").unlink()
    else:
        edit(source / "run.json", options=options)
    with pytest.raises(UserError, match=complaint):
        Results(checkout).add(source, name)
    assert outdated_pages(checkout) == unused_files(checkout) == []
