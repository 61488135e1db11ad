"""The list's filters and search."""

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


def test_back_to_the_list_returns_to_the_page_of_the_row(page, rows):
    page.goto("/points?level=option&page=2")
    page.locator("td a").last.click()
    page.get_by_role("link", name="Next").click()
    page.get_by_role("link", name="Back to the list").click()
    expect(page.get_by_role("status")).to_contain_text("page 3 of 3")
    expect(page.locator("tr:target a")).to_have_text(rows["option"][100]["instruction"])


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
    expect(menu(page, "run").locator("option")).to_have_count(5)


def test_no_page_is_wider_than_a_phone(page, served, rows):
    page.set_viewport_size({"width": 390, "height": 800})
    failure = f"/points/{rows['option'][0]['id']}?run={served.runs.careless}"
    for address in "/", f"/points?run={served.runs.contrary}", failure:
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
