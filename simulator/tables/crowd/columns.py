"""Finding the columns that a name stands for, where one row may hold several numbered items.

A page of work often shows several items, and its row then has columns such as Input.image1, Input.image2, Answer.boat1
and Answer.boat2. Columns that differ only in their number are a family, and the name without the number is their stem.
"""

import re
from collections.abc import Iterable

from simulator.tables.table import Table, name_key

Family = dict[str, str]  # from an item's number to its column
ALONE = ""  # This stands in place of a number where a family is one column, which serves the whole row.

# MTurk and Toloka mark what the worker was shown, and what the worker answered.
INPUT_PREFIXES = ("Input.", "INPUT:", "GOLDEN:")
ANSWER_PREFIXES = ("Answer.", "OUTPUT:")
_NUMBERED_NAME = re.compile(
    r"(?P<before>.*?)(?: ?[\[(](?P<bracketed>\d+)[\])]|[ _./=|#-]?(?P<bare>\d+))(?P<after>\D*)", re.DOTALL
)
_TRAILING_MARKS = re.compile(r"(\[\]|\(\)|[_./=|#-])+$")


def stem_of(name: str) -> str:
    """The name without its last number, so that both q_2.yes and q[2].yes give q.yes."""
    parts = _NUMBERED_NAME.fullmatch(name)
    return parts["before"] + parts["after"] if parts else name


def number_of(name: str) -> str:
    """The last number in the name without leading zeros, or "" if it has none."""
    parts = _NUMBERED_NAME.fullmatch(name)
    if not parts:
        return ""
    digits = parts["bracketed"] or parts["bare"]
    return digits.lstrip("0") or "0"


def unprefixed(name: str) -> str:
    return re.sub(r"(?i)^(Answer\.|OUTPUT:|Input\.|INPUT:)", "", name)


def families(columns: Iterable[str]) -> dict[str, Family]:
    """Each family under its stem. Any other column is a family by itself, under its own name."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for column in columns:
        stem = name_key(stem_of(column))
        is_numbered = bool(number_of(column))
        groups.setdefault((stem, is_numbered), []).append(column)

    by_name: dict[str, Family] = {}
    for group in groups.values():
        family = {number_of(column): column for column in group}
        numbers_differ = len(family) == len(group)
        if len(group) > 1 and numbers_differ:
            by_name[stem_of(group[0])] = family
        else:
            by_name |= {column: {ALONE: column} for column in group}
    return by_name


def find_family(table: Table, name: str, prefixes: Iterable[str] = (*INPUT_PREFIXES, *ANSWER_PREFIXES)) -> Family:
    """The column with this name, or the columns with this stem. The result is empty if there are none.

    The name is tried as it stands, and then behind each prefix in turn.
    """
    for prefix in ("", *prefixes):
        full_name = prefix + name
        stem = _TRAILING_MARKS.sub("", full_name)  # A user may write q_ or q[] for the stem q.
        if column := table.find(full_name, stem):
            return {ALONE: column}
        wanted = name_key(stem)
        members = [column for column in table.names if name_key(stem_of(column)) == wanted]
        if members:
            return {number_of(column): column for column in members}
    return {}


def require_family(table: Table, name: str, setting: str) -> Family:
    """As `find_family`, but a name that finds nothing is refused, with advice to correct `setting`."""
    return find_family(table, name) or {ALONE: table.require(name, setting)}
