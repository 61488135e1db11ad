"""The real tools and `pbp run`, all asking one server on loopback whose reply depends on the prompt alone."""

import json
import shutil
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import fmean, stdev

import pytest
from support import BIN, ROOT, SMOL, pbp, process, read_json, read_lines

from baselines.harnesses.exam import Exam
from pbp_core.rows import pair_of
from pbp_core.support.errors import UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample
from pbp_metric.scoring import METRIC_VERSION

ROWS = 4


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [prompt] = (message["content"] for message in body["messages"])
        self.server.asked.append((prompt, body["max_tokens"]))
        if self.server.context and len(prompt) > self.server.context:
            return self.answer(400, {"error": {"message": "Too long.", "code": "context_length_exceeded"}})
        message = {"role": "assistant", "content": self.server.reply_to(prompt)}
        choices = [{"index": 0, "finish_reason": self.server.finish_reason, "message": message}]
        return self.answer(200, {"id": "1", "object": "chat.completion", "model": "m", "choices": choices})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def data(small, tmp_path):
    folder = shutil.copytree(small, tmp_path / "pbp")
    pbp("import", "tidybot", ROOT / "tests/generation/tracks/scenarios.yml", "--data", folder)
    return folder


@pytest.fixture
def server(data, monkeypatch, tmp_path):
    stored = DatasetReader.open(data)
    rows = [row for config in stored.point_configs for row in sample(list(stored.rows(config, "test")), ROWS)]

    def reply_to(prompt):
        """Right, cut short or idle, and untidy."""
        mood = zlib.crc32(prompt.encode()) % 3
        row = next((row for row in rows if row["scene_description"] in prompt), rows[mood])
        if "Reply with your plan" in prompt:
            return "Sure:\n" + "\n\n".join(f"- {step}" for step in row["actions"][: [None, 2, 0][mood]])
        return [f"<think>Hm.</think>**{row['preference']}**", f"Answer: {row['preference']}.", "No idea."][mood]

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.asked, mock.reply_to, mock.url = [], reply_to, f"http://127.0.0.1:{mock.server_port}/v1"
        mock.finish_reason, mock.context = "stop", None
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
        for prefix in "OPENAI", "MOCK":
            monkeypatch.setenv(f"{prefix}_BASE_URL", mock.url)
            monkeypatch.setenv(f"{prefix}_API_KEY", "none")
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
        monkeypatch.chdir(tmp_path)
        yield mock
        mock.shutdown()


def our_scores(config, setting, limit=ROWS, options=()):
    """From `pbp score`, on the raw replies that `pbp run` got."""
    out = Path(f"{config}-{setting}")
    job = ["--config", config, "--setting", setting, "--limit", limit]
    pbp("run", "gpt4", "--model", "m", *job, *options, "--out", out)
    raw = [{"id": line["id"], **line["reply"]} for line in read_lines(out / "predictions.jsonl")]
    Path("raw.json").write_text(json.dumps(raw))
    scores = json.loads(pbp("score", "raw.json", "--config", config, "--partial", "--json").stdout)
    beside = ("count", "partial", "missing", "levenshtein_std")
    means = {key: value for key, value in scores.items() if key not in beside and not key.endswith("_ci95")}
    return {key: value for key, value in means.items() if not key.startswith("wishes_met_")}


def test_lm_evaluation_harness_asks_and_scores_as_we_do(server):
    tasks = ["--include_path", process(sys.executable, "-m", "baselines.harnesses").strip()]
    tasks += [
        "--tasks",
        "pbp,pbp_tidybot_end_to_end,pbp_tidybot_two_stage_gt",
        "--metadata",
        json.dumps({"sample": ROWS}),
    ]
    model = ["--model", "local-chat-completions", "--model_args", f"model=m,base_url={server.url}/chat/completions"]
    process(BIN / "lm_eval", *model, *tasks, "--apply_chat_template", "--output_path", "out")
    [path] = Path("out").glob("**/results*.json")
    results = {name: found for name, found in read_json(path)["results"].items() if name != "pbp"}
    theirs, server.asked = server.asked, []
    assert len(results) == 14
    for name, found in results.items():
        _, config, setting = name.split("_", 2)
        ours = our_scores(config, setting.replace("_", "-"))
        assert {key: found[f"{key},none"] for key in ours} == pytest.approx(ours)
    assert sorted(theirs) == sorted(server.asked)
    assert set(read_json(path)["versions"].values()) - {None, "N/A"} == {METRIC_VERSION}
    assert any(0 < found.get("success,none", 0) < 1 for found in results.values())


@pytest.mark.parametrize(("config", "finish_reason"), [("option", "stop"), ("tidybot", "stop"), ("action", "length")])
def test_inspect_asks_and_scores_as_we_do(server, config, finish_reason):
    server.finish_reason = finish_reason
    task = ["pbp/pbp", "-T", f"config={config}", "-T", "setting=two-stage-blind", "-T", f"sample={ROWS}"]
    process(BIN / "inspect", "eval", *task, "--model", "openai-api/mock/m", "--display", "none", "--log-format", "json")
    [log] = map(read_json, Path("logs").glob("*.json"))
    assert log["status"] == "success", log.get("error")
    found = {score["name"]: next(iter(score["metrics"].values()))["value"] for score in log["results"]["scores"]}
    theirs, server.asked = server.asked, []
    assert found == pytest.approx(our_scores(config, "two-stage-blind"))
    assert sorted(theirs) == sorted(server.asked)
    assert found["levenshtein"] > 0
    assert next(iter(found)) == "success"


