"""The agent that prompts a model."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from pydantic import PositiveInt

from pbp_core import Demonstration, Modality, Observation, Sampling, Stage, Turn
from pbp_core.support.errors import UserError
from pbp_core.support.media import DEFAULT_COUNT, EVEN
from pbp_eval.agents.retrieval import Retriever, WordRetriever
from pbp_eval.models.base import Message, Model, ModelOptions, Reply
from pbp_eval.models.loading import get_model
from pbp_eval.protocol import prompts


class PromptAgent:
    """An agent that prompts a model, in every setting and protocol. Override `messages` to change what it is told.

    Args:
        model: A name that `get_model` takes, or a `Model`.
        modality: `text` or `video`. By default it is the class's own.
        prompt: As for `pbp_eval.messages`. By default `paper`, but `turns` for legal plans from text.
        legal: Holds a plan, or a turn's reply, to legal steps.
        restrict: Holds a label to the level's labels.
        retrieve: Keeps only this many demonstrations, those that bear most on the request.
        retriever: The CLIP or SigLIP that retrieves videos.
        frames: How many frames of each video it is shown.
        sampling: How those are chosen: `even` or `key`.
        **options: Those of `get_model`.

    Example:
        `pbp_eval.run(PromptAgent("openai:my-model", prompt="reasoned"), config="option", setting="end-to-end")`
    """

    modality: Modality = "text"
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
        retriever: str | None = None,
        frames: PositiveInt = DEFAULT_COUNT,
        sampling: Sampling = EVEN,
        **options: Unpack[ModelOptions],
    ) -> None:
        self.modality = modality or self.modality
        # `turns` was chosen on `validation`: see docs/results.md.
        self.prompt = prompt or ("turns" if legal and self.modality == "text" else "paper")
        self.legal, self.restrict, self.frames, self.sampling = legal, restrict, frames, sampling
        self._prompt_settings = prompts.prompt_settings(self.prompt)
        if self.modality == "text" and (retriever or (frames, sampling) != (DEFAULT_COUNT, EVEN)):
            raise UserError("frames, sampling and retriever are for a video agent. Run `vlm`, or leave them out.")
        if retriever and not retrieve:
            raise UserError("--set retriever names the model that retrieves. Say how many with --set retrieve=K.")
        if options and not isinstance(model, str | os.PathLike):
            raise UserError(f"{', '.join(options)} cannot be set on a model that is already made. Pass it there.")
        self.model = model if isinstance(model, Model) else self.model_class(model, **options)
        self._retriever: Retriever = WordRetriever(retrieve)
        if retrieve and self.modality == "video":
            from pbp_eval.agents.frame_search import FrameRetriever

            self._retriever = FrameRetriever(retrieve, retriever, sampling)
        if not hasattr(self, "concurrency"):
            self.concurrency = self.model.concurrency

    @property
    def pbp_settings(self) -> Mapping[str, Any]:
        """All that decides its answers, as a run records it."""
        video = {"frames": self.frames, "sampling": self.sampling} if self.modality == "video" else {}
        constraints = {"legal": self.legal, "restrict": self.restrict}
        return {**self.model.settings, **self._prompt_settings, **constraints, **video, **self._retriever.settings}

    def pbp_require(self, stages: Sequence[Stage]) -> None:
        """Refuses a run whose last stage it cannot do, before the first is paid for."""
        if self.legal and Stage.PLAN in stages:
            self.model.require_legal_plans()

    def messages(self, observation: Observation) -> list[Message]:
        """Returns the chat that the model is sent. In an interactive run, `observation.turn` is the turn in hand."""
        observation = self.narrow(observation)
        if self.modality == "text":
            return prompts.messages(observation, self.prompt)
        videos = len(observation.demonstrations) + bool(observation.query)
        self.model.require_room_for(self.frames_each(videos) * videos)
        return prompts.messages(observation, self.prompt, show=lambda video: self.show(video, videos))

    def narrow(self, observation: Observation) -> Observation:
        """Returns the observation with only the demonstrations that `retrieve` keeps."""
        return self._retriever.narrow(observation)

    def frames_each(self, videos: int) -> int:
        """Returns how many frames each video gets in a prompt with so many videos."""
        return self.frames

    def show(self, video: Demonstration, videos: int) -> Any:
        """Returns the pictures, and any texts, that stand for one of a prompt's videos."""
        return video.frames(self.frames_each(videos), sampling=self.sampling)

    def predict_preference(self, observation: Observation) -> Reply:
        return self._ask(observation, choices=observation.choices if self.restrict else None)

    def plan(self, observation: Observation) -> Reply:
        return self._ask(observation, simulator=observation.simulator() if self.legal else None)

    def act(self, observation: Observation, turn: Turn) -> Reply:
        return self._ask(replace(observation, stage=Stage.ACT, turn=turn), choices=turn.legal if self.legal else None)

    def _ask(self, observation: Observation, **constraint: Any) -> Reply:
        tokens = prompts.answer_tokens(observation, self.prompt)
        tag = "answer" if self.prompt == "reasoned" else None
        one_line = observation.stage != Stage.PLAN and not tag
        chat = self.messages(observation)
        return self.model.generate(chat, max_tokens=tokens, one_line=one_line, answer_tag=tag, **constraint)
