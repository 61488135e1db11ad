"""A viewer with several runs, and headless Chromium."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from browsing import launch_chromium
from playwright.sync_api import expect, sync_playwright
from support import BIN, pbp

expect.set_options(timeout=60_000)

MARKUP = "<script>document.title = 'ran'</script><img src=x><b>bold</b>"
AGENTS = f"""
from pbp_eval.tracks.paper.agents import Induction
from pbp_core.preferences.catalogue import default_catalogue

class Slips:
    def plan(self, observation):
        plan = Induction(default_catalogue()).plan(observation)
        return "\\n".join([*plan[:1], *plan[2:], {MARKUP!r}] if "Please" in observation.instruction else plan)

class Stumbles:
    def act(self, observation, turn):
        first, *rest = Induction(default_catalogue()).plan(observation)
        return [f"1. {{first}}", "pick up unicorn_1", *rest, "done"][len(turn.history)]

class Crashes:
    def plan(self, observation):
        raise RuntimeError
"""


def closed_door(row):
    return next(iter(re.findall(r"(\w+) \(closed", row["scene_description"])), None)


def careless(row):
    """The wrong label, and the right plan, which then leaves a door open if the scene has one."""
    door = closed_door(row)
    harm = [f"move to {door}", f"open {door}"] if door else []
    return {"id": row["id"], "preference": "iced tea", "actions": [*row["actions"], *harm]}


def contrary(row):
    """Whatever is to be done carefully, it does quickly."""
    return {"id": row["id"], "actions": [step.replace("carefully", "quickly") for step in row["actions"]]}


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serve(*arguments, port=0, setup=""):
        code = f"{setup}\nfrom pbp_cli.main import app; app()"
        command = [BIN / "python", "-c", code, "view", *arguments, "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                host = process.stdout.readline().split("/")[2]
                with urlopen(f"http://{host}/points") as response:
                    menu = re.search(r'(?s)<select name="run">.*?</select>|$', response.read().decode())[0]
                addresses = re.findall(r'value="([^"]+)"', menu)
                runs = SimpleNamespace(**{address.split("-")[0].lower(): address for address in reversed(addresses)})
                yield SimpleNamespace(host=host, url=f"http://{host}", process=process, runs=runs)
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="session")
def served(serving, rendered, rows, tmp_path_factory):
    """`runs` has the address of each agent's first run, under the agent's name. Only `slips` has two."""
    folder = tmp_path_factory.mktemp("viewer")
    data = shutil.copytree(rendered, folder / "pbp")
    (folder / "agents.py").write_text(AGENTS)
    job = ["--config", "action", "--split", "shot_1", "--setting", "end-to-end", "--data", data]
    pbp("run", f"{folder}/agents.py:Slips", *job, "--out", folder / "runs/2")
    pbp("run", f"{folder}/agents.py:Stumbles", *job, "--interactive", "--limit", 3, "--out", folder / "runs/3")
    other_job = ["--config", "sequence", "--setting", "end-to-end", "--limit", 5, "--data", data]
    pbp("run", f"{folder}/agents.py:Slips", *other_job, "--out", folder / "runs/5")
    for number, level, answer in (1, "action", contrary), (4, "option", careless):
        file = folder / f"{answer.__name__}.json"
        file.write_text(json.dumps([answer(row) for row in rows[level]]))
        pbp("score", file, "--config", level, "--data", data, "--out", folder / f"runs/{number}")
    with pytest.raises(RuntimeError):
        pbp("run", f"{folder}/agents.py:Crashes", *job, "--out", folder / "runs/crashed")
    with serving(folder / "runs", "--data", data) as server:
        server.data = data
        server.folder = folder / "runs"
        server.markup = MARKUP
        server.closed_door = closed_door
        yield server


@pytest.fixture(scope="module")
def window():
    """Gives the window for an address. A blank tab keeps it open, since a new tab costs less than a new window."""
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)

        @cache
        def window_for(url, **options):
            context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 900}, **options)
            context.new_page()
            return context

        yield window_for
        browser.close()


@pytest.fixture
def open_page(window):
    """Opens pages that render nothing unless asked to, and must raise no error and load nothing from elsewhere."""
    pages, trouble = [], []

    def new_page(server, rendering=False, **options):
        page = window(server.url, **options).new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: "Content Security" in message.text and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.url) or trouble.append(request.url))
        if not rendering:
            page.route("**/renders/**", lambda route: route.fulfill(json={"error": "No GL."}))
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def page(open_page, served):
    return open_page(served)
