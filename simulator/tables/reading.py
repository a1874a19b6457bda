"""A file of any kind, or a DataFrame, to a Table."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from simulator import limits
from simulator.errors import InputError, require
from simulator.spelling import option
from simulator.tables.delimited import split_cells
from simulator.tables.frames import from_frame
from simulator.tables.header import from_grid
from simulator.tables.records import fields, from_rows, is_json, read_json, records_of
from simulator.tables.table import Table, name_key, text_column
from simulator.tables.text import check_file, read_text
from simulator.tables.workbook import read_sheet


def read_table(
    source: Path | pd.DataFrame,
    *,
    expect: Iterable[str] = (),
    encoding: str | None = None,
    header: bool | None = True,
    name: str = "the DataFrame",
    repeats: bool = False,
) -> Table:
    """Read a table in the way that its file's suffix calls for. `name` is what messages call a DataFrame.

    `expect` lists the column names that mark the header row. Where `header` is None, the table has a header only if
    it holds one of those names. Without a header, the columns are named 1, 2, 3 and so on. Columns that share a name
    are refused, unless `repeats` is set: then they are numbered, and the caller decides.
    """
    table = _read(source, set(map(name_key, expect)), encoding, header, name)
    if not repeats:
        table.require_distinct_names(f"Rename them, or pass {option('no_header', True)} if this row is data.")
    return table


def _read(
    source: Path | pd.DataFrame, expected: set[str], encoding: str | None, header: bool | None, name: str
) -> Table:
    if not isinstance(source, Path):
        return from_frame(name, source, header=header is not False)
    file = str(source)
    suffix = source.suffix.lower()
    require(suffix not in (".xls", ".ods"), f"{file}: save it as xlsx or CSV first.")
    if is_json(source):
        records = records_of(file, read_json(source, encoding))
        return from_rows(file, [fields(record) for record in records])
    if suffix in (".parquet", ".pq"):
        return from_frame(file, _read_parquet(source), header=header is not False)
    if suffix in (".xlsx", ".xlsm"):
        grid = read_sheet(source, expected)
    else:
        grid = _grid(split_cells(source, read_text(source, limits.TABLE_BYTES, encoding)))
    return from_grid(file, grid, expected, header)


def _grid(columns: list[pa.Array]) -> pd.DataFrame:
    """The cleaned cells without blank rows and columns. The rest keep their numbers, which count from 1."""
    grid = pd.DataFrame({str(number): text_column(cells) for number, cells in enumerate(columns, 1)})
    grid = grid.set_axis(pd.RangeIndex(1, len(grid) + 1))
    filled = np.array([cells.array != "" for _, cells in grid.items()])  # [column, row]
    grid = grid.loc[:, filled.any(axis=1)]
    filled_rows = filled.any(axis=0)
    return grid if filled_rows.all() else grid[filled_rows]


def _read_parquet(path: Path) -> pd.DataFrame:
    check_file(path, limits.TABLE_BYTES)
    try:
        _require_parquet_within_limits(path)
        return pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (InputError, MemoryError):
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Save it again, or as CSV.") from error


def _require_parquet_within_limits(path: Path) -> None:
    """Parquet packs a repeated value into almost nothing, so its size is taken from the counts in its footer."""
    from pyarrow.parquet import read_metadata

    footer = read_metadata(path)
    groups = [footer.row_group(number) for number in range(footer.num_row_groups)]
    cells = sum(group.column(number).num_values for group in groups for number in range(group.num_columns))
    require(
        footer.num_rows <= limits.TABLE_ROWS and cells <= limits.TABLE_CELLS,
        f"{path} has {footer.num_rows:,} rows and {cells:,} cells, over the limit of {limits.TABLE_ROWS:,} rows or "
        f"{limits.TABLE_CELLS:,} cells. Split it.",
    )
