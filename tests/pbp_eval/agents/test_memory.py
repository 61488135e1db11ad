"""The memories of `PromptAgent`, and the one in examples/."""

import ast
import runpy
from dataclasses import replace

import pytest
from fakes import Parrot, plain_video
from support import ROOT

import pbp_core
import pbp_eval
from pbp_core import Demonstration, Feedback, Observation, UserError
from pbp_eval.agents.memory import tokens_in

TEA, TOYS = "Make my tea.", "Put the toys away."


@pytest.fixture
def job(small):
    return {"config": "continual", "setting": "end-to-end", "limit": 1, "data": small}


def feedback(position, instruction, **facts):
    facts = {"success": False, "anything_wrong": True} | facts
    return Feedback(f"Reaction {position}.", position, instruction, "weekday", ("wait 5",), **facts)


EVENTS = (
    feedback(0, TEA, shown=("a",)),
    Demonstration("Brew some tea.", ("wait 30",), None, "weekday"),
    *(feedback(position, TOYS) for position in range(1, 30)),
    feedback(30, TEA),
)
ASKED = Observation(TEA, "A room.", (), None, None, None, "", occasion="weekday", track="continual", events=EVENTS)


def prompt_of(observation=ASKED, **options):
    model = Parrot()
    pbp_eval.PromptAgent(model, **options).plan(observation)
    return model.requests[0]


@pytest.mark.parametrize("options", [{}, {"prompt": "turns"}, {"prompt": "reasoned"}])
def test_the_full_memory_holds_every_event_in_any_prompt(options):
    text = prompt_of(**options).text
    assert text.count("The user said: Reaction") == 31
    assert text.index("Reaction 0.") < text.index("wait 30") < text.index("Reaction 1.")
    assert "Strong tea." in prompt_of(replace(ASKED, notes="Strong tea."), **options).text


@pytest.mark.parametrize("options", [{"memory": "retrieve", "memory_tokens": 70}, {"retrieve": 2}])
def test_retrieval_keeps_the_requests_that_bear_on_this_one_with_their_recordings_in_order(options):
    text = prompt_of(**options).text
    assert TOYS not in text
    assert text.index("Reaction 0.") < text.index("wait 30") < text.index("Reaction 30.")


def test_retrieval_keeps_to_its_tokens():
    empty = len(prompt_of(replace(ASKED, events=())).text)
    for tokens in 1, 100, 400:
        added = (len(prompt_of(memory="retrieve", memory_tokens=tokens).text) - empty) / 3.5
        assert tokens - 30 < added < tokens + 12  # the heading is no event


def test_a_stay_that_outgrows_the_context_is_shortened_if_that_was_asked_for():
    class Short(Parrot):
        context = Parrot().count_tokens(prompt_of())

    model = Short()
    pbp_eval.PromptAgent(model, overflow="retrieve").plan(ASKED)
    assert 2 < model.requests[0].text.count("The user said: Reaction") < 31
    assert "Reaction 0." in model.requests[0].text


def test_a_video_agent_sees_what_was_shown_as_frames():
    shown = replace(ASKED, modality="video", events=(EVENTS[0], plain_video(7, occasion="weekday")))
    assert len(prompt_of(shown, modality="video", frames=3).images) == 3
    model = Parrot()
    agent = pbp_eval.PromptAgent(model, modality="video", frames=3, memory="notes")
    for event in shown.events:
        agent.observe(event)
    assert [len(request.images) for request in model.requests] == [3]


def test_notes_are_rewritten_once_for_each_request_and_never_outgrow_their_page():
    model = Parrot("<think>Hm.</think>" + "Tea is strong. " * 100)
    agent = pbp_eval.PromptAgent(model, memory="notes", memory_tokens=40)
    for event in EVENTS[:3]:
        agent.observe(event)
    first, second = (request.text for request in model.requests)
    assert "Reaction 0." in first
    assert "wait 30" in first
    assert "Reaction 0." not in second
    model.text = "<think>It is cut off"
    agent.observe(EVENTS[3])
    text = agent.messages(replace(ASKED, events=()))[0]["content"]
    page = text.split("What you remember of this user:\n")[1].split("\n")[0]
    assert page in second
    assert tokens_in(model, page) == 40
    agent.reset()
    assert "Tea is strong" not in agent.messages(ASKED)[0]["content"]


def test_notes_count_in_the_cost_and_stays_side_by_side_share_the_model(job, tmp_path):
    model = Parrot()
    model.concurrency = 2
    job |= {"limit": 61, "out": tmp_path}
    assert pbp_eval.run(pbp_eval.PromptAgent(model, memory="notes"), **job)["tokens_per_row"] == 24
    assert len(model.requests) == 240
    assert sum("None yet." in request.text for request in model.requests) == 2
    with pytest.raises(UserError, match="another --out"):
        pbp_eval.run(pbp_eval.PromptAgent(model, memory="notes", memory_tokens=99), **job)


@pytest.mark.parametrize("memory", ["retrieve", "notes"])
def test_they_work_on_a_households_history(job, memory):
    model = Parrot("A note.")
    pbp_eval.run(pbp_eval.PromptAgent(model, memory=memory, memory_tokens=500), **job | {"config": "household"})
    text = model.requests[-1].text
    assert ("A note." in text, 0 < text.count("Earlier request") < 15) == (memory == "notes", memory == "retrieve")


def test_options_that_would_do_nothing_are_refused():
    class Own(pbp_eval.PromptAgent):
        def observe(self, event):
            pass

    with pytest.raises(UserError, match="memory_tokens"):
        pbp_eval.PromptAgent(Parrot(), memory_tokens=9)
    with pytest.raises(UserError, match="Choose from"):
        pbp_eval.PromptAgent(Parrot(), memory="note")
    with pytest.raises(UserError, match="its own `observe`"):
        Own(Parrot(), memory="notes")
    model = Parrot()
    model.concurrency = 8
    assert Own(model).concurrency == 1  # its memory may lie where a copy would share it


def test_the_example_recalls_what_is_certain_and_uses_public_names_alone(job):
    file, model = ROOT / "examples/memory.py", Parrot("ask about countertop_1")
    agent = runpy.run_path(str(file))["Lessons"](model, k=2)
    assert pbp_eval.run(agent, **job)["questions"] == 12 / 60
    assert model.requests[-1].text.count("The user said:") == 2
    agent.reset()
    for event in EVENTS:
        agent.observe(event)
    assert "This was right: wait 30\n" in agent.messages(replace(ASKED, events=()))[0]["content"]
    imports = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
    names = {(node.module, name.name) for node in imports if "pbp" in node.module for name in node.names}
    assert names <= {("pbp_core", name) for name in pbp_core.__all__}
