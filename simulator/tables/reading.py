"""A file of any kind, or a DataFrame, to a Table."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from simulator import limits
from simulator.errors import InputError, require
from simulator.tables.delimited import split_cells
from simulator.tables.frames import from_frame
from simulator.tables.header import from_grid, has_expected_name
from simulator.tables.records import fields, from_rows, is_json, read_json, records_of
from simulator.tables.table import Table, name_key, text_column
from simulator.tables.text import check_file, read_text


def read_table(
    source: Path | pd.DataFrame,
    *,
    expect: Iterable[str] = (),
    encoding: str | None = None,
    header: bool | None = True,
    name: str = "the DataFrame",
) -> Table:
    """Read a table in the way that its file's suffix calls for. `name` is what messages call a DataFrame.

    `expect` lists the column names that mark the header row. Where `header` is None, the table has a header only if
    it holds one of those names. Without a header, the columns are named 1, 2, 3 and so on.
    """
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

    expected = set(map(name_key, expect))
    if suffix in (".xlsx", ".xlsm"):
        sheet = _sheet_with_data(source, expected)
        columns = [pa.array(cells.tolist(), pa.large_string()) for _, cells in sheet.items()]
    else:
        columns = split_cells(source, read_text(source, limits.TABLE_BYTES, encoding))
    return from_grid(file, _grid(columns), expected, header)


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
        return pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Save it again, or as CSV.") from error


def _sheet_with_data(path: Path, expected: set[str]) -> pd.DataFrame:
    """The one sheet that has an expected column, or else the first that has anything on it."""
    # pandas reads a cell that holds one of Excel's errors as missing, and it must not pass for a blank.
    sheets = {name: sheet.fillna("#N/A") for name, sheet in _read_workbook(path).items() if len(sheet)}
    require(sheets, f"{path} is empty. It needs a header row with data below it.")
    matching = [name for name, sheet in sheets.items() if has_expected_name(sheet, expected)]
    require(len(matching) < 2, f"{path}: the sheets {matching} all look like data. Save each as its own file.")
    chosen = matching[0] if matching else next(iter(sheets))
    return sheets[chosen]


def _read_workbook(path: Path) -> dict[str, pd.DataFrame]:
    check_file(path, limits.TABLE_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
        require(unpacked_bytes <= limits.TABLE_BYTES, f"{path} unpacks to over the limit of 2 GB. Use a smaller file.")
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise InputError(f"{path} is not a readable xlsx file ({error}). Save it again, or as CSV.") from error
    return dict(sheets)
