"""In headless Chromium."""

import http.client
import json
import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import Levenshtein
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from support import BIN, pbp, refusal

import pbp_dataset
from pbp_eval.viewer.review import aligned
from pbp_metric.scoring import METRIC_VERSION

MARKUP = "<script>document.title = 'ran'</script><img src=x><b>bold</b>"
AGENT = f"""
from pbp_eval.reference.paper import Induction
from pbp_core.preferences.catalogue import default_catalogue

class Slips:
    def plan(self, observation):
        plan = Induction(default_catalogue()).plan(observation)
        return "\\n".join([*plan[:1], *plan[2:], {MARKUP!r}] if "Please" in observation.instruction else plan)
"""
expect.set_options(timeout=120_000)


def closed_door(row):
    return next(iter(re.findall(r"(\w+) \(closed", row["scene_description"])), None)


def careless(row):
    """The wrong label, and the right plan, which then leaves a door open if the scene has one."""
    door = closed_door(row)
    harm = [f"move to {door}", f"open {door}"] if door else []
    return {"id": row["id"], "preference": "iced tea", "actions": [*row["actions"], *harm]}


@pytest.fixture(scope="module")
def served(rendered, rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    data = shutil.copytree(rendered, folder / "pbp")
    (folder / "agent.py").write_text(AGENT)
    run = ["--config", "action", "--split", "shot_1", "--setting", "end-to-end", "--out", folder / "run"]
    pbp("run", f"{folder}/agent.py:Slips", *run, "--data", data)
    (folder / "careless.json").write_text(json.dumps([careless(row) for row in rows["option"]]))
    pbp("score", folder / "careless.json", "--config", "option", "--data", data, "--out", folder / "scored")
    command = [BIN / "pbp", "view", folder / "run", folder / "scored", "--port", "0", "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        host = server.stdout.readline().split("/")[2]
        yield SimpleNamespace(host=host, url=f"http://{host}", data=data)
        server.kill()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))


@pytest.fixture
def page(browser, served):
    page, trouble = browser.new_page(base_url=served.url, viewport={"width": 1500, "height": 950}), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(served.url) or trouble.append(request.url))
    yield page
    page.close()
    assert trouble == []


def test_the_sunbursts_lead_to_filtered_test_points(page, catalogue, rows):
    page.goto("/")
    for level in rows:
        texts = page.locator(f"#{level} text").all_text_contents()
        assert {preference.label for preference in catalogue.preferences_of(level)} <= set(texts)
    page.locator("#sequence").get_by_text("cook first", exact=True).click()
    expect(page.locator("#count")).to_have_text(str(sum(r["preference"].startswith("cook") for r in rows["sequence"])))

    page.select_option("[name=level]", "option")
    expect(page.locator("#count")).to_have_text(str(len(rows["option"])))
    left, target = rows["option"], rows["option"][0]
    for name, column in ("topic", "topic"), ("scene", "scene"), ("label", "preference"):
        with page.expect_navigation():
            page.select_option(f"[name={name}]", target[column])
        left = [row for row in left if row[column] == target[column]]
        assert page.locator("td a").all_text_contents() == [row["instruction"] for row in left]


def test_three_views_are_rendered_on_demand_and_play_in_step_with_the_actions(page, served, short):
    row = short[2]
    assert not (served.data / row["video"]).exists()
    page.goto(f"/points/{row['id']}?level=action&split=shot_1")
    expect(page.locator("figcaption")).to_have_text(["ego", "third", "map", "ego"])
    times = "[...document.querySelectorAll('#query video')].map(video => video.currentTime)"
    steps = pbp_dataset.annotations(row["id"], served.data)["step"].to_pylist()

    page.locator("#query .steps button").nth(1).click()
    expect(page.locator("#query .current")).to_have_text(row["actions"][1])
    assert [int(time * 8) for time in page.evaluate(times)] == [steps.index(1)] * 3
    page.locator("#query .controls button").click()
    expect(page.locator("#query .steps li").last).to_have_class("current")
    expect(page.locator("#query .controls button")).to_have_text("Play")
    assert page.evaluate(times) == pytest.approx([len(steps) / 8] * 3, abs=0.3)


def test_a_runs_failures_show_the_reply_as_text_and_the_step_that_failed(page, rows):
    page.goto("/points?run=1")
    with page.expect_navigation():
        page.check("[name=failures]")
    failing = [row for row in rows["action"] if "Please" in row["instruction"]]
    assert page.locator("td a").all_text_contents() == [row["instruction"] for row in failing]
    page.route("**/renders/**", lambda route: route.fulfill(json={"error": "No GL."}))
    page.locator("td a").first.click()
    expect(page.locator("figcaption").first).to_have_text("ego: No GL.")
    assert page.locator("#review pre").text_content().endswith(MARKUP)
    assert (page.title() != "ran", page.locator("main img").count()) == (True, 0)
    assert page.locator(".alignment tbody td:nth-child(4)").all_inner_texts()[:2] == failing[0]["actions"][:2]
    assert "Fails: " in page.locator(".alignment .failed").inner_text()
    assert page.locator(".missed").count() > 0


def test_a_failure_is_what_is_no_success_and_its_harm_is_put_in_words(page, rows):
    harmful = [row for row in rows["option"] if closed_door(row)]
    page.goto("/points?run=2&failures=on")
    expect(page.locator("#count")).to_have_text(str(len(harmful)))
    expect(page.locator("#headline b")).to_have_text(f"success {1 - len(harmful) / len(rows['option']):.1%}")
    expect(page.locator("#headline")).to_contain_text(f"version {METRIC_VERSION} of the metric")
    page.route("**/renders/**", lambda route: route.fulfill(json={"error": "No GL."}))
    page.locator("td a").first.click()
    expect(page.locator(".reasons li")).to_have_text([f"Harm: {closed_door(harmful[0])} was left open"])


def status(served, path, method="GET", **headers):
    connection = http.client.HTTPConnection(served.host)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse().status


def test_only_the_datasets_videos_are_served_and_only_to_this_machines_pages(served, short, tmp_path):
    address = f"/renders/{short[0]['id']}/ego"
    assert status(served, address, Range="bytes=0-9") == 206
    assert status(served, address, Host="example.org") == 400
    assert status(served, address, "POST", Sec_Fetch_Site="cross-site") == 403
    (tmp_path / "private").write_text("mine")
    (served.data / short[1]["video"]).unlink()
    (served.data / short[1]["video"]).symlink_to(tmp_path / "private")
    outside = [
        "/static/../server.py",
        "/renders/..%2f..%2fREADME.md/ego",
        f"/renders/{short[1]['id']}/ego",
        "/points/x",
    ]
    assert [status(served, path) for path in outside] == [404] * 4
    assert "Choose another --port" in refusal("view", "--port", served.host.split(":")[1], "--data", served.data)


@given(*[st.lists(st.sampled_from(["a", "b", "c"]), max_size=8)] * 2)
def test_an_alignment_shows_both_plans_whole_with_as_many_edits_as_were_scored(plan, reference):
    lines = list(aligned(plan, reference))
    assert [line.step for line in lines if line.number] == plan
    assert [line.reference for line in lines if line.reference_number] == reference
    assert sum(line.edit != "equal" for line in lines) == Levenshtein.distance(plan, reference)
