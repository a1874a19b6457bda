"""A table of text that can point at the row where something is wrong."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simulator.arrays import Bools
from simulator.errors import InputError, suggest

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)  # Arrow holds a column without a Python object for each cell.
_INVISIBLE = "\ufeff\u200b"  # A byte order mark and a zero-width space come along with pasted text.
_LONGEST_SHOWN = 60  # A message shows enough characters of a cell to recognise it, and stays short.


@dataclass(frozen=True)
class Table:
    """Cells of cleaned text, where a missing value is "".

    The frame's index holds each row's number as a spreadsheet shows it, so a row can still be named after others have
    been dropped. Where several files are stacked, the index holds pairs of a file and a row number.
    """

    file: str
    frame: pd.DataFrame
    row_names: pd.Series | None = None  # from an unnamed first column, or from a DataFrame's index
    repeated_names: tuple[str, ...] = ()  # Columns that shared one of these names have been numbered.

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """The tables one below another, with each row still knowing its own file."""
        if len(tables) == 1:
            return tables[0]
        files = dict.fromkeys(table.file for table in tables)
        frame = pd.concat([table._indexed_by_file() for table in tables])
        return cls(", ".join(files), frame.fillna(""))

    def _indexed_by_file(self) -> pd.DataFrame:
        if self.frame.index.nlevels > 1:
            return self.frame
        return pd.concat([self.frame], keys=[self.file])

    @cached_property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def _column_by_key(self) -> dict[str, str]:
        # The order is reversed so that the leftmost column wins where two have one key.
        return {name_key(name): name for name in reversed(self.names)}

    def find(self, *names: str) -> str | None:
        """The column for the first of these names that the table has, however it is cased or spaced."""
        for name in names:
            column = name if name in self.frame.columns else self._column_by_key.get(name_key(name))
            if column:
                return column
        return None

    def matching(self, pattern: str) -> list[str]:
        """The columns whose whole name fits the regular expression, in any letter case."""
        return [name for name in self.names if re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL)]

    def require(self, name: str, setting: str | None = None) -> str:
        """The column with this name. `setting` is how the user can name another, as the refusal should spell it."""
        if column := self.find(name):
            return column
        fix = f"Name it with {setting}." if setting else "Rename one."
        raise InputError(f"{self.file}: there is no column '{name}'. {fix} {suggest(name, self.names)}")

    def blank(self, column: str) -> Bools:
        return np.asarray(self.frame[column] == "")

    def where(self, keep: Bools) -> "Table":
        if keep.all():
            return self
        return replace(self, frame=self.frame[keep])

    def with_columns(self, columns: Mapping[str, object], without: Iterable[str] = ()) -> "Table":
        """A table with these columns added or replaced. Each gives a cell for every row in turn, or one for all."""
        # A Series is reduced to its cells, or pandas would match its rows by their index.
        cells = {name: getattr(column, "array", column) for name, column in columns.items()}
        kept = self.frame.drop(columns=[*without, *cells], errors="ignore")
        added = pd.DataFrame(cells, index=kept.index, dtype=TEXT)
        return replace(self, frame=pd.concat([kept, added], axis=1))

    def place(self, position: int) -> str:
        """Where the user can find the row at this position, such as "labels.csv, row 7"."""
        index = self.frame.index[position]
        if isinstance(index, tuple):
            file, row = index
            return f"{file}, row {row}"
        return f"{self.file}, row {index}"

    def require_none(self, faulty: Bools, problem: str, fix: str, column: str | None = None) -> None:
        """Refuse the table if any row is faulty. A `{}` in `problem` stands for the first such cell in `column`."""
        if not faulty.any():
            return
        first = int(np.argmax(faulty))
        if column is not None:
            cell = self.frame[column].iloc[first]
            problem = problem.replace("{}", f"'{some([cell])}'")
        more = int(faulty.sum()) - 1
        if more:
            problem += f" (and in {more:,} more)"
        raise InputError(f"{self.place(first)}: {problem}. {fix}")

    def require_distinct_names(self, fix: str) -> None:
        if self.repeated_names:
            raise InputError(f"{self.file}: the columns {list(self.repeated_names[:3])} are repeated. {fix}")

    def require_filled(self, column: str, fix: str) -> None:
        self.require_none(self.blank(column), f"'{column}' is blank", fix)


def numbered_apart(names: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """The names with a number after each that is repeated, as in "Fake? #1" and "Fake? #2"; and which those were."""
    repeated = {name: 0 for name, count in Counter(names).items() if count > 1}
    taken = set(names)
    distinct = []
    for name in names:
        new_name = name
        while name in repeated and new_name in taken:
            repeated[name] += 1
            new_name = f"{name} #{repeated[name]}"
        distinct.append(new_name)
    return distinct, tuple(repeated)


def cleaned(cell: str) -> str:
    """The cell without stray spaces, and with its accents in one Unicode form."""
    return normalize("NFC", cell).strip().strip(_INVISIBLE)


def folded(cell: str) -> str:
    """One spelling for cells that differ only in letter case or in the width of their characters."""
    return normalize("NFKC", cell).casefold().replace("−", "-").strip()


@lru_cache(maxsize=4096)  # Every record of a JSON file has the same few names.
def name_key(name: str) -> str:
    """One spelling for column names such as WorkerId, Worker Id and worker_id."""
    return re.sub(r"(?<=\w)[\s_-]+", "", folded(name))


def some(names: Iterable[str], most: int = 10) -> str:
    """The first few names on one line, for a message."""
    every_name = list(names)
    shown = ["|".join(name[:_LONGEST_SHOWN].splitlines()) for name in every_name[:most]]
    if len(every_name) > most:
        shown.append("…")
    return ", ".join(shown)


def quoted(names: Iterable[str], most: int = 4) -> str:
    """As `some`, with each name in quotes."""
    every_name = list(names)
    shown = ", ".join(f"'{some([name])}'" for name in every_name[:most])
    return shown if len(every_name) <= most else f"{shown} and {len(every_name) - most:,} more"


def joined(texts: pa.Array | pd.Index, separator: str = "") -> str:
    """The same as `separator.join(texts)`, but faster, because no text is made into a Python object."""
    column = _chunked(texts).combine_chunks()
    one_list = pa.LargeListArray.from_arrays([0, len(column)], column)
    text = pc.binary_join(one_list, pa.scalar(separator, column.type))[0]
    return str(text.as_py())


def text_column(cells: pa.Array | pa.ChunkedArray) -> pd.api.extensions.ExtensionArray:
    """A column of `cleaned` cells, with a blank for each null. ASCII takes a short cut, as it has no accents."""
    cells = _chunked(pc.fill_null(cells, ""))
    if all(_is_ascii_without_spaces(chunk) for chunk in cells.chunks):
        return pd.array(cells, dtype=TEXT)
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return pd.array(pc.ascii_trim_whitespace(cells), dtype=TEXT)
    codes, distinct = pd.array(cells, dtype=TEXT).factorize()
    clean = [cleaned(cell) for cell in distinct.tolist()]
    return pd.array(clean, dtype=TEXT).take(codes)


def _is_ascii_without_spaces(cells: pa.Array) -> bool:
    _nulls, _offsets, characters = cells.buffers()
    # As signed numbers, the bytes of white space and of all that is not ASCII lie at or below that of a space.
    signed_bytes = np.frombuffer(characters or b"", np.int8)
    return bool(signed_bytes.min(initial=127) > ord(" "))


def _chunked(texts: pa.Array | pa.ChunkedArray | pd.Index) -> pa.ChunkedArray:
    """The texts in one Arrow type, whichever they came in. Building a table is what accepts all three."""
    return pa.table([texts], ["text"])[0].cast(pa.large_string())
