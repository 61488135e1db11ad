"""Making regular expressions from lists."""

import re
from collections.abc import Callable


def any_of(words: str) -> str:
    """Returns a pattern for any one of the space-separated words."""
    return f"(?:{'|'.join(words.split())})"


def rewriter(*rules: tuple[str | re.Pattern[str], str], flags: int = 0, needs: str = "") -> Callable[[str], str]:
    """Returns a function that applies each pattern and its replacement in turn.

    If no pattern can match without one of the characters `needs`, a text that has none of them is returned at once.
    """
    compiled = [(re.compile(pattern, flags), replacement) for pattern, replacement in rules]

    def rewrite(text: str) -> str:
        if not needs or any(sign in text for sign in needs):
            for pattern, replacement in compiled:
                text = pattern.sub(replacement, text)
        return text

    return rewrite
