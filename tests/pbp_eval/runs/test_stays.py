"""Stays: the order of events, the questions, memories that never mix, and runs that carry on."""

import json
import threading
from types import SimpleNamespace

import pytest
from fakes import Parrot
from support import pbp, reachable, read_json, read_lines, refusal

import pbp_eval
from pbp_core import Demonstration, Feedback, UserError
from pbp_core.tasks.task import Task
from pbp_core.tracks.continual.prior import prior
from pbp_dataset.reader import DatasetReader
from pbp_eval.models.base import CallFailedError
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.runs.inference import Inference
from pbp_eval.tracks.household.agents import HouseholdGuess

pytestmark = pytest.mark.filterwarnings("ignore:This run was already finished")


@pytest.fixture
def job(small, tmp_path):
    return {"config": "continual", "setting": "end-to-end", "limit": 1, "data": small, "out": tmp_path / "run"}


@pytest.fixture(scope="module")
def dataset(small):
    return DatasetReader.open(small)


@pytest.fixture(scope="module")
def stay(dataset):
    return sample(list(dataset.rows("continual", "test")), 1)


def ask(dataset, agent, rows, **options):
    examiner = Examiner(dataset.catalogue, "continual", "end-to-end", **options)
    inference = Inference(agent, examiner, recordings=dataset.recording)
    inference.ask(rows)
    return list(inference.predictions.values())


def lines(job):
    return read_lines(job["out"] / "predictions.jsonl")


def subject(row):
    return Task.from_json(row["world"]).wishes[0].things[0]


def say(model, text):
    return model.generate([{"role": "user", "content": text}]).text


class Watching:
    """It guesses, and keeps what it is shown."""

    def __init__(self, modality="text"):
        self.modality, self.seen = modality, []

    def plan(self, observation):
        self.seen.append(observation)
        return HouseholdGuess(None).plan(observation)


class Listening(Watching):
    def reset(self):
        self.heard = []

    def observe(self, event):
        self.heard.append(event)


class Echo(Parrot):
    """Its reply depends on its prompt. Its call with the number `fails_at` raises `error`."""

    fails_at, error = None, None

    def complete(self, request):
        if len(self.requests) == self.fails_at:
            self.fails_at = None
            raise self.error
        return pbp_eval.Reply(request.checksum, super().complete(request).usage)


class Diary:
    """Its memory is what its model made of all events so far, and is changed in place."""

    def __init__(self, model, concurrency=1):
        self.model, self.concurrency, self.pages = model, concurrency, []

    def reset(self):
        self.pages.clear()

    def observe(self, event):
        self.pages.append(say(self.model, f"{self.pages[-1:]} {event}"))

    def plan(self, observation):
        return say(self.model, f"{self.pages} {observation.instruction}")


def test_each_request_comes_with_all_that_went_before_and_the_feedback_agrees_with_the_score(job, stay):
    agent = Watching()
    scores = pbp_eval.run(agent, **job)
    assert [(it.position, it.instruction) for it in agent.seen] == [(r["position"], r["instruction"]) for r in stay]
    expected = []
    for observation, line in zip(agent.seen, lines(job), strict=True):
        assert [it.text if isinstance(it, Feedback) else it.id for it in observation.events] == expected
        assert line["feedback"]["success"] == line["scores"]["success"]
        expected += [line["feedback"]["text"], *line["feedback"]["shown"]]
    assert len(expected) > 60
    assert 0 < scores["success"] < 0.5
    assert scores["questions"] == 0
    assert "needless_questions" not in scores
    scored = pbp("score", job["out"] / "predictions.jsonl", "--partial", "--json", "--data", job["data"])
    assert json.loads(scored.stdout)["success"] == scores["success"]
    assert "what its model was told" in scored.stderr


@pytest.mark.parametrize("modality", ["text", "video"])
def test_observe_gets_the_same_events_and_the_observation_then_has_none(dataset, stay, modality):
    watching, listening = Watching(modality), Listening(modality)
    ask(dataset, watching, stay[:21], modality=modality)
    ask(dataset, listening, stay[:20], modality=modality)
    assert tuple(listening.heard) == watching.seen[-1].events
    assert not any(observation.events for observation in listening.seen)
    shown = [event for event in listening.heard if isinstance(event, Demonstration)]
    assert shown
    assert all(it.occasion and not it.preference for it in shown)
    assert {(bool(it.actions), bool(it.instruction)) for it in shown} == {(modality == "text",) * 2}


