"""A DataFrame to a Table, whose cells are the text that a CSV file of it would hold."""

import pandas as pd
import pyarrow as pa

from simulator.errors import require
from simulator.tables.records import LARGEST_EXACT_WHOLE, as_cell
from simulator.tables.table import TEXT, Table, numbered_apart, text_column

_NUMBER_KINDS = "biuf"  # These are NumPy's codes for booleans, signed and unsigned integers, and floats.


def from_frame(file: str, frame: pd.DataFrame, *, header: bool = True) -> Table:
    """The frame with its rows numbered from 1. A named index becomes a column, and an unnamed one the rows' names."""
    require(frame.size, f"{file} has no rows of data.")
    named_levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if named_levels:
        frame = frame.reset_index(named_levels)

    if header:
        names = [_column_name(heading) for heading in frame.columns]
    else:
        names = [str(number) for number in range(1, len(frame.columns) + 1)]
    names, repeated = numbered_apart(names)

    row_numbers = pd.RangeIndex(1, len(frame) + 1)
    columns = {name: _as_text(frame.iloc[:, position]) for position, name in enumerate(names)}
    row_names = None if named_levels else pd.Series(_as_text(frame.index.to_series()), row_numbers)
    return Table(file, pd.DataFrame(columns, index=row_numbers), row_names, repeated)


def _column_name(heading: object) -> str:
    """A heading of several levels, such as `pivot` makes, goes by its innermost level that is not blank."""
    levels = heading if isinstance(heading, tuple) else (heading,)
    for level in reversed(levels):
        if name := as_cell(level):
            return name
    return ""


def _as_text(cells: pd.Series) -> pd.api.extensions.ExtensionArray:
    arrow_can_convert = cells.dtype.kind in _NUMBER_KINDS or isinstance(cells.dtype, pd.StringDtype)
    if not arrow_can_convert:
        return pd.array([as_cell(value) for value in cells.tolist()], dtype=TEXT)
    values = pa.array(cells, from_pandas=True)
    if _holds_whole_floats(cells):
        values = values.cast(pa.int64())
    return text_column(values.cast(pa.large_string()))


def _holds_whole_floats(cells: pd.Series) -> bool:
    """pandas turns whole numbers into floats wherever a column has a gap, but the id 7 must not become "7.0"."""
    if cells.dtype.kind != "f":
        return False
    numbers = cells.dropna()
    return bool((numbers.abs() < LARGEST_EXACT_WHOLE).all() and (numbers % 1 == 0).all())
