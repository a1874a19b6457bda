"""What a ledger has paid, and cancelling one of its runs."""

import os
from numbers import Integral

from simulator.errors import require
from simulator.payroll.ledger.book import Ledger, open_ledger
from simulator.payroll.ledger.rows import VOID, cents_of
from simulator.payroll.ledger.totals import by_run, by_worker
from simulator.payroll.ledger.twice import fault_of
from simulator.payroll.ledger.voiding import void_run
from simulator.spelling import option
from simulator.store.result import Result, new_result
from simulator.summaries.ledger import LedgerSummary, Voided


def ledger(file: str | os.PathLike[str], *, void: int | None = None) -> Result:
    """Give a ledger's totals, as the tables `runs` and `workers`.

    `void` is the number of a run that was never sent. That run is cancelled first: its upload files are marked as void,
    rows that reverse it are added to the ledger, and its labels can be paid again. Without `void`, nothing is written.
    """
    require(isinstance(file, str | os.PathLike), "file: give a ledger's path.")
    require(os.path.isfile(file), f"{file}: no such file. Name the file that was given to pay as {option('ledger')}.")
    require(void is None or isinstance(void, Integral), f"{option('void')} takes a run's number, not {void!r}.")
    voided = None
    if void is not None:
        with open_ledger(file) as opened:
            voided = Voided(run=int(void), files=[str(path) for path in void_run(opened, void)])
    return _totals(Ledger(file), voided)


def _totals(book: Ledger, voided: Voided | None) -> Result:
    runs = by_run(book.rows)
    workers = by_worker(book.rows)
    standing_runs = runs[runs["status"] != VOID]
    summary: LedgerSummary = {
        "file": str(book.path),
        "runs": len(standing_runs),
        "workers": len(workers),
        "labels": int(workers["labels"].sum()),
        "total_cents": int(cents_of(workers).sum()),
        "fee_cents": round(100 * standing_runs["fees"].sum()),
        "warnings": [],
        "rerunnable": False,
        "not_rerunnable": "a ledger grows with every run",
    }
    if fault := fault_of(book):
        summary["warnings"].append(fault)
    if voided is not None:
        summary["voided"] = voided
        if not voided["files"]:
            summary["warnings"].append(
                f"The upload files of run {voided['run']} were not found, so they are not marked. Delete any that "
                "you have, or its labels could be paid twice."
            )
    return new_result("ledger", book.path.stem, summary, {"runs": runs, "workers": workers}, {})
