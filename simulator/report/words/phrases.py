"""The shape of an answer, and the wording that all answers share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

_SHORT = {
    "uninformative_positive": "always +",
    "uninformative_negative": "always −",
    "shirk_permuted": "shirk, permuted",
}
_DOING = {
    "effort": "making an effort",
    "shirk": "shirking",
    "permuted": "flipping",
    "uninformative_positive": "always saying positive",
    "uninformative_negative": "always saying negative",
    "uninformative": "guessing",
    "shirk_permuted": "flipping a glance",
    "shortcut": "using the shortcut",
}


@dataclass(frozen=True)
class Story:
    answer: list[str]  # paragraphs
    table: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def short(strategy: str) -> str:
    return _SHORT.get(strategy, strategy)


def doing(strategy: str) -> str:
    return _DOING.get(strategy, strategy)


def cell(value: Any, digits: int = 3) -> str:
    """A table's cell; a dash stands for no value."""
    if value is None or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10**digits else f"{value + 0.0:.{digits}g}"
    return str(value)


def series(words: Iterable[str], last: str = "and") -> str:
    *first, final = list(words) or ["none"]
    return f"{', '.join(first)} {last} {final}" if first else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
