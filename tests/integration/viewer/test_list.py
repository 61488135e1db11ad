"""The catalogue, and the list's filters, search and pages."""

import shutil

import pytest
from browsing import choose, type_into
from playwright.sync_api import expect

from pbp_dataset.reader import DatasetReader


def expect_rows(page, rows):
    expect(page.locator("#results")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("#count")).to_have_text(str(len(rows)))
    assert page.locator("td a").all_text_contents() == [row["instruction"] for row in rows[:50]]


def where(rows, **columns):
    return [row for row in rows if all(row[column] == value for column, value in columns.items())]


def menu(page, name):
    return page.locator(f"[name={name}]")


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def expect_run(page, address):
    expect(menu(page, "run")).to_have_value(address)
    expect(page.locator("#headline")).to_be_visible()


def test_the_sunbursts_lead_to_filtered_test_points(page, catalogue, rows):
    page.goto("/")
    for level in rows:
        texts = page.locator(f"#{level} text").all_text_contents()
        assert {preference.label for preference in catalogue.preferences_of(level)} <= set(texts)
    page.locator("#sequence").get_by_text("cook first", exact=True).click()
    expect_rows(page, [row for row in rows["sequence"] if row["preference"].startswith("cook")])

    choose(menu(page, "level"), "option")
    expect_rows(page, rows["option"])
    expect(page.locator(".remark")).to_contain_text("The label filter was cleared")


