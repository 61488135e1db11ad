"""The memories of `PromptAgent` that hold less than everything: retrieved events, and notes."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pbp_core import Demonstration, Feedback, Observation
from pbp_core.observation import Event
from pbp_core.support.errors import UserError
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.models.base import Model, Request
from pbp_eval.protocol import prompts
from pbp_metric.parsing.replies import without_reasoning

Memory = Literal["full", "retrieve", "notes"]
DEFAULT_TOKENS = {"retrieve": 2048, "notes": 512}
WORDS_PER_TOKEN = 0.6
NOTES_PROMPT = """\
You are a robot in a home, and keep one page of notes on how your user likes each job done. They are all that you will \
remember when a request comes. A habit may depend on the occasion, may change, and may be shared by similar jobs.

Your notes so far:
{page}

This has just happened:
{events}

Rewrite your notes in at most {words} words, keeping all that is still of use. Reply with them, and nothing else."""


def relevant_events(
    observation: Observation, count: int | None, fits: Callable[[Sequence[Event]], bool]
) -> Observation:
    """Returns the observation with at most `count` past requests, those that bear most on this one and that fit.

    A past request is a feedback with the recordings that follow it, or a demonstration that stands alone. They are
    compared by their words.
    """
    past: list[list[Event]] = [[demonstration] for demonstration in observation.demonstrations]
    for event in observation.events:
        if isinstance(event, Feedback) or not past:
            past.append([])
        past[-1].append(event)
    if not past:
        return observation
    if any(first.actions is None for first, *_ in past):
        raise UserError("memory=retrieve compares words, and these videos have none. Use --set retrieve=K instead.")
    requests = tuple(Demonstration(first.instruction, first.actions, None) for first, *_ in past)
    ranking = WordRetriever(None).ranking(replace(observation, demonstrations=requests))[:count]

    def best(number: int) -> tuple[Any, ...]:
        return tuple(event for position in sorted(ranking[:number]) for event in past[position])

    kept = best(bisect_left(range(1, len(ranking) + 1), True, key=lambda number: not fits(best(number))))
    return replace(observation, events=kept) if observation.events else replace(observation, demonstrations=kept)


def tokens_in(model: Model, text: str) -> int:
    """Returns the length of a text, without what a chat adds to it."""
    with_text, without = (model.count_tokens(Request([{"role": "user", "content": it}])) for it in (text, ""))
    return with_text - without


def text_tokens(model: Model, events: Sequence[Event]) -> int:
    """Returns how many tokens the events take in a prompt. Pictures are not counted."""
    return tokens_in(model, prompts.told(events, lambda recording: ", ".join(recording.actions or ())))


@dataclass
class Notes:
    """A page of at most `tokens`, which the model rewrites after each request.

    Attributes:
        show_video: Gives the pictures that stand for a video, in a prompt with so many videos.
    """

    model: Model
    tokens: int
    show_video: Callable[[Demonstration, int], Any]
    page: str = ""
    _unread: list[Event] = field(default_factory=list)

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"notes_prompt": prompts.hash_of(NOTES_PROMPT)}

    def reset(self) -> None:
        self.page, self._unread = "", []

    def observe(self, event: Event) -> None:
        """A request is over once each recording that its feedback announces has come."""
        self._unread.append(event)
        first = self._unread[0]
        if isinstance(first, Feedback) and len(self._unread) <= len(first.shown):
            return
        events, self._unread = self._unread, []
        videos = sum(isinstance(it, Demonstration) for it in events)

        def write(as_text: Callable[[Any], str]) -> str:
            def show(recording: Demonstration) -> str:
                steps = recording.actions
                return as_text(self.show_video(recording, videos)) if steps is None else ", ".join(steps)

            words = round(self.tokens * WORDS_PER_TOKEN)
            return NOTES_PROMPT.format(page=self.page or "None yet.", events=prompts.told(events, show), words=words)

        reply = self.model.generate(prompts.chat_of(write), max_tokens=self.tokens)
        # A reply that never got past its reasoning wipes nothing.
        self.page = self._cut(without_reasoning(reply.text or "")) or self.page

    def _cut(self, page: str) -> str:
        """A model that thinks is given more room than it was asked to use."""
        lengths = range(1, len(page) + 1)
        return page[: bisect_left(lengths, True, key=lambda length: tokens_in(self.model, page[:length]) > self.tokens)]
