"""Finding the header in a grid of cells, where people may have put a title or notes above it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simulator.arrays import Bools, Ints
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.table import Table, name_key, numbered_apart

_TOP_ROWS = 60  # The header is sought in these, which leave room for a long preamble and some data below it.
_LONGEST_NAME = 200  # A cell with more characters is prose, and comparing all of it would only take time.
_HEADER_FULLNESS = 0.75  # A header may leave a few of the data's columns unnamed, but a title leaves most.
_NO_ROWS = "has no rows of data. It needs a header row with data below it."


def from_grid(file: str, grid: pd.DataFrame, expected: set[str], header: bool | None) -> Table:
    """The table in a grid. `expected` holds the keys of likely column names, and `header` is as in `read_table`."""
    least_rows = 2 if header else 1
    require(len(grid) >= least_rows, f"{file} {_NO_ROWS}")
    top_rows = _top_rows(grid)
    matches = _expected_names_per_row(top_rows, expected)
    if header is None:
        header = bool(matches.any())
    if header:
        return _below_header(file, grid, _header_position(top_rows, matches))
    # One expected name may be an answer or an id by chance, but two are a header.
    require(
        matches[0] < 2,
        f"{file}: its first row is a header ({', '.join(top_rows[0][:5])}). Leave out {option('no_header')}.",
    )
    return Table(file, grid)


def has_expected_name(grid: pd.DataFrame, expected: set[str]) -> bool:
    return bool(_expected_names_per_row(_top_rows(grid), expected).any())


def _top_rows(grid: pd.DataFrame) -> NDArray[np.object_]:
    return np.asarray(grid.head(_TOP_ROWS).to_numpy(object))


def _expected_names_per_row(rows: NDArray[np.object_], expected: set[str]) -> Ints:
    counts = []
    for row in rows:
        keys = {name_key(cell[:_LONGEST_NAME]) for cell in set(row)}
        counts.append(len(keys & expected))
    return np.array(counts)


def _header_position(rows: NDArray[np.object_], matches: Ints) -> int:
    """The first row with the most expected names, among the rows that are about as full as the data."""
    filled_cells = (rows != "").sum(axis=1)
    usual_for_data = np.median(filled_cells[len(rows) // 2 :])  # The lower half is taken to be past any preamble.
    least_for_header = min(2, filled_cells.max())  # A lone cell is a title, unless the table has only one column.
    full_enough = filled_cells >= max(least_for_header, _HEADER_FULLNESS * usual_for_data)
    return int(np.argmax(np.where(full_enough, matches, -1)))


def _below_header(file: str, grid: pd.DataFrame, position: int) -> Table:
    header = grid.iloc[position]
    body = grid.iloc[position + 1 :]
    is_named = (header != "").to_numpy()
    first_named = int(np.argmax(is_named))

    # Unnamed columns on the left hold the rows' names. Further right, a cell in one means that its row has slipped.
    row_names = body.iloc[:, first_named - 1] if first_named else None
    unnamed = body.iloc[:, first_named:].loc[:, ~is_named[first_named:]]
    Table(file, body).require_none(
        (unnamed != "").to_numpy(bool).any(axis=1),
        "a cell has no column name above it",
        "Name the column, or put quotes around cells that hold the separator. If no column has a name, pass "
        f"{option('no_header', True)}.",
    )

    names = header[is_named].tolist()
    distinct_names, repeated = numbered_apart(names)
    frame = body.loc[:, is_named].set_axis(distinct_names, axis=1)
    is_header = _repeats_header(frame, names)
    require(not is_header.all(), f"{file} {_NO_ROWS}")
    return Table(file, frame, row_names, repeated).where(~is_header)


def _repeats_header(frame: pd.DataFrame, names: list[str]) -> Bools:
    """Which rows say the header again, as they do in files that were joined end to end."""
    # Few rows start as the header does, so only those are compared in full.
    starts_alike = np.array(frame.iloc[:, 0] == names[0])
    is_header = np.zeros(len(frame), dtype=bool)
    is_header[starts_alike] = (frame[starts_alike].to_numpy(object) == np.array(names, object)).all(axis=1)
    return is_header
