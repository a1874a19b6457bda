"""The open ledger. Its file is only ever replaced whole.

A run's rows are its *entry*. The entry and the run's result folder must be written both or neither, even if the
process is killed between them. So recording takes three steps:

1. The new ledger is written as a draft, beside a note that names the folder and a random receipt. The folder gets a
   hidden marker, by which it can be known under any name.
2. The folder is saved, with that receipt in its summary.
3. The draft becomes the ledger if a folder holds the receipt. It is dropped if the marked folder lacks the receipt.

Whoever next opens the ledger takes the third step for a run that was killed before it. If the folder cannot be found,
nobody can tell whether its payments were sent, and so the draft stays until the user says.
"""

import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

import pandas as pd

from simulator.errors import require
from simulator.payroll.ledger.folders import SavedFolder, folders_near, placed_in
from simulator.payroll.ledger.rows import VOID, as_csv, read_rows, standing, with_checksums
from simulator.spelling import option
from simulator.store.folder import check_writable, write_durably
from simulator.store.lock import holding
from simulator.store.result import Result


@dataclass(frozen=True)
class Pending:
    """What became of the result folder of a run that has drafted its entry."""

    folder: Path
    saved: bool | None  # None if the folder cannot be found
    marker: Path | None = None


class Ledger:
    """Making one touches no file. `open_ledger` gives one that may be written to.

    `near` names result folders, such as this run's, beside which those of earlier runs may lie.
    """

    def __init__(self, path: str | os.PathLike[str], near: Sequence[Path] = ()) -> None:
        self.path = Path(path).resolve()
        require(not self.path.is_dir(), f"{option('ledger', str(path))} is a folder. Name a file, such as ledger.csv.")
        self.draft = self.path.with_name(f".{self.path.name}.draft")
        self._note = self.path.with_name(f".{self.path.name}.note")
        self._near = list(near)
        self.entry = pd.DataFrame()  # what this run will add

    @cached_property
    def rows(self) -> pd.DataFrame:
        pending = self._pending()
        draft_stands = pending is not None and pending.saved and self.draft.exists()
        return read_rows(self.draft if draft_stands else self.path)

    @cached_property
    def standing(self) -> pd.DataFrame:
        return standing(self.rows)

    @cached_property
    def folders(self) -> list[SavedFolder]:
        """The result folders that may hold its runs."""
        recorded = [Path(folder) for folder in self.rows["folder"].unique() if folder]
        return list(folders_near(self.path, [*self._near, *recorded]))

    @property
    def last_run(self) -> int:
        return int(self.rows["run"].max()) if len(self.rows) else 0

    @cached_property
    def folder_of_lost_run(self) -> SavedFolder | None:
        """A result folder that records a later run than the file has, which shows that the file has lost rows."""
        later = [folder for folder in self.folders if folder.used(self.path) and folder.latest_run > self.last_run]
        return max(later, key=lambda folder: folder.latest_run, default=None)

    @property
    def missing_folder(self) -> Path | None:
        """The folder of a killed run, if it has gone and so cannot show whether that run was saved."""
        pending = self._pending()
        return pending.folder if pending is not None and pending.saved is None else None

    @property
    def next_run(self) -> int:
        """The number that this run's entry gets. The number of a lost run is not used again."""
        lost = self.folder_of_lost_run
        return 1 + (self.last_run if lost is None else lost.latest_run)

    def record(self) -> None:
        """Record the entry at once, for a result that has no folder."""
        if len(self.entry):
            self._write_draft(self._with_entry(folder=""))
            self.draft.replace(self.path)

    @contextmanager
    def recording_with(self, result: Result, folder: Path) -> Iterator[Result]:
        """Record the entry if, and only if, the result that this yields gets saved in the folder meanwhile."""
        result = placed_in(result, folder)
        if not len(self.entry):
            yield result
            return
        folder = folder.resolve()
        receipt = uuid.uuid4().hex
        marker = _marker(folder, receipt)
        with holding(folder):
            try:
                self._write_draft(self._with_entry(str(folder)))
                write_durably(marker, b"")
                write_durably(self._note, json.dumps({"folder": str(folder), "receipt": receipt, "marked": 1}).encode())
                yield replace(result, summary=result.summary | {"ledger_receipt": receipt})
            finally:
                self.settle()
                marker.unlink(missing_ok=True)

    def void(self, run: int) -> None:
        """Record a row that reverses each row of the run, so that any sum of `pay` leaves that run out."""
        own_rows = self.rows[self.rows["run"] == run]
        reversed_rows = own_rows.assign(pay=-own_rows["pay"], kind=VOID, date=date.today().isoformat())
        self._write_draft(pd.concat([self.rows, reversed_rows]))
        self.draft.replace(self.path)

    def settle(self) -> None:
        """Make any draft the ledger if its result was saved, and drop it if its result was not."""
        pending = self._pending()
        if pending is not None and pending.saved is None:
            return
        if pending is not None and pending.saved and self.draft.exists():
            self.draft.replace(self.path)
        self._note.unlink(missing_ok=True)
        self.draft.unlink(missing_ok=True)
        if pending is not None and pending.marker is not None:
            pending.marker.unlink(missing_ok=True)

    def _with_entry(self, folder: str) -> pd.DataFrame:
        entry = self.entry.assign(run=self.next_run, folder=folder, date=date.today().isoformat())
        entry = entry.reindex(columns=self.rows.columns, fill_value="").astype(self.rows.dtypes)
        return pd.concat([self.rows, entry], ignore_index=True)

    def _write_draft(self, rows: pd.DataFrame) -> None:
        # An earlier note must not be left to vouch for this draft.
        self._note.unlink(missing_ok=True)
        write_durably(self.draft, as_csv(with_checksums(rows)))

    def _pending(self) -> Pending | None:
        note = None
        # With no note, or half of one, saving had not begun.
        with suppress(FileNotFoundError, ValueError):
            note = json.loads(self._note.read_bytes())
        if note is None:
            return None

        named_folder = Path(note["folder"])
        candidates = list(folders_near(self.path, [named_folder, *self._near]))
        for folder in candidates:
            if note["receipt"] in folder.receipts:
                return Pending(folder.path, saved=True, marker=_marker(folder.path, note["receipt"]))
        for folder in candidates:
            marker = _marker(folder.path, note["receipt"])
            if os.path.exists(marker):
                return Pending(folder.path, saved=False, marker=marker)
        # The earliest notes have no marker. With no draft, the user has settled the matter by hand.
        is_as_it_was_left = named_folder.is_dir() and "marked" not in note
        return Pending(named_folder, saved=False if is_as_it_was_left or not self.draft.exists() else None)


def _marker(folder: Path, receipt: str) -> Path:
    return folder / f".saving-{receipt}"


LedgerSource = str | os.PathLike[str] | Ledger  # a file's path, or a ledger that is open already


@contextmanager
def open_ledger(path: str | os.PathLike[str], near: Sequence[Path] = ()) -> Iterator[Ledger]:
    """No other command can write to the ledger until the block ends, so two cannot both find a label unpaid."""
    ledger = Ledger(path, near)
    check_writable(ledger.path.parent, "Keep the ledger somewhere else.")
    with holding(ledger.path.parent):
        ledger.settle()
        yield ledger


@contextmanager
def using_ledger(source: LedgerSource | None, dry_run: bool) -> Iterator[Ledger | None]:
    """Open a ledger that is named by its path, and record its entry if the block succeeds. A dry run only reads it.

    A ledger that is open already passes through unrecorded, since whoever opened it will record it with a folder.
    """
    if source is None or isinstance(source, Ledger):
        yield source
        return
    require(isinstance(source, str | os.PathLike), "ledger: give a file's path.")
    if dry_run:
        yield Ledger(source)
        return
    with open_ledger(source) as ledger:
        yield ledger
        ledger.record()
