"""Mistakes that the user can mend."""

from collections.abc import Collection


class UserError(ValueError):
    """The message is one line with the cause and the remedy. Commands print it without a traceback."""


def require_choice(what: str, given: object, valid: Collection[str]) -> None:
    if given not in valid:
        raise UserError(f"Unknown {what} {given!r}. Choose from: {', '.join(valid) or 'nothing'}.")
