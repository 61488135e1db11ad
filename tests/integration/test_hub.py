import io
import re
import shutil
import tarfile
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from stand_in_hub import Hub, Repo, sha256
from support import pbp, python, read_json, refusal
from warm_python import warm_python

from pbp_core.support.media import ANNOTATIONS, BACKENDS, VIEWS, RenderFile
from pbp_core.tracks import HOUSEHOLD
from pbp_dataset.build.folder import publish
from pbp_dataset.hub.index import IndexedRender
from pbp_dataset.hub.plan import RepoContents, plan_push
from pbp_dataset.manifest import Manifest
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample

REPO = "datasets/user/pbp"
PBP = "from pbp_cli.main import app; app()"
# `datasets` would ask the real Hub's viewer service.
ON_LOOPBACK = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    hub = Hub()
    hub.home = tmp_path_factory.mktemp("home")
    hub.env = hub.environment(hub.home) | {"USE_TORCH": "0"}  # which `datasets` would import in order to stream
    modules = ["pbp_cli.main", "pbp_dataset.hub.push", "pbp_dataset.hub.fetch", "datasets.arrow_dataset"]
    with warm_python(modules, hub.env) as hub.warm_python:
        yield hub
    hub.shutdown()
    hub.server_close()


@pytest.fixture
def hub(server, tmp_path):
    """An empty Hub, and a user whose caches are empty. Each command and each program has a process of its own."""
    server.repos, server.blobs, server.sent, server.interfere = {}, {}, [], lambda method, path: None
    shutil.rmtree(server.home)
    server.home.mkdir()
    server.run = partial(server.warm_python, cwd=tmp_path)

    def output_of(*arguments, **environment):
        done = server.run(*arguments, **environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    server.python, server.pbp = output_of, partial(output_of, PBP)
    return server


@pytest.fixture(scope="module")
def short(tiny):
    """Recordings that take a moment to render."""
    return sorted(DatasetReader.open(tiny).rows("action", "test"), key=lambda row: len(row["actions"]))[:3]


@pytest.fixture(scope="module")
def rendered(tiny, short, tmp_path_factory):
    folder = copy_tables(tiny, tmp_path_factory.mktemp("rendered") / "pbp")
    assert pbp("render", short[0]["id"], short[1]["id"], "--workers", 1, "--data", folder).exit_code == 0
    return folder


@pytest.fixture
def own(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "own")


def copy_tables(source, target):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns("videos"))


def without_waiting(hub, *arguments, setup="", **environment):
    """Waits are printed and skipped, since the stand-in does not need them."""
    code = f"import time; time.sleep = lambda seconds: print('Slept', seconds)\n{setup}\n{PBP}"
    return hub.run(code, *arguments, **environment)


def refused(hub, *arguments, **options):
    done = without_waiting(hub, *arguments, **options)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr, done.stderr
    [message] = re.findall("Error: .*", done.stderr)
    return message


def assert_every_card_was_whole(repo):
    for files in repo.history:
        if "README.md" in files:
            assert Manifest.from_readme(files["README.md"].decode()).paths <= files.keys()


def renders_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.glob("videos/**/*.*")}


