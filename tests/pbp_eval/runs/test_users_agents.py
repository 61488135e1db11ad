"""Agents as researchers write them: what they hold, their options, their threads and their caches."""

import json
import random
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import numpy as np
import pytest
from fakes import Parrot
from support import pbp, read_json, refusal

import pbp_eval
from pbp_core import UserError
from pbp_eval.runs.registry import AgentSpec
from pbp_eval.runs.state import UNREADABLE, snapshot, values_of

pytestmark = pytest.mark.filterwarnings("ignore:This run was already finished")

CELL = """
import dataclasses, enum, functools, logging, re, types, typing
from concurrent.futures import ThreadPoolExecutor
from os import getenv
import numpy, pandas, pydantic, fakes, helpers, pbp_eval

def decorated(function):
    @functools.wraps(function)
    def wrapper(*arguments): return function(*arguments)
    return wrapper
"""


@pytest.fixture
def cell(monkeypatch):
    """Runs a notebook's cell, and returns its variables."""

    def run(source, head=""):
        for name in "notebook", "helpers":
            monkeypatch.setitem(sys.modules, name, ModuleType(name))
        exec(head + CELL + source, vars(sys.modules["notebook"]))
        return sys.modules["notebook"]

    return run


@pytest.fixture
def job(small, tmp_path):
    return {"config": "option", "setting": "end-to-end", "limit": 2, "data": small, "out": tmp_path / "run"}


