"""What the wording of a text says that it is: a command, a comment, or a change of mind."""

import re
from typing import NamedTuple

from pbp_metric.parsing.patterns import any_of
from pbp_metric.parsing.steps import HAS_VERB, VERB

# Such words are never read as a primitive. They only show that a comment describes a step.
_SYNONYMS = {
    "move": "go walk navigate head approach return proceed carry bring",
    "pick": "grab grasp take get fetch retrieve lift hold find locate",
    "place": "put set leave release store",
    "toggle": "turn switch press",
    "wash": "rinse scrub",
    "cut": "slice chop",
    "cook": "heat boil",
    "close": "shut",
}
_PRIMITIVE_OF = {word: verb for verb, words in _SYNONYMS.items() for word in words.split()}
_OTHER_VERBS = "drop wipe dry stir add remove throw push pull repeat swing apply serve feed spray"
ACTION_VERB = any_of(" ".join([VERB, *_PRIMITIVE_OF, _OTHER_VERBS]))
# A sentence with one of these may be the request, or the plan, said again.
_SUMMARY = re.compile(
    r"(?:put|tidy|store|sort|organi[sz]e|make|prepare|serve|get|bring|take|carry|carrie|leave|set|do|move|place|wash"
    r"|cook|clean|pour|fill|cut|cover|goes|holds|returns)(?:e?s)?\b"
)
_MENTAL_VERB = any_of(
    r"consider recall identify analy[sz]e determine infer understand assume think know see notice review hope"
    r" use follow avoid keep ensure make\ssure check verify confirm tell replace run execute choose need want"
    r" end finish complete handle match satisf\w+ fulfil+ respect"
    r" wait\sfor plan list give provide write be ha(?:ve)?"
)
_NOTE_LABEL = any_of(
    r"thoughts? think(?:ing)? reason(?:s|ing)? rationale why because explanation justification notes? nb comments?"
    r" observations? analysis purpose goal objective (?:pre|post)conditions? effects? result outcome state status"
    r" description details? assumptions? confidence tip reminder important context caveat"
)
_CATEGORY = any_of("fruit food drinks kitchenware tools toys clothes stationery electronics toiletries")
# Words with which a sentence can begin, and a command cannot.
_OPENER = any_of(
    r"i we you he she they it its this that these those there here the a an all both each every no none nothing"
    r" everything my our your their user users one two three some any other only also just again same"
    r" as since because so thus therefore hence however but although though while when where which what why how who"
    r" if unless once after before given based per according to for in on at of by from with without near like"
    r" sure certainly okay ok alright absolutely great good perfect yes well hello hi sorry hmm+ oops actually"
    r" note hope let please feel enjoy thanks thank happy remember follow below above otherwise overall already"
    r" plan answer final actions? steps? task total preference request summary explanation output response"
    r" is are can could would should will does done ready earlier previous new last assistant"
    rf" {_CATEGORY} have best adjust success import def print pass voila \w{{2,}}ing \w{{3,}}ed \w{{3,}}ly"
)
_FINITE_VERB = any_of(
    r"is are was were has have had does did will would should must can could may might \w+n't \w+'(?:s|re|ll|ve)"
    r" belongs? goes go went likes prefers wants needs keeps stays ends matches fits follows shows means comes"
    r" completes? completed finished accomplished achieved satisfied now done \w{3,}ed"
)
_SEQUEL = any_of(
    r"next then finally lastly after\sth(?:at|is) afterwards? also additionally at\sthe\send to\sfinish"
    r" (?:once|when)\s(?:\w+\sis\s)?(?:done|finished)"
)
_ADVERBS = rf"(?:(?:{_SEQUEL}|first|second|third|and|now|please|maybe|perhaps|or|(?!apply|fly)\w+ly(?!,))\b[ ,]*+)*+"
_SUBJECT = r"(?:(?:the )?(?:robot|agent)|i|we|you|it)"
_WILL = r"(?: will| would| should| must| needs? to| ha(?:s|ve) to| is going to|'ll|'d)"
_OBJECT = r"(?:(?:up|down|off|out|away|around|over|through) )?(?:the|a|an|it|them|all|some|everything|\w+_\d+)\b"

