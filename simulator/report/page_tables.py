"""A result's tables as report.html holds them: every row, to read and to download."""

import base64
import gzip
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator.report.words.phrases import cell, counted
from simulator.store.csv_files import csv_blocks, to_csv

MOST_CELLS = 60_000  # A browser needs about a second to lay out this many, so a larger table is only for download.
# Embedding every table of a million labels made a page of 11 MB, which is awkward to send, and slowed `pay` by a fifth.
MOST_CELLS_EMBEDDED = 500_000
_DIGITS = 4  # The download has them all.


@dataclass(frozen=True)
class PageTable:
    stem: str
    meaning: str
    table: pd.DataFrame

    @property
    def size(self) -> str:
        return counted(len(self.table), "row")

    @property
    def is_too_large(self) -> bool:
        return bool(self.table.size > MOST_CELLS)

    @property
    def is_embedded(self) -> bool:
        return bool(self.table.size <= MOST_CELLS_EMBEDDED)

    @property
    def headings(self) -> list[str]:
        return list(self.table.columns)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        columns = [_texts_of(column) for _, column in self.table.items()]
        return list(zip(*columns, strict=True))

    @property
    def link(self) -> str:
        """An address that holds the whole CSV file in itself. That of a large table is compressed."""
        if not self.is_too_large:
            return _data_address("text/csv", to_csv(self.table).encode())
        packed = io.BytesIO()
        # A fixed time keeps the page the same from run to run.
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
            file.writelines(csv_blocks(self.table))
        return _data_address("application/gzip", packed.getvalue())


def _data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _texts_of(column: pd.Series) -> list[str]:
    values = [None if pd.isna(value) else value for value in column.tolist()]
    if _is_in_cents(column):
        return [cell(None) if value is None else f"{value + 0.0:,.2f}" for value in values]
    return [cell(value, _DIGITS) for value in values]


def _is_in_cents(column: pd.Series) -> bool:
    """Whether two decimals show every value exactly, as they do money, and some value needs them."""
    if column.dtype.kind != "f":
        return False
    values = column.dropna().to_numpy(float)
    return np.array_equal(values, values.round(2)) and not np.array_equal(values, values.round())
