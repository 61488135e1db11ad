"""The agent that prompts a model."""

import os
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Unpack, get_args

from pydantic import PositiveInt

from pbp_core import Demonstration, Modality, Observation, Sampling, Stage, Turn
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import DEFAULT_COUNT, EVEN, SIZE, require_size
from pbp_eval.agents.memory import DEFAULT_TOKENS, Memory, Notes, relevant_events, text_tokens
from pbp_eval.agents.retrieval import Retriever, WordRetriever
from pbp_eval.models.base import CallLog, Incident, Message, Model, ModelOptions, Reply, Request
from pbp_eval.models.context_length import LEAST_REPLY_TOKENS, PromptTooLongError
from pbp_eval.models.loading import get_model
from pbp_eval.protocol import prompts
from pbp_eval.protocol.blank_links import blanked

Overflow = Literal["stop", "retrieve"]
SPARED_TOKENS = 384  # by a prompt that had to be shortened: enough for a plan of several jobs


class PromptAgent:
    """An agent that prompts a model, in every setting and protocol. Override `messages` to change what it is told.

    It is what `pbp run llm` and `pbp run vlm` run, and its arguments are their `--set` options. A prompt is never cut:
    one that leaves less than 256 tokens for a plan stops the run.

    Args:
        model: A name that `get_model` takes, or a `Model`.
        modality: `text` or `video`. By default it is the class's own.
        prompt: As for `pbp_eval.messages`. By default it is `paper`, but `turns` for legal plans from text.
        legal: Holds a plan, or a turn's reply, to legal steps.
        restrict: Holds a label to the level's labels.
        retrieve: Keeps only this many demonstrations, or past requests of a stay, oldest first. The request is split
            into its jobs, and each job gets a share of those that are most like it. A text agent compares it with each
            recording's request and steps by TF-IDF, and a video agent with four frames of each.
        overflow: What happens to a prompt that a local model cannot hold: `stop` the run, or `retrieve` as many
            demonstrations as leave 384 tokens for the reply. The run counts those rows as `prompts_shortened`, and each
            row's `usage` has its `recordings_left_out`. By default it is the class's own.
        retriever: The CLIP or SigLIP that retrieves videos, by default `google/siglip2-base-patch16-224`. It needs the
            `models` extra.
        frames: How many frames of each video it is shown.
        sampling: How those are chosen: `even` or `key`.
        size: Their pixels a side.
        memory: What it knows of the past: `full` has all, `retrieve` what bears most on the request, and `notes` a page
            that the model rewrites after each request. Outside a stay, `notes` makes a call for each recording.
        memory_tokens: How much the memory may hold: by default 2,048 for `retrieve`, without frames, and 512 for
            `notes`.
        **options: Those of `get_model`.

    Example:
        `pbp_eval.run(PromptAgent("openai:my-model", prompt="reasoned"), config="option", setting="end-to-end")`
    """

    modality: Modality = "text"
    overflow: Overflow = "stop"
    model_class: Callable[..., Model] = staticmethod(get_model)  # what makes a model of a name and options

    def __init__(
        self,
        model: str | Model,
        *,
        modality: Modality | None = None,
        prompt: str | None = None,
        legal: bool = False,
        restrict: bool = False,
        retrieve: PositiveInt | None = None,
        overflow: Overflow | None = None,
        retriever: str | None = None,
        frames: PositiveInt = DEFAULT_COUNT,
        sampling: Sampling = EVEN,
        size: PositiveInt = SIZE,
        memory: Memory = "full",
        memory_tokens: PositiveInt | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        self.modality, self.overflow = modality or self.modality, overflow or self.overflow
        self.prompt = prompt or ("turns" if legal and self.modality == "text" else "paper")
        self.legal, self.restrict, self.frames, self.sampling = legal, restrict, frames, sampling
        self._prompt_settings = prompts.prompt_settings(self.prompt)
        if self.modality == "text" and (retriever or (frames, sampling, size) != (DEFAULT_COUNT, EVEN, SIZE)):
            raise UserError("frames, sampling, size and retriever are for a video agent. Run `vlm`, or leave them out.")
        require_size(size)
        self._frame_size = size
        if retriever and not retrieve and self.overflow == "stop":
            raise UserError("--set retriever names the model that retrieves. Say how many with --set retrieve=K.")
        require_choice("memory", memory, get_args(Memory))
        if memory_tokens is not None and (memory == "full" or memory_tokens < 1):
            raise UserError("memory_tokens is a number from 1, for memory=retrieve or memory=notes. Leave it out.")
        has_own_memory = hasattr(self, "observe")
        if has_own_memory and memory != "full":
            raise UserError(f"{type(self).__name__} has its own `observe`, which is its memory. Leave out memory.")
        if options and not isinstance(model, str | os.PathLike):
            raise UserError(f"{', '.join(options)} cannot be set on a model that is already made. Pass it there.")
        self.model = model if isinstance(model, Model) else self.model_class(model, **options)
        self._retriever_name = retriever
        self._retriever = self._new_retriever(retrieve) if retrieve else WordRetriever(None)
        if not hasattr(self, "concurrency"):
            # A subclass's memory may lie outside the object, where the copies that run side by side would share it.
            self.concurrency = self.model.options.get("concurrency", 1) if has_own_memory else self.model.concurrency
        for name, value in {"memory": memory, "memory_tokens": memory_tokens}.items():
            if not hasattr(self, name):  # these are only for a run's record, since a subclass may have its own
                setattr(self, name, value)
        self._memory_kind, self._memory_tokens = memory, memory_tokens or DEFAULT_TOKENS.get(memory, 0)
        self._notes_memory = Notes(self.model, self._memory_tokens, self.show) if memory == "notes" else None
        if self._notes_memory:
            self.reset, self.observe = self._notes_memory.reset, self._notes_memory.observe

    @property
    def pbp_settings(self) -> Mapping[str, Any]:
        """All that decides its answers, as a run records it."""
        video = {"frames": self.frames, "sampling": self.sampling} if self.modality == "video" else {}
        if self._frame_size != SIZE:
            video["size"] = self._frame_size
        constraints = {"legal": self.legal, "restrict": self.restrict}
        settings = {**self.model.settings, **self._prompt_settings, **constraints, **video, **self._retriever.settings}
        settings["prompt"] = str(self.prompt)  # which a subclass may have set since
        if self._memory_kind != "full":
            settings |= {"memory": self._memory_kind, "memory_tokens": self._memory_tokens}
            settings |= self._notes_memory.settings if self._notes_memory else {}
        if self._shortens:
            settings |= {"overflow": self.overflow} | (
                {"retriever": self._retriever_name} if self._retriever_name else {}
            )
        return settings

    def _new_retriever(self, count: int | None) -> Retriever:
        if self.modality == "text":
            return WordRetriever(count)
        from pbp_eval.agents.frame_search import FrameRetriever

        return FrameRetriever(count, self._retriever_name, self.sampling)

    @property
    def _shortens(self) -> bool:
        return self.overflow == "retrieve" and self.model.context is not None

    @cached_property
    def _ranker(self) -> Retriever:
        """It is made only once a prompt overflows, since that of a video agent is a model too."""
        return self._retriever if self._retriever.count else self._new_retriever(None)

    def pbp_require(self, stages: Sequence[Stage]) -> None:
        """Refuses a run whose last stage it cannot do, before the first is paid for."""
        if self.legal and Stage.PLAN in stages:
            self.model.require_legal_plans()

    def messages(self, observation: Observation) -> list[Message]:
        """Returns the chat that the model is sent. In an interactive run, `observation.turn` is the turn in hand."""
        observation = self.narrow(observation)
        if self.modality == "text":
            return prompts.messages(observation, self.prompt)
        videos = len(observation.recordings)
        self.model.require_room_for(self.frames_each(videos) * videos)
        return prompts.messages(observation, self.prompt, show=lambda video: self.show(video, videos))

    def narrow(self, observation: Observation) -> Observation:
        """Returns the observation with only what `retrieve` and the memory keep of the past."""
        if self._notes_memory:
            return replace(observation, demonstrations=(), events=(), notes=self._notes_memory.page)
        observation, count = self._retriever.narrow(observation), self._retriever.count
        if self._memory_kind == "retrieve":
            return relevant_events(observation, count, lambda it: text_tokens(self.model, it) <= self._memory_tokens)
        return relevant_events(observation, count, lambda it: True) if count and observation.events else observation

    def frames_each(self, videos: int) -> int:
        """Returns how many frames each video gets in a prompt with so many videos."""
        return self.frames

    def show(self, video: Demonstration, videos: int) -> Any:
        """Returns the pictures, and any texts, that stand for one of a prompt's videos."""
        return video.frames(self.frames_each(videos), size=self._frame_size, sampling=self.sampling)

    def predict_preference(self, observation: Observation) -> Reply:
        return self._ask(observation, choices=observation.choices if self.restrict else None)

    def plan(self, observation: Observation) -> Reply:
        if self.legal:  # its decoder writes only steps, so it is offered no question
            return self._ask(replace(observation, questions_left=0), simulator=observation.simulator())
        return self._ask(observation)

    def act(self, observation: Observation, turn: Turn) -> Reply:
        return self._ask(replace(observation, stage=Stage.ACT, turn=turn), choices=turn.legal if self.legal else None)

    def _ask(self, observation: Observation, **constraint: Any) -> Reply:
        if prompts.prompt_settings(name := self._prompt_settings["prompt"]) != self._prompt_settings:
            raise UserError(f"The prompt {name} has changed since the agent was made. Undo that, or start anew.")
        tokens = prompts.answer_tokens(observation, self.prompt)
        tag = "answer" if self.prompt == "reasoned" else None
        one_line = observation.stage != Stage.PLAN and not tag
        chat = self.messages(self._fitted(observation, tokens) if self._shortens else observation)
        return self.model.generate(chat, max_tokens=tokens, one_line=one_line, answer_tag=tag, **constraint)

    def _fitted(self, observation: Observation, reply_tokens: int) -> Observation:
        """Returns the observation itself if its prompt fits, and else with as many relevant demonstrations as do."""
        wanted, narrowed = self.model.reply_tokens(reply_tokens), self.narrow(observation)
        shown = narrowed.demonstrations
        if len(shown or narrowed.events) < 2 or self._room_after(narrowed) >= min(wanted, LEAST_REPLY_TOKENS):
            return observation
        if narrowed.events:
            return self._with_events_that_fit(narrowed, min(wanted, SPARED_TOKENS))
        ranking = self._ranker.ranking(narrowed)

        def with_best(count: int) -> Observation:
            return replace(narrowed, demonstrations=tuple(shown[position] for position in sorted(ranking[:count])))

        def overflows(count: int) -> bool:
            return self._room_after(with_best(count)) < min(wanted, SPARED_TOKENS)

        count = 1 + bisect_left(range(2, len(shown)), True, key=overflows)
        if log := CallLog.current():
            log.usage.update({Incident.SHORTENED: 1, "recordings_left_out": len(shown) - count})
        return with_best(count)

    def _with_events_that_fit(self, observation: Observation, room: int) -> Observation:
        kept = relevant_events(
            observation, None, lambda events: self._room_after(replace(observation, events=tuple(events))) >= room
        )
        if log := CallLog.current():
            log.usage.update({Incident.SHORTENED: 1, "events_left_out": len(observation.events) - len(kept.events)})
        return kept

    def _room_after(self, observation: Observation) -> int:
        """Returns how many tokens its prompt leaves for a reply. No frame is drawn."""
        try:
            request = Request(self.messages(blanked(observation)))
        except PromptTooLongError:
            return 0
        return (self.model.context or 0) - self.model.count_tokens(request)
