"""Mistakes that the user can mend."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake that the user can mend. Commands print its message, one line of cause and remedy, with no traceback."""


class UndrawableError(UserError):
    """One recording needs something that is not installed. Others may not, so a batch goes on with them."""


class InheritedDriverError(UserError):
    """This process was forked from one whose OpenGL driver does not survive a fork. A new process could draw."""


def require_choice(what: str, given: object, valid: Collection[str]) -> None:
    if given not in valid:
        raise UserError(f"Unknown {what} {given!r}. Choose from: {', '.join(valid) or 'nothing'}.")


@contextmanager
def needing_extra(extra: str, user: str) -> Iterator[None]:
    """Within this, a missing package is reported with the extra that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(f"{user} needs {error.name}. Install PbP with its `{extra}` extra.") from None
