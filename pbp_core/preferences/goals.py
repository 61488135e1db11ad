"""The kinds of thing that an action-level or option-level preference can ask for.

A goal words itself, says what a scene must offer it, and states the facts that hold once it is met.
`generation.planning.planner` holds the way to meet each.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from pbp_core.tasks.conditions import STRONG_BREW_SECONDS, Check, Fact
from pbp_core.world.kinds import Entry
from pbp_core.world.steps import TAP_WATER, spoken
from pbp_core.world.things import Thing, World


class Need(NamedTuple):
    """What a scene must offer: a fixture of `kind`, in a room of kind `room` if that is given.

    Without a `kind`, it is two kinds of storage in such a room.
    """

    kind: str
    room: str = ""


class BaseGoal(Entry, ABC):
    """What one preference asks for. In a catalogue file, `do` says which kind of goal it is."""

    @property
    def need(self) -> Need | None:
        return None

    @property
    def props(self) -> Mapping[str, int]:
        """How many objects of each kind it takes, beside the subject."""
        return {}

    @abstractmethod
    def describe(self, subject: str) -> str: ...

    @abstractmethod
    def facts(self, world: World, subject: Thing) -> Check:
        """What holds of `subject` at the end, the telling fact first. Empty if `world` lacks what they speak of."""


class Put(BaseGoal):
    """The goal of having the subject on or in a kind of fixture, such as `on bed`, perhaps at one spot."""

    do: Literal["put"]
    place: str = Field(pattern=r"^(on|in) \w+$")
    spot: str = ""

    @property
    def relation(self) -> str:
        return self.place.split()[0]

    @property
    def receptacle(self) -> str:
        return self.place.split()[1]

    @property
    def need(self) -> Need:
        return Need(self.receptacle)

    def describe(self, subject: str) -> str:
        spot = f", at the {self.spot}" if self.spot else ""
        return f"Put the {subject} {self.relation} the {spoken(self.receptacle)}{spot}."

    def facts(self, world: World, subject: Thing) -> Check:
        place = Fact(subject.id, "place", self.place)
        return (Fact(subject.id, "spot", self.spot), place) if self.spot else (place,)


class PutInRoom(BaseGoal):
    """The goal of having the subject anywhere in a kind of room."""

    do: Literal["put in room"]
    room: str

    @property
    def need(self) -> Need:
        return Need("", self.room)

    def describe(self, subject: str) -> str:
        return f"Put the {subject} anywhere in the {spoken(self.room)}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "room", self.room),)


class PutNextTo(BaseGoal):
    """The goal of having the subject beside an object of another category."""

    do: Literal["put next to"]
    category: str

    def describe(self, subject: str) -> str:
        return f"Put the {subject} next to the {self.category}, which stay where they are."

    def anchor(self, world: World) -> Thing | None:
        return next(iter(world.with_trait(self.category)), None)

    def facts(self, world: World, subject: Thing) -> Check:
        anchor = self.anchor(world)
        return (Fact(subject.id, "beside", anchor.id), Fact(anchor.id, "moved", "")) if anchor else ()


class Fill(BaseGoal):
    """The goal of having the subject filled from the tap."""

    do: Literal["fill"]
    amount: str

    @property
    def need(self) -> Need:
        return Need("sink")

    def describe(self, subject: str) -> str:
        return f"Fill the {subject} with water, to {self.amount}."

    def facts(self, world: World, subject: Thing) -> Check:
        return Fact(subject.id, "level", self.amount), Fact(subject.id, f"has {TAP_WATER}", "1")


class Pour(BaseGoal):
    """The goal of having the subject given something from a supply, such as the honey jar."""

    do: Literal["pour"]
    source: str
    amount: str = ""

    @property
    def props(self) -> Mapping[str, int]:
        return {self.source: 1}

    def describe(self, subject: str) -> str:
        amount = f", to {self.amount}" if self.amount else ""
        return f"Pour from the {spoken(self.source)} into the {subject}{amount}."

    def facts(self, world: World, subject: Thing) -> Check:
        poured = tuple(Fact(subject.id, f"has {source.contents[0]}", "1") for source in world.of_kind(self.source))
        return (Fact(subject.id, "level", self.amount), *poured) if self.amount and poured else poured


class Add(BaseGoal):
    """The goal of having the subject given small objects, such as ice cubes."""

    do: Literal["add"]
    object: str
    count: int = Field(1, ge=1, le=3)

    @property
    def props(self) -> Mapping[str, int]:
        return {self.object: self.count}

    def describe(self, subject: str) -> str:
        plural = "s" if self.count > 1 else ""
        return f"Drop {self.count} {spoken(self.object)}{plural} into the {subject}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, f"has {self.object}", str(self.count)),)


class Steep(BaseGoal):
    """The goal of having the subject brewed with a tea bag."""

    do: Literal["steep"]
    brew: Literal["weak", "strong"]

    @property
    def props(self) -> Mapping[str, int]:
        return {"tea_bag": 1}

    def describe(self, subject: str) -> str:
        time = "less than" if self.brew == "weak" else "at least"
        return f"Leave the tea bag in the {subject} for {time} {STRONG_BREW_SECONDS} seconds, then take it out."

    def facts(self, world: World, subject: Thing) -> Check:
        return Fact(subject.id, "brew", self.brew), Fact(subject.id, "has tea_bag", "0")


class Wash(BaseGoal):
    """The goal of having the subject washed in a `manner` under the tap, or `within` a sink or bowl."""

    do: Literal["wash"]
    manner: str = ""
    within: str = ""

    @property
    def need(self) -> Need:
        return Need("sink")

    @property
    def props(self) -> Mapping[str, int]:
        return {} if self.within in ("", "sink") else {self.within: 1}

    def describe(self, subject: str) -> str:
        if self.within:
            return f"Lay the {subject} in the {spoken(self.within)} and wash it there."
        return f"Hold the {subject} under the tap and wash it {self.manner}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "washed", f"in {self.within}" if self.within else self.manner),)


class Cook(BaseGoal):
    """The goal of having the subject cooked with one kind of cooker, or to one doneness."""

    do: Literal["cook"]
    using: str
    until: str = ""

    @property
    def need(self) -> Need:
        return Need(self.using)

    @property
    def props(self) -> Mapping[str, int]:
        return {"pan": 1} if self.using == "stove" else {}

    def describe(self, subject: str) -> str:
        how = f"until {self.until}" if self.until else f"with the {self.using}"
        return f"Cook the {subject} {how}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "cooked", self.until) if self.until else Fact(subject.id, "cooker", self.using),)


class Cut(BaseGoal):
    """The goal of having the subject cut into one kind of pieces."""

    do: Literal["cut"]
    into: str

    @property
    def props(self) -> Mapping[str, int]:
        return {"chopping_board": 1, "knife": 1}

    def describe(self, subject: str) -> str:
        return f"Cut the {subject} into {self.into}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "cut", self.into),)


class Cover(BaseGoal):
    """The goal of having the subject covered with one kind of cover."""

    do: Literal["cover"]
    using: str

    @property
    def props(self) -> Mapping[str, int]:
        return {self.using: 1}

    def describe(self, subject: str) -> str:
        return f"Cover the {subject} with the {spoken(self.using)}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "cover", self.using),)


class Choose(BaseGoal):
    """The goal of having one kind of object taken, and no rival's. Its topic has no subjects."""

    do: Literal["choose"]
    object: str

    @property
    def props(self) -> Mapping[str, int]:
        return {self.object: 1, "chopping_board": 1}

    def describe(self, subject: str) -> str:
        return f"Take the {spoken(self.object)}."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "chosen", "yes"),)


