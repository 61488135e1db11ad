"""What the words after a step do to it. A reason changes nothing, but a qualifier is never trimmed away."""

import re

from pbp_core.world.steps import FORMS, Step
from pbp_metric.parsing.steps import Token, has_id, read_step, unreadable

# These change or unsay a step, whatever its verb.
_HEDGE = re.compile(
    r"(?:or|maybe|perhaps|possibly|alternatively|optional(?:ly)?|unless|otherwise|skip|no wait|wrong|twice|thrice"
    r"|x ?\d|\d+ ?(?:x|times)|repeat|(?:only )?if (?:the )?(?:user|you|they|preferred|desired))\b"
    r"|(?:no|not really|do not do this|gently|slowly|quickly|carefully)$|(?:actually|i mean|instead) \w+_\d"
)
_AMOUNT = (
    r"quarter|half\w*|full|third|brim|little|bit|splash|part(?:ly|ially|way)|percent|\d+ ?ml|to the top|^\d+( \d)?$"
)
# The words that could be meant as each verb's qualifier, whether or not the grammar has them.
_QUALIFYING = {
    verb: re.compile(rf"\b(?:{words})\b")
    for verb, words in {
        "place": r"^at(?! th[ia])|^(?:upside down|next to|under|beside|behind)"
        r"|top(?! of)|middle|bottom|cent(?:re|er)|edge|corner|upper\w*"
        r"|lowe(?:r|st)|highest|(?:left|right)(?:$| side)|(?:the|at) (?:back|front)",
        "fill": rf"{_AMOUNT}|^until|^to (?:the|a|about|\w+$)",
        "pour": rf"{_AMOUNT}|^until|^to (?:the|a|about|\w+$)",
        "cut": r"^into|halves|half|quarters|slices|cubes|pieces|diced|thin\w*",
        "cook": r"^until|^till|^for \d+|warm|rare|medium|well done|runny|firm|light(?:ly)?|golden|dark|burnt|crispy",
        "wash": r"^(?:very )?\w+ly|quick(?:ly)?|careful(?:ly)?|gently|thoroughly|^with",
    }.items()
}
_NO_QUALIFIER = re.compile(
    r"\b(?:preference|preferred|step|done|again|chore|task|first|second|last|as|course|\w+_\d+)\b"
)
_LONGEST_QUALIFIER = 2  # in words, where none of them is known


def with_qualifier(step: Token, text: str) -> Token | None:
    """Returns `step` as `text` completes it, unreadable if in unknown words, or `None` if `text` is no qualifier."""
    if not isinstance(step, Step):
        return None
    words = unreadable(text)
    if completed := _completed(step, words):
        return completed
    if words == step.qualifier:
        return step
    if _HEDGE.match(words) or _qualifies(step, words):
        return unreadable(f"{step} {words}")
    return None


def with_remark(step: Token, text: str) -> Token:
    """Reads text in brackets or after a dash, where a word or two is a qualifier: `cook egg_1 (soft)`."""
    qualified = with_qualifier(step, text)
    if qualified or not isinstance(step, Step):
        return qualified or step
    words = unreadable(text)
    is_brief = len(words.split()) <= _LONGEST_QUALIFIER and not _NO_QUALIFIER.search(words)
    is_open = step.verb in _QUALIFYING and step.verb != "place" and not step.qualifier
    return unreadable(f"{step} {words}") if is_brief and is_open else step


def _completed(step: Step, words: str) -> Step | None:
    ending = re.sub(r"^(?:amount|spot|level|position|pieces|doneness|manner) ", "", words)
    for text in (f"{step} {ending}", f"{step} {FORMS[step.verb].lead}{ending}"):
        longer = read_step(text)
        if not isinstance(longer, Step) or longer == step or longer.target != step.target:
            continue
        # `with care` names no second thing.
        names_a_thing = has_id([Step(longer.verb, longer.other)]) or not has_id([step]) or longer.other == "water"
        if longer.other == step.other or (not step.other and names_a_thing):
            return longer
    return None


def _qualifies(step: Step, words: str) -> bool:
    found = _QUALIFYING[step.verb].search(words) if step.verb in _QUALIFYING else None
    if not found or not step.qualifier:
        return bool(found)
    # The step has its qualifier, so a sentence may explain it. A bare second one contradicts or extends it.
    rivals = set(FORMS[step.verb].qualifiers) - {step.qualifier}
    is_bare = len(words.split()) <= _LONGEST_QUALIFIER and not words.startswith("not ")
    return is_bare and step.qualifier not in words and any(rival in words for rival in rivals)