def test_the_round_trip(hub, own, short, tmp_path):
    made, first = renders_in(own), short[0]
    (own / ".env").write_text("secret")
    (own / "data/notes.parquet").write_text("mine")
    shutil.copy(own / first["video"], own / first["video"].replace(first["id"], first["id"][:2] + "0" * 14))
    hub.pbp("push", "user/pbp", "--data", own)
    repo = hub.repos[REPO]
    assert repo.private
    assert not [path for path in repo.files if ".env" in path or "notes" in path or "0" * 14 in path or ".pbp" in path]
    assert 'load_dataset("user/pbp", "sequence"' in repo.files["README.md"].decode()
    archives = [tarfile.TarFile(fileobj=io.BytesIO(c)) for path, c in repo.files.items() if path.endswith(".tar")]
    assert {member.name: tar.extractfile(member).read() for tar in archives for member in tar} == made

    stock = f"""{ON_LOOPBACK}
import sys
sys.modules.update(dict.fromkeys(["pbp_core", "pbp_dataset", "pbp_metric", "generation"]))
rows = datasets.load_dataset("user/pbp", "action", split="test")
assert next(iter(datasets.load_dataset("user/pbp", "action", split="test", streaming=True))) == rows[0]
assert isinstance(rows.features["embedded_video"], datasets.Video)
print(len(rows), *[row["embedded_video"]["path"] for row in rows if row["embedded_video"]])
"""
    count, *playable = python(stock, cwd=tmp_path, **hub.env).split()
    assert (count, sorted(playable)) == ("45", sorted(f"hf://datasets/user/pbp@main/{r['video']}" for r in short[:2]))
    assert repo.files[first["video"]] == made[first["video"]]

    hub.sent.clear()
    code = f"import pbp_dataset; print(pbp_dataset.video({first['id']!r}, 'map', data='user/pbp'))"
    path = hub.python(code, __EGL_VENDOR_LIBRARY_FILENAMES="/none").strip()
    video, notes = (made[RenderFile(first["id"], kind, "embedded", 8).path] for kind in ("map", ANNOTATIONS))
    assert Path(path).read_bytes() == video
    fetched = [size for _, path, size in hub.sent if "/resolve/" in path and "renders-" not in path]
    assert fetched == [len(notes), len(video)]

    run = ["run", "induction", "--config", "action", "--setting", "two-stage-blind", "--limit", 5, "--out", "run"]
    hub.pbp(*run, "--data", "user/pbp")
    assert read_json(tmp_path / "run/scores.json")["preference_satisfied"] == 1
    assert pbp("report", tmp_path / "run", "--data", own, "--out", tmp_path / "report").exit_code == 0

    hub.sent.clear()
    hub.pbp("pull", "user/pbp", "--data", "back")
    assert sum(path.endswith((".tar", ".mp4")) for _, path, _ in hub.sent) == len(archives) == 4
    back, built = DatasetReader.open(tmp_path / "back"), DatasetReader.open(own)
    assert renders_in(tmp_path / "back") == made
    assert back.manifest.model_dump(exclude={"checksums"}) == built.manifest.model_dump(exclude={"checksums"})
    back.require_sound()
    assert list(back.rows("action", "shot_5")) == list(built.rows("action", "shot_5"))
    assert "Nothing new" in hub.pbp("push", "user/pbp", "--data", "back")
    assert len(repo.history) == 2


def without_households(folder):
    manifest = DatasetReader.open(folder).manifest
    for config in HOUSEHOLD.splits:
        del manifest.files[config], manifest.fingerprints[config], manifest.former_fingerprints[config]
    manifest.recipe["households"] = 0
    publish(folder, manifest)
    return folder


def test_the_household_and_continual_tracks_make_the_round_trip(hub, small, tmp_path):
    own = copy_tables(small, tmp_path / "own")
    built = DatasetReader.open(own)
    query = min(built.rows("household", "short"), key=lambda row: len(row["actions"]))
    pbp("render", query["id"], "--views", "ego", "--data", own)
    hub.pbp("push", "user/pbp", "--data", own)
    code = f"""{ON_LOOPBACK}
import pbp_dataset
for config, split in ("household", "long"), ("household_pool", "main"):
    rows = datasets.load_dataset("user/pbp", config, split=split)
    print(*[cell["path"] for cell in rows["embedded_video"] if cell])
assert list(datasets.load_dataset("user/pbp", "continual", split="test")["position"])[:60] == list(range(60))
print(pbp_dataset.video({query["id"]!r}, data="user/pbp"))
"""
    *playable, path = hub.python(code, __EGL_VENDOR_LIBRARY_FILENAMES="/none").split()
    assert playable == [f"hf://datasets/user/pbp@main/{query['video']}"] * 2
    assert Path(path).read_bytes() == (own / query["video"]).read_bytes()

    back = without_households(copy_tables(own, tmp_path / "back"))
    hub.pbp("pull", "user/pbp", "--data", back)
    assert renders_in(back) == renders_in(own)
    assert list(DatasetReader.open(back).rows("household", "ask")) == list(built.rows("household", "ask"))


def test_a_pull_never_takes_or_replaces_a_folders_own_households(hub, small, tmp_path):
    own = copy_tables(small, tmp_path / "own")
    built = DatasetReader.open(own).manifest
    other = without_households(shutil.copytree(own, tmp_path / "other"))
    hub.pbp("push", "user/pbp", "--data", other)
    hub.pbp("pull", "user/pbp", "--data", own)
    pulled = DatasetReader.open(own)
    pulled.require_sound()
    assert (pulled.manifest.fingerprints, pulled.manifest.recipe) == (built.fingerprints, built.recipe)

    hub.pbp("push", "user/pbp", "--data", own)
    built.former_fingerprints["household_pool"] = "0"  # as if it had other households
    publish(own, built)
    assert "holds another build" in refused(hub, "pull", "user/pbp", "--data", own)


