import base64
import io
import json
import os
import threading

import numpy as np
import pytest
from fakes import plain_video
from mock_server import KEY, mock_server
from PIL import Image
from support import pbp, read_json, read_lines, refusal

import pbp_dataset
import pbp_eval
from baselines.gpt4v import Gpt4V
from pbp_core import Observation
from pbp_eval.protocol.sampling import sample


@pytest.fixture
def server(monkeypatch):
    with mock_server(monkeypatch) as mock:
        yield mock


@pytest.fixture
def command(small, tmp_path):
    def arguments(agent, limit, *options, setting="preference", config="action"):
        job = ["--config", config, "--setting", setting, "--limit", limit]
        return "run", agent, *job, "--data", small, "--out", tmp_path / "run", *options

    return arguments


def test_calls_run_at_once_are_retried_and_counted_and_no_key_is_kept(server, command, tmp_path):
    together = threading.Barrier(4, timeout=30)
    server.status_of = lambda number: (429, 500)[together.wait() % 2] if number <= 4 else 200
    assert pbp(*command("gpt4", 4, "--model", "gpt-4o")).exit_code == 0
    assert (len(server.calls), server.calls[0][2]["temperature"]) == (8, 0.05)
    assert read_json(tmp_path / "run/run.json")["usage"] == {"prompt_tokens": 40, "completion_tokens": 8}
    assert not any(KEY in path.read_text() for path in (tmp_path / "run").iterdir())


def test_a_failed_call_is_not_scored_and_is_all_that_a_resumed_run_repeats(server, command, tmp_path):
    server.status_of = lambda number: 500 if number in (5, 6) else 200
    arguments = command("gpt4", 3, "--set", "concurrency=1", "--set", "retries=1", setting="two-stage")
    message = refusal(*arguments)
    assert "1 of 3 rows lack an answer" in message
    assert KEY not in message
    assert (len(server.calls), (tmp_path / "run/scores.json").exists()) == (7, False)
    assert pbp(*command("gpt4", 3, setting="two-stage")).exit_code == 0
    assert len(server.calls) == 8
    assert "with model None" in refusal(*command("gpt4", 3, "--model", "other", setting="two-stage"))


@pytest.mark.parametrize("agent", ["gpt4", "gpt4v"])
def test_games_are_played_at_once_and_a_resumed_one_repeats_no_turn(server, command, tmp_path, agent):
    together = threading.Barrier(2, timeout=60)

    def status_of(number):
        if number <= 2:
            together.wait()
        return 500 if number > 2 else 200

    server.status_of, server.message = status_of, {"content": "**Wait 5**"}
    arguments = command(agent, 2, "--interactive", "--set", "retries=0", "--split", "shot_1", setting="end-to-end")
    assert "2 of 2 rows lack an answer" in refusal(*arguments)
    server.status_of, server.message = lambda number: 200, {"content": "done"}
    assert pbp(*arguments).exit_code == 0
    assert len(server.calls) == 6
    assert "Your steps so far:\\nwait 5" in json.dumps(server.calls[-1][2]["messages"])
    for prediction in read_lines(tmp_path / "run/predictions.jsonl"):
        assert [turn["reply"] for turn in prediction["turns"]] == ["**Wait 5**", "done"]
    assert read_json(tmp_path / "run/run.json")["usage"]["completion_tokens"] == 8


def test_the_conversations_have_the_very_prompts_that_a_run_sends(server, command, small, rows):
    [row] = sample(rows["action"], 1)
    server.message = {"content": row["preference"]}
    pbp(*command("gpt4", 1, setting="two-stage-blind"))
    chats = pbp_eval.conversations("action", "test", "two-stage-blind", small)
    assert [body["messages"] for *_, body in server.calls] == [
        chat["prompt"] for chat in chats if chat["id"] == row["id"]
    ]


RECENT = """
import dataclasses

import pbp_eval


class Recent(pbp_eval.PromptAgent):
    def __init__(self, model: str, k: int = 12, **options):
        super().__init__(model, **options)
        self.k = k

    def messages(self, observation):
        recent = dataclasses.replace(observation, demonstrations=observation.demonstrations[-self.k :])
        return super().messages(recent)
"""


def test_a_users_prompt_agent_is_concurrent_counted_and_recorded(server, command, tmp_path):
    together = threading.Barrier(4, timeout=30)
    server.status_of = lambda number: [200, together.wait()][0]
    (tmp_path / "recent.py").write_text(RECENT)
    options = "--model", "openai:my-model", "--set", "k=6", "--set", "temperature=0.7"
    arguments = command(f"{tmp_path}/recent.py:Recent", 4, *options, config="household", setting="end-to-end")
    assert pbp(*arguments).exit_code == pbp(*arguments, "--set", "retries=1").exit_code == 0
    run = read_json(tmp_path / "run/run.json")
    assert (run["options"], run["usage"]["prompt_tokens"]) == ({"k": 6, "temperature": 0.7}, 40)
    assert run["prompts"]["plan"]["messages"] in [body["messages"] for *_, body in server.calls]
    assert {body["messages"][0]["content"].count("Earlier request") for *_, body in server.calls} == {6}
    assert (len(server.calls), server.calls[0][2]["model"], server.calls[0][2]["temperature"]) == (4, "my-model", 0.7)
    assert "Unknown option" in refusal(*arguments, "--set", "temprature=1")


