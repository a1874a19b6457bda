"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 20  # choices, which fill about two lines
_LONGEST_COMPARED = 100  # characters, since comparing takes time that grows with the square of the length


class InputError(ValueError):
    """Bad input. The message names where it is, what is wrong and how to fix it."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """Name the closest choice, if one is close, and list them."""
    options = list(choices)
    close = difflib.get_close_matches(str(word)[:_LONGEST_COMPARED].lower(), options, n=1)
    listed = ", ".join(options[:_MOST_LISTED])
    if len(options) > _MOST_LISTED:
        listed += ", …"
    if close:
        return f"Did you mean '{close[0]}'? Choose from: {listed}."
    return f"Choose from: {listed}."


def require(condition: object, message: str) -> None:
    """Refuse the input with this message, unless the condition holds."""
    if not condition:
        raise InputError(message)
