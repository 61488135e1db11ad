"""Matching search words against a row's texts, however either is capitalised, accented or punctuated."""

import re
import unicodedata
from collections.abc import Iterable

# Keyboards and word processors write each of these for an apostrophe.
_APOSTROPHES = re.compile("['`\u00b4\u02b9-\u02bf\u2018\u2019\u201b\u2032\uff07\uff40]")
# The Unicode categories of accents, and of invisible signs such as the soft hyphen.
_IGNORED = ("Mn", "Cf")


def folded(text: str) -> str:
    """Returns the words of `text` in lower case, each after one space. `I'd` is one word, and `coffee_table` is two."""
    plain = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", text)).casefold()
    if not plain.isascii():
        plain = "".join(letter for letter in plain if unicodedata.category(letter) not in _IGNORED)
    return "".join(f" {word}" for word in re.findall(r"[^\W_]+", plain))


def matching(search: str, folded_texts: Iterable[tuple[str, str]]) -> set[str]:
    """Returns the ids of the texts in which each word of `search` begins a word."""
    words = [folded(word) for word in search.split()]
    return {row_id for row_id, text in folded_texts if all(word in text for word in words)}
