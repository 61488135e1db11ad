import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_server import KEY, mock_server
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core import UserError
from pbp_eval.models.base import CallFailedError
from pbp_eval.models.server import PROBE
from pbp_metric.parsing.replies import without_reasoning

CHAT = [{"role": "user", "content": "Which preference?"}]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pbp_eval.models.server.FIRST_PAUSE_SECONDS", 0)
    with mock_server(monkeypatch) as mock:
        yield mock


@pytest.fixture
def run(small, tmp_path):
    def arguments(*options, limit=2, setting="preference", agent="llm"):
        job = ["--config", "action", "--setting", setting, "--limit", limit, "--model", "openai:any"]
        return "run", agent, *job, "--data", small, "--out", tmp_path / "run", *options

    return arguments


def says(content, ending="stop", **message):
    return {"finish_reason": ending, "message": {"content": content, **message}}


def limits(server):
    return [body["max_tokens"] for *_, body in server.calls if body["messages"] != PROBE.messages]


def label(model):
    return model.generate(CHAT, max_tokens=48)


BROKEN = ["error", "abort", "insufficient_system_resource", None, "content_filter: PROHIBITED_CONTENT"]


@pytest.mark.parametrize("ending", [*BROKEN, "content_filter", "model_length", "a word of next year"])
def test_a_reply_that_the_server_broke_off_is_asked_again_and_never_scored(server, ending):
    server.choice_for = lambda body: says("iced tea") if len(server.calls) == 2 else says("iced", ending)
    model = pbp_eval.get_model("openai:any", retries=2)
    reply = label(model)
    assert (reply.text, reply.usage["prompt_tokens"]) == ("iced tea", 20)
    with pytest.raises(CallFailedError, match=json.dumps(ending)):
        label(model)
    assert len(server.calls) == 5


def test_an_error_beside_a_reply_is_a_failure_in_the_servers_words(server):
    server.choice_for = lambda body: says("iced") | {"error": {"message": f"upstream lost {KEY}"}}
    with pytest.raises(CallFailedError, match=r"upstream lost \.\.\."):
        label(pbp_eval.get_model("openai:any", retries=0))


def test_a_reply_that_a_full_context_ended_is_not_the_models(server):
    server.finish_reason, server.usage = "length", {"prompt_tokens": 4000, "completion_tokens": 96}
    with pytest.raises(CallFailedError, match="at 96 of its 1024 tokens"):
        pbp_eval.get_model("openai:any").generate(CHAT)


CAREFUL = """
import pbp_eval


class Careful(pbp_eval.PromptAgent):
    def predict_preference(self, observation):
        for attempt in range(2):
            try:
                return super().predict_preference(observation)
            except Exception:
                pass
        return None
"""


@pytest.mark.parametrize(("status", "cause"), [(500, "1 of 2 rows lack an answer"), (401, "Check OPENAI_API_KEY")])
def test_an_agent_that_swallows_a_failure_gets_no_zero_but_may_try_again(server, run, tmp_path, status, cause):
    (tmp_path / "careful.py").write_text(CAREFUL)
    arguments = run("--set", "retries=0", "--set", "concurrency=1", agent=f"{tmp_path}/careful.py:Careful")
    server.status_of = lambda number: status if number in (1, 3, 4) else 200
    assert cause in refusal(*arguments)
    assert pbp(*arguments).exit_code == 0
    assert (len(server.calls), read_json(tmp_path / "run/scores.json")["unparsed"]) == (5, 0)


# For each way in which servers show reasoning: a reply that was cut off in it, and a whole one.
THINKERS = {
    "apart": (says(None, "length", reasoning_content="warm milk"), says("iced tea", reasoning="warm milk?")),
    "unseen": (says(None, "length"), says("iced tea")),
    "in tags": (says("<think>warm milk", "length"), says("<think>warm milk?</think>iced tea")),
    "opened by the template": (says("warm milk", "length"), says("warm milk?</think>iced tea")),
    "parsed once it ends": (says("warm milk", "length"), says("iced tea", reasoning_content="warm milk?")),
}


