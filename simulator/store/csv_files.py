"""Tables to CSV and back. No written cell is a spreadsheet formula, unless the guard is turned off."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simulator.arrays import Ints
from simulator.errors import InputError, require
from simulator.tables.table import joined

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_QUOTED = re.compile(r'[",;\t\r\n]')  # some spreadsheets split on semicolons and tabs too
_MARKED = "['=+@-]"  # how a text may start, if it needs a guard
_BLOCK = 65_536  # rows written at a time
_POWERS = np.array([float(10**power) for power in range(12)])


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run this text, so that a guarded table has it with a leading apostrophe."""
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def to_csv(table: pd.DataFrame, header: bool = True, *, guard: bool = True) -> str:
    """Columns listed in `table.attrs["money"]` keep two decimals; other floats keep 8 significant digits.

    `guard=False` is for a file that goes to a platform, which must find each id as it gave it.
    """
    return b"".join(csv_blocks(table, header, guard=guard)).decode()


def csv_blocks(table: pd.DataFrame, header: bool = True, *, guard: bool = True) -> Iterator[bytes]:
    """What `to_csv` gives, a block of rows at a time, so that a large table is never in memory as text."""
    if header:
        yield (",".join(_texts(table.columns, guard).to_pylist()) + "\n").encode()
    if table.empty:
        return
    # Each column's distinct cells are formatted once, with the comma or line end that follows them.
    # A row is then a few of those pieces laid end to end.
    codes = []
    pieces = []
    for position, (name, column) in enumerate(table.items(), 1):
        column_codes, cells = _coded(column, name in table.attrs.get("money", ()), guard)
        codes.append(column_codes)
        pieces.append(_ended(cells, "\n" if position == len(table.columns) else ","))
    all_pieces = pa.concat_arrays(pieces)
    # A column's pieces start with a blank, which is where the code −1 of a missing cell leads.
    first_cells = np.cumsum([1, *map(len, pieces[:-1])])
    for start in range(0, len(table), _BLOCK):
        block = np.column_stack([column_codes[start : start + _BLOCK] for column_codes in codes])
        yield _end_to_end(all_pieces.take((block + first_cells).ravel()))


def _end_to_end(texts: pa.Array) -> bytes:
    """Arrow stores texts one after another in a single buffer, so joining them needs no work."""
    _, offsets, characters = texts.buffers()
    length = np.frombuffer(offsets, np.int64)[len(texts)]
    return bytes(characters[:length].to_pybytes())


