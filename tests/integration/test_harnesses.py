"""The real harnesses and `pbp run`, all asking one server on loopback whose reply depends on the prompt alone."""

import base64
import io
import json
import os
import shutil
import sys
import threading
import zlib
from argparse import Namespace
from collections import Counter
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import stdev
from tempfile import mkdtemp
from unittest.mock import patch

import pytest
import yaml
from PIL import Image
from support import BIN, ROOT, SMOL, pbp, process, read_json, read_lines

import pbp_eval
from baselines.harnesses.evaluation import Evaluation
from pbp_core import tracks
from pbp_core.support.errors import UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.models.base import LABEL_TOKENS, PLAN_TOKENS, REASONING_TOKENS, parts_of
from pbp_eval.protocol.sampling import in_sample_order, sample
from pbp_metric.scoring import METRIC_VERSION

ROWS = 4
HARNESSES = ROOT / "baselines/harnesses"
LMMS_EVAL = ROOT / ".venv/lmms-eval"  # which `make test` sets up


def as_seen(message):
    """A message's texts, with the checksum of each picture's pixels in its place."""

    def seen(part):
        if part["type"] == "text":
            return part["text"]
        encoded = part.get("image_url", {}).get("url", "").partition(",")[2]
        image = part.get("image") or Image.open(io.BytesIO(base64.b64decode(encoded)))
        return f"<picture {zlib.crc32(image.tobytes())}>"

    return "".join(map(seen, parts_of(message)))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [prompt] = map(as_seen, body["messages"])
        self.server.asked.append((prompt, body["max_tokens"]))
        if self.server.error:
            return self.answer(400, {"error": {"message": "No.", "code": self.server.error}})
        text, ending = self.server.complete(prompt, body["max_tokens"])
        choices = [{"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": text}}]
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        return self.answer(
            200, {"id": "1", "object": "chat.completion", "model": "m", "choices": choices, "usage": usage}
        )

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def home(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("harnesses")
    shutil.copytree(small, folder / "pbp")
    pbp("import", "tidybot", ROOT / "tests/generation/tracks/scenarios.yml", "--data", folder / "pbp")
    return folder


@pytest.fixture(scope="module")
def reply_to(home):
    """Right, cut short or idle, and untidy. Of the first four pairs of twins, two are right and one is half right."""
    stored = DatasetReader.open(home / "pbp")
    configs = "action", "option", "sequence", "tidybot"
    rows = [row for config in configs for row in sample(list(stored.rows(config, "test")), ROWS)]
    households = Evaluation("household", "end-to-end", data=home / "pbp", sample=8, retrieve=12)
    of_twins = {
        households.prompt(row, {}): "\n".join(row["actions"]) if succeeds else "wait 5"
        for row, succeeds in zip(households.rows.values(), [1, 1, 1, 0, 1, 1, 0, 0], strict=True)
    }

    def reply_to(prompt):
        if prompt in of_twins:
            return of_twins[prompt]
        row = next((row for row in rows if row["scene_description"] in prompt), rows[len(prompt) % 4])
        mood = rows.index(row) % 4
        if "Reply with your plan" in prompt:
            return "Sure:\n" + "\n\n".join(f"- {step}" for step in row["actions"][: [None, 2, 0, None][mood]])
        label = row["preference"]
        return [f"<think>Hm.</think>**{label}**", f"Answer: {label}.", "No idea.", f"<analysis>{label}</analysis>"][
            mood
        ]

    return reply_to


@pytest.fixture
def server(home, reply_to, monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.asked, mock.error, mock.url = [], None, f"http://127.0.0.1:{mock.server_port}/v1"
        mock.complete = lambda prompt, limit: (reply_to(prompt), "stop")
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
        for prefix in "OPENAI", "MOCK":
            monkeypatch.setenv(f"{prefix}_BASE_URL", mock.url)
            monkeypatch.setenv(f"{prefix}_API_KEY", "none")
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
        monkeypatch.chdir(home)
        yield mock
        mock.shutdown()


def taken_prompts(server):
    asked, server.asked = server.asked, []
    return sorted(prompt for prompt, _ in asked)


def means_of(scores):
    beside = ("count", "partial", "missing", "levenshtein_std", "wishes_met_")
    return {key: value for key, value in scores.items() if not key.startswith(beside) and not key.endswith("_ci95")}


def scored_alone(replies, config):
    Path("raw.json").write_text(json.dumps(replies))
    return means_of(json.loads(pbp("score", "raw.json", "--config", config, "--partial", "--json").stdout))


def run_by_us(server, config, setting, limit=ROWS, **options):
    """The prompts of `pbp run`, and its scores, which `pbp score` gives its raw replies too."""
    out, options = Path(mkdtemp(dir=".")), [f"--set={key}={value}" for key, value in options.items() if value]
    job = ["--config", config, "--setting", setting, "--limit", limit]
    assert pbp("run", "llm", "--model", "openai:m", *job, *options, "--out", out).exit_code == 0
    scores = scored_alone(
        [{"id": line["id"], **line["reply"]} for line in read_lines(out / "predictions.jsonl")], config
    )
    assert scores.items() <= read_json(out / "scores.json").items()
    return taken_prompts(server), scores


def by_lm_eval(server, config, setting, limit=None, run=(), **options):
    import lm_eval
    from lm_eval.tasks import TaskManager
    from lm_eval.utils import make_table

    name = f"pbp_{config}_{setting.replace('-', '_')}"
    chat = {"model": "local-chat-completions", "apply_chat_template": True}
    run = {"model_args": {"model": "m", "base_url": f"{server.url}/chat/completions"}} | (run or chat)
    # As its command does, this hands the model's arguments to the task.
    metadata = run["model_args"] | options
    manager = TaskManager(include_path=str(HARNESSES / "lm_eval_tasks"), include_defaults=False, metadata=metadata)
    with patch("lm_eval.evaluator.add_env_info"):  # which takes seconds to list the installed packages
        evaluated = lm_eval.simple_evaluate(tasks=[name], task_manager=manager, limit=limit, **run)
    return read_table(evaluated, name, make_table)


def by_lmms_eval(server, config, setting, limit=None, force_simple=False, **options):
    """From text, and in this process, which saves importing torch each time."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(LMMS_EVAL)
        from lmms_eval import evaluator
        from lmms_eval.tasks import TaskManager
        from lmms_eval.utils import make_table

        # It would change the locks of other tests, and needs an older filelock than this process has.
        monkeypatch.setattr(evaluator, "_enable_reentrant_filelocks", lambda: None)
        monkeypatch.setenv("PBP_OPTIONS", json.dumps({"modality": "text"} | options))
        name = f"pbp_{config}_{setting.replace('-', '_')}"
        model = {"model": "openai", "force_simple": force_simple}
        evaluated = evaluator.simple_evaluate(
            **model,
            model_args=f"model_version=m,base_url={server.url},max_retries=1",
            tasks=[name],
            task_manager=TaskManager(include_path=str(HARNESSES / "lmms_eval_tasks"), include_defaults=False),
            limit=limit,
            cli_args=Namespace(**model, process_with_media=False, reasoning_tags='[["<analysis>", "</analysis>"]]'),
        )
        return read_table(evaluated, name, make_table)


def by_lmms_evals_command(server, config, setting, **options):
    """As the docs give it, and with no `av`."""
    name, out = f"pbp_{config}_{setting.replace('-', '_')}", Path(mkdtemp(dir=".")).resolve()
    (out / "av.py").write_text("raise ModuleNotFoundError(name='av')")
    model = ["--model", "openai", "--model_args", f"model_version=m,base_url={server.url}"]
    tasks = [
        "--include_path",
        process(sys.executable, "-m", "baselines.harnesses", "lmms-eval").strip(),
        "--tasks",
        name,
    ]
    output = ["--output_path", out, "--log_samples", "--verbosity", "DEBUG"]  # without which an error exits with 0
    paths = os.pathsep.join(map(str, [out, LMMS_EVAL, ROOT]))
    process(
        sys.executable, "-m", "lmms_eval", *model, *tasks, *output, PBP_OPTIONS=json.dumps(options), PYTHONPATH=paths
    )
    [results] = out.glob("**/*results.json")
    return {
        key.removesuffix(",none"): value for key, value in read_json(results)["results"][name].items() if "," in key
    }


def read_table(evaluated, name, make_table):
    assert evaluated["versions"][name] == METRIC_VERSION
    found = {key.removesuffix(",none"): value for key, value in evaluated["results"][name].items() if "," in key}
    assert "_stderr" not in make_table(evaluated)
    return {key: value for key, value in found.items() if not isinstance(value, str)}


def inspect_log(config, setting, model="openai-api/mock/m", limit=None, epochs=None, **options):
    import inspect_ai
    from inspect_ai.model import get_model

    from baselines.harnesses.inspect_task import pbp as make_task

    # A remembered model would go on calling an earlier test's server.
    model = get_model(model, memoize=False, **({"do_sample": False} if model.startswith("hf/") else {}))
    run = {"limit": limit, "epochs": epochs, "max_retries": 0, "max_samples": 1, "display": "none"}
    [log] = inspect_ai.eval(make_task(config, setting, **options), model=model, log_dir=mkdtemp(dir="."), **run)
    return log


def read_log(log):
    assert log.status == "success", log.error
    found = {}
    for score in log.results.scores:
        values = {name: metric.value for name, metric in score.metrics.items()}
        key = next(iter(values), None) if score.name == "pbp_headline" else score.name
        found |= {key: values.get("total", values.get("mean", values.get(key))), f"{key}_stderr": values.get("stderr")}
    return {key: value for key, value in found.items() if value is not None}


def by_inspect(server, config, setting, **options):
    return read_log(inspect_log(config, setting, **options))


ROUTES = by_lm_eval, by_inspect, by_lmms_eval


def without_errors(found):
    return {key: value for key, value in found.items() if "_stderr" not in key}


@pytest.mark.parametrize(
    ("config", "setting", "routes"),
    [
        ("action", "preference", ROUTES),
        ("option", "preference-blind", ROUTES),
        ("sequence", "two-stage-gt", ROUTES),
        ("tidybot", "end-to-end", [by_lm_eval]),
        ("option", "two-stage-blind", [by_inspect]),
        ("tidybot", "two-stage-blind", [by_inspect]),
    ],
)
def test_every_route_asks_and_scores_as_pbp_run_does(server, config, setting, routes):
    prompts, scores = run_by_us(server, config, setting)
    assert setting == "preference" or 0 < scores.get("success", scores.get("accuracy")) < 1
    for route in routes:
        assert without_errors(route(server, config, setting, limit=ROWS)) == pytest.approx(scores)
        limit = LABEL_TOKENS if setting.startswith("preference") else PLAN_TOKENS
        assert max(limit for _, limit in server.asked) == limit
        assert taken_prompts(server) == prompts


def test_each_task_file_asks_what_its_name_says():
    for harness, left_out in ("lm_eval", ()), ("lmms_eval", ("tidybot",)):
        files = {
            path.stem: yaml.load(path.read_text(), yaml.BaseLoader) for path in HARNESSES.glob(f"{harness}_*/*.yaml")
        }
        group, expected = files.pop("pbp"), {}
        for config in {"action", "option", "sequence", "household", "tidybot"}.difference(left_out):
            for setting in set(tracks.track_of(config).settings) - {"two-stage", "two-stage-blind"}:
                name = f"pbp_{config}_{setting.replace('-', '_')}"
                job, kind = {"config": config, "setting": setting}, f"baselines.harnesses.{harness}_task.PbpTask"
                expected[name] = {"class": kind, "task": name, "dataset_kwargs": job}
        assert files == expected
        assert set(group["task"]) == {name for name in files if name.split("_")[1] in tracks.PAPER.splits}


def test_every_beginning_of_the_rows_is_the_sample_of_pbp_run(small):
    for config, step in ("option", 1), ("household", 2):
        rows = list(DatasetReader.open(small).rows(config, "test"))
        ordered = [row["id"] for row in in_sample_order(rows)]
        for limit in *range(step, 13, step), len(rows):
            assert sorted(ordered[:limit]) == sorted(row["id"] for row in sample(rows, limit))


def test_twins_are_scored_as_pairs_under_any_limit(server):
    job = "household", "end-to-end"
    prompts, scores = run_by_us(server, *job, limit=7, retrieve=12)
    assert (scores["pair_success"], scores["success"]) == (0.5, 5 / 8)
    for route in ROUTES:
        found = route(server, *job, sample=7, retrieve=12)
        assert without_errors(found) == pytest.approx(scores)
        assert found["success_stderr"] == pytest.approx(stdev([1, 0.5, 1, 0]) / 2)
        assert found["pair_success_stderr"] == pytest.approx(stdev([1, 0, 1, 0]) / 2)
        assert taken_prompts(server) == prompts
        # A row whose twin was not asked is in no pair.
        for limit, pair_success in (5, 0.5), (1, None):
            found = route(server, *job, limit=limit, retrieve=12)
            assert (found.get("pair_success"), found["success"]) == (pair_success, 0.8 if limit == 5 else 1)
            assert all(value == value for value in found.values()), "NaN"
        server.asked.clear()


def test_video_is_sent_as_the_messages_of_pbp_eval(server, reply_to):
    class Watcher:
        modality = "video"

        def plan(self, observation):
            [message] = pbp_eval.messages(observation, show=lambda video: video.frames(2, sampling="key"))
            prompts.append(as_seen(message))
            return reply_to(prompts[-1])

    prompts, job = [], {"config": "action", "setting": "end-to-end", "split": "shot_1"}
    scores = pbp_eval.run(Watcher(), **job, limit=2)
    assert [prompt.count("<picture") for prompt in prompts] == [2, 2]
    for route in partial(by_inspect, modality="video"), by_lmms_evals_command:
        found = without_errors(route(server, **job, sample=2, frames=2, sampling="key"))
        assert "success" in found
        assert found == pytest.approx({key: scores[key] for key in found})
        assert taken_prompts(server) == sorted(prompts)


def test_inspect_pairs_twins_within_an_epoch_and_scores_a_log_again(server):
    households = Evaluation("household", "end-to-end", sample=6, retrieve=12)
    # The twins of two pairs succeed in the same epoch, and those of the third in different ones.
    turns = dict(zip(households.rows, [1, 1, 1, 2, 2, 2], strict=True))
    rows, calls = {households.prompt(row, {}): row for row in households.rows.values()}, Counter()

    def complete(prompt, limit):
        calls[prompt] += 1
        return "\n".join(rows[prompt]["actions"]) if calls[prompt] == turns[rows[prompt]["id"]] else "wait 5", "stop"

    server.complete = complete
    log = inspect_log("household", "end-to-end", epochs=2, sample=6, retrieve=12)
    found = read_log(log)
    assert (found["success"], found["pair_success"]) == pytest.approx((0.5, 1 / 3))
    assert found["pair_success_stderr"] == pytest.approx(stdev([0.5, 0, 0.5]) / 3**0.5)
    assert log.results.headline.metric == "pair_success"

    from inspect_ai.log import read_eval_log

    process(BIN / "inspect", "score", log.location, "--action", "overwrite", "--output-file", "again.eval")
    assert read_log(read_eval_log("again.eval")) == found


@pytest.mark.parametrize(("thinks", "reply_tokens", "accuracy"), [(False, None, 1), (True, None, 1), (True, 48, 0)])
def test_inspect_reads_a_reply_that_was_cut_off_as_pbp_run_does(server, thinks, reply_tokens, accuracy):
    """The thinker's chat template opens its reasoning, so that it has no mark until it ends."""
    [row] = Evaluation("action", "preference", sample=1).rows.values()

    def complete(prompt, limit):
        if limit == LABEL_TOKENS:
            return f"{row['preference']}\nI chose it because", "length"
        return f"Hm.</think>{row['preference']}" if thinks else "OK", "stop"

    server.complete = complete
    assert by_inspect(server, "action", "preference", sample=1, reply_tokens=reply_tokens)["accuracy"] == accuracy
    assert (server.asked[-1][1] == REASONING_TOKENS) == (thinks and not reply_tokens)
    assert run_by_us(server, "action", "preference", 1, reply_tokens=reply_tokens)[1]["accuracy"] == accuracy


def test_a_call_that_failed_is_not_scored_as_the_models_reply(server):
    for ending in "abort", "content_filter":
        server.complete = lambda prompt, limit, ending=ending: ("move to", ending)
        assert "broke a reply off" in inspect_log("action", "end-to-end", sample=1).error.message
    server.error = "context_length_exceeded"
    assert "-T retrieve=K" in inspect_log("action", "end-to-end", sample=1).error.message
    with pytest.raises(UserError, match="The model gave no reply to row"):
        by_lmms_eval(server, "action", "end-to-end", sample=1)


def test_no_prompt_is_cut_for_a_short_model(server, tmp_path):
    import transformers as hf

    tokenizer, short = hf.AutoTokenizer.from_pretrained(SMOL), str(tmp_path / "model")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = hf.LlamaConfig(vocab_size=len(tokenizer), **sizes, max_position_embeddings=2048)
    for part in hf.LlamaForCausalLM(config), tokenizer:
        part.save_pretrained(short)

    def lm_eval(model, model_args, chat=True, retrieve=20, **run):
        run |= {"model": model, "model_args": model_args, "device": "cpu", "gen_kwargs": {"max_gen_toks": 2}}
        return by_lm_eval(server, *job, run=run | {"apply_chat_template": chat}, sample=2, retrieve=retrieve)

    job, local, cut = ("household", "end-to-end"), {"pretrained": short}, r"would cut a prompt .* to 204\d.*retrieve"
    with pytest.raises(UserError, match=cut):
        lm_eval("hf", local, use_cache=str(tmp_path / "cache"))
    with pytest.raises(UserError, match=cut):
        lm_eval("local-completions", {"model": short, "base_url": server.url})
    with pytest.raises(UserError, match="Pass --apply_chat_template or, for a base model, state max_length"):
        lm_eval("hf", local, chat=False)
    with pytest.raises(UserError, match=cut):
        lm_eval("hf", local | {"max_length": 2048}, chat=False)
    assert lm_eval("hf", local, retrieve=1)["pair_success"] == 0
    assert lm_eval("hf", local | {"max_length": 2048}, chat=False, retrieve=1)["pair_success"] == 0
    assert "-T retrieve=K" in inspect_log(*job, f"hf/{short}", sample=2, reply_tokens=1, retrieve=20).error.message
    assert by_inspect(server, *job, model=f"hf/{short}", sample=2, reply_tokens=1, retrieve=1)["pair_success"] == 0


@pytest.mark.parametrize(
    ("route", "options", "complaint"),
    [
        (by_inspect, {"retrieve": 0}, "retrieve is 0. Input should be greater than 0"),
        (by_inspect, {"frames": 2}, "frames and sampling are for video"),
        (by_inspect, {"config": "tidybot", "modality": "video"}, "tidybot has no video"),
        (by_lm_eval, {"modality": "video"}, "For video, use Inspect or lmms-eval"),
        (by_lmms_eval, {"frame": 2}, "option.*frame.*frames"),
        (by_lmms_eval, {"force_simple": True}, "Choose one of its chat models"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_asked(server, route, options, complaint):
    with pytest.raises(UserError, match=complaint):
        route(server, **{"config": "action", "setting": "end-to-end"} | options)
    assert not server.asked


def test_a_track_that_must_be_taken_in_order_is_refused(small, monkeypatch):
    monkeypatch.setitem(tracks.TRACK_OF_CONFIG, "household", replace(tracks.HOUSEHOLD, sequential=True))
    with pytest.raises(UserError, match=r"^The requests of household must be asked in order.* Use `pbp run`.*\Z"):
        Evaluation("household", "end-to-end", data=small)
