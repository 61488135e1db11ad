"""Rendering on demand, playing and enlarging."""

import shutil
import signal

import pytest
from playwright.sync_api import expect

import pbp_dataset

# No render ends and none is dropped, so what the pages say does not depend on the machine's speed.
ENDLESS_RENDERS = """
import time
from generation.rendering.embedded.renderer import EmbeddedRenderer
from pbp_eval.viewer import videos
from pbp_eval.viewer.render_queue import RenderQueue

def render(self, row, views, fps, watch):
    while True:
        watch(0.5)
        time.sleep(0.05)

EmbeddedRenderer.render = render
videos.RenderQueue = lambda: RenderQueue(patience=600)
"""


def test_three_views_are_rendered_on_demand_and_play_in_step_with_the_actions(open_page, served, short):
    row = short[2]
    assert not (served.data / row["video"]).exists()
    page = open_page(served, rendering=True)
    page.goto(f"/points/{row['id']}?level=action&split=shot_0")
    expect(page.locator("#query .enlarge:enabled")).to_have_count(3)
    times = "[...document.querySelectorAll('#query video')].map(video => video.currentTime)"
    steps = pbp_dataset.annotations(row["id"], served.data)["step"].to_pylist()

    page.locator("#query .steps button").nth(1).click()
    expect(page.locator("#query .current")).to_have_text(row["actions"][1])
    assert [int(time * 8) for time in page.evaluate(times)] == [steps.index(1)] * 3
    page.locator("#query .controls button").click()
    expect(page.locator("#query .steps li").last).to_have_class("current")
    expect(page.locator("#query .controls button")).to_have_text("Play")
    assert page.evaluate(times) == pytest.approx([len(steps) / 8] * 3, abs=0.3)


def test_a_video_fills_the_window_until_escape(open_page, served, short):
    page = open_page(served, rendering=True)
    page.goto(f"/points/{short[0]['id']}?split=shot_0")
    third = page.locator("[data-view=third]")
    small = third.bounding_box()["width"]
    third.get_by_role("button", name="Enlarge").click()
    assert third.bounding_box()["width"] > 750
    expect(page.locator("#query .controls button")).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert third.bounding_box()["width"] == small


def test_the_page_in_front_is_served_first(open_page, serving, rendered, short):
    with serving("--data", rendered, setup=ENDLESS_RENDERS) as server:
        first, second = (open_page(server, rendering=True) for _ in range(2))

        def expect_order(front, behind):
            expect(front.locator(".status").first).to_contain_text("Rendering, 50%")
            expect(behind.locator(".status").first).to_contain_text("Waiting for another video")

        first.goto(f"/points/{short[2]['id']}?split=shot_0")
        expect(first.locator(".status").first).to_contain_text("Rendering, 50%")
        second.goto(f"/points/{short[3]['id']}?split=shot_0")
        expect_order(second, first)
        first.evaluate("dispatchEvent(new Event('focus'))")
        expect_order(first, second)


def test_ctrl_c_stops_a_render_quietly_and_the_page_can_retry(open_page, serving, rendered, rows, tmp_path):
    data = shutil.copytree(rendered, tmp_path / "pbp")
    long = max(rows["sequence"], key=lambda row: len(row["actions"]))
    with serving("--data", data) as server:
        page = open_page(server, rendering=True)
        page.goto(f"/points/{long['id']}?level=sequence&split=shot_0")
        status = page.locator(".status").first
        expect(status).to_contain_text("Rendering, ")
        server.process.send_signal(signal.SIGINT)
        assert (server.process.wait(), server.process.stderr.read()) == (130, "")
    assert list(data.rglob(f"{long['id']}*")) == []
    expect(page.locator(".status").last).to_contain_text("Start `pbp view` again.")
    with serving("--data", data, port=server.host.split(":")[1], setup=ENDLESS_RENDERS):
        status.get_by_role("button", name="Retry").click()
        expect(status).to_contain_text("Rendering, ")
