"""The ledger's file. People open it in spreadsheets, so it is read leniently, and checksums show if ids have changed.

In memory, `run` is an integer, `pay` is a float, and every other column is text that is blank where it is unknown.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from simulator.errors import InputError, require
from simulator.store.csv_files import csv_blocks, unguarded
from simulator.tables.table import TEXT, joined
from simulator.tables.text import read_text

# The first seven are all that the earliest ledgers have.
COLUMNS = ["run", "worker", "task", "label", "assignment", "pay", "folder"]
COLUMNS += ["date", "bonus", "fee", "kind", "worker_from", "task_from", "checksum"]
_NEVER_BLANK = ["run", "worker", "task", "pay"]

# The kinds of row. A blank kind means PAID.
PAID = "paid"
TOP_UP = "top-up"
VOID = "void"

_SEPARATORS = (",", ";", "\t")
_MOST_BYTES = 4_000_000_000  # about twenty million rows
_CHECKSUM = re.compile(r"after(?P<previous>\d+)-rows(?P<rows>\d+)-[0-9a-f]+")
_DIGEST_LENGTH = 10  # hexadecimal digits, so that a change goes unseen once in 10¹² times
_ROUNDED_NUMBER = r"\d(?:[.,]\d+)?E\+\d\d+"  # how a spreadsheet writes a long number


def read_rows(path: Path) -> pd.DataFrame:
    """A file that is missing or empty has no rows. Columns that the user added are kept, after the ledger's own."""
    text = read_text(path, _MOST_BYTES) if path.exists() and path.stat().st_size else ""
    if not text.strip():
        return pd.DataFrame(columns=COLUMNS, dtype=TEXT).astype({"run": int, "pay": float})
    try:
        return _typed(_cells(text))
    except (InputError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} is no whole ledger: {error}. Mend it, or restore it from a copy. A new ledger would pay again "
            "for every label that this one has paid for."
        ) from error


def _cells(text: str) -> pd.DataFrame:
    header = text.partition("\n")[0]
    separator = max(_SEPARATORS, key=header.count)
    # Some spreadsheets leave out the last line end. They write Windows' line ends, which a ledger never has.
    is_whole = text.endswith("\n") or "\r\n" in text or "checksum" in header
    require(is_whole, "it is cut short, since its last row has no line end")

    all_text = {f"f{position}": pa.large_string() for position in range(header.count(separator) + 1)}
    grid = arrow_csv.read_csv(
        pa.py_buffer(f"{text}\n".encode()),
        arrow_csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
        arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        arrow_csv.ConvertOptions(column_types=all_text),
    ).to_pandas(types_mapper=lambda _: TEXT)

    is_filled = grid != ""
    grid = grid.loc[is_filled.any(axis=1), is_filled.any(axis=0)]
    require(len(grid), "all its cells are blank")
    return grid.iloc[1:].set_axis(_column_names(grid.iloc[0].tolist()), axis=1)


def _column_names(headings: list[str]) -> list[str]:
    names: list[str] = []
    for heading in headings:
        simplified = heading.strip().casefold()
        name = simplified if simplified in COLUMNS else heading
        while name in names:
            name += "_again"
        names.append(name)
    return names


def _typed(cells: pd.DataFrame) -> pd.DataFrame:
    for name in _NEVER_BLANK:
        require(name in cells, f"it has no column '{name}'")
        _require_of_all(cells[name] != "", f"has no {name}")
    added = [name for name in cells if name not in COLUMNS]
    rows = cells.reindex(columns=COLUMNS + added, fill_value="").astype(TEXT)
    for name in rows:
        rows[name] = unguarded(rows[name])
    for name in ("run", "pay"):
        rows[name] = as_numbers(rows[name])
        _require_of_all(np.isfinite(rows[name]), f"has no number under '{name}'")
    return rows.astype({"run": int}).reset_index(drop=True)


def _require_of_all(is_sound: pd.Series, fault: str) -> None:
    if not is_sound.all():
        raise InputError(f"row {is_sound.idxmin() + 1} {fault}")


def as_numbers(cells: pd.Series) -> pd.Series:
    """Where spreadsheets part cells with semicolons, they write 0,03 for 0.03. A cell that is no number gives NaN."""
    codes, distinct = pd.factorize(cells)
    numbers = pd.to_numeric(distinct.str.replace(",", "."), errors="coerce")
    return pd.Series(np.asarray(numbers, dtype=float)[codes], cells.index)


def cents_of(rows: pd.DataFrame) -> pd.Series:
    return (100 * rows["pay"]).round().astype(int)


def as_csv(rows: pd.DataFrame) -> Iterator[bytes]:
    rows = rows.copy(deep=False)
    rows.attrs["money"] = ["pay"]
    return csv_blocks(rows)


def standing(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the runs that have not been voided."""
    voided_runs = rows["run"][rows["kind"] == VOID].unique()
    return rows[~rows["run"].isin(voided_runs)]


# Checksums


def with_checksums(rows: pd.DataFrame) -> pd.DataFrame:
    """Give a checksum to each run that lacks one. It also names the run before, so that a lost run shows."""
    checksums = {}
    previous = 0
    for run, own_rows in _rows_by_run(rows):
        checksums[run] = _recorded_checksum(own_rows) or _checksum(own_rows, previous)
        previous = run
    return rows.assign(checksum=rows["run"].map(checksums).astype(TEXT))


def damage_to(rows: pd.DataFrame) -> str | None:
    """What has happened to the ids since they were recorded, in words that follow the file's name."""
    runs = {0, *rows["run"].unique()}
    for run, own_rows in _rows_by_run(rows):
        recorded = _CHECKSUM.fullmatch(_recorded_checksum(own_rows))
        if recorded is None:
            if rounded := _rounded_id(own_rows):
                return f"has the id {rounded} in run {run}, which is how a spreadsheet rounds a long number"
            continue
        previous = int(recorded["previous"])
        if previous not in runs:
            return f"has lost the rows of run {previous}"
        if len(own_rows) != int(recorded["rows"]):
            return f"has {len(own_rows):,} rows for run {run}, which recorded {int(recorded['rows']):,}"
        if _checksum(own_rows, previous) != recorded[0]:
            return (
                f"has other ids for run {run} than that run recorded. A spreadsheet does this when it saves the "
                "file: 0001 becomes 1, and a long id becomes 1.23457E+18"
            )
    return None


def _rows_by_run(rows: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """Void rows are left out, since they are added after the checksum."""
    yield from rows.loc[rows["kind"] != VOID, ["run", "worker", "task", "checksum"]].groupby("run")


def _recorded_checksum(own_rows: pd.DataFrame) -> str:
    return next((cell for cell in own_rows["checksum"].unique() if _CHECKSUM.fullmatch(cell)), "")


def _checksum(own_rows: pd.DataFrame, previous: int) -> str:
    """The ids are sorted first, so that the user may sort the file."""
    pairs = (own_rows["worker"] + "\x1f" + own_rows["task"]).sort_values()
    digest = hashlib.sha256(joined(pairs, "\x1e").encode()).hexdigest()
    return f"after{previous}-rows{len(own_rows)}-{digest[:_DIGEST_LENGTH]}"


def _rounded_id(own_rows: pd.DataFrame) -> str | None:
    ids = pd.concat([own_rows["worker"], own_rows["task"]])
    rounded = ids[ids.str.fullmatch(_ROUNDED_NUMBER)]
    return str(rounded.iloc[0]) if len(rounded) else None
