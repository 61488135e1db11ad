"""Telling a command from a comment, for text that is not a readable step.

The doubt goes against the model: a short line with no sign of being a comment is an attempted step.
"""

import re

from pbp_metric.parsing.steps import VERBS


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


ACTION_VERB = _any_of(
    " ".join(VERBS) + " go walk navigate head approach return grab grasp take get fetch retrieve put set drop leave"
    " carry bring hold lift release turn switch rinse wipe scrub dry slice chop heat boil stir add remove throw shut"
    " store push pull press repeat find locate proceed swing apply serve feed spray"
)
_NOTE_LABEL = _any_of(
    r"thoughts? think(?:ing)? reason(?:s|ing)? rationale why because explanation justification notes? nb comments?"
    r" observations? analysis purpose goal (?:pre|post)conditions? effects? result outcome state status description"
    r" details? assumptions? confidence tip reminder important context"
)
# Words with which a sentence can begin, and a command cannot.
_OPENER = _any_of(
    r"i we you he she they it its this that these those there here the a an all both each every no none nothing"
    r" everything my our your their user users one two three some any other only also just again same"
    r" as since because so thus therefore hence however but although though while when where which what why how who"
    r" if unless once after before given based per according to for in on at of by from with without near like"
    r" sure certainly okay ok alright absolutely great good perfect yes well hello hi sorry hmm+ oops actually"
    r" note hope let please feel enjoy thanks thank happy remember follow below above otherwise overall already"
    r" plan answer final actions? steps? task total preference request summary explanation output response"
    r" is are can could would should will does done ready earlier previous new last assistant"
    r" have best fruit food drinks kitchenware tools toys clothes stationery electronics toiletries"
    r" adjust success import def print pass voila \w{2,}ing \w{3,}ed \w{3,}ly"
)
_FINITE_VERB = _any_of(
    r"is are was were has have had does did will would should must can could may might \w+n't \w+'(?:s|re|ll|ve)"
    r" belongs? goes go went likes prefers wants needs keeps stays ends matches fits follows shows means comes"
    r" completes? completed finished accomplished achieved satisfied now done \w{3,}ed"
)
_SEQUENCING = r"(?:first|second|third|next|then|finally|lastly|and|now|after that|afterwards?|also|please)\b[ ,]*"

_NOTE = re.compile(rf"[\W_]*+(?:\w+[ _])?{_NOTE_LABEL}(?: \d+)?[*_\"']*:[*_ ]*+\S")
_STOP = re.compile(
    r"[\W_]*+(?:action: )?(?:stop|(?:all )?done|(?:the )?end|finish(?:ed)?|terminate|complete|eos"
    r"|no (?:further|more) (?:steps|actions)"
    r"|end[ _](?:of[ _])?(?:the )?(?:plan|task|sequence)|(?:task|plan)[ _](?:is )?(?:complete|completed|done))[\W_]*+"
)
_LEADING = re.compile(rf"[\W_]*+(?:{_SEQUENCING}|(?:action|step) ?\d*[*_]*:[*_ ]*|(?!apply|fly)\w+ly (?!,))*")
_SEQUENCED = re.compile(rf"[\W_]*+{_SEQUENCING}")
_ACTION = re.compile(rf"{ACTION_VERB}(?![^\W_])")
_NOT_ACTION = re.compile(
    r"wait(?: ?[,.!\u2013\u2014-]+ ?[^\W\d]| no\b)|hold on|take care|go ahead|return (?:plan|steps|true|none|\[)"
    r"|do (?:you|not|let)|(?:start|begin|(?:\w+ ){1,2}plan)\W*$|.*。$"
)
_OPENS_SENTENCE = re.compile(rf"{_OPENER}\b")
_HAS_FINITE_VERB = re.compile(rf"(?<! the)(?<! a)(?<!soda) {_FINITE_VERB}\b")
_STATE = re.compile(r"\b(?:is|are|was|were|has|have|completes?|completed|\w+'s now)\b")
_NARRATION = re.compile(
    r"(?:(?:the )?robot|i|we|you) (?:then )?"
    r"(?!(?:is|am|are|was|ha\w+|need\w*|will|can|could|would|now|think|hope|assum\w+|kn\w+|see|holds|plan|notice\w*|\w+ed)\b)\w"
)
_ID = re.compile(r"[^\W\d_]_\d")
_DESCRIPTION = re.compile(r"\w+_\d+(?![\w.])|[a-z]+[^s\W]s ")
_STEP_SHAPE = re.compile(
    r"(?:action: .*)|(?!(?:for|and|with|now|only|just|using|handling) )[a-z]+ (?:[a-z]+ )?\w+_\d+(?: [a-z]+ \w+_\d+)?"
)
_ARTICLE = re.compile(r"\b(?:the|a|an|it|them)\b")
_LONGEST_COMMAND = 8  # in words, unless it begins with a known verb


def is_note(text: str) -> bool:
    """As in `Thought: the gripper is empty`."""
    return bool(_NOTE.match(text))


def is_stop(text: str) -> bool:
    return bool(_STOP.fullmatch(text))


def is_command(text: str) -> bool:
    """As `juggle the pear` is, and `the pear is ripe` is not."""
    words = _without_leading(text)
    if not words or is_note(text) or is_stop(text) or _NOT_ACTION.match(words):
        return False
    if _ACTION.match(words):
        return True
    main_clause = re.split(r" (?:until|so|because|when|while|that|which) | ?[(#\u2013\u2014]| - ", words)[0]
    if _OPENS_SENTENCE.match(words) or _HAS_FINITE_VERB.search(main_clause):
        return False
    is_labelled = ": " in main_clause.replace("*", "") and not mentions_id(main_clause.partition(":")[0])
    is_exclaimed = words.endswith(("!", "?")) and not mentions_id(words)
    return not is_labelled and not is_exclaimed and len(main_clause.split()) <= _LONGEST_COMMAND


def is_terse_command(text: str) -> bool:
    """One that is written as steps are, with an id and no articles."""
    return is_command_about_id(text) and not has_article(text) and len(text.split()) <= _LONGEST_COMMAND


def is_command_about_id(text: str) -> bool:
    """`pear_1 on table_1` and `uses desk_2` describe things, and are none."""
    return is_command(text) and mentions_id(text) and not _DESCRIPTION.match(_without_leading(text))


def is_shaped_like_step(text: str) -> bool:
    """As `placing pear_1 on bed_1` is, whatever its first word."""
    return bool(_STEP_SHAPE.fullmatch(text))


def is_next_command(text: str) -> bool:
    """As in `Then throw it away`."""
    return bool(_SEQUENCED.match(text)) and is_command(text)


def begins_with_action(text: str) -> bool:
    return bool(_ACTION.match(_without_leading(text))) and is_command(text)


def is_narration(text: str) -> bool:
    """As in `the robot juggles the pear`."""
    return bool(_NARRATION.match(_without_leading(text)))


def is_sentence(text: str) -> bool:
    """Whether it has a subject other than the robot, or begins as no command can."""
    return not is_command(text) and not is_narration(text) and not is_shaped_like_step(text)


def is_state(text: str) -> bool:
    """As in `the pear is now on the desk`."""
    return bool(_STATE.search(text)) and not is_command(text) and not is_narration(text)


def mentions_id(text: str) -> bool:
    return bool(_ID.search(text))


def has_article(text: str) -> bool:
    return bool(_ARTICLE.search(text))


def _without_leading(text: str) -> str:
    return _LEADING.sub("", text, count=1)
