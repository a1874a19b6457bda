"""Cancelling a run whose payments were never sent, so that its labels can be paid afresh.

The upload files are marked before the ledger is changed. A kill between the two leaves the labels unpaid until the run
is voided again, whereas the other order could leave two sets of files to send.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import pandas as pd

from simulator.errors import require
from simulator.payroll.ledger.book import Ledger
from simulator.payroll.ledger.folders import EARLIER_RUN, SavedFolder, saved_folder
from simulator.payroll.ledger.rows import TOP_UP, cents_of
from simulator.store.folder import SUMMARY, finish_move, summary_bytes, write_files
from simulator.store.lock import holding

_UPLOAD_ENDING = "_bonuses.csv"
_VOID_ENDING = "_bonuses.VOID.txt"
_REPORT = "report.html"


def void_run(ledger: Ledger, run: int) -> list[Path]:
    """Return the upload files, as they are named once they are marked."""
    _require_voidable(ledger, run)
    own_rows = ledger.rows[ledger.rows["run"] == run]
    marked = []
    for folder in ledger.folders:
        # A folder that some other ledger used last is that ledger's, even if this one is a copy of it.
        is_recorded = str(folder.path) == own_rows["folder"].iloc[0]
        if folder.used(ledger.path) or (is_recorded and not Path(folder.ledger.get("file", "")).is_file()):
            marked += _mark_files(folder.path, run, int(cents_of(own_rows).sum()))
    ledger.void(run)
    return marked


def _require_voidable(ledger: Ledger, run: int) -> None:
    require(
        ledger.missing_folder is None,
        f"The last run was killed as it saved {ledger.missing_folder}. Put that folder back before voiding a run.",
    )
    require((ledger.rows["run"] == run).any(), f"{ledger.path} has no run {run}. Its last run is {ledger.last_run}.")
    rows = ledger.standing
    own_rows = rows[rows["run"] == run]
    require(len(own_rows), f"Run {run} of {ledger.path} is void already.")
    later_top_ups = rows[(rows["kind"] == TOP_UP) & (rows["run"] > run)]
    on_these_labels = later_top_ups.merge(own_rows[["worker", "task"]])
    require(
        not len(on_these_labels),
        f"Run {on_these_labels['run'].max()} topped up what run {run} paid, so void that one first. If it has been "
        f"sent, send run {run} too.",
    )


def _mark_files(path: Path, run: int, cents: int) -> list[Path]:
    """Replace the run's upload files, if this folder has them, by files that no platform would take."""
    with holding(path):
        finish_move(path)
        folder = saved_folder(path)
        places = list(_places_of_run(folder, run, cents))
        own_texts = [name for name in folder.summary.get("texts", []) if PurePosixPath(name).parent in places]
        notice = f"Run {run} of the ledger is void. Do not send its payments."

        renamed = {name: name.replace(_UPLOAD_ENDING, _VOID_ENDING) for name in own_texts}
        uploads = [name for name in own_texts if name != renamed[name] and (path / name).is_file()]
        files = {renamed[name]: _crossed_out((path / name).read_bytes(), notice) for name in uploads}
        if files:
            summary = folder.summary | {"texts": [renamed.get(name, name) for name in folder.summary["texts"]]}
            if PurePosixPath() in places:
                summary["ledger"] = folder.ledger | {"void": True}
                files |= _report_with_notice(path, notice)
            files[SUMMARY] = summary_bytes(summary)
            write_files(path, "pay", files.items(), keep_rest=True, remove=uploads)
        return [path / name for name in renamed.values() if name.endswith(_VOID_ENDING)]


def _places_of_run(folder: SavedFolder, run: int, cents: int) -> Iterator[PurePosixPath]:
    """The folder itself or a subfolder. Another ledger's run may have the same number, so the totals must agree."""
    if folder.ledger.get("run") == run and folder.summary["money"]["total_cents"] == cents:
        yield PurePosixPath()
    for name in folder.summary.get("texts", []):
        if re.fullmatch(rf"{EARLIER_RUN}{run}(_again)*/payments\.csv", name) and _total(folder.path / name) == cents:
            yield PurePosixPath(name).parent


def _total(payments: Path) -> int | None:
    try:
        return int(cents_of(pd.read_csv(payments, usecols=["pay"])).sum())
    except (OSError, ValueError, TypeError, csv.Error):
        return None


def _crossed_out(upload: bytes, notice: str) -> bytes:
    """Every line is marked, since Prolific's lines are pasted and a part of the file could be."""
    return f"{notice}\n".encode() + b"".join(b"VOID " + line for line in upload.splitlines(keepends=True))


def _report_with_notice(folder: Path, notice: str) -> dict[str, bytes]:
    """The page would go on telling its reader to send the payments, until someone draws it again."""
    if not (folder / _REPORT).is_file():
        return {}
    banner = f'<p class="warning"><strong>{notice}</strong></p>'.encode()
    return {_REPORT: re.sub(rb"<body[^>]*>", rb"\g<0>" + banner, (folder / _REPORT).read_bytes(), count=1)}
