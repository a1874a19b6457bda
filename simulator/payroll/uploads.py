"""The files that platforms take for paying bonuses. Nothing is ever sent."""

import hashlib
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from simulator.arrays import Floats
from simulator.payroll.naming import named
from simulator.payroll.new_labels import NewLabels
from simulator.store.csv_files import needs_guard, to_csv
from simulator.tables.crowd.reading import Crowd

_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
_HARMLESS_FORMULA = re.compile(r"[-+@=][\w.@-]*")  # a spreadsheet would garble such an id, but could not run it
_TOKEN_LENGTH = 32  # hexadecimal digits; MTurk takes up to 64 characters


@dataclass(frozen=True)
class Payee:
    """A worker who gets more than nothing in this run."""

    worker: str
    pay: float
    score: float
    new_labels: int
    labels_before: int
    paid_before: float
    is_top_up: bool


class _MTurkRow(NamedTuple):
    """The arguments of one SendBonus call, under MTurk's own names."""

    WorkerId: str
    AssignmentId: str
    BonusAmount: float
    Reason: str
    UniqueRequestToken: str


def platform_of(crowd: Crowd) -> str | None:
    """Where the workers are to be paid. People from Prolific often work in some other tool, so their ids decide."""
    if crowd.assignments:
        return "mturk"
    if all(_PROLIFIC_ID.fullmatch(worker) for worker in crowd.worker_ids.tolist()):
        return "prolific"
    return crowd.platform


def payees_of(new_labels: NewLabels, scores: Floats, pay: Floats, is_top_up: bool) -> list[Payee]:
    worker_ids = new_labels.crowd.worker_ids.tolist()
    return [
        Payee(
            worker=worker_ids[worker],
            pay=float(pay[worker]),
            score=float(scores[worker]),
            new_labels=int(new_labels.per_worker[worker]),
            labels_before=int(new_labels.labels_before[worker]),
            paid_before=float(new_labels.paid_before[worker]),
            is_top_up=is_top_up,
        )
        for worker in np.flatnonzero(pay > 0)
    ]


def upload_files(payees: list[Payee], new_labels: NewLabels) -> dict[str, str]:
    """The text of each platform's file, by its name."""
    for_prolific = pd.DataFrame([(payee.worker, payee.pay) for payee in payees], columns=["worker", "pay"])
    files = {"prolific_bonuses.csv": _as_text(for_prolific, money_column="pay", header=False)}
    if new_labels.crowd.assignments:
        for_mturk = pd.DataFrame(_mturk_rows(payees, new_labels), columns=_MTurkRow._fields)
        files["mturk_bonuses.csv"] = _as_text(for_mturk, money_column="BonusAmount", header=True)
    return files


def _mturk_rows(payees: list[Payee], new_labels: NewLabels) -> list[_MTurkRow]:
    """MTurk ties each bonus to one of the worker's assignments, so a worker with none gets no row."""
    assignments = new_labels.crowd.assignments
    new_assignments = _first_new_assignments(new_labels)
    rows = []
    for payee in payees:
        if payee.worker not in assignments:
            continue
        assignment = new_assignments.get(payee.worker, assignments[payee.worker].payable)
        token = _token(payee, assignment, assignments[payee.worker].first)
        what = "Top-up of your quality bonus" if payee.is_top_up else f"Quality bonus for {payee.new_labels} answers"
        reason = f"{what} (score {payee.score:z.3f})"
        rows.append(_MTurkRow(payee.worker, assignment, payee.pay, reason, token))
    return rows


def _token(payee: Payee, assignment: str, first_assignment: str) -> str:
    """MTurk refuses a token that it has just seen, which stops a second payment for the same work.

    So the token ignores the amount and any rejections, and changes only once the ledger has recorded a payment.
    """
    occasion = f"{assignment}\n{payee.labels_before}" if payee.labels_before else first_assignment
    if payee.is_top_up and payee.labels_before:
        occasion += f"\ntop-up of {payee.paid_before:.2f}"
    return hashlib.sha256(f"{payee.worker}\n{occasion}".encode()).hexdigest()[:_TOKEN_LENGTH]


def _first_new_assignments(new_labels: NewLabels) -> dict[str, str]:
    """Once a ledger has paid for some work, a bonus names new work: each worker's lowest new assignment id."""
    crowd = new_labels.crowd
    if crowd.assignment_of is None or not new_labels.labels_before.any():
        return {}
    usable = new_labels.is_new & (crowd.assignment_of != "")
    workers = crowd.worker_ids[crowd.labels.worker[usable]]
    in_order = pd.Series(crowd.assignment_of[usable], index=workers).sort_values()
    first_of_each_worker = in_order[~in_order.index.duplicated()]
    return dict(first_of_each_worker.to_dict())


def _as_text(table: pd.DataFrame, money_column: str, header: bool) -> str:
    text_columns = {name: table[name].map(_for_platform) for name in table if name != money_column}
    table = table.assign(**text_columns)
    table.attrs["money"] = [money_column]
    return to_csv(table, header, guard=False)


def _for_platform(text: str) -> str:
    """A platform needs its ids exactly, so only one that a spreadsheet could run gets a ' in front."""
    if _could_run(text):
        return f"'{text}"
    return text


def _could_run(text: str) -> bool:
    return needs_guard(text) and not _HARMLESS_FORMULA.fullmatch(text)


def upload_warnings(payees: list[Payee], crowd: Crowd) -> list[str]:
    return _warn_of_missing_assignments(payees, crowd) + _warn_of_formulas(payees)


def _warn_of_missing_assignments(payees: list[Payee], crowd: Crowd) -> list[str]:
    if not crowd.assignments:
        return []
    left_out = [payee for payee in payees if payee.worker not in crowd.assignments]
    if not left_out:
        return []
    amount = sum(payee.pay for payee in left_out)
    workers = [payee.worker for payee in left_out]
    return [f"mturk_bonuses.csv leaves out {amount:,.2f} for workers with no AssignmentId: {named(workers)}."]


def _warn_of_formulas(payees: list[Payee]) -> list[str]:
    like_formulas = [payee.worker for payee in payees if needs_guard(payee.worker)]
    harmless = [worker for worker in like_formulas if not _could_run(worker)]
    runnable = [worker for worker in like_formulas if _could_run(worker)]
    warnings = []
    if harmless:
        warnings.append(
            "Upload the bonus file as it is, without saving it from a spreadsheet, which would take these ids for "
            f"formulas: {named(harmless)}. In the other tables they have a ' in front."
        )
    if runnable:
        warnings.append(
            "These ids are spreadsheet formulas, so they have a ' in front even in the bonus file, and no platform "
            f"will know them: {named(runnable)}. Pay them by hand, if they are real."
        )
    return warnings