def test_an_interrupted_push_resumes_and_later_ones_only_add(hub, own, short):
    small_commits = "import pbp_dataset.hub.uploads as uploads; uploads.COMMIT_FILES = 6"
    hub.interfere = lambda method, path: "/commit/" in path and len(hub.repos[REPO].history) == 3 and "drop"
    assert "connection to the Hub failed" in refused(hub, "push", "user/pbp", "--data", own, setup=small_commits)
    repo, blobs = hub.repos[REPO], len(hub.blobs)
    assert ("README.md" in repo.files, len(repo.files)) == (False, 11)

    hub.interfere = lambda method, path: None
    hub.sent.clear()
    hub.pbp("push", "user/pbp", "--data", own)
    assert sum(method == "PUT" for method, _, _ in hub.sent) <= len(hub.blobs) - blobs + 3  # `test` is `shot_3`
    before = dict(repo.files)

    shutil.rmtree(own / "videos")
    pbp("render", short[2]["id"], "--views", "ego", "--data", own)
    hub.pbp("push", "user/pbp", "--public", "--data", own)
    kept = {path for path in before if path.endswith((".tar", ".mp4"))}
    assert kept | {short[2]["video"]} <= repo.files.keys()
    named = Manifest.from_readme(repo.files["README.md"].decode()).paths
    assert {path for path in repo.files if path.startswith("data/")} == named
    assert "| embedded | 8 | `ego` | 3 |" in repo.files["README.md"].decode()
    assert not repo.private
    assert_every_card_was_whole(repo)
    assert "is public. Pass --public" in refused(hub, "push", "user/pbp", "--data", own)


def test_a_push_warns_of_the_limits_and_waits_out_the_one_on_commits(hub, own):
    low_limits = """
import pbp_dataset.hub.uploads as limits
limits.COMMIT_FILES, limits.COMMITS_PER_HOUR, limits.FREE_PRIVATE_BYTES = 10, 3, 10**6
"""
    push = ("push", "user/pbp", "--data", own)
    dry = without_waiting(hub, *push, "--dry-run", setup=low_limits)
    assert ("allows 3 an hour" in dry.stderr, "private storage" in dry.stderr, hub.sent) == (True, True, [])
    assert "private storage" not in without_waiting(hub, *push, "--dry-run", "--public", setup=low_limits).stderr

    too_many = {"error": "You have exceeded the rate limit for repository commits (128 per hour)."}
    headers = [{"RateLimit": '"api";r=900;t=20'}, {"Retry-After": "1800"}, {"RateLimit": '"api";r=0;t=55'}]

    def limit_the_third_commit(method, path):
        if "/commit/" in path and len(hub.repos[REPO].history) == 3 and headers:
            return 429, too_many, headers.pop(0)
        return None

    hub.interfere = limit_the_third_commit
    done = without_waiting(hub, *push, setup=low_limits)
    assert done.returncode == 0, done.stderr
    assert done.stderr.index("allows 3 an hour") < done.stderr.index("private storage") < done.stderr.index("Waiting")
    assert re.findall(r"Waiting (\d+) seconds, then going on", done.stderr) == ["600", "1800", "55"]
    assert re.findall(r"Slept (\d+)", done.stdout) == ["601", "1801", "56"]
    assert sum(method == "PUT" for method, _, _ in hub.sent) <= len(hub.blobs) + 3  # `test` is `shot_3`
    assert_every_card_was_whole(hub.repos[REPO])
    assert "Nothing new" in hub.pbp(*push)