@pytest.mark.parametrize("interactive", [False, True])
def test_twelve_questions_are_answered_in_a_stay_and_no_more(dataset, stay, interactive):
    left, offered = [], []

    def reply(observation, turn=None):
        left.append(observation.questions_left)
        if turn:
            assert turn.answers == observation.answers
            offered.append(any(step.startswith("ask") for step in turn.legal))
        is_over = observation.answers or (turn and turn.history)
        return "done" if is_over else f"ask about {subject(stay[observation.position])}"

    predictions = ask(dataset, SimpleNamespace(plan=reply, act=reply), stay[:14], interactive=interactive)
    answers = [prediction["feedback"]["answers"] for prediction in predictions]
    assert list(map(len, answers)) == [1] * 12 + [0, 0]
    for row, [(_, answer)] in zip(stay, answers[:12], strict=False):
        assert Task.from_json(row["world"]).wishes[0].label in answer
    assert left[:3] == [12, 11, 11]
    assert left[-1] == 0
    if interactive:
        assert offered == [bool(count) for count in left]
        assert predictions[12]["turns"][0]["error"] == "no questions are left"


@pytest.mark.parametrize(
    ("reply", "questions"),
    [
        ("<think>move to {0}</think>`Ask about {0}`.", 1),
        ("I have never seen this.\n<answer>ask about {0}</answer>", 1),
        ("1. ask about {0}\n2. ask about {1}\n3. ask about {0}", 2),
        ("ask about unicorn_1", 1),
        ("ask about {0}\nmove to {0}", 0),
        ("<think>ask about {0}", 0),
    ],
)
def test_only_a_reply_without_a_step_is_a_question(dataset, stay, reply, questions):
    things = [wish.things[0] for wish in Task.from_json(stay[0]["world"]).wishes]
    agent = SimpleNamespace(plan=lambda observation: None if observation.answers else reply.format(*things))
    assert len(ask(dataset, agent, stay[:1])[0]["feedback"]["answers"]) == questions


def test_an_agent_that_only_asks_comes_to_an_end(dataset, stay):
    predictions = ask(dataset, SimpleNamespace(plan=lambda observation: ["ask about nothing"]), stay[:2])
    assert [len(prediction["feedback"]["answers"]) for prediction in predictions] == [12, 0]


@pytest.mark.parametrize("kind", [Watching, Listening])
def test_nothing_that_can_be_reached_tells_a_later_request_a_habit_or_the_feedback_to_come(job, stay, kind):
    found = []

    class Prying(kind):
        def act(self, observation, turn):
            if observation.position == 20 and not turn.history:
                held = observation, turn, observation.simulator(), getattr(self, "heard", ())
                found.extend(value for value in reachable(held) if isinstance(value, str))
            if not turn.history:
                self.steps = [*self.plan(observation), "done"] if observation.position < 20 else ["done"]
            return self.steps[len(turn.history)]

    pbp_eval.run(Prying(), **job, interactive=True)
    shown = {name for line in lines(job)[:20] for name in line["feedback"]["shown"]}
    assert shown
    assert {stay[0]["instruction"], stay[20]["instruction"], *shown} <= set(found)
    secrets = {row["instruction"] for row in stay[21:]} - {row["instruction"] for row in stay[:21]}
    secrets |= {name for row in stay for name in (row["id"], row["person"], *row["shown"])} - shown
    secrets |= {label for row in stay for label in json.loads(row["world"])["rivals"]}
    everything = "\n".join(found)
    assert not [secret for secret in secrets if secret in everything]
    assert not {"plain", "change", "vague", "named"} & set(found)


def test_stays_side_by_side_have_each_their_own_memory_and_share_the_model(dataset):
    rows = [row for row in dataset.rows("continual", "test") if row["position"] < 4]
    together = threading.Barrier(3, timeout=60)

    class Waiting(Diary):
        def plan(self, observation):
            together.wait()
            return super().plan(observation)

    model = Echo()
    alone, side_by_side = ask(dataset, Diary(Echo()), rows), ask(dataset, Waiting(model, 3), rows)
    assert sorted(side_by_side, key=lambda it: it["id"]) == sorted(alone, key=lambda it: it["id"])
    assert len(model.requests) == 2 * len(rows) == 24
    with pytest.raises(UserError, match=r"cannot be copied.*`concurrency` to 1"):
        ask(dataset, Diary(threading.Lock(), 3), rows)