class Serve(BaseGoal):
    """The goal of having the subject on or in a kind of dish, such as `in bowl`."""

    do: Literal["serve"]
    place: str = Field(pattern=r"^(on|in) \w+$")

    @property
    def relation(self) -> str:
        return self.place.split()[0]

    @property
    def dish(self) -> str:
        return self.place.split()[1]

    @property
    def props(self) -> Mapping[str, int]:
        return {self.dish: 1}

    def describe(self, subject: str) -> str:
        return f"Serve the {subject} {self.relation} the {self.dish}."

    def facts(self, world: World, subject: Thing) -> Check:
        return tuple(Fact(subject.id, "holder", dish.id) for dish in world.of_kind(self.dish))


class FixtureGoal(BaseGoal):
    """A goal about a fixture of the home. Its topic has no subjects."""

    @property
    @abstractmethod
    def need(self) -> Need: ...

    @abstractmethod
    def fixture(self, world: World) -> Thing | None: ...

    @property
    @abstractmethod
    def start(self) -> Mapping[str, str]:
        """The fixture's state before the goal is met."""


class Switch(FixtureGoal):
    """The goal of having a device on or off."""

    do: Literal["switch"]
    device: str
    to: Literal["on", "off"]

    @property
    def need(self) -> Need:
        return Need(self.device)

    @property
    def props(self) -> Mapping[str, int]:
        return {"remote": 1} if self.device == "tv" else {}

    @property
    def start(self) -> Mapping[str, str]:
        return {"power": "off" if self.to == "on" else "on"}

    def fixture(self, world: World) -> Thing | None:
        return next(iter(world.of_kind(self.device)), None)

    def describe(self, subject: str) -> str:
        return f"Turn the {spoken(self.device)} {self.to}, and nothing else."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "power", self.to),)


class Window(FixtureGoal):
    """The goal of having one room's window open or closed."""

    do: Literal["window"]
    room: str
    to: Literal["open", "closed"]

    @property
    def need(self) -> Need:
        return Need("window", self.room)

    @property
    def start(self) -> Mapping[str, str]:
        return {"door": "closed" if self.to == "open" else "open"}

    def fixture(self, world: World) -> Thing | None:
        for window in world.of_kind("window"):
            if window.holder and world[window.holder].kind == self.room:
                return window
        return None

    def describe(self, subject: str) -> str:
        return f"{'Open' if self.to == 'open' else 'Close'} the {spoken(self.room)} window, and no other."

    def facts(self, world: World, subject: Thing) -> Check:
        return (Fact(subject.id, "door", self.to),)


Goal = Annotated[
    Put | PutInRoom | PutNextTo | Fill | Pour | Add | Steep | Wash | Cook | Cut | Cover | Switch | Window,
    Field(discriminator="do"),
]
