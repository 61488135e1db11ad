import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp_eval.viewer.search import folded, matching

TEXT = "I'd like crème brûlée on coffee_table_1: follows “medium-rare steak” in the Straße"


def finds(search, text=TEXT):
    return matching(search, [("row", folded(text))]) == {"row"}


@pytest.mark.parametrize(
    "search",
    [
        *(
            f"I{apostrophe}d like"
            for apostrophe in ["\u2019", "\u2018", "\u02bc", "\u00b4", "`", "\u2032", "\uff07", ""]
        ),
        *(f"medium{dash}rare" for dash in ["\u2010", "\u2011", "\u2013", "\u2014", "\u2212", "\u00a0", "\u3000"]),
        '"steak"',
        "«steak»",
        "\u2018steak\u2019…",
        "„Steak“",
        "CREME bru\u0302le\u0301e",
        "cof\u00adfee\u200b table",
        "co\ufb00ee_table_1",
        "\uff33\uff34\uff25\uff21\uff2b",
        "STRASSE",
    ],
)
def test_typography_makes_no_difference(search):
    assert finds(search)


@pytest.mark.parametrize("search", ["teak", "steak pie", "rare-medium", "coffee_table_2", "牛排"])
def test_each_word_must_begin_a_word(search):
    assert not finds(search)


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_text_that_is_shown_finds_its_row(texts):
    assert all(finds(text, " ".join(texts)) for text in texts)
