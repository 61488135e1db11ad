"""What every model takes and gives, and the log that charges its calls to the row in hand."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from numbers import Real
from typing import Annotated, Any, Literal, TypedDict, Unpack, get_type_hints

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from pbp_core.support.errors import UserError, require_choice

Message = dict[str, Any]
Dtype = Literal["float32", "bfloat16", "float16"]

LABEL_TOKENS = 48  # for a label, or for one step
PLAN_TOKENS = 1024
REASONING_TOKENS = 16_384  # for any reply of a model that thinks first
CHARACTERS_PER_TOKEN = 3.5  # for estimates
IMAGE_TOKENS = 255  # for estimates: what OpenAI's GPT-4 models charge for an image of up to 512 pixels
DRAWS_PER_REPEAT = 1000
TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")
STAND_IN = "(no reply: a dry run)"  # begins what a model says in a dry run
# Set after Ctrl-C, so that the threads which are still answering rows give up.
INTERRUPTED = threading.Event()


class SpeedOnly:
    """Marks an option that changes no answer, so that a run may resume with another: `Annotated[int, SpeedOnly]`."""


class ModelOptions(TypedDict, total=False):
    """The options of `get_model`."""

    temperature: NonNegativeFloat
    top_p: Annotated[float, Field(gt=0, le=1)]
    seed: NonNegativeInt
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
    reply_tokens: PositiveInt
    dtype: Dtype
    batch_size: Annotated[PositiveInt, SpeedOnly]
    concurrency: Annotated[PositiveInt, SpeedOnly]
    retries: Annotated[NonNegativeInt, SpeedOnly]


def checked_option(name: str, annotation: Any, value: Any) -> Any:
    """Returns `value` as the annotated type. It may be text, as from `--set`."""
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        raise UserError(f"--set {name}: {error.errors()[0]['msg']}.") from None


class Incident(StrEnum):
    """Something that befell a reply, and is counted in its `usage`."""

    CUT_OFF = "replies_cut_off"
    ONLY_REASONING = "replies_only_reasoning"
    FILTERED = "replies_filtered"
    SHORTENED = "prompts_shortened"
    TOO_LONG = "replies_too_long"  # the runner sees this one for itself


class CallFailedError(UserError):
    """A call failed through no fault of the model's. Its row stays unanswered, and is asked again on resuming."""


@dataclass(frozen=True)
class Reply:
    """What a model said, and what that cost. Any method of an agent may return one.

    Attributes:
        text: The answer, with any reasoning still marked as such.
        usage: Counts such as `prompt_tokens` and `completion_tokens`.
        served: From a server, the `model` that it says it used, and the parameters of the `request` that it took.
    """

    text: str | None
    usage: Mapping[str, int] = field(default_factory=dict)
    served: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.usage, _Counted):
            object.__setattr__(self, "usage", _counts_in(self.usage))


class _Counted(dict[str, int]):
    """The usage of a call that a log has counted, and that is not counted again in whichever reply it is returned."""


def _counts_in(usage: Any) -> dict[str, int]:
    """Returns the whole numbers in a usage as libraries give it: `None`, a mapping or a client's own object."""
    counts = {}
    for name, count in dict(usage or {}).items():
        number = count.item() if getattr(count, "ndim", None) == 0 else count
        if isinstance(number, Real) and (name in TOKEN_COUNTS or isinstance(number, int)):
            counts[name] = round(float(number))
    for name, other in zip(TOKEN_COUNTS, ("input_tokens", "output_tokens"), strict=True):
        if other in counts:
            counts.setdefault(name, counts.pop(other))
    return counts


@dataclass(frozen=True)
class Request:
    """One call of `Model.generate`, as `Model.complete` is given it. Its fields are that call's arguments.

    `draw` tells it from earlier calls that were the same, so that samples differ.
    """

    messages: Sequence[Message]
    max_tokens: int = PLAN_TOKENS
    choices: Sequence[str] | None = None
    simulator: Any = None
    one_line: bool = False
    answer_tag: str | None = None
    draw: int = 0

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(repr([self.choices, self.simulator is not None]).encode())
        for message in self.messages:
            for part in parts_of(message):
                content = np.asarray(part["image"]).tobytes() if "image" in part else repr(part).encode()
                digest.update(message["role"].encode() + content)
        return digest.hexdigest()[:16]

    @property
    def text(self) -> str:
        """The text of all its messages."""
        return "\n".join(piece for piece in self.pieces if isinstance(piece, str))

    @property
    def images(self) -> list[Any]:
        """The images of all its messages, each as it was given: a PIL image, an array or a URL."""
        return [image for piece in self.pieces if not isinstance(piece, str) for image in piece]

    @property
    def pieces(self) -> list[Any]:
        """The content of all messages in order: texts, and a list for each run of images."""
        pieces: list[Any] = []
        parts = (part for message in self.messages for part in parts_of(message))
        for is_text, run in groupby(parts, lambda part: part["type"] == "text"):
            contents = [part["text"] if is_text else image_of(part) for part in run]
            pieces.append("\n".join(contents) if is_text else contents)
        return pieces