@pytest.mark.parametrize(("cut_off", "whole"), THINKERS.values(), ids=THINKERS)
def test_a_model_that_turns_out_to_think_gets_room_but_never_past_the_users_limit(server, cut_off, whole):
    server.choice_for = lambda body: whole if body["max_tokens"] > 500 else cut_off
    model = pbp_eval.get_model("openai:any")
    for reply in label(model), label(model):
        assert (without_reasoning(reply.text), reply.usage["replies_cut_off"]) == ("iced tea", 0)
    assert limits(server) == [48, 16384, 16384]
    assert {body["temperature"] for *_, body in server.calls} == {0.05}

    limited = pbp_eval.get_model("openai:any", reply_tokens=100)
    for _ in range(4):
        reply = label(limited)
        assert (without_reasoning(reply.text or ""), reply.usage["replies_cut_off"]) == ("", 1)
    with pytest.raises(UserError, match="still thinking after 100 tokens"):
        label(limited)
    assert limits(server)[3:] == [100] * 5


def test_reasoning_that_shows_only_in_the_total_gets_room_and_is_counted(server):
    server.choice_for = lambda body: says("iced tea") if body["max_tokens"] > 48 else says("iced", "length")
    server.usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 58}
    reply = label(pbp_eval.get_model("openai:any"))
    assert (reply.text, reply.usage["completion_tokens"]) == ("iced tea", 96)


@pytest.mark.parametrize("name", ["gpt-5", "o3", "openai/gpt-oss-20b", "Qwen/Qwen3-8B"])
def test_a_name_changes_nothing(server, name):
    reply = label(pbp_eval.get_model(f"openai:{name}"))
    assert reply.served["request"] == {"temperature": 0.05, "top_p": 0.05, "max_tokens": 48}


@pytest.mark.parametrize("options", [{}, {"reply_tokens": 48}])
def test_chatter_that_reaches_the_limit_keeps_its_text_as_from_a_local_model(server, options):
    chatter = says("iced tea\n\nI hope that this", "length")
    server.choice_for = lambda body: says("OK") if body["messages"] == PROBE.messages else chatter
    model = pbp_eval.get_model("openai:any", **options)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(label, [model] * 4))
    assert {(reply.text, reply.usage["replies_cut_off"]) for reply in replies} == {(chatter["message"]["content"], 1)}
    assert (limits(server), len(server.calls)) == ([48] * 4, 5)


def test_with_a_short_context_a_model_that_never_stops_is_scored_and_one_that_thinks_stops_the_run(server):
    server.objection_to = lambda body: {"message": "The context is 4096 tokens."} if body["max_tokens"] > 4096 else None
    server.choice_for = lambda body: says("iced tea, iced tea", "length")
    assert label(pbp_eval.get_model("openai:any")).text == "iced tea, iced tea"
    server.choice_for = lambda body: says("<think>iced tea", "length")
    with pytest.raises(UserError, match=r"context is 4096 tokens.*reply_tokens"):
        label(pbp_eval.get_model("openai:any"))


def test_a_400_about_the_output_limit_is_a_reply_that_was_cut_off(server):
    error = {"message": "Could not finish the message because max_tokens or model output limit was reached."}
    server.objection_to = lambda body: error if body["max_tokens"] < 500 else None
    assert label(pbp_eval.get_model("openai:any")).text == "iced tea"
    reply = label(pbp_eval.get_model("openai:any", reply_tokens=100))
    assert (reply.text, reply.usage["replies_cut_off"], limits(server)) == (None, 1, [48, 16384, 100])