def test_damage_to_a_copy_from_the_hub_is_named_or_mended(hub, own, short, tmp_path):
    def flip(content):
        return content[:900] + bytes([content[900] ^ 1]) + content[901:]

    hub.pbp("push", "user/pbp", "--data", own)
    files = hub.repos[REPO].files
    manifest = Manifest.from_readme(files["README.md"].decode())
    assert manifest.checksums == {table: sha256(files[table]) for table in manifest.tables}
    code = f"""
import pathlib, huggingface_hub, pbp_dataset
client = huggingface_hub.get_session()
uses = {{
    {manifest.renders!r}: lambda: pbp_dataset.video({short[0]["id"]!r}, data="user/pbp"),
    {manifest.files["action"]["test"]!r}: lambda: pbp_dataset.load("action", "test", "user/pbp"),
}}
for name, use in uses.items():
    path = pathlib.Path(huggingface_hub.hf_hub_download("user/pbp", name, repo_type="dataset"))
    path.write_bytes(path.read_bytes().replace(b"\\x28\\xb5", b"\\x28\\xb4", 1))
    try:
        use()
    except ValueError as error:
        print(f"{{path}} is damaged. Delete {{path.resolve()}}" in str(error))
    path.resolve().unlink()
    use()
video = uses[{manifest.renders!r}]()
sound = video.read_bytes()
video.write_bytes(sound[:-5])
print(uses[{manifest.renders!r}]().read_bytes() == sound)
print(huggingface_hub.get_session() is client and client.timeout.read is None)
"""
    assert hub.python(code).split() == ["True"] * 4

    table = manifest.files["option"]["test"]
    sound, files[table] = files[table], flip(files[table])
    assert f"{table} is damaged" in refused(hub, "pull", "user/pbp", "--data", tmp_path / "back")
    hub.pbp("push", "user/pbp", "--data", own)
    assert hub.repos[REPO].files[table] == sound

    made = renders_in(own)
    for path in short[0]["video"], DatasetReader.open(own).manifest.files["pool"]["main"]:
        (own / path).write_bytes(flip((own / path).read_bytes()))
    hub.pbp("pull", "user/pbp", "--data", own)
    DatasetReader.open(own).require_sound()
    assert renders_in(own) == made


def test_the_metric_loads_from_its_space(hub, tmp_path):
    hub.pbp("push", "user/pbp_metric", "--metric")
    assert "Nothing new" in hub.pbp("push", "user/pbp_metric", "--metric")
    code = """
import evaluate
print(evaluate.load("user/pbp_metric").compute(predictions=["Iced tea!", "?"], references=["iced tea"] * 2)["accuracy"])
"""
    assert python(code, cwd=tmp_path, **hub.env) == "0.5\n"
    assert hub.repos["spaces/user/pbp_metric"].private
    hub.repos["spaces/user/blog"] = Repo(True, [{"index.html": b"Mine"}])
    assert "is not PbP's metric" in refused(hub, "push", "user/blog", "--metric")


def test_what_goes_wrong_is_explained(hub, own):
    push = ("push", "user/pbp", "--data", own)
    assert "hf auth login" in refused(hub, *push, HF_TOKEN="")
    assert "refused your token" in refused(hub, *push, HF_TOKEN="hf_wrong")
    assert "has no user/other" in refused(hub, "view", "--data", "user/other")

    limited = 429, {"error": "Too many commits"}, {"RateLimit": '"api";r=0;t=55'}
    hub.interfere = lambda method, path: "/commit/" in path and limited
    assert "rate limit was reached (Too many commits). Wait 55 seconds" in refused(hub, *push)
    hub.blobs.clear()
    hub.interfere = lambda method, path: method == "PUT" and "drop"
    assert "connection to the Hub failed" in refused(hub, *push)

    hub.repos[REPO] = Repo(True, [{"README.md": b"# My thesis"}])
    assert "is not a PbP dataset" in refused(hub, *push)
    assert len(hub.repos[REPO].history) == 1


def test_a_dry_run_needs_no_network_and_no_broken_video_is_sent(hub, own, short):
    listing = hub.pbp("push", "user/pbp", "--dry-run", "--data", own).splitlines()
    assert "Warning" not in pbp("push", "user/pbp", "--dry-run", "--data", own).output
    assert (hub.sent, listing[-2].split()[-1]) == ([], "README.md")
    assert "to the private dataset user/pbp" in listing[-1]
    assert "is no Hub id" in refusal("push", "a/b/c", "--dry-run", "--data", own)
    video = own / short[0]["video"]
    video.write_bytes(video.read_bytes()[:5000])
    assert "is truncated" in refusal("push", "user/pbp", "--dry-run", "--data", own)


