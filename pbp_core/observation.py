"""What an agent is shown. Whatever a setting withholds is `None`."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, InitVar, dataclass
from enum import StrEnum
from typing import Any, Literal, Protocol

from pbp_core.support.errors import UserError
from pbp_core.support.media import DEFAULT_COUNT, EVEN, SIZE

Modality = Literal["text", "video"]
Answers = tuple[tuple[str, str], ...]  # each question, with what the person said


class Stage(StrEnum):
    """What an agent is being asked for. Each member is also a string.

    Attributes:
        WATCHED: A label, from labelled demonstrations and the query's own recording.
        BLIND: A label, from unlabelled demonstrations, the request and the scene.
        SUMMARY: The preference in the agent's own words, where there is no list of labels.
        PLAN: A whole plan.
        ACT: A plan, one step at a time.
    """

    WATCHED = "watched"
    BLIND = "blind"
    SUMMARY = "summary"
    PLAN = "plan"
    ACT = "act"

    @property
    def plans(self) -> bool:
        return self in (Stage.PLAN, Stage.ACT)

    @property
    def method(self) -> str:
        """The agent's method that answers."""
        return self.value if self.plans else "predict_preference"

    @property
    def answer(self) -> str:
        """The key of the answer, in a prediction and in a row."""
        return "actions" if self.plans else "preference"


class Footage(Protocol):
    """The pixels of one recording, drawn when they are asked for."""

    @property
    def id(self) -> str: ...

    def frames(self, count: int, view: str, *, size: int, indices: Iterable[int] | None, sampling: str) -> Any: ...

    def frames_key(self, count: int, sampling: str) -> str: ...

    def seconds(self) -> float: ...


class _Linked:
    """A value with a `link`, through which its methods reach a scene or pixels. No link holds an answer.

    The link is an `InitVar` in a slot, so it survives `replace`, `deepcopy` and `pickle`, and yet stays out of `repr`,
    `==`, `vars` and `asdict`.
    """

    __slots__ = ("_link",)
    _link: Any

    def __post_init__(self, link: Any) -> None:
        object.__setattr__(self, "_link", link)

    def __getstate__(self) -> tuple[dict[str, Any], Any]:
        return vars(self), self._link

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        vars(self).update(state[0])
        self.__post_init__(state[1])

    def _follow(self, refusal: str) -> Any:
        if self._link is None:
            raise UserError(refusal)
        return self._link


class _Link:
    """The default of `link`: `None` to the constructor, and the stored link to `dataclasses.replace`."""

    def __get__(self, value: _Linked | None, owner: type) -> Any:
        return value._link if value else None


_LINK: Any = _Link()


@dataclass(frozen=True)
class Demonstration(_Linked):
    """One recording of the robot fulfilling a request in the user's way. What a setting withholds is `None`.

    Attributes:
        instruction: The request.
        actions: The steps. A video agent gets none.
        preference: The label, in the settings that show it.
        occasion: When the request was made, on the tracks that have occasions.
    """

    instruction: str | None
    actions: tuple[str, ...] | None
    preference: str | None
    occasion: str | None = None
    _: KW_ONLY
    link: InitVar[Footage | None] = _LINK

    def frames(
        self,
        count: int = DEFAULT_COUNT,
        view: str = "ego",
        *,
        size: int = SIZE,
        indices: Iterable[int] | None = None,
        sampling: str = EVEN,
    ) -> Any:
        """Returns a uint8 array `[count, size, size, 3]`, as `pbp_dataset.frames` does."""
        return self._footage.frames(count, view, size=size, indices=indices, sampling=sampling)

    def frames_key(self, count: int = DEFAULT_COUNT, sampling: str = EVEN) -> str:
        """Returns a name for those frames, under which to keep what is computed from them. It draws nothing.

        The name changes with the renderer. The run records the frames as seen.
        """
        return self._footage.frames_key(count, sampling)

    def seconds(self) -> float:
        """Returns the length of the video."""
        return self._footage.seconds()

    @property
    def id(self) -> str:
        """The recording's id, which is the same in every row that shows it."""
        return self._footage.id

    @property
    def _footage(self) -> Footage:
        footage: Footage = self._follow("This demonstration was not made by `pbp run`. Use pbp_dataset.frames(id).")
        return footage


