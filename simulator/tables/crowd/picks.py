"""One list that answers several items at once, as in "tick the pictures that show a boat"."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Ints
from simulator.tables.crowd.columns import INPUT_PREFIXES, Family, families, number_of, stem_of
from simulator.tables.table import Table
from simulator.tables.ticks import separator_of, ticked


@dataclass(frozen=True)
class Picks:
    shown: Family  # the columns that hold each row's items
    was_picked: dict[str, Bools]  # from an item's number to the rows in which it was picked


@dataclass(frozen=True)
class _Lists:
    """A column of answers, in which each distinct answer is split into its options only once."""

    distinct: list[list[str]]
    list_of_row: Ints  # each row's position in `distinct`
    options: set[str]  # everything that any list holds


def find_picks(table: Table, answer_column: str, inputs: list[str]) -> Picks | None:
    """What was picked, if the answers list some of the items that their own rows show in the columns `inputs`."""
    item_families = [family for family in families(inputs).values() if _may_be_items(table, family)]
    if not item_families:
        return None
    lists = _split_into_lists(table.frame[answer_column])
    if all(len(options) < 2 for options in lists.distinct):
        return None
    return _picked_by_value(table, item_families, lists) or _picked_by_number(item_families, lists)


def _may_be_items(table: Table, family: Family) -> bool:
    """Items differ from row to row. Columns that never change are the fixed options of one question."""
    return len(family) > 1 and table.frame[min(family.values())].nunique() > 1


def _split_into_lists(answers: pd.Series) -> _Lists:
    list_of_row, distinct_answers = pd.factorize(answers)
    separator = separator_of(distinct_answers.tolist())
    distinct = [ticked(answer, separator) for answer in distinct_answers.tolist()]
    options = {option for listed in distinct for option in listed}
    return _Lists(distinct, list_of_row, options)


def _picked_by_value(table: Table, item_families: list[Family], lists: _Lists) -> Picks | None:
    """The lists may hold the items themselves, as in "cat.jpg|dog.jpg"."""
    for family in item_families:
        items_by_number = {number: table.frame[column].tolist() for number, column in family.items()}
        not_items = lists.options.difference(*items_by_number.values())
        item_count = len(lists.options) - len(not_items)
        # One option that is no item may stand for "none of them".
        if len(not_items) <= 1 and item_count > 1:
            return Picks(family, {number: _is_listed(items, lists) for number, items in items_by_number.items()})
    return None


def _is_listed(items: list[str], lists: _Lists) -> Bools:
    """Whether each row's item is in that row's list."""
    return np.array([item in lists.distinct[position] for item, position in zip(items, lists.list_of_row, strict=True)])


def _picked_by_number(item_families: list[Family], lists: _Lists) -> Picks | None:
    """The lists may name the items by their places, as in "pic1|pic3"."""
    number_by_option = {option: number_of(option) for option in lists.options if number_of(option)}
    stems = {stem_of(option) for option in number_by_option}
    unnumbered_count = len(lists.options) - len(number_by_option)
    # One option without a number may stand for "none of them".
    if len(stems) != 1 or unnumbered_count > 1:
        return None
    for family in item_families:
        first_column = min(family.values())
        was_shown = first_column.startswith(INPUT_PREFIXES) or stem_of(first_column) in stems
        if was_shown and set(number_by_option.values()) <= set(family):
            numbers_listed = [set(map(number_by_option.get, options)) for options in lists.distinct]
            was_picked = {}
            for number in family:
                in_distinct_list = np.array([number in numbers for numbers in numbers_listed])
                was_picked[number] = in_distinct_list[lists.list_of_row]
            return Picks(family, was_picked)
    return None
