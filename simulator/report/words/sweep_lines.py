"""Where a sweep's verdict changes.

A *line* is the cells that differ in only one key, in the order of that key's values.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from simulator.report.story import ShownRow
from simulator.report.words.keys import key_in_words
from simulator.report.words.phrases import cell, first_few, series

if TYPE_CHECKING:
    import pandas as pd

_MOST_TURNS_NAMED = 2  # in one sentence
_DIGITS = 4  # enough to tell apart the values of a fine grid
_HEADINGS = {"holds": "holds at", "inconclusive": "too close to call at", "fails": "fails at"}


@dataclass(frozen=True)
class Line:
    key: str
    is_numeric: bool
    fixed: dict[str, Any]  # the values of the other keys
    cells: list[tuple[Any, Any]]  # each value of the key, with what was found there

    @property
    def turns(self) -> list[tuple[Any, Any, str]]:
        """Each change between holding and failing: the last value before it, the first after, and the new verdict."""
        decided = [(value, verdict) for value, verdict in self.cells if verdict in ("holds", "fails")]
        return [(before, after, new) for (before, old), (after, new) in pairwise(decided) if old != new]

    @property
    def place(self) -> str:
        """The start of a sentence about this line, such as "Where the bonus is 1, it"."""
        if not self.fixed:
            return "It"
        settings = [f"the {key_in_words(key)} is {value_in_words(value)}" for key, value in self.fixed.items()]
        return f"Where {series(settings)}, it"

    def values_where(self, wanted: str) -> list[str]:
        """The values that have this verdict. Neighbouring numbers are joined into a range."""
        words = []
        for verdict, stretch in groupby(self.cells, key=lambda value_and_verdict: value_and_verdict[1]):
            if verdict != wanted:
                continue
            values = [value_in_words(value) for value, _ in stretch]
            if self.is_numeric and len(values) > 1:
                words.append(f"{values[0]} to {values[-1]}")
            else:
                words += values
        return words


def value_in_words(value: object) -> str:
    return cell(value, _DIGITS)


def lines_along(key: str, keys: list[str], cells: "pd.DataFrame", column: str) -> list[Line]:
    is_numeric = cells[key].dtype.kind in "iuf"
    others = [other for other in keys if other != key and cells[other].nunique() > 1]
    by_fixed = defaultdict(list)
    for value, found, *fixed in cells[[key, column, *others]].itertuples(index=False, name=None):
        by_fixed[tuple(fixed)].append((value, found))

    lines = []
    for values, line in by_fixed.items():
        if is_numeric:
            line.sort(key=lambda value_and_found: value_and_found[0])
        lines.append(Line(key, is_numeric, dict(zip(others, values, strict=True)), line))
    return lines


def most_telling_lines(keys: list[str], cells: "pd.DataFrame", verdict_column: str) -> list[Line]:
    """The lines along one key. It is best if the verdict changes along it, then if it is a number, and then long."""

    def merit(lines: list[Line]) -> tuple[bool, bool, int]:
        return any(line.turns for line in lines), lines[0].is_numeric, len(lines[0].cells)

    return max((lines_along(key, keys, cells, verdict_column) for key in keys), key=merit)


def change_in_words(line: Line) -> str:
    """A sentence on a line that has turns. Its "it" is the profile, and "one" is an equilibrium."""
    key = key_in_words(line.key)
    if not line.is_numeric:
        holding = series(first_few(line.values_where("holds")), "or")
        failing = series(first_few(line.values_where("fails")), "or")
        return f"{line.place} is one if the {key} is {holding}, and is not if that is {failing}."

    changes = []
    for before, after, verdict in line.turns[:_MOST_TURNS_NAMED]:
        verb = "starts" if verdict == "holds" else "stops"
        changes.append(f"{verb} being one between {value_in_words(before)} and {value_in_words(after)}")
    if len(line.turns) > _MOST_TURNS_NAMED:
        changes.append("changes again later")
    return f"{line.place} {series(changes)} as the {key} rises."


def line_as_row(line: Line) -> ShownRow:
    row: ShownRow = {key: value_in_words(value) for key, value in line.fixed.items()}
    for verdict, heading in _HEADINGS.items():
        row[heading] = ", ".join(line.values_where(verdict)) or None
    return row