@dataclass(frozen=True)
class Feedback:
    """What the person says after a plan. Jobs are named in the request's own words.

    Attributes:
        text: All that they say. The fields from `success` on state the same facts.
        position: Which of the person's requests it was, from 0.
        instruction: That request.
        occasion: When it was made.
        actions: The steps of the plan that were carried out.
        success: Whether every job was done their way, with no failed step and no harm.
        anything_wrong: Whether some job was done, but in another way than theirs.
        wrong: Those jobs, if the person names them. A vague complaint names none.
        shown: For each of those, the id of a recording of it done their way, if the person shows it.
        undone: The jobs that were not finished in any way.
        failure: The step that could not be done, and why.
        harms: Each harm that was done.
        answers: The questions that were asked about that request, each with its answer.
    """

    text: str
    position: int
    instruction: str
    occasion: str
    actions: tuple[str, ...]
    success: bool
    anything_wrong: bool
    wrong: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()
    undone: tuple[str, ...] = ()
    failure: str | None = None
    harms: tuple[str, ...] = ()
    answers: Answers = ()


Event = Feedback | Demonstration


@dataclass(frozen=True)
class Turn(_Linked):
    """What an interactive agent knows before its next step.

    Attributes:
        state: The world as it is now, in the words of a scene description.
        legal: The steps that can be done now, any questions that may be asked, and `done`.
        history: Each earlier step, with why it could not be done or `None`.
        answers: Each question so far, with what the person said.
    """

    state: str
    legal: tuple[str, ...]
    history: tuple[tuple[str, str | None], ...]
    answers: Answers = ()
    _: KW_ONLY
    link: InitVar[Callable[[int], Any] | None] = _LINK

    def frame(self, size: int = SIZE) -> Any:
        """Returns what the head camera sees in this turn, as a uint8 array `[size, size, 3]`.

        Only the embedded back end draws it.
        """
        return self._follow("This turn was not made by `pbp run`. In the environment, call `render()` instead.")(size)


@dataclass(frozen=True)
class Observation(_Linked):
    """One test point, as far as the setting reveals it. What it withholds is `None`.

    Like the types of its fields, this is a frozen dataclass. It can be copied, pickled, and changed with
    `dataclasses.replace`.

    Attributes:
        instruction: The request.
        scene_description: The rooms, fixtures and objects, with their places and states.
        demonstrations: Earlier recordings of this user. A household's are in order of time.
        query: The recording whose label is asked for, at the stage `watched`.
        choices: The labels to choose from, where there is a closed list.
        preference: In a second stage, the agent's own label or summary, or the true one.
        primitives: The actions and the tie-breaks of reference plans, as text.
        stage: What is being asked for.
        occasion: When the request is made, on the tracks that have occasions.
        track: The track that the row is from, which decides the wording of its prompt.
        modality: `text` or `video`.
        conventions: For a video agent, what the pictures mean where that could not be guessed.
        turn: The turn in hand. Set it to get the prompt for one step from `pbp_eval.messages`.
        position: In a stay, which request this is, from 0.
        events: In a stay, each `Feedback` and `Demonstration` so far. An agent that has `observe` gets none.
        answers: In a stay, each question about this request, with its answer.
        questions_left: In a stay, how many more questions the person will answer.
        notes: Text that a memory sets, for our prompts to include.
    """

    instruction: str | None
    scene_description: str | None
    demonstrations: tuple[Demonstration, ...]
    query: Demonstration | None
    choices: tuple[str, ...] | None
    preference: str | None
    primitives: str | None
    stage: Stage = Stage.PLAN
    occasion: str | None = None
    track: str | None = None
    modality: Modality = "text"
    conventions: str | None = None
    turn: Turn | None = None
    position: int | None = None
    events: tuple[Event, ...] = ()
    answers: Answers = ()
    questions_left: int = 0
    notes: str | None = None
    _: KW_ONLY
    link: InitVar[Callable[[], Any] | None] = _LINK

    @property
    def recordings(self) -> tuple[Demonstration, ...]:
        """All that it shows: the demonstrations, those among the events, and the query."""
        return tuple(it for it in (*self.demonstrations, *self.events, self.query) if isinstance(it, Demonstration))

    def simulator(self) -> Any:
        """Returns a fresh episode of the scene, to look ahead in.

        It has `legal`, `state`, and `step(text)`, which returns the error or `None`. It has the environment's limit on
        steps. It knows nothing of the person, so it gives no reward and takes no questions. The setting `preference`
        describes no scene, and so has none. A run whose agent uses it has the protocol `legal`.
        """
        return self._follow("Only an observation that PbP made, and that describes its scene, has a simulator.")()
