"""An xlsx file to a grid of cells.

Only the filled cells are held while a sheet is read, because one stray cell can make a sheet claim 17 billion.
"""

import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simulator import limits
from simulator.errors import InputError, require
from simulator.tables.header import has_expected_name
from simulator.tables.table import cleaned, text_column
from simulator.tables.text import check_file

_Rows = dict[int, dict[int, str]]  # the filled cells, by the number of their row and then of their column

# Cells that share few rows and columns would make a huge grid of blanks. The spare cells let any small sheet through.
_BLANKS_PER_CELL = 100
_SPARE_CELLS = 10_000_000


def read_sheet(path: Path, expected: set[str]) -> pd.DataFrame:
    """The one sheet that has an expected column, or else the first that has a table on it.

    Its rows and columns are numbered as the spreadsheet numbers them, and blank ones are left out.
    """
    sheets = {name: _as_grid(path, _without_strays(rows)) for name, rows in _read_workbook(path).items() if rows}
    require(sheets, f"{path} is empty. It needs a header row with data below it.")
    matching = [name for name, sheet in sheets.items() if has_expected_name(sheet, expected)]
    require(len(matching) < 2, f"{path}: the sheets {matching} all look like data. Save each as its own file.")
    with_a_table = [name for name, sheet in sheets.items() if len(sheet) > 1]
    chosen, *_ = matching or with_a_table or sheets
    return sheets[chosen]


def _read_workbook(path: Path) -> dict[str, _Rows]:
    from openpyxl import load_workbook

    check_file(path, limits.TABLE_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
        require(unpacked_bytes <= limits.TABLE_BYTES, f"{path} unpacks to over the limit of 2 GB. Use a smaller file.")
        with path.open("rb") as file:
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return {sheet.title: _filled_cells(sheet) for sheet in workbook.worksheets}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise InputError(f"{path} is not a readable xlsx file ({error}). Save it again, or as CSV.") from error


def _filled_cells(sheet: Any) -> _Rows:
    from openpyxl.cell.cell import ERROR_CODES

    def as_text(value: object) -> str:
        if value in ERROR_CODES:
            return "#N/A"  # Excel's errors all mean that the value is missing, and must not pass for answers.
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        return str(value)

    sheet.reset_dimensions()  # Otherwise every row is padded to the width that the sheet claims.
    rows = {}
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        texts = {column: as_text(value) for column, value in enumerate(values, 1) if value is not None}
        if filled := {column: text for column, text in texts.items() if cleaned(text)}:
            rows[number] = filled
    return rows


def _without_strays(rows: _Rows) -> _Rows:
    """A stray cell is alone in its row and in its column, and lies clear of the table both below and to the right."""
    cells_in_column = Counter(column for cells in rows.values() for column in cells)
    lone = {row for row, cells in rows.items() if len(cells) == 1 and cells_in_column[min(cells)] == 1}
    table_rows = rows.keys() - lone
    if not table_rows:
        return rows
    last_row = max(table_rows)
    last_column = max(max(rows[row]) for row in table_rows)
    strays = {row for row in lone if row > last_row + 1 and min(rows[row]) > last_column + 1}
    return {row: cells for row, cells in rows.items() if row not in strays}


def _as_grid(path: Path, rows: _Rows) -> pd.DataFrame:
    columns = sorted({column for cells in rows.values() for column in cells})
    filled_count = sum(map(len, rows.values()))
    require(
        len(rows) * len(columns) <= min(_BLANKS_PER_CELL * filled_count + _SPARE_CELLS, limits.TABLE_CELLS),
        f"{path}: a sheet has {filled_count:,} cells spread over {len(rows):,} rows and {len(columns):,} columns, "
        "which is over the limit. Save it with a row for each answer.",
    )
    grid = {}
    for column in columns:
        texts = [cells.get(column) for cells in rows.values()]
        grid[str(column)] = text_column(pa.array(texts, pa.large_string()))
    return pd.DataFrame(grid, index=np.array(list(rows)))
