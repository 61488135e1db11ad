"""What passes between PbP and the worker: a line of JSON, then the bytes of any images.

The worker says `hello`. For each job it sends a `plan` of the floor, a `frame` at a time, and `done` or `failed`.
"""

import json
import socket
from collections.abc import Mapping
from typing import Any, TypedDict


class Look(TypedDict):
    """A thing's symbolic state. It lies `relation` its `holder`, or with neither is held. Colours run from 0 to 1."""

    relation: str
    holder: str
    spot: str
    beside: str
    open: bool | None
    on: bool | None
    level: float
    liquid: list[float]
    dirty: bool
    cut: str
    cooked: list[float] | None


class Step(TypedDict):
    text: str
    verb: str
    target: str
    link: str
    other: str
    qualifier: str
    after: dict[str, Look]


class Fixture(TypedDict):
    """The `index`th object of that model in that room."""

    kind: str
    traits: list[str]
    room: str
    model: str
    index: int


class Prop(TypedDict):
    """`models` are candidates, each a category, a model id and a size."""

    traits: list[str]
    models: list[tuple[str, str, list[float]]]
    flesh: list[float]


class Job(TypedDict):
    """`rooms` gives BEHAVIOR's name for each of ours. `cameras` are those of `ego` and `third` that are wanted."""

    scene: str
    fps: int
    size: int
    cameras: list[str]
    rooms: dict[str, str]
    fixtures: dict[str, Fixture]
    props: dict[str, Prop]
    start: dict[str, Look]
    steps: list[Step]


class RecordingError(Exception):
    """This recording cannot be made; others may."""


class Wire:
    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._reader = connection, connection.makefile("rb")

    def send(self, message: Mapping[str, Any], images: Mapping[str, bytes] | None = None) -> None:
        sizes = {name: len(image) for name, image in (images or {}).items()}
        self._connection.sendall(b"".join([json.dumps([message, sizes]).encode(), b"\n", *(images or {}).values()]))

    def receive(self) -> tuple[Any, dict[str, bytes]]:
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        message, sizes = json.loads(line)
        images = {name: self._reader.read(size) for name, size in sizes.items()}
        if list(map(len, images.values())) != list(sizes.values()):
            raise EOFError
        return message, images

    def close(self) -> None:
        self._reader.close()
        self._connection.close()
