"""Things whose names are free text."""

import re
import unicodedata
from collections.abc import Collection

from pbp_core.world.steps import FORMS

# A thing that is called just one of these goes by its id alone, or no step could be read.
GRAMMAR_WORDS = frozenset(" ".join([*FORMS, "on in next to with into at until the a an and then"]).split())


def words_of(name: str) -> list[str]:
    """`Rubik's cube` has the words rubiks and cube."""
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unicodedata.normalize("NFKC", name).lower()))


def is_distinct(words: list[str]) -> bool:
    """Whether a name cannot be taken for part of a step, or for its number."""
    return not all(word in GRAMMAR_WORDS or word.isdigit() for word in words)


def _unaccented(word: str) -> str:
    """A word of another script stays as it is."""
    bare = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    return bare if bare.isascii() else word


def id_for(name: str, taken: Collection[str]) -> str:
    """An id that is as near to `name` as can be, and not yet taken."""
    words = list(map(_unaccented, words_of(name)))
    wanted = "_".join(words if is_distinct(words) else ["item", *words])
    while wanted in taken:
        wanted += "_item"
    return wanted