def test_the_catalogue_can_be_read_on_a_phone_and_without_hovering(open_page, served, catalogue, rows):
    page = open_page(served, has_touch=True)
    page.goto("/")
    smallest = """Math.min(...[...document.querySelectorAll('svg text')].filter(text => text.checkVisibility())
        .map(text => text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a))"""
    for width in 870, 390:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(smallest) >= 8, width
        assert page.evaluate("document.documentElement.scrollWidth") == width
    listed = zip(*(page.locator(f".outline {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True)
    assert dict(listed) == {one.label: one.description for level in rows for one in catalogue.preferences_of(level)}
    rule = catalogue.preferences["fruit on bed"].description
    page.locator("summary", has_text="fruit").tap()
    expect(page.locator("dd", has_text=rule)).to_be_visible()
    link(page, "fruit on bed").tap()
    expect_rows(page, where(rows["option"], preference="fruit on bed"))
    expect(page.locator("#rule")).to_contain_text(rule)
    page.locator("td a").first.tap()
    expect(page.locator("h1 + p")).to_contain_text(rule)


def test_a_wedges_labels_outlast_other_choices_and_the_browsers_back(page, rows):
    fruit = where(rows["option"], topic="fruit")
    scene = fruit[0]["scene"]
    page.goto("/")
    page.locator("#option").get_by_text("fruit", exact=True).click()
    choose(menu(page, "scene"), scene)
    expect_rows(page, where(fruit, scene=scene))
    page.locator("td a").first.click()
    page.go_back()
    expect_rows(page, where(fruit, scene=scene))
    expect(menu(page, "scene")).to_have_value(scene)
    page.go_back()
    expect_rows(page, fruit)
    expect(menu(page, "scene")).to_have_value("")
    expect(menu(page, "label").locator(":checked")).to_contain_text("chosen")
    page.go_forward()
    page.reload()
    expect_rows(page, where(fruit, scene=scene))


def test_the_label_menu_follows_the_topic(page, rows):
    page.goto("/points?level=option&label=fruit+on+bed")
    choose(menu(page, "topic"), "toys")
    toys = where(rows["option"], topic="toys")
    expect_rows(page, toys)
    labels = sorted({row["preference"] for row in toys})
    expect(menu(page, "label").locator("option")).to_have_text(["any", *labels])


def test_the_pager_below_the_rows_turns_and_jumps_and_another_run_keeps_the_page(page, served, rows):
    page.goto("/points")
    below = page.locator("table + .pager")
    below.get_by_role("link", name="Next page").click()
    expect(page.get_by_role("status")).to_contain_text("page 2 of 3")
    choose(menu(page, "run"), served.runs.contrary)
    expect_run(page, served.runs.contrary)
    expect(page.get_by_role("status")).to_contain_text("page 2 of 3")
    type_into(below.get_by_role("spinbutton"), "3")
    page.keyboard.press("Enter")
    expect(page.locator("td a")).to_have_text([row["instruction"] for row in rows["action"][100:]])
    expect_run(page, served.runs.contrary)
    choose(menu(page, "run"), served.runs.careless)
    expect_rows(page, rows["option"])


def test_the_place_outlasts_another_runs_answer_a_demonstration_and_the_catalogue(page, served, rows):
    last_of_page, following = rows["action"][99:101]
    page.goto(f"/points/{last_of_page['id']}?run={served.runs.slips}")
    page.locator("#answers li", has_text="contrary").get_by_role("link").click()
    link(page, "Next").click()
    expect(page.locator(".verdict")).to_contain_text("contrary")
    page.locator(".demonstration p a").first.click()
    link(page, "Back to the list").click()
    expect_run(page, served.runs.slips)
    expect(page.get_by_role("status")).to_contain_text("page 3 of 3")
    expect(page.locator(f"#row-{following['id']}:target")).to_be_in_viewport()

    choose(menu(page, "topic"), "tea")
    expect_rows(page, where(rows["action"], topic="tea"))
    address = page.url.removeprefix(served.url)
    link(page, "Catalogue").click()
    expect(link(page, "Test points")).to_have_attribute("href", address)
    expect(link(page, "The action level")).to_have_attribute("href", f"/points?level=action&run={served.runs.slips}")


def test_a_run_of_another_level_clears_impossible_filters_and_an_empty_list_says_why(page, served, rows):
    page.goto(f"/points?run={served.runs.careless}&topic=fruit&label=fruit+on+bed")
    choose(menu(page, "run"), served.runs.contrary)
    expect_rows(page, rows["action"])
    expect(page.locator(".remark")).to_contain_text(["The topic filter was cleared", "The label filter was cleared"])

    type_into(menu(page, "q"), "unicorn")
    expect(page.locator("#nothing a")).to_have_text([f"{len(rows['action'])} without the search"])


def test_a_run_follows_the_level_and_the_split_and_waits_where_its_agent_has_none(page, served, rows):
    page.goto(f"/points?run={served.runs.slips}&failures=on")
    choose(menu(page, "level"), "option")
    expect_rows(page, rows["option"])
    expect(page.locator(".remark")).to_contain_text("has no run on option/shot_1")
    choose(menu(page, "level"), "sequence")
    expect(menu(page, "run").locator(":checked")).to_contain_text("sequence/test")
    expect(page.locator(".remark").first).to_have_text("The agent has no run on sequence/shot_1, so this is test.")
    choose(menu(page, "level"), "action")
    expect_run(page, served.runs.slips)
    choose(menu(page, "split"), "shot_2")
    expect_rows(page, rows["action"])
    choose(menu(page, "split"), "shot_1")
    expect_rows(page, [row for row in rows["action"] if "Please" in row["instruction"]])


def test_the_headers_search_keeps_the_run(page, served, rows):
    page.goto(f"/points/{rows['action'][0]['id']}?run={served.runs.slips}")
    type_into(page.get_by_role("searchbox"), "then")  # as in the labels of the sequence level
    page.keyboard.press("Enter")
    expect(menu(page, "run").locator(":checked")).to_contain_text("sequence/test")
    for words in "iced tea", "unicorn", rows["option"][0]["id"], rows["action"][0]["id"]:
        found = page.request.get("/search", params={"run": served.runs.careless, "q": words})
        assert (found.ok, f"run={served.runs.careless}" in found.url) == (True, True), words


@pytest.mark.parametrize("name", ["label", "topic", "scene"])
def test_a_value_that_a_run_lacks_gives_no_rows(page, served, name):
    page.goto(f"/points?run={served.runs.stumbles}&{name}=other")
    expect_rows(page, [])
    expect(menu(page, name).locator(":checked")).to_have_text("other (no rows)")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator("#count")).to_have_text("3")


def test_leaving_a_run_keeps_its_level_and_the_topic(page, served, rows):
    page.goto(f"/points?run={served.runs.careless}&topic=fruit&failures=on")
    choose(menu(page, "run"), "")
    expect_rows(page, where(rows["option"], topic="fruit"))
    expect(menu(page, "level")).to_have_value("option")
    expect(menu(page, "failures")).to_be_hidden()


def test_arrow_keys_walk_through_a_menu_without_leaving_it(page, rows):
    topics = sorted({row["topic"] for row in rows["action"]})
    page.goto("/points")
    page.evaluate("window.isSamePage = true")
    menu(page, "topic").focus()
    for topic in topics[:2]:
        page.keyboard.press("ArrowDown")
        expect_rows(page, where(rows["action"], topic=topic))
    expect(menu(page, "topic")).to_be_focused()
    page.go_back()
    expect_rows(page, rows["action"])
    assert page.evaluate("window.isSamePage")


def test_search_by_words_and_by_the_start_of_an_id(page, rows):
    page.goto("/points?level=option")
    type_into(menu(page, "q"), "PLEASE toys")
    expect_rows(page, [row for row in where(rows["option"], topic="toys") if "please" in row["instruction"].lower()])
    elsewhere = rows["sequence"][7]
    type_into(menu(page, "q"), elsewhere["id"][:8])
    expect_rows(page, [])
    page.get_by_role("link", name="1 in sequence/test").click()
    expect_rows(page, [elsewhere])


def test_search_finds_what_the_list_shows_however_it_is_typed(page, served, rows):
    page.goto(f"/points?run={served.runs.contrary}&failures=on")
    results = page.locator(".result span")
    following = results.all_text_contents().count("follows “rinse fruit” instead")
    assert following
    shown, row_id = page.locator("tbody tr").last.evaluate("row => [row.innerText, row.id]")
    type_into(menu(page, "q"), "follows “rinse fruit”")
    expect(results).to_have_text(["follows “rinse fruit” instead"] * following)
    type_into(menu(page, "q"), " ")
    page.keyboard.insert_text(" ".join(shown.split()))
    expect(page.locator(f"#results:not([aria-busy]) #{row_id}")).to_be_visible()

    menu(page, "failures").click()
    type_into(menu(page, "q"), "I\u2019D LIKE")
    expect_rows(page, [row for row in rows["action"] if "I'd like" in row["instruction"]])


def test_an_id_alone_finds_any_test_point_or_recording(page, served, rows):
    validation = next(DatasetReader.open(served.data).rows("option", "validation"))
    for row in rows["sequence"][0], validation, validation["demonstrations"][0]:
        page.goto(f"/points/{row['id']}")
        expect(page.locator("h1")).to_have_text(row["instruction"])
    type_into(page.get_by_role("searchbox"), rows["option"][0]["id"])
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(rows["option"][0]["instruction"])


def test_an_unfinished_run_is_named_and_the_rest_are_shown(page, served):
    page.goto(f"/points?run={served.runs.contrary}")
    expect(page.locator(".remark")).to_contain_text("runs/crashed")
    expect(menu(page, "run").locator("option")).to_have_count(6)


def test_no_page_is_wider_than_a_phone(page, served, rows):
    page.set_viewport_size({"width": 390, "height": 800})
    failure = f"/points/{rows['option'][0]['id']}?run={served.runs.careless}"
    for address in f"/points?run={served.runs.contrary}", failure:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address


@pytest.mark.parametrize("press", ["click", "tap"])
def test_every_control_answers_to_the_mouse_and_to_a_finger(open_page, served, rows, press):
    page = open_page(served, has_touch=True)
    page.goto("/points")
    choose(menu(page, "run"), served.runs.careless, press)
    expect_rows(page, rows["option"])
    getattr(menu(page, "failures"), press)()
    harmful = [row for row in rows["option"] if served.closed_door(row)]
    expect_rows(page, harmful)
    choose(menu(page, "topic"), harmful[0]["topic"], press)
    expect_rows(page, where(harmful, topic=harmful[0]["topic"]))
    type_into(menu(page, "q"), harmful[0]["id"], press)
    expect_rows(page, harmful[:1])


def test_a_bookmark_shows_its_own_run_after_a_restart_or_says_that_it_is_gone(
    open_page, serving, served, rows, tmp_path
):
    moved = [shutil.copytree(served.folder / "4", tmp_path / name) for name in ("moved", "copy")]
    with serving(*moved, "--data", served.data) as server:
        page = open_page(server)
        page.goto(f"/points?run={served.runs.careless}")
        expect(menu(page, "run").locator(":checked")).to_contain_text("careless")
        expect(menu(page, "run").locator("option")).to_have_count(3)
        for gone in served.runs.slips, "1":
            for address in "/points", f"/points/{rows['option'][0]['id']}":
                page.goto(f"{address}?run={gone}")
                expect(page.locator(".remark")).to_contain_text(f"The run “{gone}” is not among")
                expect(page.locator("#headline, #review")).to_have_count(0)
