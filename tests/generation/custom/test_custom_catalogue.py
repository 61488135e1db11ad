import re
import unicodedata

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, SMALL, TINY_CATALOGUE, handled_pixels, pbp, read_json, refusal

import pbp_dataset
import pbp_metric
from generation.custom.reading import read_catalogue
from generation.custom.vocabulary import check_vocabulary
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.support.errors import UserError
from pbp_core.support.user_yaml import Place, read_yaml, tidy
from pbp_dataset.reader import DatasetReader

EXAMPLE = ROOT / "examples/catalogue.yaml"
NEW = {"a drop of rosé", "generous glass of rosé", "toys on desk"}
ONLY_CHORES = "replace: true\nchores_per_request: 2\nchores: {wash: {counts: 1}, pour: , rearrange: {subjects: [doll]}}"


@pytest.fixture
def write(tmp_path):
    def written(content):
        (tmp_path / "my.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "my.yaml"

    return written


@pytest.mark.slow
def test_the_example_builds_runs_scores_and_renders(small, tmp_path):
    data = tmp_path / "pbp"
    sizes = ["--recordings", 2100, "--test-points", 408, "--households", 0, "--stays", 0]
    assert pbp("build", "--catalogue", EXAMPLE, *sizes, "--data", data).exit_code == 0
    own, ours = DatasetReader.open(data).manifest, DatasetReader.open(small).manifest
    assert own.custom
    assert all(own.fingerprints[config] != ours.fingerprints[config] for config in ("action", "option", "pool"))
    assert "custom catalogue" in (data / "README.md").read_text()

    job = ["--config", "action", "--setting", "two-stage-blind", "--data", data, "--out", tmp_path / "run"]
    pbp("run", "induction", *job)
    assert [read_json(tmp_path / "run/scores.json")[key] for key in ("accuracy", "preference_satisfied")] == [1, 1]
    rows = [row for level in ("action", "option") for row in pbp_dataset.load(level, "test", data)]
    new = list({row["preference"]: row for row in rows if row["preference"] in NEW}.values())
    replies = [{"preference": f"**{row['preference'].upper()}**", "actions": row["actions"]} for row in new]
    scores = pbp_metric.load().compute(predictions=replies, references=new)
    assert (scores["count"], scores["accuracy"], scores["preference_satisfied"]) == (3, 1, 1)
    assert all(pixels >= 200 for row in new for pixels in handled_pixels(EpisodeRenderer(row, 8)).values())


@pytest.mark.slow
def test_a_catalogue_that_replaces_ours_has_only_its_own_levels(write, tmp_path):
    data = tmp_path / "pbp"
    sizes = ["--recordings", 90, "--test-points", 12, "--households", 0, "--stays", 0]
    assert pbp("build", "--catalogue", write(ONLY_CHORES), *sizes, "--data", data).exit_code == 0
    assert pbp("verify", "--data", data).exit_code == 0
    assert list(DatasetReader.open(data).manifest.files) == ["sequence", "pool", "preferences"]
    assert len(pbp_dataset.load("sequence", "test", data)) == 12
    pbp("grid", "guess", "--limit", 2, "--data", data, "--out", tmp_path / "grid")
    assert pbp("report", tmp_path / "grid", "--data", data, "--out", tmp_path / "report").exit_code == 0
    assert "Choose from: sequence" in refusal("score", "x", "--config", "option", "--data", data)


def test_sequences_are_added_by_their_length(write):
    assert len(read_catalogue(write("chores_per_request: [4]")).preferences_of("sequence")) == 80 + 120


def test_our_own_files_read_as_a_users_give_our_catalogue(write, catalogue):
    files = (
        yaml.load((ROOT / f"pbp_core/preferences/data/{name}.yaml").read_text(), yaml.BaseLoader)
        for name in ("action", "option", "sequence", "wording")
    )
    whole = {"replace": "true", "topics": {}}
    for part in files:
        whole |= part | {"topics": whole["topics"] | part.get("topics", {})}
    read = read_catalogue(write(yaml.safe_dump(whole, sort_keys=False)))
    assert read.model_dump_json() == catalogue.model_dump_json()
    check_vocabulary(read, Place(ROOT))


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        str.title,
        lambda text: "\ufeff" + text.replace("\n", "  \r\n\r\n"),
        lambda text: re.sub(r"(?<=\w) (?=\w)", " \u00a0", text),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("wine glass", "wine_glass").replace("on desk}", "on the desk}"),
        lambda text: text.replace(": ", ":\u00a0"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_catalogue(write, retype):
    retyped = read_catalogue(write(retype(EXAMPLE.read_text(encoding="utf-8"))))
    assert retyped.model_dump_json() == read_catalogue(EXAMPLE).model_dump_json()


def topic(*preferences, subjects="[mug]", request="see to my mug"):
    lines = "".join(f"\n      {preference}" for preference in preferences)
    fields = f"level: action\n    subjects: {subjects}\n    requests: ['{request}']\n    preferences:{lines}"
    return f"topics:\n  mine:\n    {fields}"


def rehearsed(text, said):
    """A mistake that only trial recordings find. Its topic joins a few of ours, since each is tried out."""
    return pytest.param(TINY_CATALOGUE.read_text() + text.removeprefix("topics:\n"), said, id=said)


A, B = "mug on bed: {do: put, place: on bed}", "mug on sofa: {do: put, place: on sofa}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (topic(A, B, subjects="[mugg]"), "topics > mine > subjects: unknown object 'mugg'. Did you mean 'mug'?"),
        (
            topic(A, "b: {do: put, place: on sofaa}"),
            "mine > preferences > b: unknown place 'sofaa'. Did you mean 'sofa'?",
        ),
        (topic(A, "b: {do: put, place: in sofa}"), "nothing goes in sofa. Write on sofa"),
        (topic(A, "b: {do: putt}"), "unknown `do` 'putt'. Did you mean 'put'?"),
        (topic(A, "b: {do: put, plase: on sofa}"), "unknown field 'plase'. Did you mean 'place'?"),
        (topic(A, "b: {do: fill}"), "b > amount: field required"),
        (topic(A), "topics > mine: a topic needs two or more rival preferences"),
        (topic(A, "b: {do: put, place: on bed}"), "b: it cannot be told apart from 'mug on bed'"),
        rehearsed(topic(A, "mugs on the bed: {do: put, place: on sofa}"), "in a reply it cannot be told apart"),
        rehearsed(
            topic("a: {do: fill, amount: half}", "b: {do: fill, amount: full}", subjects="[cup]"),
            "cannot be told apart",
        ),
        rehearsed(topic(A, "b: {do: put in room, room: sauna}"), "too few scenes can host it"),
        rehearsed(topic(A, "b: {do: cut, into: halves}"), "b: the robot cannot do it: mug_1 cannot be cut"),
        rehearsed(topic(A, B, request="put my mug on bed"), "the instruction names a label"),
        (topic(A, B, request="see to the {0.__class__}"), "must have {} at most once"),
        (topic(A, "iced tea: {do: add, object: ice cube}"), "has the label 'iced tea' too"),
        (topic(A, B.replace("sofa:", "bed:").upper()), "line 8: 'MUG ON BED' is given twice"),
        ("replace: true\n" + topic(A, B), "need 3 topics a level, and action has 1"),
        ("topics: {toy: {preferences: {a: {do: put, place: on bed}}}}", "topics > toy: It is a new topic"),
        ("topics: {toys: {preferences: {a: {do: put, place: on stove}}}}", "no room for a whole category"),
        ("objects: {lemon: {}}", "objects: kinds of thing cannot be added"),
        ("topics:\n\ttea: 1", "line 2: not valid YAML"),
        ("", "it is empty"),
        ("café".encode("latin-1") + b": 1", "not UTF-8"),
        ("a: &a [x, x]\nb: [*a, *a]", "line 2: aliases are not read"),
        pytest.param("[" * 50 + "]" * 50, "nested over 8 deep", id="deep"),
        pytest.param("#" * 1_000_001, "over 1 MB", id="large"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_cause(write, tmp_path, text, said):
    message = refusal(
        "build", "--catalogue", write(text), *SMALL, "--households", 0, "--stays", 0, "--data", tmp_path / "pbp"
    )
    assert ("my.yaml" in message, said in message) == (True, True), message
    assert not (tmp_path / "pbp").exists()


WORDS = st.sampled_from(
    ["topics", "tea", "toys", "level", "action", "preferences", "do", "put", "place", "on bed", "2", ""]
)
WORDS |= st.sampled_from(["chores", "cook", "counts", "start", "requests", "replace", "subjects", "frames", "{}"])
TREES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3), max_leaves=8
)
NESTINGS = [
    [],
    ["topics", "tea"],
    ["topics", "tea", "preferences", "mine"],
    ["topics", "tea", "start"],
    ["chores", "cook"],
]


@given(st.sampled_from(NESTINGS), st.dictionaries(WORDS, TREES, max_size=2))
def test_any_file_is_read_or_refused_in_one_line(tmp_path_factory, keys, tree):
    for key in reversed(keys):
        tree = {key: tree}
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(yaml.safe_dump(tree))
    try:
        catalogue = read_catalogue(path)
        check_vocabulary(catalogue, Place(path))
        outcome = str(path) if catalogue.preferences else ""
    except UserError as error:
        outcome = str(error)
    assert (outcome.startswith(str(path)), "\n" in outcome) == (True, False)


@pytest.mark.slow
@given(st.lists(st.text(min_size=1, max_size=12).map(tidy).filter(bool), min_size=1, max_size=4))
def test_text_stays_text(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.yaml"
    path.write_text(yaml.safe_dump(texts))
    assert read_yaml(path) == list(map(tidy, texts))
