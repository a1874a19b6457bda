"""JSON to a Table. A record is one JSON object, and its nested fields become columns with dotted names."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from simulator import limits
from simulator.errors import InputError, require
from simulator.spelling import option
from simulator.tables.table import TEXT, Table, cleaned
from simulator.tables.text import JSON_SUFFIXES, read_text, unpacked_name

Record = dict[str, Any]  # raw JSON
Row = dict[str, str]  # from a column's name to its cell

LARGEST_EXACT_WHOLE = 2**53  # Above this, a float cannot hold every whole number.
DEEPEST = 12  # Values nested deeper stay JSON. Exports nest less, and the recursion needs an end.
NAME_FIELDS = ("task", "from_name", "name", "question")  # In a list of answers, one of these names each question.
# Records that share few fields would make a huge table of blanks. The spare cells let any small file through.
_CELLS_PER_FIELD = 20
_SPARE_CELLS = 1_000_000


def is_json(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() in JSON_SUFFIXES


def parse_json(text: str) -> Any:
    """Parse JSON, keeping numbers as they were written so that long ids lose no digits."""
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json(path: Path, encoding: str | None) -> Any:
    """The file's one document or, if it has a document on each line, the list of them."""
    text = read_text(path, limits.TABLE_BYTES, encoding)
    lines = {number: line for number, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip()}
    is_list = text.lstrip().startswith("[")
    is_named_json = unpacked_name(path).suffix.lower() == ".json"
    has_object_per_line = len(lines) > 1 and all(line.startswith("{") for line in lines.values())
    if is_list or (is_named_json and not has_object_per_line):
        return _parse_document(path, text, first_line=1)
    return [_parse_document(path, line, first_line=number) for number, line in lines.items()]


def _parse_document(path: Path, text: str, first_line: int) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: not valid JSON: {error.msg}. Export it again.") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a table.") from error


def records_of(file: str, document: Any) -> list[Record]:
    """The records in a document, which is either a list of them or an object that stands for one."""
    records = _records_in_object(document) if isinstance(document, dict) else document
    require(
        isinstance(records, list) and all(isinstance(record, dict) for record in records),
        f"{file} is not a Label Studio export, nor a list of records such as "
        '{"task": "t1", "worker": "w1", "label": "yes"}.',
    )
    return list(records)


def _records_in_object(document: dict[str, Any]) -> list[Any]:
    # The object may only wrap the list, as in {"data": [...]}.
    values = list(document.values())
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]

    # It may hold a table's columns, as pandas writes them.
    columns = {}
    for name, value in document.items():
        if isinstance(value, dict):
            columns[name] = list(value.values())
        elif isinstance(value, list):
            columns[name] = value
    lengths = {len(cells) for cells in columns.values()}
    if "task" in columns and len(lengths) == 1:
        rows = zip(*columns.values(), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    # Otherwise its keys are tasks, each with a record or a bare label.
    records = []
    for task, entry in document.items():
        record = entry if isinstance(entry, dict) else {"label": entry}
        records.append({"task": task} | record)
    return records


def fields(value: Any, name: str = "", *, open_lists: bool = False, depth: int = 0) -> Row:
    """The cells in a nested value by dotted name, so that {"a": {"b": 1}} gives {"a.b": "1"}.

    A list stays in one cell, unless `open_lists` is set and the list holds only objects.
    """
    if open_lists and is_list_of_objects(value):
        value = _as_one_object(value)
    if not isinstance(value, Mapping) or depth > DEEPEST:
        return {name: as_cell(value)}
    row: Row = {}
    for key, inner_value in value.items():
        inner_name = f"{name}.{as_cell(key)}" if name else as_cell(key)
        row |= fields(inner_value, inner_name, open_lists=open_lists, depth=depth + 1)
    return row


def is_list_of_objects(value: Any) -> TypeGuard[list[Record]]:
    return isinstance(value, list) and len(value) > 0 and all(isinstance(member, dict) for member in value)


def _as_one_object(members: list[Record]) -> Record:
    """The members of a list under the names that they give themselves, or else under their numbers."""
    for field in NAME_FIELDS:
        if all(field in member and "value" in member for member in members):
            by_name = {as_cell(member[field]): member["value"] for member in members}
            if len(by_name) == len(members):
                return by_name
    if len(members) == 1:
        return members[0]
    return {str(number): member for number, member in enumerate(members, 1)}


def as_cell(value: Any) -> str:
    """Any value as cleaned text. A list of one plain value gives that value, and other lists and objects give JSON."""
    if isinstance(value, list | tuple | set | np.ndarray):
        value = list(value)
        if len(value) == 1 and np.isscalar(value[0]):
            return as_cell(value[0])
    if isinstance(value, list | Mapping):
        value = json.dumps(value, ensure_ascii=False, default=_as_json_value)
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif pd.isna(value):
        return ""
    elif isinstance(value, bool | np.bool_):
        return str(value).lower()
    elif isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_EXACT_WHOLE:
        value = int(value)
    # JSON can spell half of a surrogate pair, which is not valid text.
    valid_text = str(value).encode(errors="replace").decode()
    return cleaned(valid_text)


def _as_json_value(value: Any) -> Any:
    """NumPy's arrays and numbers become Python's own, and anything else that JSON lacks becomes text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def from_rows(file: str, rows: Sequence[Row], row_numbers: Sequence[int] | None = None) -> Table:
    """A table with a column for every name in any row. Rows are numbered from 1 unless their numbers are given."""
    names = dict.fromkeys(name for row in rows for name in row)
    require(names, f"{file} has no rows of data.")
    field_count = sum(map(len, rows))
    require(
        len(names) * len(rows) <= _CELLS_PER_FIELD * field_count + _SPARE_CELLS,
        f"{file}: its records have {len(names):,} different fields, so they make no table. If it is keyed by task and "
        f"then worker, pass {option('wide', True)}.",
    )
    if row_numbers is None:
        row_numbers = range(1, len(rows) + 1)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    return Table(file, pd.DataFrame(columns, index=list(row_numbers), dtype=TEXT))