@pytest.fixture
def twins_server(server):
    """Of four pairs, two are right, one is half right and one is wrong. Its value is each pair's mean `success`."""
    replies, successes = {}, []
    for setting in "end-to-end", "two-stage-gt":
        exam = Exam("household", setting, retrieve=12)
        rows = sorted(exam.rows(8), key=pair_of)
        successes = [1, 1, 1, 1, 1, 0, 0, 0]
        for row, succeeds in zip(rows, successes, strict=True):
            replies[exam.question(row, {}).prompt] = "\n".join(row["actions"]) if succeeds else "wait 5"
    server.reply_to = replies.__getitem__
    return [fmean(successes[start : start + 2]) for start in range(0, 8, 2)]


def test_lm_evaluation_harness_scores_twins_as_pairs(server, twins_server):
    results = lm_eval_on(
        ["pbp_household_end_to_end", "pbp_household_two_stage_gt"],
        {"sample": 7, "retrieve": 12},
        model="local-chat-completions",
        model_args={"model": "m", "base_url": f"{server.url}/chat/completions"},
        apply_chat_template=True,
    )
    for name, found in results.items():
        ours = our_scores("household", name.split("_", 2)[-1].replace("_", "-"), 7, ["--set", "retrieve=12"])
        assert (ours["pair_success"], ours["wishes_met"]) == (0.5, 5 / 8)
        assert {key: found[f"{key},none"] for key in ours} == pytest.approx(ours)
        assert found["success_stderr,none"] == pytest.approx(stdev(twins_server) / 2)
        assert found["pair_success_stderr,none"] == pytest.approx(stdev([1, 1, 0, 0]) / 2)


def lm_eval_on(tasks, metadata, **options):
    import lm_eval
    from lm_eval.tasks import TaskManager
    from lm_eval.utils import make_table

    folder = str(ROOT / "baselines/harnesses/lm_eval_tasks")
    manager = TaskManager(include_path=folder, include_defaults=False, metadata=metadata)
    evaluated = lm_eval.simple_evaluate(tasks=tasks, task_manager=manager, **options)
    assert "_stderr" not in make_table(evaluated)
    return evaluated["results"]


@pytest.fixture
def short_model(tmp_path):
    """A tiny random model that holds 2,048 tokens."""
    import transformers as hf

    tokenizer = hf.AutoTokenizer.from_pretrained(SMOL)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = hf.LlamaConfig(vocab_size=len(tokenizer), **sizes, max_position_embeddings=2048)
    for part in hf.LlamaForCausalLM(config), tokenizer:
        part.save_pretrained(tmp_path / "model")
    return str(tmp_path / "model")


def test_lm_evaluation_harness_cuts_no_prompt(short_model, server):
    task, options = ["pbp_household_end_to_end"], {"gen_kwargs": {"max_gen_toks": 2}}
    local = {"model": "hf", "model_args": {"pretrained": short_model}, "device": "cpu"}
    remote = {"model": "local-completions", "model_args": {"model": short_model, "base_url": server.url}}
    for model in local, remote:
        with pytest.raises(UserError, match=r"would cut a prompt .* to 204\d.*retrieve"):
            lm_eval_on(task, {"sample": 2}, **model, **options)
    assert lm_eval_on(task, {"sample": 2, "retrieve": 1}, **local, **options)[task[0]]["pair_success,none"] == 0


def inspect_on(name="openai-api/mock/m", **options):
    import inspect_ai
    from inspect_ai.model import get_model

    from baselines.harnesses.inspect_task import pbp as make_task

    # A remembered model would go on calling an earlier test's server.
    model = get_model(name, memoize=False, **({"do_sample": False} if name.startswith("hf/") else {}))
    task = make_task("household", "end-to-end", **options)
    [log] = inspect_ai.eval(task, model=model, max_retries=0, display="none")
    return log


def test_inspect_scores_twins_as_pairs(server, twins_server):
    pairs, *others = inspect_on(sample=7, retrieve=12).results.scores
    assert {metric.name: metric.value for metric in pairs.metrics.values()} == pytest.approx(
        {"pair_success": 0.5, "stderr": stdev([1, 1, 0, 0]) / 2}
    )
    found = {score.name: next(iter(score.metrics.values())).value for score in others}
    ours = our_scores("household", "end-to-end", 7, ["--set", "retrieve=12"])
    assert found | {"pair_success": 0.5} == pytest.approx(ours)
    assert others[0].metrics["stderr"].value == pytest.approx(stdev(twins_server) / 2)


def test_inspect_scores_no_prompt_that_did_not_fit(short_model, server):
    server.context = 1000
    for model in "openai-api/mock/m", f"hf/{short_model}":
        log = inspect_on(model, sample=2, reply_tokens=1, retrieve=20)
        assert log.status == "error"
        assert "-T retrieve=K" in log.error.message
