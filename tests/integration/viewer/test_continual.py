"""The continual track's page."""

from browsing import choose
from playwright.sync_api import expect
from support import pbp, read_lines

from pbp_dataset.reader import DatasetReader


def test_a_stay_is_a_timeline_of_questions_reactions_and_changes(serving, open_page, small, tmp_path):
    job = ["--config", "continual", "--setting", "end-to-end", "--limit", 60]
    pbp("run", "latest", *job, "--data", small, "--out", tmp_path)
    told = {line["id"]: line["feedback"] for line in read_lines(tmp_path / "predictions.jsonl")}
    stay = [row for row in DatasetReader.open(small).rows("continual", "test") if row["id"] in told]
    # Of a habit that changes, the second way to come up is the new one.
    first_shown = {}
    for row in stay:
        for wish in row["wishes"]:
            if wish["kind"] == "change":
                first_shown.setdefault(wish["topic"], {}).setdefault(wish["preference"], row)
    changed = [list(ways.values())[1] for ways in first_shown.values() if len(ways) == 2]
    changed = [row for row in stay if row in changed]
    assert changed

    with serving(tmp_path, "--data", small) as server:
        page = open_page(server)
        page.goto(f"/points/{stay[50]['id']}?run={server.runs.latest}")
        requests = page.locator(".timeline > li:visible > a")
        expect(requests).to_have_text([row["instruction"] for row in stay])
        expect(page.locator("[aria-current] > a")).to_be_in_viewport()
        expect(page.locator(".reaction")).to_contain_text([told[row["id"]]["text"] for row in stay])
        expect(page.locator(".question")).to_contain_text(
            [said for row in stay for _, said in told[row["id"]]["answers"]]
        )

        choose(page.locator("#history select"), "changes")
        requests.first.click()
        expect(page.locator("h1")).to_have_text(changed[0]["instruction"])
        expect(requests).to_have_text([row["instruction"] for row in changed])
        page.get_by_role("link", name="Back to the list").click()
        expect(page.locator(f"#row-{stay[50]['id']}:target")).to_be_in_viewport()

        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"/points/{stay[0]['id']}")
        expect(requests).to_have_count(60)
        expect(page.locator(".reaction")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