def _coded(column: pd.Series, money: bool, guard: bool) -> tuple[Ints, pa.Array]:
    """Each row's code, and the formatted cells that the codes index. A missing value has the code −1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), _texts(column.cat.categories, guard)
    if isinstance(column.dtype, pd.StringDtype):
        return np.where(column.isna(), -1, np.arange(len(column))), _texts(pd.Index(column.fillna("")), guard)
    if column.dtype.kind == "f":
        codes, distinct = pd.factorize(column.to_numpy(float, na_value=np.nan), size_hint=_BLOCK)
        # Adding 0 turns a negative zero into a plain one.
        distinct = distinct + 0.0
        return codes, _money(distinct) if money else _eight_digits(distinct)
    codes, distinct = pd.factorize(column)
    return codes, _texts(distinct, guard)


def _ended(cells: pa.Array, end: str) -> pa.Array:
    """A blank cell and then these, each followed by `end`."""
    text = pa.large_string()
    with_blank = pa.concat_arrays([pa.array([""], text), cells.cast(text)])
    # Joining each cell to an empty text, with `end` as the separator, appends it.
    return pc.binary_join_element_wise(with_blank, pa.scalar("", text), pa.scalar(end, text))


def _money(values: NDArray[np.float64]) -> pa.Array:
    return pa.array(map("{:.2f}".format, values.tolist()), pa.string())


def _eight_digits(values: NDArray[np.float64]) -> pa.Array:
    """The format ".8g", in bulk: Arrow writes a float in its fewest digits, so it needs only rounding first."""
    needs_no_exponent = (np.abs(values) >= 1e-4) & (np.abs(values) < 1e7)
    usable = np.where(needs_no_exponent, values, 1.0)
    magnitude = np.floor(np.log10(np.abs(usable))).astype(int)
    scale = _POWERS[np.clip(7 - magnitude, 0, 11)]
    digits = np.rint(usable * scale)
    in_bulk = pa.array(digits / scale).cast(pa.string())
    # Python formats the rest: values that need an exponent, and those so near a tie that scaling may have tipped them.
    near_a_tie = np.abs(usable * scale - digits) > 0.499999
    left_over = ~needs_no_exponent | near_a_tie
    one_by_one = pa.array(list(map("{:.8g}".format, values[left_over].tolist())), pa.string())
    return pc.replace_with_mask(in_bulk, pa.array(left_over), one_by_one)


def _texts(values: pd.Index, guard: bool) -> pa.Array:
    """The values as CSV cells, quoted and guarded where they need it."""
    if values.inferred_type != "string":
        values = [str(value).lower() if isinstance(value, bool) else str(value) for value in values.tolist()]
    # pandas may hold texts in several chunks. Passing through a table gives one array either way.
    texts = pa.table([pa.array(values)], ["text"])[0].cast(pa.string()).combine_chunks()
    # Most columns need no escape at all, and one search of their joined texts shows that quickly.
    if not pc.match_substring_regex(joined(texts, " "), f"(^| ){_MARKED}|{_QUOTED.pattern}").as_py():
        return texts
    special = pc.match_substring_regex(texts, f"^{_MARKED}|{_QUOTED.pattern}")
    escaped = [_escaped(text, guard) for text in texts.filter(special).to_pylist()]
    return pc.replace_with_mask(texts, special, pa.array(escaped, pa.string())) if escaped else texts


def _escaped(text: str, guard: bool) -> str:
    if guard and needs_guard(text):
        text = "'" + text
    if _QUOTED.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text


def from_csv(path: Path, text_columns: list[str]) -> pd.DataFrame:
    """Read back a table that was written here. A damaged one is refused, with the file's name and the cause."""
    try:
        _check_shape(path)
        table = pd.read_csv(
            path, dtype=dict.fromkeys(text_columns, object), keep_default_na=False, na_values=[""], low_memory=False
        )
    except (csv.Error, UnicodeError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path.name} is cut short or damaged ({error})") from error
    for name in text_columns:
        require(name in table, f"{path.name} lacks the column {name}")
        table[name] = unguarded(table[name])
    for name, column in table.drop(columns=text_columns).items():
        if column.dtype.kind == "O":
            _check_numbers(path, name, column.dropna().astype(str))
    return table


def unguarded(cells: pd.Series) -> pd.Series:
    """The texts as they were before a guard was put in front of any."""
    has_guard = cells.str.match(f"'{_FORMULA.pattern}", na=False)
    return cells.mask(has_guard, cells.str[1:]) if has_guard.any() else cells


def _check_shape(path: Path) -> None:
    """pandas would fill a short row with blanks, and take half a number for a whole one."""
    require(path.read_bytes().endswith(b"\n"), f"{path.name} is cut short, since its last row has no line end")
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, strict=True)
        width = len(next(rows))
        for row in rows:
            if row and len(row) != width:
                raise InputError(
                    f"{path.name}, line {rows.line_num}, has {len(row)} cells where the header has {width}"
                )


def _check_numbers(path: Path, name: str, cells: pd.Series) -> None:
    """A column that was not written as text holds numbers or truth values, whichever most of its cells are."""
    is_number = pd.to_numeric(cells, errors="coerce").notna()
    is_truth = cells.str.lower().isin(["true", "false"])
    holds_truths = is_truth.sum() > is_number.sum()
    fits = is_truth if holds_truths else is_number
    if not fits.all():
        row = fits.idxmin()
        wanted = "true or false" if holds_truths else "a number"
        raise InputError(f"{path.name}, row {row + 2}, has '{cells[row][:40]}' under {name}, where {wanted} belongs")