@pytest.fixture
def command(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def arguments(source):
        (tmp_path / "mine.py").write_text(source)
        job = "--config", "option", "--setting", "end-to-end", "--limit", 2, "--data", small, "--out", "run"
        return "run", "mine.py:Mine", *job

    return arguments


@pytest.mark.parametrize(
    "source",
    [
        "class Mine: k = (1, 11) if N == 1 else (11, 1)",
        "class Mine:\n @decorated\n def plan(self): return N",
        "def times(k): return lambda it: functools.wraps(it)(lambda: k)\nclass Mine:\n @times(N)\n def plan(self): 0",
        "class Mine:\n @functools.cache\n def plan(self): return N",
        "class Mine:\n @functools.cached_property\n def k(self): return N",
        "class Mine:\n @property\n def k(self): return N",
        "class Mine:\n @classmethod\n def k(cls): return N",
        "class Mine:\n def plan(self, k=N): return getenv('HOME')",
        "@functools.cache\ndef k(): return N\nclass Mine:\n def plan(self): return k()",
        "helpers.k = N\nclass Mine:\n def plan(self): return helpers.k",
        "STEP = re.compile('N')\nclass Mine:\n def plan(self): return STEP",
        "class Base:\n def k(self): return N\nclass Part(Base): pass\nclass Mine: part = Part()",
        "class Mine: held = types.MappingProxyType({'k': N})",
        "class Mine: held = functools.partial(max, N), logging.getLogger('x'), ThreadPoolExecutor()",
        "class Mine: held = pandas.DataFrame({'text': ['a', 'N'], 'count': [1, 2]})",
        "class Mine: held = numpy.random.default_rng(N)",
        "class Mine:\n model = fakes.Parrot()\n model.weights, model.itself = numpy.ones(N), model",
        "class Own(fakes.Parrot):\n def complete(self, request): return N\nclass Mine: model = Own()",
        "@dataclasses.dataclass(slots=True, frozen=True)\nclass Mine: k: int = N",
        "class Mine:\n __slots__ = ('k',)\n def __init__(self): self.k = N",
        "class Mine(pydantic.BaseModel): k: int = N",
        "class Part(pydantic.BaseModel): k: int = N\nclass Mine: part = Part()",
        "class Kind(enum.Enum): A = N\nclass Mine: kind = Kind.A",
    ],
)
def test_an_equal_agent_has_the_same_state_and_no_other_has(cell, monkeypatch, source):
    def state(number):
        monkeypatch.setenv("ANY_VARIABLE", str(object()) + str(len(states)))
        return snapshot(values_of(cell(source.replace("N", number)).Mine()), weights_only=False)

    states = []
    for number in "112":
        states.append(state(number))
    assert states[0] == states[1] != states[2]
    assert UNREADABLE not in str(states)


def test_an_edit_to_a_decorated_method_is_refused(cell, job):
    source = "class Mine:\n @decorated\n def plan(self, observation): return 'wait N'"
    pbp_eval.run(cell(source).Mine(), **job)
    with pytest.raises(UserError, match=r"code of Mine\.plan .* has changed"):
        pbp_eval.run(cell(source.replace("N", "5")).Mine(), **job)


def test_of_a_client_only_the_address_counts():
    openai = pytest.importorskip("openai")

    def state(key, port):
        return snapshot({"client": openai.OpenAI(api_key=key, base_url=f"http://127.0.0.1:{port}").chat}, False)

    assert state("old", 1) == state("new", 1) != state("old", 2)


def test_a_command_resumes_with_an_unseeded_generator_and_any_settings(command):
    source = """
import numpy, pathlib
class Mine:
    pbp_settings = {"rate": numpy.float32(0.5), "tags": {"b", "a"}, "type": numpy.dtype("int8"), "api_key": "sk-1"}
    def __init__(self, most: float = 0, hf_token: str = ""): self.rng = numpy.random.default_rng()
    def plan(self, observation): pass
"""
    pbp(*command(source), "--set", "most=nan", "--set", "hf_token=first")
    assert "already finished" in pbp(*command(source), "--set", "most=nan", "--set", "hf_token=second").stderr
    record = read_json("run/run.json")
    assert record["agent_settings"] == {"rate": 0.5, "tags": ["a", "b"], "type": "int8", "api_key": "hidden"}
    assert record["options"]["hf_token"] == "hidden"


def test_a_killed_agent_that_keeps_a_log_resumes(command, tmp_path):
    source = """
import os, shutil
class Mine:
    def __init__(self): self.log, self.rows = "log.txt", 0
    def plan(self, observation):
        self.rows += 1
        with open(self.log, "a") as log: log.write("asked")
        if self.rows == 2: shutil.copytree("run", "as-a-kill-leaves-it")
"""
    (tmp_path / "log.txt").touch()
    pbp(*command(source))
    shutil.rmtree("run")
    shutil.move("as-a-kill-leaves-it", "run")
    assert pbp(*command(source)).exit_code == 0
    assert (tmp_path / "log.txt").read_text() == "asked" * 3


OPTIONS = """
class Kind(enum.Enum): A = "a"
class Mine:
    def __init__(
        self, greedy=True, k=1, name="x", most: int | None = 1, sizes: list[int] = (), kind: Kind = None,
        level: typing.Literal[1, 2] = 1, hidden: ForCheckersOnly = 1.0, table: numpy.ndarray = None, **options
    ): pass
class Fields(pydantic.BaseModel):
    name: str = "x"
class Legal(pbp_eval.PromptAgent):
    def __init__(self, model, k: int = 2, **options): super().__init__(model, legal=True, **options)
"""


def test_options_get_their_types(cell):
    notebook = cell(OPTIONS, head="from __future__ import annotations\n")
    spec = AgentSpec("Mine", notebook.Mine)
    typed = "greedy=false k=3 name=7 most=None sizes=[1,2] kind=a level=2 hidden=0.5 other=False"
    spec.read_options(typed.split())
    assert list(map(repr, spec.options.values())) == list(
        map(repr, [False, 3, "7", None, [1, 2], notebook.Kind.A, 2, 0.5, False])
    )
    for text, cause in {"name": "no value", "model=a": "--model", "table=1": "cannot be made", "k=x": "valid"}.items():
        with pytest.raises(UserError, match=cause):
            spec.read_options([text])
    with pytest.raises(UserError, match="Unknown option"):
        AgentSpec("Fields", notebook.Fields).read_options(["name=7", "nmae=7"])
    assert AgentSpec("Legal", notebook.Legal).describe()["default_options"] == {"k": 2}


def test_an_older_run_that_has_a_number_as_text_goes_on(command, tmp_path):
    arguments = command("class Mine:\n def __init__(self, k=1): pass\n def plan(self, observation): pass")
    pbp(*arguments, "--set", "k=3")
    older = read_json("run/run.json") | {"pbp_run_format": 1, "agent_state": None, "options": {"k": "3"}}
    (tmp_path / "run/run.json").write_text(json.dumps(older))
    assert "already finished" in pbp(*arguments, "--set", "k=3").stderr
    assert "with options" in refusal(*arguments, "--set", "k=4")


def test_a_key_under_any_name_is_not_recorded(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "0123456789abcdef")

    class Mine:
        def __init__(self, url="http://127.0.0.1/?code=1", login="0123456789abcdef", header="Bearer 1", style="terse"):
            pass

    assert AgentSpec("Mine", Mine).describe()["default_options"] == {"style": "terse"}


def test_a_usage_is_read_as_libraries_give_it():
    counts = {"prompt_tokens": 7, "completion_tokens": 2}
    for usage in (
        {"prompt_tokens": np.int64(7), "completion_tokens": 1.75, "cost": 0.01, "details": None},
        {"input_tokens": 7, "output_tokens": np.array(2)},
        pytest.importorskip("openai").types.CompletionUsage.model_construct(**counts),
    ):
        assert json.loads(json.dumps(pbp_eval.Reply("", usage).usage)) == counts
    assert pbp_eval.Reply("", None).usage == {}


def test_calls_in_an_agents_own_threads_count_once_and_its_run_resumes(job):
    both_rows = threading.Barrier(2)

    class Voting:
        concurrency = 2

        def __init__(self, waits):
            self.model, self.wait = Parrot(), waits

        def __getstate__(self):
            return {}

        def plan(self, observation):
            self.wait()
            with ThreadPoolExecutor() as pool:
                replies = list(pool.map(self.model.generate, [pbp_eval.messages(observation)] * 3))
            self.wait()
            return replies[0]

    assert pbp_eval.run(Voting(both_rows.wait), **job)["tokens_per_row"] == 36
    assert pbp_eval.run(Voting(lambda: None), **job)["tokens_per_row"] == 36


def test_a_model_that_wraps_another_counts_once(job):
    class Wrapping(Parrot):
        def complete(self, request):
            return Parrot().generate(request.messages)

    assert pbp_eval.run(pbp_eval.PromptAgent(Wrapping()), **job)["tokens_per_row"] == 12


def test_the_recorded_prompt_is_what_was_sent(job):
    class Chatting:
        model = Parrot()

        def plan(self, observation):
            chat = pbp_eval.messages(observation)
            chat.append({"role": "assistant", "content": self.model.generate(chat).text})

    pbp_eval.run(Chatting(), **job)
    assert len(read_json(job["out"] / "run.json")["prompts"]["plan"]["messages"]) == 1


CACHING = """
import pathlib, pbp_eval, zlib
from fakes import Parrot
class Mine:
    def __init__(self): self.inner = pbp_eval.PromptAgent(Parrot())
    def plan(self, observation):
        file = pathlib.Path(f"{zlib.crc32(repr(observation).encode())}.txt")
        if not file.exists():
            file.write_text(self.inner.plan(observation).text)
        return file.read_text()
"""


def test_what_an_agent_keeps_from_a_dry_run_is_never_scored(command):
    assert "send 2 calls" in pbp(*command(CACHING), "--dry-run").stdout
    assert "kept from a dry run" in refusal(*command(CACHING))


def test_an_agent_with_a_cache_of_replies_resumes(command):
    pbp(*command(CACHING))
    assert "already finished" in pbp(*command(CACHING)).stderr


def test_an_agent_whose_prompt_has_two_random_forms_resumes(job, monkeypatch):
    class Tossing(pbp_eval.PromptAgent):
        def messages(self, observation):
            return [{"role": "user", "content": random.choice("ab")}]

    tosses = iter("aa" + "bbba")
    monkeypatch.setattr(random, "choice", lambda sides: next(tosses))
    assert pbp_eval.run(Tossing(Parrot()), **job) == pbp_eval.run(Tossing(Parrot()), **job)


def test_a_template_that_is_edited_in_mid_run_stops_it(job, tmp_path):
    class Editing(Parrot):
        def complete(self, request):
            (tmp_path / "prompt.txt").write_text("Be quick. {{ instruction }}")
            return super().complete(request)

    (tmp_path / "prompt.txt").write_text("{{ instruction }}")
    with pytest.raises(UserError, match="has changed since the agent was made"):
        pbp_eval.run(pbp_eval.PromptAgent(Editing(), prompt=str(tmp_path / "prompt.txt")), **job)


def test_a_dry_run_copes_with_an_agent_that_reads_its_replies(command):
    source = """
import fakes, json
class Mine:
    model = fakes.Parrot()
    def plan(self, observation): {}(self.model.generate([{{"role": "user", "content": "Hi"}}]).text){}
"""
    printed = pbp(*command(source.format("json.loads", "")), "--dry-run").stdout
    assert "send 2 calls" in printed
    assert "raised JSONDecodeError on a stand-in" in printed
    assert "over 1000 calls" in refusal(*command(source.format("\n        while ", ": pass")), "--dry-run")


def test_a_dry_run_refuses_an_agent_that_also_has_a_client_of_its_own(command):
    source = CACHING.replace("class Mine:", "import httpx\nclass Mine:\n    client = httpx.Client()")
    assert "uses `httpx` itself" in refusal(*command(source), "--dry-run")
