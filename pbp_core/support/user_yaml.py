"""Reading a user's YAML file, and saying where in it a mistake is."""

import difflib
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from pbp_core.support.errors import UserError

MAX_BYTES, MAX_DEPTH, MAX_TEXT = 1_000_000, 8, 2000
T = TypeVar("T")


@dataclass(frozen=True)
class Place:
    """An entry of a file: `place / "topics" / "tea"`."""

    file: Path
    keys: tuple[str, ...] = ()

    def __truediv__(self, key: object) -> "Place":
        return Place(self.file, (*self.keys, str(key)))

    def error(self, cause: str) -> UserError:
        return UserError(": ".join(filter(None, [str(self.file), " > ".join(self.keys), cause])))

    def require(self, what: str, given: str, known: Collection[str]) -> None:
        if given not in known:
            nearest = difflib.get_close_matches(given, known, 1, 0.5)
            listing = f"Choose from: {', '.join(known)}." if len(known) <= 16 else "See docs/catalogue.md."
            raise self.error(f"unknown {what} {given!r}. {f'Did you mean {nearest[0]!r}?' if nearest else listing}")

    def read(self, kind: type[T] | Any, value: Any) -> T:
        try:
            found: T = TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            keys = (f"item {key + 1}" if isinstance(key, int) else key for key in first["loc"])
            said = first["msg"].replace("valid tuple", "list").replace("valid dictionary", "mapping")
            raise Place(self.file, (*self.keys, *keys)).error(f"{said[0].lower()}{said[1:]}.") from None
        return found


def tidy(text: str) -> str:
    """However its spaces and accents were typed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_yaml(path: Path) -> Any:
    """Lists, mappings and tidied text; `on` and `2` stay text. Keys are in lower case, and empty items left out."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise Place(path).error(f"it is over {MAX_BYTES // 10**6} MB. Shorten it.")

    def fail(mark: Any, cause: str) -> UserError:
        return UserError(f"{path}, line {mark.line + 1}: {cause}")

    try:
        events = yaml.parse(content.decode("utf-8-sig").replace("\u00a0", " "), yaml.CBaseLoader)
        documents = [
            (e, _value(next(events), events, 0, fail)) for e in events if isinstance(e, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        remedy = "Indent with spaces, and put text that has { } : or # in quotes."
        raise fail(error.problem_mark, f"not valid YAML ({error.problem}). {remedy}") from None
    except (yaml.YAMLError, UnicodeDecodeError):
        raise Place(path).error("it is not UTF-8 text. Save it as UTF-8.") from None
    filled = [document for document in documents if document[1]]
    if len(filled) > 1:
        raise fail(filled[1][0].start_mark, "a second document begins. Join the two.")
    if not filled:
        raise Place(path).error("it is empty.")
    return filled[0][1]


def _value(event: Any, events: Iterator[Any], depth: int, fail: Callable[[Any, str], UserError]) -> Any:
    if isinstance(event, yaml.AliasEvent):  # a few of which can stand for gigabytes
        raise fail(event.start_mark, "aliases are not read. Write the value out.")
    if isinstance(event, yaml.ScalarEvent):
        if len(event.value) > MAX_TEXT:
            raise fail(event.start_mark, f"a text is over {MAX_TEXT} characters. Shorten it.")
        return tidy(event.value)
    if depth == MAX_DEPTH:
        raise fail(event.start_mark, f"entries are nested over {MAX_DEPTH} deep. Flatten them.")
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append((inner.start_mark, _value(inner, events, depth + 1, fail)))
    if isinstance(event, yaml.SequenceStartEvent):
        return [item for _, item in items if item != ""]
    mapping: dict[str, Any] = {}
    for (mark, key), (_, item) in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or not key:
            raise fail(mark, "a key must be text. Put text that has { } in quotes.")
        if key.lower() in mapping:
            raise fail(mark, f"{key!r} is given twice. Keep one.")
        mapping[key.lower()] = item
    return mapping