def test_both_pools_stay_within_the_hubs_limits(default, monkeypatch):
    # The column of addresses adds little to a table's size, and the round trips check it.
    monkeypatch.setattr("pbp_dataset.hub.plan.with_playable_columns", lambda path, addresses: path.read_bytes())
    stored, sizes = (
        DatasetReader.open(default),
        {"ego": 5_000_000, "third": 4_000_000, "map": 500_000, ANNOTATIONS: 20_000},
    )
    names = [RenderFile(name, kind, "embedded", 8) for name in stored.recording_ids() for kind in (*VIEWS, ANNOTATIONS)]
    assert len(names) > 100_000  # so they could not all be loose files
    plan = plan_push(
        stored, "user/pbp", [IndexedRender(name.path, sizes[name.kind], "", 1, 9) for name in names], RepoContents()
    )
    commits = plan.upload_batches()
    assert sorted(upload.path for commit in commits for upload in commit) == sorted(plan.files)
    assert len(plan.files) < 100_000
    assert max(Counter(path.rpartition("/")[0] for path in plan.files).values()) < 10_000
    assert max(map(len, commits)) < 100
    assert max(upload.size for upload in plan.uploads) < 5 * 10**9
    assert sum(path.endswith(".tar") for path in plan.files) < 400  # a pull's requests
    assert commits[-1][-1].path == "README.md"
    slow, too_large = plan.warnings(private=True)
    assert (f"{len(commits)} commits" in slow, "100 GB of private storage" in too_large) == (True, True)
    assert plan.warnings(private=False) == [slow]


def test_a_repo_of_an_earlier_renderer_is_never_mixed_with_what_is_drawn_here(hub, own, short, monkeypatch):
    name = short[0]["id"]
    shutil.rmtree(own / "videos")
    with monkeypatch.context() as earlier:
        earlier.setitem(BACKENDS, "embedded", 1)
        pbp("render", name, "--views", "ego", "--data", own)
    hub.pbp("push", "user/pbp", "--data", own)
    code = f"""
import av, json, pbp_dataset
for view in "ego", "map", "ego":
    with av.open(pbp_dataset.video({name!r}, view, data="user/pbp")) as video:
        print(json.loads(video.metadata["comment"])["renderer_version"])
print(json.loads(pbp_dataset.annotations({name!r}, data="user/pbp").schema.metadata[b"pbp"])["renderer_version"])
"""
    assert hub.python(code).split() == ["1", *[str(BACKENDS["embedded"])] * 3]

    shutil.rmtree(own / "videos")
    pbp("render", name, "--views", "map", "--data", own)
    drawn_here = renders_in(own)
    hub.pbp("pull", "user/pbp", "--data", own)
    assert renders_in(own) == drawn_here


def test_pushed_frames_need_only_pillow_and_serve_a_video_agent_without_opengl(hub, own, tiny, tmp_path):
    (tmp_path / "eyes.py").write_text("""
class Eyes:
    modality = "video"
    def predict_preference(self, observation):
        return str(observation.query.frames(2, size=64).sum())
""")
    [row] = sample(list(DatasetReader.open(own).rows("action", "shot_0")), 1)
    render = ["render", "--frames", 2, "--size", 64, "--workers", 1, "--data"]
    pbp(*render, own, row["id"])
    hub.pbp("push", "user/pbp", "--data", own)
    assert "Nothing new" in hub.pbp("push", "user/pbp", "--data", own)
    base_install = "import sys; sys.modules.update(dict.fromkeys(['av', 'decord', 'embreex', 'moderngl', 'mujoco']))\n"
    stock = f"""{base_install}{ON_LOOPBACK}
sys.modules.update(dict.fromkeys(["pbp_core", "pbp_dataset", "generation"]))
import numpy
for streaming in False, True:
    [row] = datasets.load_dataset("user/pbp", "frames", split="main", streaming=streaming)
    print(row["id"], numpy.sum(row["frames"]))
"""
    name, total, *streamed = python(stock, cwd=tmp_path, **hub.env).split()
    assert [name, total] == streamed == [row["id"], total]

    run = ["run", f"{tmp_path}/eyes.py:Eyes", "--config", "action", "--split", "shot_0", "--setting", "preference"]
    done = without_waiting(hub, *run, "--limit", 1, "--data", "user/pbp", "--out", tmp_path / "run", setup=base_install)
    assert done.returncode == 0, done.stderr
    assert read_json(tmp_path / "run/predictions.jsonl")["reply"]["preference"] == total
    assert read_json(tmp_path / "run/run.json")["render"]["frames"] == "jpeg"

    # Another machine's folder takes no frames out of the repo, whether it has none or others.
    other = copy_tables(tiny, tmp_path / "other")
    assert "Nothing new" in hub.pbp("push", "user/pbp", "--data", other)
    pbp(*render, other, DatasetReader.open(other).recording_ids()[-1])
    assert "Run `pbp pull` first" in refused(hub, "push", "user/pbp", "--data", other)
    assert "frames has 2 recordings" in hub.pbp("pull", "user/pbp", "--views", "ego", "--data", other)
