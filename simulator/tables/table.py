"""A table of text that can point at the row where something is wrong."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simulator.arrays import Bools
from simulator.errors import InputError, suggest

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


def cleaned(cell: str) -> str:
    """Without stray spaces, and with accents in one form."""
    return normalize("NFC", cell).strip().strip("\ufeff\u200b")


def folded(cell: str) -> str:
    """One spelling for cells that differ in letter case or width."""
    return normalize("NFKC", cell).casefold().replace("−", "-").strip()


def name_key(name: str) -> str:
    """One spelling for column names such as WorkerId, Worker Id and worker_id."""
    return re.sub(r"(?<=\w)[\s_-]+", "", folded(name))


def some(names: Iterable[str], most: int = 10) -> str:
    """The first few, on one line."""
    given = list(names)
    return ", ".join("|".join(name[:60].splitlines()) for name in given[:most]) + ", …" * (len(given) > most)


def joined(texts: pa.Array | pd.Index, separator: str = "") -> str:
    """As `str.join`, without making an object of each."""
    column = _chunked(texts).combine_chunks()
    lists = pa.LargeListArray.from_arrays([0, len(column)], column)
    return str(pc.binary_join(lists, pa.scalar(separator, column.type))[0].as_py())


def _chunked(texts: pa.Array | pa.ChunkedArray | pd.Index) -> pa.ChunkedArray:
    return pa.table([texts], ["text"])[0].cast(pa.large_string())


def text_column(cells: pa.Array | pa.ChunkedArray) -> pd.api.extensions.ExtensionArray:
    """Cleaned text, with a blank for each null."""
    cells = _chunked(pc.fill_null(cells, ""))
    # As signed numbers, the bytes of spaces and of all that is not ASCII lie at or below the space.
    if all(np.frombuffer(chunk.buffers()[2] or b"", np.int8).min(initial=127) > ord(" ") for chunk in cells.chunks):
        return pd.array(cells, dtype=TEXT)
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return pd.array(pc.ascii_trim_whitespace(cells), dtype=TEXT)
    codes, distinct = pd.array(cells, dtype=TEXT).factorize()
    return pd.array(list(map(cleaned, distinct.tolist())), dtype=TEXT).take(codes)


@dataclass(frozen=True)
class Table:
    file: str
    frame: pd.DataFrame  # cleaned text; indexed by spreadsheet row number, or by (file, row)
    row_names: pd.Series | None = None  # an unnamed first column, or a DataFrame's index

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """One below another, with each row still knowing its own file."""
        if len(tables) == 1:
            return tables[0]
        frames = [t.frame if t.frame.index.nlevels > 1 else pd.concat([t.frame], keys=[t.file]) for t in tables]
        return cls(", ".join(dict.fromkeys(table.file for table in tables)), pd.concat(frames).fillna(""))

    @cached_property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.names)}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that any has, however it is cased or spaced."""
        found = (name if name in self.frame.columns else self._by_key.get(name_key(name)) for name in names)
        return next(filter(None, found), None)

    def matching(self, pattern: str) -> list[str]:
        return [name for name in self.names if re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL)]

    def require(self, name: str, option: str | None = None) -> str:
        if found := self.find(name):
            return found
        fix = f"Name it with {option}." if option else "Rename one."
        raise InputError(f"{self.file}: there is no column '{name}'. {fix} {suggest(name, self.names)}")

    def blank(self, column: str) -> Bools:
        return np.asarray(self.frame[column] == "")

    def where(self, keep: Bools) -> "Table":
        return self if keep.all() else replace(self, frame=self.frame[keep])

    def with_columns(self, columns: Mapping[str, object], without: Iterable[str] = ()) -> "Table":
        """Each new column is a cell for every row in turn, or one cell for all."""
        cells = {name: getattr(column, "array", column) for name, column in columns.items()}
        kept = self.frame.drop(columns=[*without, *cells], errors="ignore")
        return replace(self, frame=pd.concat([kept, pd.DataFrame(cells, index=kept.index, dtype=TEXT)], axis=1))

    def place(self, position: int) -> str:
        index = self.frame.index[position]
        return "{}, row {}".format(*(index if isinstance(index, tuple) else (self.file, index)))

    def require_none(self, faulty: Bools, problem: str, fix: str, column: str | None = None) -> None:
        """Refuse the first faulty row. A `{}` in `problem` stands for its cell in `column`."""
        if faulty.any():
            first, count = int(np.argmax(faulty)), int(faulty.sum())
            if column is not None:
                problem = problem.replace("{}", f"'{some([self.frame[column].iloc[first]])}'")
            more = f" (and in {count - 1:,} more)" if count > 1 else ""
            raise InputError(f"{self.place(first)}: {problem}{more}. {fix}")

    def require_filled(self, column: str, fix: str) -> None:
        self.require_none(self.blank(column), f"'{column}' is blank", fix)
