"""The columns of a wide table that may be no worker's or task's answers, though they stand among those that are."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from simulator.arrays import Bools
from simulator.spelling import option
from simulator.tables.canonical import canonical
from simulator.tables.crowd.account import Kind
from simulator.tables.crowd.columns import stem_of
from simulator.tables.table import Table, name_key, some

FilledRows = dict[str, Bools]  # from a column's name to the rows in which it has something

# Survey tools and analysts put these columns beside the answers. They are spelled as `name_key` spells them.
_BESIDE_ANSWERS = re.compile(
    r"(study|session|submission|response)id|(start|end|recorded)date|status|progress|finished|ipaddress|userlanguage"
    r"|recipient.*|location(lat|long)itude|externalreference|distributionchannel|completioncode|.*consent.*"
    r"|attention.*|age|gender|sex|comments?|feedback|notes?|text|url|unnamed:\d+|index|id"
    r"|gold(label)?|(ground)?truth|(true)?label|majority.*|consensus.*|.*(first|last)click|.*pagesubmit|.*clickcount"
)
_MOST_NAMED_ALIKE = 0.75  # Once this share of the columns have one stem, the others stand out.
_ENOUGH_COLUMNS = 8  # With fewer columns, one may have answers of its own by chance.
_SPARSE = 0.6  # Where the usual worker answers less than this share of the tasks, one who answers all stands out,
_ENOUGH_TASKS = 20  # unless the tasks are fewer than this, when it may be chance.


def is_beside_answers(name: str) -> bool:
    """Whether a column's name shows that it describes the row, as a date or a comment does, and is no answer."""
    return bool(_BESIDE_ANSWERS.fullmatch(name_key(name)))


def doubts_about_columns(table: Table, column_kind: Kind, candidates: FilledRows, answered: FilledRows) -> list[str]:
    warnings = _unread_column_warnings(table, candidates, answered)
    warnings += _odd_name_warnings(table, column_kind, answered)
    if column_kind == "worker":
        warnings += _complete_column_warnings(table, answered)
    else:
        warnings += _odd_answer_warnings(table, answered)
    return warnings


def _unread_column_warnings(table: Table, candidates: Collection[str], answer_columns: Collection[str]) -> list[str]:
    unread = [name for name in candidates if name not in answer_columns]
    if all(map(is_beside_answers, unread)):
        return []
    return [
        f"{table.file}: these columns do not look like answers, and are not paid: {some(unread)}. If that is right, "
        f"say so with {option('ignore')}. If not, give the start of the answers' names with {option('label')}."
    ]


def _odd_name_warnings(table: Table, column_kind: Kind, answer_columns: Collection[str]) -> list[str]:
    usual_stem, count = Counter(map(stem_of, answer_columns)).most_common(1)[0]
    odd = [name for name in answer_columns if stem_of(name) != usual_stem]
    if not odd or not usual_stem or count < _MOST_NAMED_ALIKE * len(answer_columns):
        return []
    return [
        f"{table.file}: {some(odd)} counts as a {column_kind}, though it is named unlike the rest. If it is "
        f"none, pass {option('ignore', odd)}."
    ]


def _odd_answer_warnings(table: Table, answered: FilledRows) -> list[str]:
    """A question about the set-up, such as which list to work on, stands out by answers that no real task gets."""
    if len(answered) < _ENOUGH_COLUMNS:
        return []
    answers = {name: set(map(canonical, table.frame[name][rows].unique())) for name, rows in answered.items()}
    columns_using = Counter(answer for own in answers.values() for answer in own)
    usually_has_gaps = np.median([rows.mean() for rows in answered.values()]) < 1
    odd = []
    for name, own in answers.items():
        own_answers = sum(columns_using[answer] == 1 for answer in own)
        is_answered_by_all = answered[name].all() and usually_has_gaps
        if own_answers > 1 or (own_answers and is_answered_by_all):
            odd.append(name)
    if not odd or len(odd) > (1 - _MOST_NAMED_ALIKE) * len(answered):
        return []
    return [
        f"{table.file}: {some(odd)} counts as a task, though it has answers that no other has. If it is none, pass "
        f"{option('ignore', odd)}."
    ]


def _complete_column_warnings(table: Table, answered: FilledRows) -> list[str]:
    """Whatever it is called, a full column among sparse ones may be the truth or a model's answers."""
    complete = [name for name, rows in answered.items() if rows.all()]
    usual_share = np.median([rows.mean() for rows in answered.values()])
    if not complete or usual_share >= _SPARSE or len(table.frame) < _ENOUGH_TASKS:
        return []
    return [
        f"{table.file}: {some(complete)} counts as a worker, though unlike the rest it answers every task. If it is "
        f"none, pass {option('ignore', complete)}, or name it with {option('gold')} if it is the truth."
    ]
