"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names where it is, what is wrong and how to fix it."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """Name the closest choice, if one is close, and list them."""
    options = list(choices)
    close = difflib.get_close_matches(str(word)[:100].lower(), options, n=1)
    listed = ", ".join(options[:20]) + (", …" if len(options) > 20 else "")
    return (f"Did you mean '{close[0]}'? " if close else "") + f"Choose from: {listed}."


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
