"""Reading a user's YAML file, and saying where in it a mistake is."""

import difflib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from pbp_core.support.errors import UserError

MAX_BYTES = 1_000_000
MAX_DEPTH = 8
MAX_TEXT = 2000
MAX_CHOICES_LISTED = 16
T = TypeVar("T")


@dataclass(frozen=True)
class Place:
    """An entry of a file: `place / "topics" / "tea"`."""

    file: Path
    keys: tuple[str, ...] = ()

    def __truediv__(self, key: object) -> "Place":
        return Place(self.file, (*self.keys, str(key)))

    def error(self, cause: str) -> UserError:
        if self.keys:
            return UserError(f"{self.file}: {' > '.join(self.keys)}: {cause}")
        return UserError(f"{self.file}: {cause}")

    def require(self, what: str, given: str, known: Collection[str]) -> None:
        if given not in known:
            raise self.unknown(what, given, known)

    def unknown(self, what: str, given: str, known: Collection[str]) -> UserError:
        if nearest := difflib.get_close_matches(given, known, n=1, cutoff=0.5):
            remedy = f"Did you mean {nearest[0]!r}?"
        elif len(known) <= MAX_CHOICES_LISTED:
            remedy = f"Choose from: {', '.join(known)}."
        else:
            remedy = "See docs/guides/catalogue.md."
        return self.error(f"unknown {what} {given!r}. {remedy}")

    def read(self, kind: type[T] | Any, value: Any) -> T:
        """This entry's `value`, validated as a `kind`."""
        try:
            validated: T = TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            keys = (f"item {key + 1}" if isinstance(key, int) else key for key in first["loc"])
            cause = first["msg"].replace("valid tuple", "list").replace("valid dictionary", "mapping")
            raise Place(self.file, (*self.keys, *keys)).error(f"{cause[0].lower()}{cause[1:]}.") from None
        return validated


def tidy(text: str) -> str:
    """The same text, however its spaces and accents were typed."""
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
    try:
        return _Loader(content.decode("utf-8-sig").replace("\u00a0", " "), path).only_document()
    except yaml.MarkedYAMLError as error:
        remedy = "Indent with spaces, and put text that has { } : or # in quotes."
        raise _error_at(path, error.problem_mark, f"not valid YAML ({error.problem}). {remedy}") from None
    except (yaml.YAMLError, UnicodeDecodeError):
        raise Place(path).error("it is not UTF-8 text. Save it as UTF-8.") from None


def _error_at(path: Path, mark: Any, cause: str) -> UserError:
    return UserError(f"{path}, line {mark.line + 1}: {cause}")


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """PyYAML's loader that keeps every scalar as text, with our limits and tidying.

    It composes in Python, where the limits can stop a file before it overflows the stack.
    """

    def __init__(self, text: str, path: Path) -> None:
        yaml.CBaseLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)
        self._path = path
        self._depth = 0

    def only_document(self) -> Any:
        """Empty documents, such as a last `---` makes, do not count."""
        found = None
        while self.check_node():
            start: Any = self.peek_event()
            document = self.construct_document(self.get_node())
            if document and found:
                raise _error_at(self._path, start.start_mark, "a second document begins. Join the two.")
            found = found or document
        if not found:
            raise Place(self._path).error("it is empty.")
        return found

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if isinstance(event, yaml.AliasEvent):  # a few of which can stand for gigabytes
            raise _error_at(self._path, event.start_mark, "aliases are not read. Write the value out.")
        if isinstance(event, yaml.CollectionStartEvent) and self._depth == MAX_DEPTH:
            raise _error_at(self._path, event.start_mark, f"entries are nested over {MAX_DEPTH} deep. Flatten them.")
        event.anchor = None  # nothing can refer to it, so it may as well repeat another
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_scalar(self, node: Any) -> str:
        if len(node.value) > MAX_TEXT:
            raise _error_at(self._path, node.start_mark, f"a text is over {MAX_TEXT} characters. Shorten it.")
        return tidy(node.value)

    def construct_sequence(self, node: Any, deep: bool = False) -> list[Any]:
        return [item for item in super().construct_sequence(node, deep) if item != ""]

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = self.construct_object(key_node)
            if not isinstance(key, str) or not key:
                raise _error_at(self._path, key_node.start_mark, "a key must be text. Put text that has { } in quotes.")
            if key.lower() in mapping:
                raise _error_at(self._path, key_node.start_mark, f"{key!r} is given twice. Keep one.")
            mapping[key.lower()] = self.construct_object(value_node)
        return mapping