def test_another_prompt_is_not_mixed_in(server, command, monkeypatch):
    pbp(*command("gpt4", 1))
    monkeypatch.setattr("pbp_eval.protocol.prompts.PROMPTS_HASH", "reworded")
    assert "agent_settings" in refusal(*command("gpt4", 1))


@pytest.mark.parametrize(("status", "cause"), [(401, "OPENAI_API_KEY"), (404, "--model"), (500, "Calls failed")])
def test_a_server_that_refuses_everything_ends_the_run_early(server, command, status, cause):
    server.status_of = lambda number: status
    assert cause in refusal(*command("gpt4", 100, "--set", "retries=0", "--set", "concurrency=2"))
    assert len(server.calls) < 50


def like_a_reasoning_model(body):
    for name in "temperature", "top_p", "max_tokens":
        if name in body:
            return {"message": f"Unsupported parameter: '{name}' is not supported with this model.", "param": name}
    return None


def test_a_reasoning_model_gets_room_and_nothing_that_it_refuses(server, command, tmp_path):
    server.objection_to = like_a_reasoning_model
    assert pbp(*command("gpt4", 5, "--set", "concurrency=1")).exit_code == 0
    run = read_json(tmp_path / "run/run.json")
    assert (run["requests"], run["served_models"]) == ([{"max_completion_tokens": 16384}], ["served-1"])
    assert len(server.calls) == 8


def test_options_are_sent_and_recorded_and_the_limit_is_one_that_any_server_knows(server, command, tmp_path):
    options = {"temperature": 0.7, "top_p": 0.9, "seed": 3, "reasoning_effort": "low"}
    flags = [part for name, value in options.items() for part in ("--set", f"{name}={value}")]
    pbp(*command("gpt4", 1, *flags, "--set", "reply_tokens=500"))
    run = read_json(tmp_path / "run/run.json")
    assert run["requests"] == [options | {"max_tokens": 500}]
    assert run["requests"][0].items() <= server.calls[0][2].items()
    assert "with options" in refusal(*command("gpt4", 1, *flags))


def test_a_refused_option_of_the_users_is_not_dropped_and_a_short_key_garbles_nothing(server, command, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    server.objection_to = like_a_reasoning_model
    message = refusal(*command("gpt4", 1, "--set", "temperature=0"))
    assert "'temperature' is not supported" in message
    assert "again" not in message
    server.objection_to = lambda body: {"message": "max_tokens is too large"}
    assert "max_tokens is too large" in refusal(*command("gpt4", 1))


THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "rare steak"}]}


@pytest.mark.parametrize(
    ("message", "finish_reason", "label", "incidents"),
    [
        ({"content": [THOUGHT, {"type": "text", "text": "iced tea"}]}, "stop", "iced tea", []),
        ({"content": "iced tea", "reasoning_content": "rare steak"}, "stop", "iced tea", []),
        ({"content": None, "reasoning_content": "iced tea"}, "stop", None, ["only_reasoning"]),
        ({"content": [THOUGHT]}, "length", None, ["cut_off"]),
        ({"content": None}, "length", None, ["cut_off"]),
        ({"content": "iced tea"}, "length", "iced tea", ["cut_off"]),
        ({"content": "<think>iced tea"}, "length", None, ["cut_off"]),
        ({"content": "rare steak?</think>iced tea"}, "length", "iced tea", ["cut_off"]),
        ({"content": "iced tea", "refusal": "No."}, "stop", None, ["filtered"]),
        ({"content": "iced tea " * 20_000}, "stop", None, ["too_long"]),
    ],
    ids=range(10),
)
def test_reasoning_earns_nothing_and_lost_replies_are_named(
    server, command, tmp_path, message, finish_reason, label, incidents
):
    server.message, server.finish_reason = message, finish_reason
    for _first_and_rescored in range(2):
        server.calls.clear()
        printed = pbp(*command("gpt4", 1)).stderr
        (prediction,) = read_lines(tmp_path / "run/predictions.jsonl")
        assert prediction["preference"] == label
        assert printed.count(prediction["id"]) == len(incidents)
    assert list(read_json(tmp_path / "run/run.json")["incidents"]) == [f"replies_{name}" for name in incidents]
    assert ("--set reply_tokens=" in printed, len(server.calls)) == ("cut_off" in incidents, 0)


def test_a_prompt_that_a_filter_refuses_is_an_empty_answer(server, command, tmp_path):
    filtered = {"message": "The response was filtered.", "code": "content_filter"}
    server.objection_to = lambda body: filtered if len(server.calls) == 2 else None
    assert "In 1 of 3 rows a reply was refused" in pbp(*command("gpt4", 3, "--set", "concurrency=1")).stderr
    assert read_json(tmp_path / "run/scores.json")["unparsed"] == 1