def parts_of(message: Message) -> Sequence[Mapping[str, Any]]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def image_of(part: Mapping[str, Any]) -> Any:
    """Returns the image of a message's part, which is in the format of transformers or of OpenAI."""
    require_choice("type of a message's part", part["type"], ("text", "image", "image_url"))
    if part["type"] == "image_url":
        return part["image_url"]["url"]
    return part["image"] if "image" in part else part["url"]


class Model(ABC):
    """A language model, which may also take images. `get_model` makes one. It is safe in threads.

    For another back end, subclass it and define `complete` and `settings`.

    Attributes:
        concurrency: How many calls are worth making at once.
        estimates_tokens: Whether `count_tokens` is only an estimate.
    """

    concurrency = 1
    estimates_tokens = True
    foreign_options: tuple[str, ...] = ()  # those of `ModelOptions` that mean nothing to this kind of model

    def __init__(self, name: str, **options: Unpack[ModelOptions]) -> None:
        types = get_type_hints(ModelOptions, include_extras=True)
        for option in options:
            require_choice(f"option of {name}:", option, [key for key in types if key not in self.foreign_options])
        self.name = name
        self.options = {key: checked_option(key, types[key], value) for key, value in options.items()}
        # Those that decide what is written.
        self.reply_options = {
            key: value
            for key, value in self.options.items()
            if SpeedOnly not in getattr(types[key], "__metadata__", ()) and key != "dtype"
        }
        self._draws_outside_runs: Counter[str] = Counter()

    def __deepcopy__(self, memo: object) -> "Model":
        """Copies of an agent share its models, whose weights are large and whose calls are batched together."""
        return self

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int = PLAN_TOKENS,
        choices: Sequence[str] | None = None,
        simulator: Any = None,
        one_line: bool = False,
        answer_tag: str | None = None,
    ) -> Reply:
        """Returns the model's reply to a chat. During a run, its tokens count for the row that is being answered.

        Args:
            messages: The chat, as `pbp_eval.messages` gives it.
            max_tokens: Room for the answer. A model that thinks gets more, and the option `reply_tokens` overrules it.
            choices: Holds the answer to one of these texts.
            simulator: From `observation.simulator()`. Holds the answer to a plan of steps that are legal in it.
            one_line: Says that the answer is one line. A model that was not taught to stop can be stopped there.
            answer_tag: Says that the answer comes in tags of this name. A local model is held to nothing before them.

        Example:
            `model.generate([{"role": "user", "content": "Hello"}]).text`
        """
        if INTERRUPTED.is_set():
            raise KeyboardInterrupt
        if isinstance(messages, str):
            raise UserError('`generate` takes a chat. Pass [{"role": "user", "content": text}].')
        chat = [dict(message) for message in messages]  # the caller may go on with its own
        request = Request(chat, max_tokens, choices, simulator, one_line, answer_tag)
        if log := CallLog.current():
            return log.reply(self, request)
        self._draws_outside_runs[request.checksum] += 1
        return self.complete(replace(request, draw=self._draws_outside_runs[request.checksum] - 1))

    @abstractmethod
    def complete(self, request: Request) -> Reply:
        """Does the work of `generate`."""

    @property
    @abstractmethod
    def settings(self) -> Mapping[str, Any]:
        """All that decides its replies, which weights included. A run records it."""

    @property
    def context(self) -> int | None:
        """How many tokens it can hold, if that is known."""
        return None

    def count_tokens(self, request: Request) -> int:
        """Returns the length of the request's prompt, without asking the model or loading its weights."""
        return round(len(request.text) / CHARACTERS_PER_TOKEN) + IMAGE_TOKENS * len(request.images)

    def require_legal_plans(self) -> None:  # noqa: B027 - most models can
        """Refuses, before anything is paid for, if it cannot hold a whole plan to legal steps."""

    def require_room_for(self, images: int) -> None:  # noqa: B027 - most models have no such limit
        """Refuses a prompt with this many frames, before minutes are spent on drawing them."""

    @property
    def asked_to_reason(self) -> bool:
        return bool(self.options.get("reasoning_effort", "none") != "none")

    def reply_tokens(self, max_tokens: int) -> int:
        """Returns how long a reply may be, its reasoning included, if its answer needs `max_tokens`."""
        return int(self.options.get("reply_tokens", REASONING_TOKENS if self.asked_to_reason else max_tokens))


