"""A request for one or more topics, in words, and back."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from random import Random

from pbp_core.preferences.topics import Topic
from pbp_core.tracks.household.catalogue import Chain, household_catalogue
from pbp_core.world.steps import spoken
from pbp_core.world.things import World


def chain_among(topics: Sequence[Topic]) -> Chain | None:
    """The chain that a request's topics form, if they are all about one object."""
    chains = {household_catalogue().chain_of(topic) for topic in topics}
    return chains.pop() if len(topics) > 1 and len(chains) == 1 else None


def word_request(topics: Sequence[Topic], world: World, rng: Random, for_test: bool = False) -> str:
    """Only a request `for_test` may have the wordings that are kept from `train`."""
    household = household_catalogue()
    if chain := chain_among(topics):
        first, *later = topics
        is_choice = first.name == chain.topics[0]
        phrases = [rng.choice(chain.openings) if is_choice else _phrase(first, world, rng, for_test)]
        phrases += [rng.choice(household.follow_ups[topic.family]) for topic in later]
    else:
        phrases = [_phrase(topic, world, rng, for_test) for topic in topics]
    *others, last = phrases
    frames = household.catalogue.frames + (household.unseen_frames if for_test else ())
    text = rng.choice(frames).format(f"{', '.join(others)} and {last}" if others else last)
    return text[0].upper() + text[1:]


def _phrase(topic: Topic, world: World, rng: Random, for_test: bool) -> str:
    household = household_catalogue()
    if topic.chores:
        chores = [rng.choice(chore.requests) for chore in topic.chores.values()]
        rng.shuffle(chores)
        return rng.choice(household.chore_lists).format(", ".join(chores))
    wordings = [*topic.requests, household.habits[topic.name].unseen] if for_test else topic.requests
    kind = next((thing.kind for thing in world.of_kind(*topic.subjects)), "")
    return rng.choice(wordings).format(spoken(kind))


def jobs_asked(instruction: str) -> list[str]:
    """Returns the request's own words for each of its separate jobs, in lower case."""
    return _phrases()[0].findall(instruction.lower())


@lru_cache(maxsize=1 << 14)
def topics_asked(instruction: str) -> tuple[Topic, ...]:
    """The topics that `word_request` gave this text for, in its order."""
    household = household_catalogue()
    _, meanings = _phrases()
    meant = [meanings[phrase] for phrase in jobs_asked(instruction)]
    chores = sorted(name for name in meant if name in household.chores)
    topics: list[Topic] = []
    for before, name in pairwise(["", *meant]):
        if name in household.topics:
            topics.append(household.topics[name])
        elif name in household.follow_ups and topics and (chain := household.chain_of(topics[0])):
            topics += [household.topics[link] for link in chain.topics if household.topics[link].family == name]
        elif before not in chores:
            topics += [topic for topic in household.topics.values() if chores and sorted(topic.chores) == chores]
    return tuple(topics)


@cache
def _phrases() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern that finds any phrase, and the topic, chore or family of follow-ups that each asks for."""
    meanings = {phrase.lower(): meaning for phrase, meaning in _every_phrase()}
    longest_first = sorted(meanings, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b"), meanings


def _every_phrase() -> Iterator[tuple[str, str]]:
    household = household_catalogue()
    for name, topic in household.topics.items():
        for wording in filter(None, (*topic.requests, household.habits[name].unseen)):
            yield from ((wording.format(spoken(kind)), name) for kind in topic.subjects or [""])
    for chain in household.chains:
        yield from ((opening, chain.topics[0]) for opening in chain.openings)
    for family, follow_ups in household.follow_ups.items():
        yield from ((follow_up, family) for follow_up in follow_ups)
    for name, chore in household.chores.items():
        yield from ((wording, name) for wording in chore.requests)
