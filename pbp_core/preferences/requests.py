"""Requests in words, and back."""

import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.chores import chore_subjects
from pbp_core.preferences.topics import Topic
from pbp_core.world.steps import spoken
from pbp_core.world.things import World

_PLACE = re.compile(r"\b(?:on|in) \w+_\d+\b")
_ANY_PLACE = "{place}"


class Request(NamedTuple):
    """What an instruction asks for.

    `place`, such as `on chair_2`, is the destination that it states: a distractor's, or the rearranged things'.
    """

    topic: Topic
    place: str = ""


def word_request(catalogue: Catalogue, request: Request, world: World, rng: Random) -> str:
    topic, place = request
    if topic.chores:
        phrases = []
        for name, chore in topic.chores.items():
            subjects = chore_subjects(name, chore, world)
            phrases.append(rng.choice(chore.requests).format(_noun(subjects[0].kind, len(subjects)), place=place))
        rng.shuffle(phrases)
        return rng.choice(catalogue.chore_frames).format("; ".join(phrases))
    kind = next((thing.kind for thing in world.of_kind(*topic.subjects)), "")
    text = rng.choice(catalogue.frames).format(rng.choice(topic.requests).format(spoken(kind)))
    if place:
        text += " " + rng.choice(catalogue.errands).format(world.with_trait("odd")[0].id, place=place)
    return text[0].upper() + text[1:]


def read_request(catalogue: Catalogue, instruction: str) -> Request | None:
    """The request that `word_request` gave this text for."""
    pattern, meanings = _phrases(catalogue)
    place = _PLACE.search(instruction)
    meant = [meanings[phrase] for phrase in pattern.findall(_PLACE.sub(_ANY_PLACE, instruction.lower()))]
    for topic in catalogue.all_topics.values():
        if sorted(meant) == (sorted(topic.chores) or [topic.name]):
            return Request(topic, place[0] if place else "")
    return None


def _noun(kind: str, count: int) -> str:
    if count == 1:
        return spoken(kind)
    return spoken(kind) + ("es" if kind.endswith(("s", "ch", "sh", "x", "to")) else "s")


@lru_cache(maxsize=4)
def _phrases(catalogue: Catalogue) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern that finds any request's phrase, and the topic or chore that each phrase asks for."""
    meanings = {phrase.lower(): meaning for phrase, meaning in _every_phrase(catalogue)}
    longest_first = sorted(meanings, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"), meanings


def _every_phrase(catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    for topic in catalogue.all_topics.values():
        for request in topic.requests:
            for kind in topic.subjects or [""]:
                yield request.format(spoken(kind)), topic.name
    for name, chore in catalogue.chores.items():
        for request in chore.requests:
            for kind in chore.subjects:
                for count in chore.counts:
                    yield request.format(_noun(kind, count), place=_ANY_PLACE), name
