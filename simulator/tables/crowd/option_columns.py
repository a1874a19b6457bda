"""A true/false column for each option of a question, gathered into one column that names the options ticked.

    q.cat  q.dog            q
    true   false     ->     cat
    true   true             cat|dog

Columns of this look may instead be separate items, each answered yes or no. Their names and the pattern of their
ticks tell the two apart.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator.arrays import Bools
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.canonical import canonical, is_among, is_yes_or_no
from simulator.tables.crowd.columns import Family, number_of, stem_of, unprefixed
from simulator.tables.table import TEXT, Table, some

Boxes = dict[str, str]  # from an option's name to the column of its tick box

_TICKED = ("true", "1", "yes", "on", "x", "checked")
_UNTICKED = ("false", "0", "no", "off", "unchecked", "")
_EMPTY_LIST = "[]"
_STRAY_SHARE = 0.1  # Exclusive options may show this share of the double ticks that chance would give, as mistakes.
_TELLING_DOUBLE_TICKS = 3  # Where chance would give fewer double ticks than this, their absence shows nothing.


@dataclass(frozen=True)
class _BoxQuestion:
    """Columns that may be the options of one question, about one item."""

    name: str
    boxes: Boxes
    ticks: Bools  # [option, row]

    def has_tick(self) -> Bools:
        return np.asarray(self.ticks.any(axis=0))


def gather_options(
    table: Table, columns: Collection[str], label: str | None, positive: list[str]
) -> tuple[Table, set[str]]:
    """The table with a new column for each such question, and the columns that turned out to be options."""
    new_columns: dict[str, object] = {}
    option_columns: set[str] = set()
    for questions in _box_questions_by_stem(table, columns).values():
        is_dotted = _is_named_as_forms_do(table, questions[0])
        # A dotted name is evidence already, so then the ticks need only not contradict it.
        is_exclusive = _is_exclusive(questions, least_expected=0 if is_dotted else _TELLING_DOUBLE_TICKS)
        if not is_exclusive and not _are_check_boxes(table, questions, label, positive, is_dotted):
            continue
        is_radio = is_exclusive and _needs_a_tick(questions)
        for question in questions:
            new_columns[question.name] = _ticked_options(question, is_radio)
            new_columns |= _tidied_boxes(table, question, is_radio)
            option_columns.update(question.boxes.values())
    if new_columns:
        table = table.with_columns(new_columns)
    return table, option_columns


def lettered_families(table: Table, columns: Collection[str]) -> dict[str, Family]:
    """Unnumbered columns such as q_a and q_b that may be one question put about several items, under their stem."""
    if len(columns) < 2:
        return {}
    possible_items = []
    for column in columns:
        splits = _splits(column)
        if number_of(column) or not splits:
            continue
        _, ending = splits[0]
        if len(ending) == 1 or _is_box(table.frame[column]):
            possible_items.append(column)
    return _grouped_by_start(possible_items)


def _box_questions_by_stem(table: Table, columns: Collection[str]) -> dict[str, list[_BoxQuestion]]:
    """The possible questions. Those with one stem, such as q1 and q2, are judged together, as they ask the same."""
    if len(columns) < 2:
        return {}
    box_columns = [name for name in columns if _is_box(table.frame[name])]
    by_stem: dict[str, list[_BoxQuestion]] = {}
    for name, boxes in _grouped_by_start(box_columns).items():
        if not table.find(name):
            ticks = np.array([is_among(table.frame[column], _TICKED) for column in boxes.values()])
            by_stem.setdefault(stem_of(name), []).append(_BoxQuestion(name, boxes, ticks))
    return by_stem


def _is_box(cells: pd.Series) -> bool:
    return all(canonical(cell) in _TICKED + _UNTICKED for cell in cells.unique())


def _grouped_by_start(columns: list[str]) -> dict[str, dict[str, str]]:
    """Groups of two or more columns, under the longest start of a name that is shared, and then by their endings."""
    splits_by_column = {column: _splits(column) for column in columns}
    columns_starting = Counter(start for splits in splits_by_column.values() for start, _ in splits)
    groups: dict[str, dict[str, str]] = {}
    for column, splits in splits_by_column.items():
        for start, ending in splits:
            if columns_starting[start] > 1:
                groups.setdefault(start, {})[ending] = column
                break
    return {start: group for start, group in groups.items() if len(group) > 1}


def _splits(column: str) -> list[tuple[str, str]]:
    """The ways to read a column's name as a question and then an option, with the longest question first."""
    if square := re.fullmatch(r"(.+?) ?\[([^\[\]]+)\]", column, re.DOTALL):
        return [(square[1], square[2])]
    if rounded := re.fullmatch(r"(.+?) ?\((\w+)\)", column, re.DOTALL):
        # Round brackets may hold the option, or be no more than the end of the option's name.
        splits = [(rounded[1], rounded[2])]
        for question, _ in _splits(rounded[1]):
            splits.append((question, column[len(question) + 1 :]))
        return splits

    # A name with dots in it is split only at those. Any other is split at punctuation, or before a final number.
    name = unprefixed(column)
    pattern = r"\." if "." in name.rstrip(".") else r"[_ :/=|#-]|(?<=[^\W\d_])(?=\d+$)"
    prefix_length = len(column) - len(name)
    marks = [mark for mark in re.finditer(pattern, column) if mark.start() > prefix_length and mark.end() < len(column)]
    return [(column[: mark.start()], column[mark.end() :]) for mark in reversed(marks)]