def test_an_interrupted_run_of_0_1_0_keeps_its_model_and_settings(server, command, tmp_path):
    old_default = ["--model", "gpt-4-turbo-2024-04-09", "--set", "retries=0", "--set", "concurrency=1"]
    server.status_of = lambda number: 500 if number == 2 else 200
    refusal(*command("gpt4", 2, *old_default))
    run = read_json(tmp_path / "run/run.json")
    del run["checksums"], run["agent_state"]
    run["agent_settings"] |= {"temperature": 0.05, "top_p": 0.05, "new_tokens": [48, 1024]}
    (tmp_path / "run/run.json").write_text(json.dumps(run | {"model": None, "pbp_run_format": 1}))
    assert "Pass --model gpt-4-turbo-2024-04-09" in refusal(*command("gpt4", 2))
    assert pbp(*command("gpt4", 2, *old_default)).exit_code == 0
    assert len(server.calls) == 3
    assert read_json(tmp_path / "run/run.json")["requests"] == [{"temperature": 0.05, "top_p": 0.05, "max_tokens": 48}]


def test_azure_gets_four_videos_tiled_into_eight_images(server, command, monkeypatch, rows, small):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    pbp(*command("gpt4v", 1, "--model", "mine"))
    ((path, headers, body),) = server.calls
    assert (path.split("=")[0], headers["api-key"]) == ("/openai/deployments/mine/chat/completions?api-version", KEY)
    *images, text = body["messages"][0]["content"]
    assert len(images) == 8
    assert "Last recording: the video in row 2, column 2" in text["text"]
    last = Image.open(io.BytesIO(base64.b64decode(images[-1]["image_url"]["url"].split(",")[1])))
    tiles = np.asarray(last, int).reshape(2, 224, 2, 224, 3).swapaxes(1, 2).reshape(4, 224, 224, 3)
    row = sample(rows["action"], 1)[0]
    for tile, recording in zip(tiles, [*row["demonstrations"], row], strict=True):
        frame = Image.fromarray(pbp_dataset.frames(recording["id"], 2, data=small)[-1]).resize((224, 224))
        assert np.abs(tile - np.asarray(frame)).mean() < 5


def test_gpt4v_plays_with_key_frames_and_a_picture_of_the_present(server, command, tmp_path):
    server.message = {"content": "done"}
    arguments = command("gpt4v", 1, "--interactive", "--split", "shot_1", setting="end-to-end")
    assert "--set sampling: Input should be 'even' or 'key'" in refusal(*arguments, "--set", "sampling=best")
    assert pbp(*arguments, "--set", "sampling=key").exit_code == 0
    *tiles, before, present, after = server.calls[0][2]["messages"][0]["content"]
    assert (len(tiles), before["text"].endswith("You see this now: "), present["type"]) == (8, True, "image_url")
    assert after["text"].strip().startswith("You can do any of these")
    run = read_json(tmp_path / "run/run.json")
    assert (run["sampling"], run["agent_settings"]["sampling"]) == (["key"], "key")


def test_a_history_that_a_server_cuts_stops_the_run_and_a_retrieved_one_is_recorded(server, command, tmp_path):
    server.usage = {"prompt_tokens": 4096, "completion_tokens": 2}
    arguments = command("gpt4", 2, setting="end-to-end", config="household")
    assert "read only 4096 tokens" in refusal(*arguments, "--split", "long")
    assert not (tmp_path / "run/scores.json").exists()
    assert pbp(*arguments, "--set", "retrieve=5", "--out", tmp_path / "few").exit_code == 0
    assert read_json(tmp_path / "few/run.json")["agent_settings"]["retrieve"] == 5
    first, last = (len(server.calls[call][2]["messages"][0]["content"]) for call in (0, -1))
    assert last < first / 5


def test_each_video_of_a_long_history_gets_an_image_of_its_own(server):
    shades = list(range(0, 240, 20))
    history = tuple(plain_video(shade, occasion="weekday") for shade in shades)
    Gpt4V().plan(Observation("Make my tea.", "A kitchen.", history, None, None, None, "", occasion="weekday"))
    parts = server.calls[0][2]["messages"][0]["content"]
    assert [part["type"] for part in parts] == ["text", "image_url"] * len(shades) + ["text"]
    images = [Image.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].split(",")[1]))) for part in parts[1::2]]
    assert [image.getpixel((0, 0))[0] for image in images] == pytest.approx(shades, abs=2)


def test_azure_gets_a_households_videos_in_no_more_images_than_it_takes(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", os.environ["OPENAI_BASE_URL"])
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "none")
    shades = list(range(0, 244, 4))
    history = tuple(plain_video(shade, occasion="weekday") for shade in shades)
    observation = Observation("Make my tea.", "A kitchen.", history, None, None, None, "", occasion="weekday")
    azure, other = Gpt4V("azure:mine", frames=1), Gpt4V("openai:mine", frames=1)
    images = pbp_eval.Request(azure.messages(observation)).images
    assert [image.getpixel((0, top))[0] for image in images for top in range(0, image.height, 224)] == shades
    assert (len(images), azure.pbp_settings["max_images"]) == (31, 50)
    assert (len(pbp_eval.Request(other.messages(observation)).images), "max_images" in other.pbp_settings) == (
        61,
        False,
    )