_LEADING = re.compile(rf"[\W_]*+(?:action ?\d*[*_]*:[*_ ]*)?{_ADVERBS}")
_NOT_COMMAND = re.compile(
    r"wait(?: ?[,.!\u2013\u2014-]+ ?[^\W\d]| no\b)|hold on|take care|go ahead|return (?:plan|steps|true|none|\[)"
    r"|do (?:you|not|let)|(?:start|begin|(?:\w+ ){1,2}plan)\W*$|.*。$"
)
_ACTION = re.compile(rf"{ACTION_VERB}(?![^\W_])")
_OPENS_SENTENCE = re.compile(rf"{_OPENER}\b")
_HAS_FINITE_VERB = re.compile(rf"(?<! the)(?<! a)(?<!soda) {_FINITE_VERB}\b")
# The robot does something, or is told to. Without `will`, what `I` do is mostly past, as in `I left it open`.
_DEED = re.compile(
    rf"(?P<subject>{_SUBJECT}(?: then| also)?{_WILL}? {_ADVERBS})?+"
    rf"(?!(?:{_MENTAL_VERB}(?:e?s)?|am|holds|(?!go){_FINITE_VERB})\b)"
    rf"(?:(?P<known>{ACTION_VERB})(?:e?s)?\b|\w+ {_OBJECT}|(?P<bare>\w+))"
)
_PASSIVE = re.compile(
    r"(?:the )?\w+ (?:is|are|gets?|will be) (?!(?:plac|turn|switch|clos|toggl|cook|wash|clean|stor|serv|pour|fill|"
    r"complet|finish|satisfi|fulfill)ed)(\w+ed|thrown|eaten|broken)\b"
)
_ANNOUNCEMENT = re.compile(rf"^(?:.*\b(?:{_SUBJECT}{_WILL}|plan is(?: to)?|steps are)|\W*+{_ADVERBS}{_SUBJECT}) ")
_THIRD_PERSON = re.compile(rf"^(\W*+{_ADVERBS}{VERB})e?s\b")
_LONGEST_COMMAND = 8  # in words, unless it begins with a known verb

