"""Text with separators, such as CSV, to columns of cells."""

import csv
import io
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from simulator import limits
from simulator.errors import InputError, require

_SEPARATORS = (",", ";", "\t")
_SAMPLE_CHARACTERS = 65_536  # The separator is judged on enough text to hold many rows, and little enough to be quick.
_BLOCK_BYTES = 1 << 24  # Arrow needs a whole row to fit in one block, and rows of prose can be long.
# Short rows are padded to the widest. A grid far larger than its text comes from one runaway row, and is refused
# before it fills the memory. The spare cells let any small file through.
_CELLS_PER_CHARACTER = 2
_SPARE_CELLS = 10_000_000
_QUOTE_FIX = 'Put quotes around that cell, and write each quote inside it as "".'


def split_cells(path: Path, text: str) -> list[pa.Array]:
    """The columns of the text, each with a cell for every row. Blank rows are kept, so that row numbers stay right.

    Arrow is fast, but reads only tables that have one row to a line. Python's own reader takes the rest.
    """
    text = text.rstrip("\r\n") + "\n"
    require(not text.isspace(), f"{path} is empty. It needs a header row with data below it.")
    separator = _separator(text[:_SAMPLE_CHARACTERS])
    has_quotes = '"' in text

    # Arrow does not see that a cell is quoted if a space comes before the quote.
    has_spaced_quotes = has_quotes and f'{separator} "' in text
    if not has_spaced_quotes:
        columns = _split_lines(text, separator, heed_quotes=True)
        if columns:
            return columns
    if has_quotes:
        columns = _split_despite_lone_quotes(text, separator)
        if columns:
            return columns
    return _split_irregular(path, text, separator)


def _separator(sample: str) -> str:
    # Quoted text is blanked, because only the layout matters and prose is full of commas.
    layout = re.sub(r'"[^"]*"', "x", sample)
    present = [separator for separator in _SEPARATORS if separator in layout]
    if not present:
        return ","
    if len(present) > 1:
        from clevercsv import Detector

        dialect = Detector().detect(layout, delimiters=present, method="consistency")
        if dialect and dialect.delimiter:
            return str(dialect.delimiter)
    return present[0]


def _split_lines(text: str, separator: str, *, heed_quotes: bool) -> list[pa.Array]:
    """The columns, if each line is one row and all rows are equally wide. Otherwise there are none."""
    width = text.count(separator, 0, text.index("\n")) + 1
    all_text = {f"f{position}": pa.large_string() for position in range(width)}  # Arrow names columns f0, f1, …
    quote = '"' if heed_quotes else False
    try:
        cells = arrow_csv.read_csv(
            pa.py_buffer(text.encode()),
            arrow_csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=separator, quote_char=quote, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=all_text),
        )
    except pa.ArrowInvalid:
        return []
    if len(cells) != text.count("\n"):
        return []
    return list(cells.columns)


def _split_despite_lone_quotes(text: str, separator: str) -> list[pa.Array]:
    """The columns, if every line has as many separators. That shows that a lone quote is only part of a cell's text."""
    if separator == "\t":
        least_columns = 2
    elif f"{separator} " in text:
        return []  # The text has prose in it, whose commas may be equally many on each line by chance.
    else:
        least_columns = 3  # One comma on each line is too little to tell by.
    columns = _split_lines(text, separator, heed_quotes=False)
    if len(columns) < least_columns:
        return []
    return [_unquoted(cells) for cells in columns]


def _unquoted(cells: pa.Array) -> pa.Array:
    """The cells, with the quotes taken off those that are properly quoted."""
    quoted = r'^\s*"((?:[^"]|"")*)"\s*$'
    inside = pc.replace_substring_regex(cells, quoted, r"\1")
    inside = pc.replace_substring(inside, '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, quoted), inside, cells)


def _split_irregular(path: Path, text: str, separator: str) -> list[pa.Array]:
    """The columns of a text whose rows may differ in width, or run over several lines."""
    csv.field_size_limit(limits.TABLE_BYTES)
    # A blank line is added, which is read as an empty row unless a quote is still open.
    lines = io.StringIO(text + "\n", newline="")
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    require(not rows[-1], f"{path}, row {len(rows)}: a quote is never closed. {_QUOTE_FIX}")

    widths = Counter(len(row) for row in rows if row)
    require(
        max(widths) * len(rows) <= _CELLS_PER_CHARACTER * len(text) + _SPARE_CELLS,
        f"{path}: a row has {max(widths):,} cells, far more than the others. Put quotes around cells that hold "
        f"{separator!r}.",
    )

    usual_width, _ = widths.most_common(1)[0]
    columns = [pa.array(cells, pa.large_string()) for cells in zip_longest(*rows, fillvalue="")]
    for position, cells in enumerate(columns):
        has_line_break = pc.match_substring(cells, "\n")
        for row in pc.indices_nonzero(has_line_break).to_pylist():
            if _swallows_rows(rows[row][position], separator, position, usual_width):
                raise InputError(f"{path}, row {row + 1}: a lone quote swallows the rows below it. {_QUOTE_FIX}")
    return columns


def _swallows_rows(cell: str, separator: str, position: int, width: int) -> bool:
    """Whether the lines of a cell are really the end of its own row, whole rows, and the start of another.

    Two lone quotes on different rows have this effect, since all that lies between them is read as one cell.
    """

    def separators_in(line: str) -> int:
        return len(re.findall(f"{separator}(?! )", line))  # In prose, a space follows each comma.

    first_line, *middle_lines, last_line = cell.split("\n")
    ends_own_row = separators_in(first_line) == width - 1 - position
    if width == 1 or not ends_own_row:
        return False
    middle_lines = [line for line in middle_lines if line.strip()]
    if middle_lines:
        return all(separators_in(line) >= width - 1 for line in middle_lines)
    return separators_in(last_line) == position
