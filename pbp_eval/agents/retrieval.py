"""Keeping only the demonstrations that bear most on the request, judged from the observation alone."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from pbp_core import Demonstration, Observation

# A job's next recording counts this much of its last, so that one job cannot crowd out the others.
DISCOUNT = 0.9  # chosen on `validation`, as was the rest of the method
CACHED_REQUESTS = 256  # an interactive game asks again at every turn

_BETWEEN_JOBS = re.compile(r"[,;()]|\band\b")
_WORD = r"[^\W\d_]+"


class Retriever(ABC):
    """A chooser of the `count` most relevant demonstrations. With no count it keeps them all, and records nothing."""

    def __init__(self, count: int | None) -> None:
        self.count = count

    @property
    @abstractmethod
    def method(self) -> Mapping[str, Any]:
        """All that decides the choice, beside the count."""

    @abstractmethod
    def relevance(self, observation: Observation) -> Any:
        """An array `[jobs, demonstrations]`, none of it negative."""

    @property
    def settings(self) -> dict[str, Any]:
        """For `run.json`."""
        return {"retrieve": self.count, "retrieval": dict(self.method)} if self.count else {}

    def choose(self, observation: Observation) -> list[int]:
        """The positions of the demonstrations to keep, oldest first. Of two that tie, the later is kept."""
        total = len(observation.demonstrations)
        if not self.count or total <= self.count:
            return list(range(total))
        return sorted(self.ranking(observation)[: self.count])

    def ranking(self, observation: Observation) -> list[int]:
        """The positions of all demonstrations, the most relevant first."""
        worth = np.zeros(len(observation.demonstrations))
        for of_job in self.relevance(observation):
            for rank, position in enumerate(_best_first(of_job)):
                worth[position] = max(worth[position], of_job[position] * DISCOUNT**rank)
        return _best_first(worth)

    def narrow(self, observation: Observation) -> Observation:
        """What to make the prompt from."""
        kept = tuple(observation.demonstrations[position] for position in self.choose(observation))
        return replace(observation, demonstrations=kept)


def _best_first(scores: Any) -> list[int]:
    """Scores are rounded, so that a machine's last digits break no tie."""
    return list(np.argsort(scores.round(9), kind="stable")[::-1].tolist())


def jobs_of(request: str) -> list[str]:
    """A request's clauses. Some may be no job, such as `please`."""
    clauses = [clause.strip() for clause in _BETWEEN_JOBS.split(request) if re.search(_WORD, clause)]
    return clauses or [request]


class WordRetriever(Retriever):
    """A retriever for text agents. It compares words, and rare ones weigh more (TF-IDF)."""

    @property
    def method(self) -> Mapping[str, Any]:
        return {"by": "words", "version": 1}

    def relevance(self, observation: Observation) -> Any:
        recordings = tuple(map(_text_of, observation.demonstrations))
        if observation.query:
            return _word_relevance(_text_of(observation.query), recordings)
        return _word_relevance(observation.instruction or "", recordings)


def _text_of(recording: Demonstration) -> str:
    return " ".join([recording.instruction or "", *(recording.actions or ())])


@lru_cache(CACHED_REQUESTS)
def _word_relevance(request: str, recordings: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    vectorizer = TfidfVectorizer(token_pattern=_WORD, stop_words="english", binary=True)
    history = vectorizer.fit_transform(recordings).toarray()
    whole, *jobs = vectorizer.transform([request, *jobs_of(request)]).toarray()
    # The whole request says what the `it` of `cut it up` is.
    matches = (np.array(jobs) + whole) @ history.T
    # A recording shares the score of those that resemble it, so a job is found in other wordings too.
    likeness = (history @ history.T) ** 2
    return matches @ likeness / likeness.sum(axis=0).clip(min=1)