_CURRENT_LOG: ContextVar["CallLog | None"] = ContextVar("call_log", default=None)
_OPEN_LOGS: list["CallLog"] = []
_LOCK = threading.Lock()  # for all logs, since a call may move from one to another


def _refuse_stand_in(text: Any) -> None:
    if STAND_IN in str(text):
        raise UserError("The agent uses a reply that it kept from a dry run, and no model wrote. Empty its cache.")


def _complete(model: Model, request: Request) -> Reply:
    _refuse_stand_in(request.text)
    return model.complete(request)


@dataclass(eq=False)
class CallLog:
    """The calls of models that are made while one row is answered, at one stage.

    Attributes:
        paid: The calls of an attempt that was interrupted. The same requests get the same replies, at no cost.
        repeat: Which of the row's repeats this is. Each draws other samples.
        complete: Gets the reply to a new request.
        first_call: It is `None` if the first may have been made in a thread whose row cannot be told.
    """

    paid: Sequence[Mapping[str, Any]] = ()
    repeat: int = 0
    complete: Callable[[Model, Request], Reply] = _complete
    calls: list[dict[str, Any]] = field(default_factory=list)
    usage: Counter[str] = field(default_factory=Counter)
    frames: dict[object, int] = field(default_factory=dict)  # the size of each set of frames that was looked at
    first_call: tuple[Model, Request] | None = None
    _draws: Counter[str] = field(default_factory=Counter)
    _failures: dict[str, Exception] = field(default_factory=dict)  # of each request that has got no reply
    _may_have_called: bool = False

    @staticmethod
    def current() -> "CallLog | None":
        """A thread that an agent starts has no context. Its calls go to the oldest open row, so totals stay true."""
        return _CURRENT_LOG.get() or next(iter(_OPEN_LOGS[:1]), None)

    @contextmanager
    def opened(self) -> Iterator["CallLog"]:
        token = _CURRENT_LOG.set(self)
        _OPEN_LOGS.append(self)
        try:
            yield self
        finally:
            with _LOCK:
                _OPEN_LOGS.remove(self)
            _CURRENT_LOG.reset(token)

    def reply(self, model: Model, request: Request) -> Reply:
        with _LOCK:
            callers = [self] if _CURRENT_LOG.get() else list(_OPEN_LOGS)  # with no context, it may be any row's
            if callers == [self] and not self._may_have_called:
                self.first_call = model, request
            for log in callers:
                log._may_have_called = True
            draw = self._draws[request.checksum] + self.repeat * DRAWS_PER_REPEAT
            self._draws[request.checksum] += 1
        key = f"{model.name} {request.checksum} {request.max_tokens} {draw}"
        paid = next((Reply(**call["reply"]) for call in self.paid if call["key"] == key), None)
        try:
            reply = paid or self.complete(model, replace(request, draw=draw))
        except Exception as error:
            with _LOCK:
                for log in callers:
                    log._failures[request.checksum] = error
            raise
        with _LOCK:
            # A request that was refused may be put another way. One that failed must get its own reply.
            self._failures = {
                checksum: error
                for checksum, error in self._failures.items()
                if isinstance(error, CallFailedError) and checksum != request.checksum
            }
            log = CallLog.current() or self  # for a thread with no context, this row may have ended meanwhile
            log.calls.append({"key": key, "reply": vars(reply)})
            if not isinstance(reply.usage, _Counted):  # as it is where a user's model wraps another
                log.usage.update(reply.usage)
        return replace(reply, usage=_Counted(reply.usage))

    def text_of(self, answer: Callable[[], Any]) -> Any:
        """Calls an agent's method, and returns its answer without the `Reply` that it may come in.

        The reply's own usage is counted, unless it only repeats that of the calls which were logged meanwhile.
        The error of a call that got no reply is raised even if the agent caught it, so that an outage is never scored.
        """
        earlier = len(self.calls)
        reply = answer()
        if errors := list(self._failures.values()):
            raise errors[0]
        if self.complete is _complete:
            _refuse_stand_in(reply)
        if not isinstance(reply, Reply):
            return reply
        logged = [[call["reply"]["usage"].get(key, 0) for key in TOKEN_COUNTS] for call in self.calls[earlier:]]
        stated = [reply.usage.get(key, 0) for key in TOKEN_COUNTS]
        total = [sum(counts) for counts in zip(*logged, strict=True)]
        if not isinstance(reply.usage, _Counted) and stated not in [*logged, total]:
            self.usage.update(reply.usage)
        return reply.text