@pytest.mark.parametrize(
    ("choice", "objection", "cause"),
    [
        (says(None, "length"), None, "still thinking after 16384 tokens"),
        (says(None, reasoning_content="iced tea"), None, "reasoning parser"),
        (None, {"message": "Your account was flagged."}, "Your account was flagged."),
    ],
)
def test_a_run_whose_first_replies_are_all_lost_stops_and_says_why(server, run, choice, objection, cause):
    server.choice_for, server.objection_to = lambda body: choice, lambda body: objection
    assert cause in refusal(*run("--set", "concurrency=2", limit=100))
    assert len(server.calls) <= 8


@pytest.mark.parametrize("key", [KEY, "abc12"])
@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 429, 500])
def test_an_error_has_the_servers_words_and_no_key(server, monkeypatch, status, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.status_of, server.error = lambda number: status, {"message": f"Not in your region,\nwith {key}."}
    with pytest.raises(UserError, match="Not in your region") as error:
        label(pbp_eval.get_model("openai:any", retries=0))
    assert key not in str(error.value)
    assert isinstance(error.value, CallFailedError) == (status >= 429)


def test_azure_is_asked_in_a_version_that_its_reasoning_models_take(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_VERSION", raising=False)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    label(pbp_eval.get_model("azure:mine"))
    assert server.calls[0][0].partition("api-version=")[2] >= "2024-12-01"


def choices_in(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]


def test_labels_and_legal_steps_are_sent_as_a_schema(server, run, tmp_path):
    def first_then_last(body):
        has_moved = "Your steps so far" in body["messages"][0]["content"]
        return says(json.dumps({"answer": choices_in(body)[-has_moved]}))

    server.choice_for = first_then_last
    options = "--interactive", "--set", "legal=true", "--set", "restrict=true"
    assert pbp(*run(*options, limit=1, setting="two-stage-blind")).exit_code == 0
    labels, steps, _ = (choices_in(body) for *_, body in server.calls)
    [prediction] = read_lines(tmp_path / "run/predictions.jsonl")
    assert (len(labels), prediction["reply"]["preference"]) == (75, labels[0])
    assert [turn["reply"] for turn in prediction["turns"]] == [steps[0], "done"]
    assert [request["response_format"] for request in read_json(tmp_path / "run/run.json")["requests"]] == [
        "json_schema"
    ]


@pytest.mark.parametrize("choice", [says("done"), says('{"answer": "fly"}'), says("[]"), says("Well, I", "length")])
def test_a_server_that_ignores_the_schema_is_noticed(server, choice):
    server.choice_for = lambda body: choice
    with pytest.raises(UserError, match="ignores the JSON schema"):
        pbp_eval.get_model("openai:any").generate(CHAT, choices=["wait 10", "done"])


def test_a_choice_may_follow_reasoning_and_half_of_one_is_none(server):
    model = pbp_eval.get_model("openai:any")
    server.choice_for = lambda body: says('{"answer": "wait 1', "length")
    assert model.generate(CHAT, choices=["wait 10", "done"]).text is None
    server.choice_for = lambda body: says('<think>wait 10?</think>\n{"answer": "done"}')
    assert model.generate(CHAT, choices=["wait 10", "done"]).text == "done"


def test_a_reasoned_prompt_has_room_for_its_statement_before_the_choice(server):
    server.message = {"content": json.dumps({"statement": "Not <answer>wait 10</answer>.", "answer": "done"})}
    reply = pbp_eval.get_model("openai:any").generate(CHAT, choices=["wait 10", "done"], answer_tag="answer")
    assert list(server.calls[0][2]["response_format"]["json_schema"]["schema"]["properties"]) == ["statement", "answer"]
    assert ("wait 10" in reply.text, without_reasoning(reply.text)) == (True, "done")


@pytest.mark.parametrize("setting", ["end-to-end", "two-stage-blind"])
def test_a_whole_legal_plan_is_refused_before_any_call(server, run, setting):
    assert "Add --interactive" in refusal(*run("--set", "legal=true", setting=setting))
    assert not server.calls
