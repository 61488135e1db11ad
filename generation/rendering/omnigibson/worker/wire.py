"""What passes between PbP and the worker: a line of JSON, then the bytes of any images.

The worker says `hello`. For each episode it sends a `floor_map`, a `frame` at a time, and `done` or `failed`.
"""

import json
import socket
from collections.abc import Mapping
from typing import Any, TypedDict


class ThingState(TypedDict):
    """The symbolic state of one object or fixture. Colours are RGB, from 0 to 1."""

    relation: str  # how it lies on its holder: on, in or over
    holder: str  # empty while it is in the hand
    spot: str  # such as a shelf's top or a table's corner
    beside: str
    open: bool | None  # None if it has no door
    on: bool | None  # None if it has no switch
    fullness: float
    liquid: list[float]  # the colour of what it holds
    dirty: bool
    cut: str  # the kind of pieces, or empty if it is whole
    cooked: list[float] | None  # the colour of its doneness


ThingStates = dict[str, ThingState]


class StepSpec(TypedDict):
    """One step of the recording, with the state of every thing after it."""

    text: str
    verb: str
    target: str
    preposition: str
    other: str
    qualifier: str
    strokes: int  # of a wash
    after: ThingStates


class FixtureSpec(TypedDict):
    """A fixture, as the worker finds it in the scene: the `index`th copy of that model in that room."""

    kind: str
    traits: list[str]
    room: str
    model: str
    index: int


class PropSpec(TypedDict):
    """An object that the worker adds to the scene."""

    traits: list[str]
    models: list[tuple[str, str, list[float]]]  # candidates, best first: a category, a model id and a size
    flesh: list[float]  # the colour of its pieces


class EpisodeSpec(TypedDict):
    """One recording for the worker to perform and record."""

    scene: str
    fps: int
    size: int  # pixels a side
    cameras: list[str]  # those of `ego` and `third` that are wanted
    rooms: dict[str, str]  # BEHAVIOR's name for each of our room ids
    fixtures: dict[str, FixtureSpec]
    props: dict[str, PropSpec]
    start: ThingStates
    steps: list[StepSpec]


class RecordingError(Exception):
    """A reason why this recording cannot be made, though others may."""


class Wire:
    """One end of the connection between PbP and the worker."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._reader = connection.makefile("rb")

    def send(self, message: Mapping[str, Any], images: Mapping[str, bytes] | None = None) -> None:
        images = images or {}
        sizes = {name: len(image) for name, image in images.items()}
        line = json.dumps([message, sizes]).encode() + b"\n"
        self._connection.sendall(b"".join([line, *images.values()]))

    def receive(self) -> tuple[Any, dict[str, bytes]]:
        """A message and its images. Raises `EOFError` if the other end leaves before all has come."""
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        message, sizes = json.loads(line)
        images = {name: self._reader.read(size) for name, size in sizes.items()}
        if any(len(images[name]) != size for name, size in sizes.items()):
            raise EOFError
        return message, images

    def close(self) -> None:
        self._reader.close()
        self._connection.close()
