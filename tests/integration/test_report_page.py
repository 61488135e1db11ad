"""The report's page, in headless Chromium."""

import json
import shutil

import pytest
from browsing import launch_chromium
from playwright.sync_api import sync_playwright
from support import pbp, read_json

from pbp_eval.report.figures.plotting import DPI, SMALLEST_FONT

MODEL = "<b>an-owner</b>/A-Model-With-A-Long-Name-360M-Instruct\n" + "unbroken" * 9
JOBS = [
    ("option", "test", "two-stage"),
    ("sequence", "test", "two-stage"),
    ("option", "shot_1", "two-stage"),
    ("option", "test", "preference"),
    ("option", "direct", "preference"),
    *(("household", split, "end-to-end") for split in ("test", "short", "ask")),
]
SMALLEST_PIXELS = 10


@pytest.fixture(scope="module")
def report(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    for number, (config, split, setting) in enumerate(JOBS):
        run = folder / f"runs/short/{number}"
        job = ["--config", config, "--split", split, "--setting", setting, "--limit", 10]
        assert pbp("run", "nearest", *job, "--data", small, "--out", run).exit_code == 0
        renamed = shutil.copytree(run, folder / f"runs/long/{number}") / "run.json"
        renamed.write_text(json.dumps(read_json(renamed) | {"agent": "gpt4", "model": MODEL}))
    assert pbp("report", folder / "runs", "--data", small, "--out", folder / "report").exit_code == 0
    return folder / "report/index.html"


@pytest.fixture(scope="module")
def unfolded(report):
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(report.as_uri())
        page.locator("summary").evaluate_all(
            "all => all.forEach(summary => summary.parentNode.open || summary.click())"
        )
        assert page.locator("details[open]").count() == page.locator("details").count() > 0
        yield page


@pytest.fixture(scope="module", params=[1280, 1101, 1000, 390])
def page(request, unfolded):
    unfolded.set_viewport_size({"width": request.param, "height": 800})
    return unfolded


def test_the_first_screen_has_the_ranking(page):
    assert page.locator("h2").first.text_content() == "Ranking (%)"
    score = page.locator("td:has(small)").first.bounding_box()
    assert score["y"] + score["height"] < 800
    assert page.locator("b").count() == 0


def test_nothing_scrolls_but_the_page_and_that_only_downwards(page):
    overflowing = """elements => elements.filter(element =>
        element.getBoundingClientRect().right > document.documentElement.clientWidth
        || element.clientWidth && element.scrollWidth > element.clientWidth + 1
        || getComputedStyle(element).overflowY != "visible" && element.scrollHeight > element.clientHeight
    ).map(element => element.outerHTML.slice(0, 80))"""
    assert page.locator("body *").evaluate_all(overflowing) == []


def test_tables_stay_tables_in_type_that_can_be_read(page):
    faulty = """(cells, smallest) => cells.filter(cell => {
        const title = cell.closest("table").tHead.rows[0].cells[cell.cellIndex];
        const sizes = [cell, ...cell.children].map(part => parseFloat(getComputedStyle(part).fontSize));
        return !title.offsetHeight || title.offsetLeft != cell.offsetLeft || Math.min(...sizes) < smallest;
    }).map(cell => cell.outerHTML)"""
    cells = page.locator("td:not(:empty)")
    assert cells.count() > 500
    assert cells.evaluate_all(faulty, SMALLEST_PIXELS) == []


def test_a_phone_opens_long_parts_only_on_request(report, unfolded):
    unfolded.set_viewport_size({"width": 390, "height": 800})
    unfolded_height = unfolded.evaluate("document.documentElement.scrollHeight")
    page = unfolded.context.browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollHeight") < unfolded_height / 2
    assert "needs a run with --config continual." in page.locator("li", has_text="Learning curves").inner_text()


def test_no_figure_shrinks_until_its_labels_cannot_be_read(page):
    scales = page.locator("img").evaluate_all("images => images.map(image => image.width / image.naturalWidth)")
    assert len(scales) >= 14
    assert min(scales) * SMALLEST_FONT * DPI / 72 >= SMALLEST_PIXELS
