"""The real tools and `pbp run`, all asking one server on loopback whose reply depends on the prompt alone."""

import json
import shutil
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import BIN, ROOT, pbp, process, read_json, read_lines

from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample
from pbp_metric.scoring import METRIC_VERSION

ROWS = 4


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [prompt] = (message["content"] for message in body["messages"])
        self.server.asked.append((prompt, body["max_tokens"]))
        message = {"role": "assistant", "content": self.server.reply_to(prompt)}
        choices = [{"index": 0, "finish_reason": self.server.finish_reason, "message": message}]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"id": "1", "object": "chat.completion", "model": "m", "choices": choices}).encode()
        )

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
        mock.finish_reason = "stop"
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


def our_scores(config, setting):
    """From `pbp score`, on the raw replies that `pbp run` got."""
    out = Path(f"{config}-{setting}")
    pbp("run", "gpt4", "--model", "m", "--config", config, "--setting", setting, "--limit", ROWS, "--out", out)
    raw = [{"id": line["id"], **line["reply"]} for line in read_lines(out / "predictions.jsonl")]
    Path("raw.json").write_text(json.dumps(raw))
    scores = json.loads(pbp("score", "raw.json", "--config", config, "--partial", "--json").stdout)
    beside = ("count", "partial", "missing", "levenshtein_std")
    return {key: value for key, value in scores.items() if key not in beside and not key.endswith("_ci95")}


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
