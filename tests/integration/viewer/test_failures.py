"""What the viewer says of a run's answers."""

from playwright.sync_api import expect

import pbp_dataset
from pbp_metric.scoring import METRIC_VERSION

TIME = "video => video.currentTime"


def test_a_runs_failures_show_the_reply_as_text_and_the_step_that_failed(page, served, rows):
    page.goto(f"/points?run={served.runs.slips}")
    page.check("[name=failures]")
    failing = [row for row in rows["action"] if "Please" in row["instruction"]]
    expect(page.locator("td a")).to_have_text([row["instruction"] for row in failing])
    page.locator("td a").first.click()
    expect(page.locator("#plan .status span").first).to_have_text("No GL.")
    assert page.locator(".reply").text_content().endswith(served.markup)
    assert (page.title() != "ran", page.locator("main img").count()) == (True, 0)
    assert "Fails: " in page.locator(".alignment .failed").inner_text()
    assert page.locator(".missed").count() > 0


def test_a_failure_is_what_is_no_success_and_its_harm_is_put_in_words(page, served, rows):
    harmful = [row for row in rows["option"] if served.closed_door(row)]
    harm = f"{served.closed_door(harmful[0])} was left open"
    page.goto(f"/points?run={served.runs.careless}&failures=on")
    expect(page.locator("#count")).to_have_text(str(len(harmful)))
    expect(page.locator("#headline b")).to_have_text(f"success {1 - len(harmful) / len(rows['option']):.1%}")
    expect(page.locator("#headline")).to_contain_text(f"version {METRIC_VERSION} of the metric")
    expect(page.locator(".result").first).to_contain_text(harm)
    page.locator("td a").first.click()
    expect(page.locator(".reasons dd")).to_have_text([harm])


def test_a_plan_in_a_rivals_way_names_the_rival_and_plays_beside_the_reference(open_page, served, rows):
    careful = [row for row in rows["action"] if row["preference"] == "wash fruit carefully"]
    row = min(careful, key=lambda row: len(row["actions"]))
    page = open_page(served, rendering=True)
    page.goto(f"/points/{row['id']}?run={served.runs.contrary}")
    expect(page.locator(".verdict h2")).to_have_text("Follows “rinse fruit” instead")
    expect(page.locator(".followed b")).to_have_text("rinse fruit")
    expect(page.locator(".missed").first).to_contain_text("should be washed carefully")

    expect(page.locator("#plan .controls button")).to_be_enabled()
    expect(page.locator("#query .controls button")).to_be_enabled()
    own, reference = (page.locator(f"{side} video").first for side in ("#plan", "#query"))
    assert own.bounding_box()["y"] == reference.bounding_box()["y"]
    duration = "video => video.duration"
    assert own.evaluate(duration) < reference.evaluate(duration)
    page.locator("#plan .steps").get_by_text("quickly").first.click()
    expect(page.locator("#plan .current")).to_contain_text("quickly")
    assert own.evaluate(TIME) > 0


def test_an_interactive_run_replays_turn_by_turn(open_page, served):
    page = open_page(served, rendering=True)
    page.goto(f"/points?run={served.runs.stumbles}")
    page.locator("td a").first.click()
    row_id = page.title().split()[0]
    steps = pbp_dataset.annotations(row_id, served.data)
    first = steps["action"][0].as_py()
    turn = page.locator("#turns article:visible")
    expect(turn.locator("pre").first).to_have_text(f"1. {first}")
    expect(turn.locator(".changes")).to_contain_text("The robot is near")
    expect(page.get_by_role("button", name="Previous turn")).to_be_disabled()
    page.get_by_role("button", name="Next turn").click()
    expect(turn.locator(".outcome")).to_contain_text("Not done: there is no unicorn_1")

    expect(page.locator("#plan .controls button")).to_be_enabled()
    page.get_by_role("button", name="Next turn").click()
    end_of_second_step = steps["step"].to_pylist().index(2) - 1
    assert int(8 * page.locator("#plan video").first.evaluate(TIME)) == end_of_second_step
    page.locator("#plan .steps button").first.click()
    expect(turn.locator("h3")).to_contain_text("Turn 1 of")
    page.locator("#turns .steps button").last.click()
    expect(turn.locator(".outcome")).to_have_text("The agent ends the episode.")
    expect(page.get_by_role("button", name="Next turn")).to_be_disabled()