def _is_named_as_forms_do(table: Table, question: _BoxQuestion) -> bool:
    """Forms name a box question.option, and write true or false in it. Columns of yes and no are more often items."""
    columns = question.boxes.values()
    if not all(column.startswith(question.name + ".") for column in columns):
        return False
    return not any(is_among(table.frame[column], ("yes", "no")).any() for column in columns)


def _is_exclusive(questions: list[_BoxQuestion], least_expected: float) -> bool:
    """Whether rows with several ticks are far rarer than they would be if each box were a separate item.

    Separate items are ticked independently. If box i is ticked at the rate p_i, a row then has several ticks with
    probability 1 − P(none) − P(one), where P(none) = Π(1 − p_i) and P(one) = Σ_i p_i Π_{j≠i}(1 − p_j).
    """
    seen = 0
    expected = 0.0
    for question in questions:
        chance_of_none = 1.0
        chance_of_one = 0.0
        for rate in question.ticks.mean(axis=1):
            chance_of_one = chance_of_one * (1 - rate) + chance_of_none * rate
            chance_of_none *= 1 - rate
        ticks_per_row = question.ticks.sum(axis=0)
        seen += int((ticks_per_row > 1).sum())
        expected += max(1 - chance_of_none - chance_of_one, 0) * len(ticks_per_row)
    return expected >= least_expected and seen <= _STRAY_SHARE * expected


def _are_check_boxes(
    table: Table, questions: list[_BoxQuestion], label: str | None, positive: list[str], is_dotted: bool
) -> bool:
    """Whether columns that are not clearly exclusive are still the options of a question."""
    first = questions[0]
    differ_only_in_number = len({stem_of(name) for name in first.boxes}) == 1
    if differ_only_in_number:
        return False
    if not _label_names(label, first.name):
        return is_dotted
    # The user named these columns, but may mean either one question or a set of items.
    if len(questions) > 1 or _is_exclusive(questions, least_expected=0):
        return True
    return not _are_items(table, first.boxes, positive, is_dotted)


def _label_names(label: str | None, question_name: str) -> bool:
    if label is None:
        return False
    names = (question_name, stem_of(question_name))
    return any(unprefixed(label).casefold() == unprefixed(name).casefold() for name in names)


def _are_items(table: Table, boxes: Boxes, positive: list[str], is_dotted: bool) -> bool:
    """Whether columns that are ticked together are each a task, and not one task's check boxes."""
    values = {canonical(cell) for column in boxes.values() for cell in table.frame[column].unique()} - {""}
    cells_say_yes_and_no = len(values) > 1 and is_yes_or_no(values)
    if not cells_say_yes_and_no or is_yes_or_no(boxes):
        return False
    if positive:
        names_an_option = is_among(pd.Series(list(boxes)), positive).any()
        return is_yes_or_no(positive) and not names_an_option
    if is_dotted:
        return False
    first_option = next(iter(boxes))
    require(
        values == {"yes", "no"},
        f"{table.file}: it is not clear what {some(boxes.values())} are. If each is a task, pass "
        f"{option('positive', 'true')}. If they are one task's options, name the one to pay for, as in "
        f"{option('positive', first_option)}.",
    )
    return True


def _needs_a_tick(questions: list[_BoxQuestion]) -> bool:
    """Whether exclusive options are radio buttons, of which one is meant to be chosen, and not rarely used boxes."""
    share_answered = np.mean([question.has_tick().mean() for question in questions])
    return bool(share_answered > 0.5) or is_yes_or_no(questions[0].boxes)


def _ticked_options(question: _BoxQuestion, is_radio: bool) -> pd.api.extensions.ExtensionArray:
    """Each row's answer. No tick is no answer with radio buttons, but with check boxes it says that none applies."""
    unticked = "" if is_radio else _EMPTY_LIST
    patterns, pattern_of_row = np.unique(question.ticks.T, axis=0, return_inverse=True)
    answers = []
    for pattern in patterns:
        chosen = np.compress(pattern, list(question.boxes))
        answers.append("|".join(chosen) or unticked)
    return pd.array(answers, dtype=TEXT).take(pattern_of_row.ravel())


def _tidied_boxes(table: Table, question: _BoxQuestion, is_radio: bool) -> dict[str, pd.Series]:
    """Each option's own column in the usual words for yes and no, since the user may name it as the answer."""
    tidied = {}
    for column, is_ticked in zip(question.boxes.values(), question.ticks, strict=True):
        cells = table.frame[column]
        cells = cells.mask(is_among(cells, ("", "off", "unchecked")), "false")
        cells = cells.mask(is_ticked & ~is_among(cells, ("true", "1", "yes")), "true")
        if is_radio:
            cells = cells.mask(~question.has_tick(), "")
        tidied[column] = cells
    return tidied
