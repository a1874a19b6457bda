"""Which labels have been paid for: a CSV file with a row for each, which is only ever replaced whole.

A run's rows are its *entry*. The entry and the run's result folder must be written both or neither, even if the
process is killed between them. So recording takes three steps:

1. The new ledger is written as a draft, beside a note that names the folder and a random receipt.
2. The folder is saved, with that receipt in its summary.
3. The draft becomes the ledger if the folder holds the receipt, and is dropped if not.

Whoever next opens the ledger takes the third step for a run that was killed before it.
"""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from simulator.errors import InputError, require
from simulator.spelling import option
from simulator.store.csv_files import csv_blocks, from_csv
from simulator.store.folder import SUMMARY, check_finished, check_writable, write_durably
from simulator.store.lock import holding
from simulator.store.result import Result

_COLUMNS = ["run", "worker", "task", "label", "assignment", "pay", "folder"]
_TEXT_COLUMNS = ["worker", "task", "label", "assignment", "folder"]
_NEVER_BLANK = ["run", "worker", "task", "pay"]
_EARLIER_RUN = "run_"  # a result folder keeps each earlier run's files in a subfolder of this name and its number


class Ledger:
    """An open ledger. `rows` is what the file held, and `entry` is what this run will add to it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._draft = path.with_name(f".{path.name}.draft")
        self._note = path.with_name(f".{path.name}.note")
        self._settle()
        self.rows = _read_rows(path)
        self.entry = pd.DataFrame()

    @property
    def next_run(self) -> int:
        """The number that this run's entry gets."""
        if not len(self.rows):
            return 1
        return int(self.rows["run"].max()) + 1

    def record(self) -> None:
        """Record the entry at once, for a result that has no folder."""
        if len(self.entry):
            self._write_draft(folder="")
            self._draft.replace(self.path)

    @contextmanager
    def recording_with(self, result: Result, folder: Path) -> Iterator[Result]:
        """Record the entry if, and only if, the result that this yields gets saved in the folder meanwhile."""
        if not len(self.entry):
            yield result
            return
        note = {"folder": str(folder.resolve()), "receipt": uuid.uuid4().hex}
        try:
            self._write_draft(note["folder"])
            write_durably(self._note, json.dumps(note).encode())
            yield replace(result, summary=result.summary | {"ledger_receipt": note["receipt"]})
        finally:
            self._settle()

    def _write_draft(self, folder: str) -> None:
        rows = self.entry.assign(run=self.next_run, folder=folder)[_COLUMNS]
        if len(self.rows):
            rows = pd.concat([self.rows, rows])
        rows.attrs["money"] = ["pay"]
        write_durably(self._draft, csv_blocks(rows))

    def _settle(self) -> None:
        """Make any draft the ledger if its result was saved, and otherwise drop it."""
        # With no note, or half of one, saving had not begun. With no draft, it has become the ledger already.
        with suppress(FileNotFoundError, ValueError):
            note = json.loads(self._note.read_bytes())
            saved_receipt = _saved_summary(Path(note["folder"])).get("ledger_receipt")
            # Another receipt is that of an earlier run into the same folder, and says nothing of this one.
            if saved_receipt == note["receipt"]:
                self._draft.replace(self.path)
        self._note.unlink(missing_ok=True)
        self._draft.unlink(missing_ok=True)


LedgerSource = str | os.PathLike[str] | Ledger  # a file's path, or a ledger that is open already


@contextmanager
def open_ledger(path: str | os.PathLike[str]) -> Iterator[Ledger]:
    """No other command can use the ledger until the block ends, so two cannot both find a label unpaid."""
    path = Path(path).resolve()
    require(not path.is_dir(), f"{option('ledger', str(path))} is a folder. Name a file, such as ledger.csv.")
    check_writable(path.parent, "Keep the ledger somewhere else.")
    with holding(path.parent):
        yield Ledger(path)


@contextmanager
def using_ledger(source: LedgerSource | None) -> Iterator[Ledger | None]:
    """Open a ledger that is named by its path, and record its entry if the block succeeds.

    A ledger that is open already passes through unrecorded, since whoever opened it will record it with a folder.
    """
    if source is None or isinstance(source, Ledger):
        yield source
        return
    require(isinstance(source, str | os.PathLike), "ledger: give a file's path.")
    with open_ledger(source) as ledger:
        yield ledger
        ledger.record()


def _read_rows(path: Path) -> pd.DataFrame:
    if not path.exists() or not path.stat().st_size:
        return pd.DataFrame(columns=_COLUMNS)
    try:
        rows = from_csv(path, _TEXT_COLUMNS)
        require(list(rows) == _COLUMNS, f"its columns are not {', '.join(_COLUMNS)}")
        require(rows[_NEVER_BLANK].notna().all(axis=None), "a row lacks its run, worker, task or pay")
    except InputError as error:
        raise InputError(f"{path} is no whole ledger: {error}. Restore it, or name a new file to start one.") from error
    rows = rows.astype(dict.fromkeys(_TEXT_COLUMNS, object))
    return rows.fillna(dict.fromkeys(_TEXT_COLUMNS, ""))


def with_earlier_runs(result: Result, folder: Path) -> tuple[Result, bool]:
    """Add to a result the files in its folder that a ledger recorded, so that saving it there loses none of them.

    A ledger never writes those payments again, and they may not have been sent yet. The second value says whether
    the folder's last run had a ledger, in which case all its payments are kept. The caller must hold the folder.
    """
    summary = _saved_summary(folder)
    texts = dict(result.texts)
    for new_name, old_name in _files_to_keep(summary).items():
        path = (folder / old_name).resolve()
        # The names come from a summary that anyone could have edited, so they may not lead out of the folder.
        if path.is_file() and path.is_relative_to(folder.resolve()):
            texts[new_name] = path.read_bytes().decode(errors="replace")
    with_kept_files = Result(result.summary | {"texts": list(texts)}, result.tables, texts)
    return with_kept_files, "ledger" in summary


def _files_to_keep(summary: dict[str, Any]) -> dict[str, str]:
    """For each file of a recorded run, the name that it will have and the name that it has."""
    texts = summary.get("texts", [])
    kept_already = {name: name for name in texts if name.startswith(_EARLIER_RUN)}
    ledger = summary.get("ledger")
    if not ledger or not ledger.get("run"):
        return kept_already

    subfolder = f"{_EARLIER_RUN}{ledger['run']}"
    # A run of another ledger can have had the same number.
    while f"{subfolder}/payments.csv" in kept_already:
        subfolder += "_again"
    last_runs_texts = [name for name in texts if name not in kept_already]
    moved = {f"{subfolder}/{name.replace('/', '_')}": name for name in ["payments.csv", *last_runs_texts]}
    return kept_already | moved


def _saved_summary(folder: Path) -> dict[str, Any]:
    """The raw summary in a folder. It is empty unless the folder holds a whole result."""
    if not folder.is_dir():
        return {}
    with holding(folder):
        try:
            check_finished(folder)
            return dict(json.loads((folder / SUMMARY).read_bytes()))
        except ValueError:
            return {}