ID = re.compile(r"[^\W\d_]_\d")
ARTICLE = re.compile(r"\b(?:the|a|an|it|them)\b")
NOTE = re.compile(
    rf"[\W_]*+(?:\w+[ _])?(?:{_NOTE_LABEL}(?: \d+)?|(?:request|demo\w*|recording|example) \d+(?: \([^()]*\))?)"
    r"[*_\"']*:[*_ ]*+\S"
)
STATE = re.compile(r"\b(?:is|are|was|were|has|have|completes?|completed|\w+'s now)\b")
# A sentence that speaks of the whole plan, or gives a reason, is a comment.
ABOUT_PLAN = re.compile(
    rf"\b(?:{_CATEGORY}|dishes|items|objects|each|both|steps|plan|pattern|order|result|demonstration|request|scene"
    r"|prefer\w+|because|since|if|so that)\b"
)
SEQUEL = re.compile(rf"[\W_]*+(?:and |{_SUBJECT}{_WILL}? )?{_SEQUEL}\b")
STOP = re.compile(
    r"[\W_]*+(?:action: )?(?:stop|(?:all )?done|(?:the )?end|finish(?:ed)?|terminate|complete|eos"
    r"|no (?:further|more) (?:steps|actions)"
    r"|end[ _](?:of[ _])?(?:the )?(?:plan|task|sequence)|(?:task|plan)[ _](?:is )?(?:complete|completed|done))[\W_]*+$"
)
# What came before is wrong, whether or not anything replaces it.
RETRACTION = re.compile(
    r"\b(?<!if )(?:(?:that|this|it|(?:that|this|my|the above) (?:plan|answer)|the above)(?:'s| is| was) "
    r"(?:wrong|incorrect|not (?:right|correct)|a mistake)|(?:that|this) (?:isn't|can't be) (?:right|correct)"
    r"|i (?:was (?:wrong|mistaken)|made (?:a mistake|an error)|take (?:that|it) back|misread|retract|withdraw)"
    r"|(?:scratch|ignore|disregard|forget) (?:that|this|the above|(?:my|the) (?:previous|first|last) (?:plan|answer))"
    r"|my (?:mistake|bad)|never ?mind|just kidding|(?:actually|wait),? no(?= ?[.,!]|$)|no,? wait|correction(?=:))\b"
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


class Deed(NamedTuple):
    """A physical action that a sentence orders (`throw it away`) or tells of (`the robot throws it away`)."""

    primitive: str  # the first word of the primitive that it is like, if there is one
    is_told: bool
    may_be_summary: bool  # it is worded as a request is: `put the fruit away`

    @property
    def is_foreign(self) -> bool:
        """Whether no plan of primitives could be described by it."""
        return not self.primitive and not self.may_be_summary


def revises(text: str) -> bool:
    """Tells whether the model takes back what it has said."""
    return bool(SECOND_THOUGHT.search(text) or RETRACTION.search(text))


def is_command(text: str) -> bool:
    """Tells `juggle the pear` from `the pear is ripe`. A short text with no sign of being a comment is a command."""
    words = _from_verb(text)
    if not words or NOTE.match(text) or STOP.match(text) or _NOT_COMMAND.match(words):
        return False
    if _ACTION.match(words):
        return True
    main_clause = re.split(r" (?:until|so|because|when|while|that|which) | ?[(#\u2013\u2014]| - ", words)[0]
    if _OPENS_SENTENCE.match(words) or _HAS_FINITE_VERB.search(main_clause):
        return False
    is_labelled = ": " in main_clause.replace("*", "") and not ID.search(main_clause.partition(":")[0])
    is_exclaimed = words.endswith(("!", "?")) and not ID.search(words)
    return not is_labelled and not is_exclaimed and len(main_clause.split()) <= _LONGEST_COMMAND


def is_terse_command(text: str) -> bool:
    """Tells whether a command is written as steps are, with an id and no articles. `uses desk_2` is no command."""
    is_terse = ID.search(text) and not ARTICLE.search(text) and len(text.split()) <= _LONGEST_COMMAND
    return bool(is_terse) and is_command(text) and not re.match(r"\w+_\d+(?![\w.])|[a-z]+[^s\W]s ", _from_verb(text))


def deed_in(text: str) -> Deed | None:
    """Returns `None` for advice, such as `keep the order`, for a title, such as `pear storage`, and for a comment."""
    words = _from_verb(text)
    if SEQUEL.match(text) and _PASSIVE.match(words):
        return Deed("", is_told=True, may_be_summary=False)
    found = _DEED.match(words)
    if not found or not (found["subject"] or (not found["bare"] and is_command(text))):
        return None
    is_past = found["subject"] in ("i ", "it ") and text.endswith(".") and not SEQUEL.match(text)
    if is_past or (found["bare"] and text.endswith(".")):
        return None
    verb = found["known"] or ""
    primitive = verb if re.fullmatch(VERB, verb) else _PRIMITIVE_OF.get(verb, "")
    return Deed(primitive, bool(found["subject"]), bool(_SUMMARY.match(words, len(found["subject"] or ""))))


def as_command(text: str) -> str:
    """Returns `open box_1` for `the robot opens box_1` and for `so i will open box_1`."""
    return _THIRD_PERSON.sub(r"\1", _ANNOUNCEMENT.sub("", text)) if HAS_VERB.search(text) else text


def _from_verb(text: str) -> str:
    return _LEADING.sub("", text, count=1)
