"""JSON in a cell, such as MTurk's Answer.taskAnswers, spread over columns with dotted names."""

import json
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from simulator.tables.records import Row, fields, parse_json
from simulator.tables.table import TEXT, Table

_OBJECT_START = r'(\[\s*)?\{\s*["}]'  # An object starts like this, and so does a list of objects.
_MOST_FIELDS = 2_000  # With more fields than any form has, the keys are data, such as ids, and not questions.


def spread_json(table: Table, columns: Iterable[str]) -> Table:
    """The table, with each of these columns that holds JSON objects replaced by a column for each field."""
    for column in columns:
        if any(re.match(_OBJECT_START, cell) for cell in table.frame[column].unique().tolist()):
            table = _spread_column(table, column)
    return table


def merge_wrapped_answers(table: Table) -> Table:
    """One column for a field that is plain text in some records, and an object with one field in the others.

    Label Studio's JSON-MIN writes one tick as "seen": "boat", and several as "seen": {"choices": ["boat", "tree"]}.
    """
    inner_names: dict[str, list[str]] = {}
    for name in table.names:
        inner_names.setdefault(name.rpartition(".")[0], []).append(name)
    for name in table.names:
        if len(inner_names.get(name, ())) != 1:
            continue
        (inner_name,) = inner_names[name]
        is_plain = ~table.blank(name)
        if is_plain.any() and table.blank(inner_name)[is_plain].all():
            merged = table.frame[name].where(is_plain, table.frame[inner_name].array)
            table = table.with_columns({name: merged}, without=[inner_name])
    return table


def field_name(name: str) -> str:
    """Answer.taskAnswers.q becomes Answer.q, which is MTurk's name for a field that has a column of its own."""
    return re.sub(r"(?i)(?<=^Answer)\.taskAnswers\b", "", name)


def _spread_column(table: Table, column: str) -> Table:
    # Each distinct cell is parsed once.
    codes, distinct = pd.factorize(table.frame[column])
    texts = distinct.tolist()
    parent = field_name(column)
    objects = [_fields_of(text, parent) for text in texts]
    names = list(dict.fromkeys(name for parsed in objects if parsed for name in parsed))
    if len(names) > _MOST_FIELDS:
        return table

    is_object = np.array([parsed is not None for parsed in objects])
    is_other_text = ~is_object & ~np.asarray(distinct.isin(["", "[]"]))
    is_mostly_text = is_other_text[codes].sum() > is_object[codes].sum()
    if is_mostly_text and len(names) != 1:
        return table

    is_broken_json = is_other_text & np.asarray(distinct.str.match(_OBJECT_START))
    if len(names) == 1 and is_other_text.any() and not is_broken_json.any():
        # Label Studio writes one choice as plain text, and only several as JSON. Both are answers to one question.
        answers = _field_values(objects, names[0])
        for position in np.flatnonzero(~is_object).tolist():
            answers[position] = texts[position]
        values_by_name = {column: answers}
    else:
        table.require_none(is_other_text[codes], f"{{}} in '{column}' is not valid JSON", "Export it again.", column)
        values_by_name = {name: _field_values(objects, name) for name in names}

    new_columns = {name: pd.array(values, dtype=TEXT).take(codes) for name, values in values_by_name.items()}
    return table.with_columns(new_columns, without=[column]) if new_columns else table


def _fields_of(text: str, parent: str) -> Row | None:
    """The fields of the JSON in a cell, named under `parent`. A cell that holds anything else gives None."""
    if not re.match(_OBJECT_START, text):
        return None
    try:
        return fields(parse_json(text), parent, open_lists=True)
    except (json.JSONDecodeError, RecursionError):
        return None


def _field_values(objects: list[Row | None], name: str) -> list[str]:
    return [parsed.get(name, "") if parsed else "" for parsed in objects]
