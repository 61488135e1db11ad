"""The household track's pages."""

import json
import re
from urllib.parse import urlencode

import pytest
from browsing import choose, type_into
from playwright.sync_api import expect
from support import pbp

from pbp_dataset.reader import DatasetReader


@pytest.fixture(scope="module")
def points(served):
    return {row["id"]: row for row in DatasetReader.open(served.data).rows("household", "test")}


@pytest.fixture(scope="module")
def stuck(points):
    """Plans of which no step can be done, by their rows' ids."""
    return dict(zip(points, [[], ["pick up unicorn_1"]], strict=False))


@pytest.fixture(scope="module")
def server(serving, served, points, stuck, tmp_path_factory):
    """One run gives each row its twin's plan, one only the first half of that, and the third asks."""
    folder = tmp_path_factory.mktemp("household")
    swapped = [{"id": row["id"], "actions": points[row["twin"]]["actions"]} for row in points.values()]
    (folder / "swapped.json").write_text(json.dumps(swapped))
    job = ["--config", "household", "--data", served.data]
    pbp("score", folder / "swapped.json", *job, "--out", folder / "runs/1")
    halves = [
        {"id": one["id"], "actions": stuck.get(one["id"], one["actions"][: len(one["actions"]) // 2])}
        for one in swapped
    ]
    (folder / "halves.json").write_text(json.dumps(halves))
    pbp("score", folder / "halves.json", *job, "--out", folder / "runs/3")
    asking = ["--split", "ask", "--setting", "end-to-end", "--interactive", "--limit", 2]
    pbp("run", "asker", *job, *asking, "--out", folder / "runs/2")
    with serving(folder / "runs", "--data", served.data) as server:
        yield server


@pytest.fixture
def page(open_page, server):
    return open_page(server)


def with_kind(points, kind):
    return next(row for row in points.values() if kind in [wish["kind"] for wish in row["wishes"]])


def shown_ways(page):
    return page.locator(".timeline > li:visible summary b")


def test_the_lists_filters_meet_in_one_wish(page, points):
    topic, kind = (next(iter(points.values()))["wishes"][0][key] for key in ("topic", "kind"))
    page.goto("/points")
    expect(page.locator("[name=kind]")).to_be_hidden()
    choose(page.locator("[name=level]"), "household")
    choose(page.locator("[name=topic]"), topic)
    choose(page.locator("[name=kind]"), kind)
    of_topic = [(row, wish) for row in points.values() for wish in row["wishes"] if wish["topic"] == topic]
    expect(page.locator("td a")).to_have_text([row["instruction"] for row, wish in of_topic if wish["kind"] == kind])
    labels = sorted({wish["preference"] for _, wish in of_topic})
    expect(page.locator("[name=label] option")).to_have_text(["any", *labels])


@pytest.mark.parametrize("kind", ["change", "analogy"])
def test_the_timeline_marks_the_evidence_of_each_wish(page, points, kind):
    row = with_kind(points, kind)
    page.goto(f"/points/{row['id']}")
    expect(shown_ways(page)).to_have_text([recording["preference"] for recording in row["demonstrations"]])
    marked = page.locator(".timeline > li").evaluate_all("items => items.map(item => !!item.querySelector('.wish'))")
    assert marked == row["related"]

    position = [wish["kind"] for wish in row["wishes"]].index(kind)
    page.locator("#wishes li").nth(position).get_by_role("link").click()
    expect(page.locator("#history select")).to_have_value(f"wish={position + 1}")
    ways = shown_ways(page).all_text_contents()
    wanted = row["wishes"][position]["preference"]
    if kind == "change":
        assert (ways[0] != wanted, ways[-3:]) == (True, [wanted] * 3)
    else:
        assert (len(ways) >= 2, wanted in ways) == (True, False)


def test_the_twin_is_one_click_away_with_the_same_topic_in_view(page, points):
    row = with_kind(points, "plain")
    topic = next(wish["topic"] for wish in row["wishes"] if wish["kind"] == "plain")

    def ways_on_topic(point):
        return [recording["preference"] for recording in point["demonstrations"] if recording["topic"] == topic]

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/points/{row['id']}")
    choose(page.locator("#history select"), urlencode({"topic": topic}))
    expect(shown_ways(page)).to_have_text(ways_on_topic(row))
    page.get_by_role("link", name="Go to the twin").click()
    expect(shown_ways(page)).to_have_text(ways_on_topic(points[row["twin"]]))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_back_to_the_list_returns_to_the_row_after_its_twin_and_another_runs_answer(page, server, points):
    row = next(row for row in list(points.values())[50:] if row["twin"] in list(points)[:50])
    page.goto(f"/points/{row['id']}?run={server.runs.swapped}")
    page.get_by_role("link", name="Go to the twin").click()
    page.locator("#answers li", has_text="halves").get_by_role("link").click()
    expect(page.locator("#twin")).to_have_attribute("href", re.compile(f"answer={server.runs.halves}"))
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator(f"#row-{row['id']}:target")).to_be_in_viewport()
    expect(page.locator("[name=run]")).to_have_value(server.runs.swapped)


def test_a_recording_of_the_history_is_rendered_once_it_is_opened_and_before_other_videos(page, points):
    row = next(iter(points.values()))
    asked = set()
    page.on("request", lambda request: asked.update(re.findall(r"/renders/(\w+)", request.url)))
    unanswered = []
    page.route(f"**/renders/{row['id']}/**", lambda route: unanswered.append(route))
    page.goto(f"/points/{row['id']}")
    page.locator(".timeline summary").nth(4).click()
    expect(page.locator(".timeline [open] .status")).to_contain_text("No GL.")
    assert asked == {row["id"], row["demonstrations"][4]["id"]}


def test_a_failure_names_what_was_followed_for_each_wish(page, server, points):
    row = with_kind(points, "exception")
    page.goto(f"/points?run={server.runs.swapped}&failures=on")
    expect(page.locator("#count")).to_have_text(str(len(points)))
    expect(page.locator("#headline")).to_contain_text("pair_success 0.0%")
    page.goto(f"/points/{row['id']}?run={server.runs.swapped}")
    expect(page.locator(".wanted b")).to_have_text([wish["preference"] for wish in row["wishes"]])
    expect(page.locator(".followed b")).to_have_text([wish["preference"] for wish in points[row["twin"]]["wishes"]])
    expect(page.locator("#wishes li .bad")).to_have_count(len(row["wishes"]))


def test_the_list_and_the_headline_name_every_missed_wish_each_with_its_own_reason(page, server, points):
    page.goto(f"/points?run={server.runs.halves}")
    listed = page.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [row.id, ...[...row.querySelectorAll('.result > *')].map(line => line.textContent)])"
    )
    # Some wishes are met in the twin's way, and some are not met in any.
    row_id, verdict, *lines = next(row for row in listed if "follows" in row[2] and "should" in row[3])
    labels = [wish["preference"] for wish in points[row_id.removeprefix("row-")]["wishes"]]
    assert f"misses {len(labels)} of {len(labels)} wishes" in verdict
    type_into(page.locator("[name=q]"), " ")
    page.keyboard.insert_text(" ".join([verdict, *lines]))
    page.locator(f"#results:not([aria-busy]) #{row_id} a").click()
    expect(page.locator(".verdict h2")).to_have_text(verdict.capitalize())
    expect(page.locator(".missed-wishes")).to_have_text(f"Not met: {', '.join(f'“{label}”' for label in labels)}.")
    of_wishes = page.locator(".reasons").inner_html().split('class="wanted"')[1:]
    for label, line, explained in zip(labels, lines, of_wishes, strict=False):
        followed = re.search(r'class="followed">\s*<b>(.*?)</b>', explained)
        first_missed = re.search(r'class="missed">([^<\n]*)', explained)[1].strip()
        assert line == f"“{label}”: " + (f"follows “{followed[1]}” instead" if followed else first_missed)
    assert len(lines) >= len(of_wishes) == len(labels)


def test_a_plan_with_no_possible_step_has_nothing_to_press(page, server, stuck):
    for row_id, why in zip(stuck, ["It has no steps", "Its first step cannot be done"], strict=True):
        page.goto(f"/points/{row_id}?run={server.runs.halves}")
        expect(page.locator("#plan")).to_contain_text(f"{why}, so there is nothing to play.")
        expect(page.locator("#plan button, #plan video")).to_have_count(0)
    page.get_by_role("radio", name="map").click()
    expect(page.locator("#query [data-view=map]")).to_be_visible()


def test_a_question_is_replayed_with_the_persons_answer(page, server):
    page.goto(f"/points?run={server.runs.asker}")
    page.locator("td a").first.click()
    expect(page.locator(".questions")).to_contain_text("needless")
    turn = page.locator("#turns article:visible")
    expect(turn.locator("pre").first).to_contain_text("ask about")
    expect(turn.locator(".outcome")).to_contain_text("The person answers: “")
    done = page.locator("#turns .outcome", has_text="Done: ")
    expect(done).to_have_count(page.locator("#plan .steps li").count())
