"""The words with which a model takes back what it has said, be that a label or a plan."""

import re

# What came before is wrong, whether or not anything replaces it.
RETRACTION = re.compile(
    r"(?<!if )\b(?:(?:that|this|it|(?:that|this|my|the above) (?:plan|answer)|the above)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:right|correct)|a mistake)|(?:that|this) (?:isn't|can't be) (?:right|correct)"
    r"|i (?:was wrong|made (?:a mistake|an error)|take (?:that|it) back|misread|retract|withdraw)|my (?:mistake|bad)"
    r"|(?:scratch|ignore|disregard|forget) (?:that|this|the above|(?:my|the) (?:previous|first|last) (?:plan|answer))"
    r"|never ?mind|just kidding|(?:actually|wait),? no(?= ?[.,!]|$)|no,? wait|correction(?=:))\b"
)
# What comes next replaces what came before.
SECOND_THOUGHT = re.compile(
    r"(?:^|(?<=[.!?:] ))[\W_]{0,6}(?:(?:but|oh|no),? )?"
    r"(?:(?:wait|no|sorry)(?= ?[,.!:\u2013\u2014-]| no\b)|hmm+|actually|oops|hold on|correction|edit:)(?!\w)"
    r"|\b(?:on (?:second thoughts?|reflection|closer \w+)|i meant?|changed? my (?:mind|answer)|looking again"
    r"|i apologi[sz]e|apologies|instead(?=:)"
    r"|let(?: me|'s) (?:reconsider|redo|revise|correct|fix|rethink|try again|start (?:over|again)))\b",
    re.MULTILINE,
)


def revises(text: str) -> bool:
    return bool(SECOND_THOUGHT.search(text) or RETRACTION.search(text))
