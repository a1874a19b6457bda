"""Which labels have been paid for: a CSV file with a row for each, which is only ever replaced whole.

An entry that goes with a result folder stands or falls with it. The new ledger is drafted first, with a note that
names the folder; the draft becomes the ledger if that folder's summary holds the entry, and is dropped if not.
Whoever next opens the ledger settles a draft that a kill left behind.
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
from simulator.store.csv_files import csv_blocks, from_csv
from simulator.store.folder import SUMMARY, check_finished, check_writable, write_durably
from simulator.store.lock import holding
from simulator.store.result import Result

_TEXT = ["worker", "task", "label", "assignment", "folder"]
_COLUMNS = ["run", "worker", "task", "label", "assignment", "pay", "folder"]
_KEPT = "run_"  # a result folder keeps each earlier run's files in a subfolder of this name and its number


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path, self.entry = path, pd.DataFrame()  # the entry is a run's rows, until they are recorded
        self._draft, self._note = (path.with_name(f".{path.name}.{kind}") for kind in ("draft", "note"))
        self._settle()
        self.rows = _read(path)
        self.next_run = int(self.rows["run"].max()) + 1 if len(self.rows) else 1

    def record(self) -> None:
        """For a result that has no folder."""
        if len(self.entry):
            self._write_draft("")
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
        entry = self.entry.assign(run=self.next_run, folder=folder)[_COLUMNS]
        rows = pd.concat([self.rows, entry]) if len(self.rows) else entry
        rows.attrs["money"] = ["pay"]
        write_durably(self._draft, csv_blocks(rows))

    def _settle(self) -> None:
        with suppress(FileNotFoundError, ValueError):  # no note, or half of one: no saving had begun
            note = json.loads(self._note.read_bytes())
            if _summary(Path(note["folder"])).get("ledger_receipt") == note["receipt"]:
                self._draft.replace(self.path)
        self._note.unlink(missing_ok=True)
        self._draft.unlink(missing_ok=True)


@contextmanager
def open_ledger(path: str | os.PathLike[str]) -> Iterator[Ledger]:
    """No other command uses it until the block ends, so two cannot both find a label unpaid."""
    path = Path(path).resolve()
    require(not path.is_dir(), f"--ledger {path} is a folder. Name a file, such as ledger.csv.")
    check_writable(path.parent, "Keep the ledger somewhere else.")
    with holding(path.parent):
        yield Ledger(path)


def _read(path: Path) -> pd.DataFrame:
    if not path.exists() or not path.stat().st_size:
        return pd.DataFrame(columns=_COLUMNS)
    try:
        rows = from_csv(path, _TEXT)
        require(list(rows) == _COLUMNS, f"its columns are not {', '.join(_COLUMNS)}")
        require(
            rows[["run", "worker", "task", "pay"]].notna().all(axis=None), "a row lacks its run, worker, task or pay"
        )
    except InputError as error:
        raise InputError(f"{path} is no whole ledger: {error}. Restore it, or name a new file to start one.") from error
    return rows.astype(dict.fromkeys(_TEXT, object)).fillna(dict.fromkeys(_TEXT, ""))


def with_earlier_runs(result: Result, folder: Path) -> tuple[Result, bool]:
    """The result with the folder's files that a ledger recorded, and whether those are all of its payments.

    A ledger never writes those payments again, and they may not have been sent yet. Hold the folder.
    """
    summary = _summary(folder)
    run, texts = (summary.get("ledger") or {}).get("run"), summary.get("texts", [])
    names = {name: name for name in texts if name.startswith(_KEPT)}
    if run:
        subfolder = f"{_KEPT}{run}"
        while f"{subfolder}/payments.csv" in names:  # that of another ledger
            subfolder += "_again"
        own = ["payments.csv", *(name for name in texts if name not in names)]
        names |= {f"{subfolder}/{name.replace('/', '_')}": name for name in own}
    paths = {kept: (folder / name).resolve() for kept, name in names.items()}
    kept = {
        name: path.read_bytes().decode(errors="replace")
        for name, path in paths.items()
        if path.is_file() and path.is_relative_to(folder.resolve())
    }
    texts = result.texts | kept
    return Result(result.summary | {"texts": list(texts)}, result.tables, texts), "ledger" in summary


def _summary(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        return {}
    with holding(folder):
        try:
            check_finished(folder)
            return dict(json.loads((folder / SUMMARY).read_bytes()))
        except ValueError:
            return {}