@pytest.mark.parametrize(("fails_at", "error"), [(40, KeyboardInterrupt()), (41, CallFailedError("down"))])
def test_an_interrupted_run_rebuilds_the_memory_and_pays_for_no_call_twice(job, tmp_path, fails_at, error):
    whole = job | {"out": tmp_path / "whole"}
    scores = pbp_eval.run(Diary(Echo()), **whole)
    first, second = Echo(), Echo()
    first.fails_at, first.error = fails_at, error
    with pytest.raises((KeyboardInterrupt, UserError)):
        pbp_eval.run(Diary(first), **job)
    assert pbp_eval.run(Diary(second), **job) == pbp_eval.run(Diary(second), **job) == scores
    assert (len(first.requests), len(second.requests)) == (fails_at, 120 - fails_at)
    assert lines(job) == lines(whole)
    assert scores["tokens_per_row"] == 24


def test_a_memory_that_would_be_rebuilt_differently_is_refused(job, monkeypatch):
    model = Echo()
    model.fails_at, model.error = 10, KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        pbp_eval.run(Diary(model), **job)
    monkeypatch.setattr(Feedback, "__repr__", lambda self: "other words")
    with pytest.raises(UserError, match="memory cannot be rebuilt"):
        pbp_eval.run(Diary(model), **job)
    assert len(model.requests) == 10


def test_each_repeat_is_a_stay_of_its_own(job):
    model = Echo()
    scores = pbp_eval.run(Diary(model), **job, repeats=2)
    assert (scores["count"], scores["repeats"]) == (120, 2)
    assert [it.text for it in model.requests[:120]] == [it.text for it in model.requests[120:]]
    assert model.requests[1].draw != model.requests[121].draw


def test_ranks_take_whole_stays(job, monkeypatch):
    ranks = SimpleNamespace(index=1, count=2, is_first=False, wait_for_all=lambda: None)
    monkeypatch.setattr("pbp_eval.runs.runner.current_ranks", lambda: ranks)
    monkeypatch.setattr("pbp_eval.runs.folder.RunFolder.note_use", lambda *_, **__: None)
    job["out"].mkdir()
    positions = []
    pbp_eval.run(
        SimpleNamespace(plan=lambda observation: positions.append(observation.position)), **job | {"limit": None}
    )
    assert positions == list(range(60))


def test_on_household_a_memory_is_fed_each_history_afresh(job, dataset):
    histories = []

    class Fed(Listening):
        def plan(self, observation):
            assert not observation.demonstrations
            histories.append([event.id for event in self.heard])

    pbp_eval.run(Fed(), **job | {"config": "household"})
    rows = sample(list(dataset.rows("household", "test")), 1)
    assert histories == [[shown["id"] for shown in row["demonstrations"]] for row in rows]


def test_a_dry_run_counts_the_calls_of_observe_too(job, tmp_path):
    source = """
import pbp_eval
from fakes import Parrot
class Mine:
    def __init__(self): self.model = Parrot()
    def reset(self): pass
    def observe(self, event): self.model.generate([{"role": "user", "content": event.text}])
    def plan(self, observation): return self.model.generate(pbp_eval.messages(observation))
"""
    (tmp_path / "mine.py").write_text(source)
    options = [part for key, value in job.items() for part in (f"--{key}", value)]
    output = pbp("run", f"{tmp_path}/mine.py:Mine", *options, "--dry-run").stdout
    assert "120 calls" in output
    assert "Mistakes and questions cost more" in output
    assert not job["out"].exists()


def test_the_prompt_states_the_prior_and_the_events(job):
    model = Parrot()
    pbp_eval.run(pbp_eval.PromptAgent(model), **job)
    text, declared = model.requests[2].text, prior()
    for number in (f"{declared.requests} requests", f"{declared.topics} kinds", f"{declared.questions} more questions"):
        assert number in text
    shares = [*declared.habits.values(), declared.shared, *reversed(declared.feedback.values())]
    assert [word for word in text.split() if word.endswith("%")] == [f"{share:.0%}" for share in shares]
    assert "between the {}th and the {}th".format(*declared.change) in text
    assert all(line["feedback"]["text"] in text for line in lines(job)[:2])
    assert "New request 3 (" in text
    assert read_json(job["out"] / "run.json")["track_prompts"]


def test_what_cannot_be_right_is_refused_in_one_line(job):
    options = "--config", "continual", "--data", job["data"], "--out", job["out"]
    assert "Choose from: end-to-end" in refusal("run", "guess", "--setting", "two-stage-gt", *options)
    with pytest.raises(UserError, match="in order, with feedback"):
        pbp_eval.conversations("continual", "train", "end-to-end", job["data"])
    with pytest.raises(UserError, match="needs a `reset`"):
        pbp_eval.run(SimpleNamespace(plan=print, observe=print), **job)
