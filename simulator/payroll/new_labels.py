"""Which of a crowd's labels are new, and which a ledger has paid for before.

A label is known by its worker's and its task's ids, so it does not matter which files hold it, or in what order.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Floats, Ints, totals
from simulator.errors import require
from simulator.payroll.ledger import Ledger
from simulator.spelling import option
from simulator.tables.crowd.reading import Crowd


@dataclass(frozen=True)
class EarlierRun:
    number: int
    folder: str  # where its files went; empty for a run from Python, which records no folder


@dataclass(frozen=True)
class NewLabels:
    crowd: Crowd
    is_new: Bools  # [L]
    labels_before: Floats  # [W]: how many labels the ledger has paid each worker for, in this run's files or not
    paid_before: Floats  # [W]: the money for those labels
    last_run: EarlierRun | None = None  # the latest run that paid for any of this crowd's labels
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def per_worker(self) -> Floats:
        """How many new labels each worker [W] has."""
        labels = self.crowd.labels
        return totals(labels.worker, self.is_new, labels.workers)


def find_new_labels(crowd: Crowd, ledger: Ledger | None) -> NewLabels:
    labels = crowd.labels
    is_new = np.ones(len(labels.task), dtype=bool)
    if ledger is None or not len(ledger.rows):
        return NewLabels(crowd, is_new, labels_before=np.zeros(labels.workers), paid_before=np.zeros(labels.workers))

    worker_of_row = crowd.worker_ids.get_indexer(ledger.rows["worker"])
    task_of_row = crowd.task_ids.get_indexer(ledger.rows["task"])
    label_of_row = _find_labels(crowd, worker_of_row, task_of_row)
    matched_rows = ledger.rows[label_of_row >= 0]
    paid_labels = label_of_row[label_of_row >= 0]
    is_new[paid_labels] = False
    _refuse_paid_assignments(crowd, is_new, ledger, matched_rows)

    in_crowd = worker_of_row >= 0
    pay_of_row = ledger.rows["pay"].to_numpy(float)
    return NewLabels(
        crowd,
        is_new,
        labels_before=totals(worker_of_row[in_crowd], None, labels.workers),
        paid_before=totals(worker_of_row[in_crowd], pay_of_row[in_crowd], labels.workers),
        last_run=_last_run(matched_rows),
        warnings=_warn_of_changed_answers(crowd, paid_labels, matched_rows),
    )


def _find_labels(crowd: Crowd, worker: Ints, task: Ints) -> Ints:
    """The place of each (worker, task) pair among the crowd's labels. Throughout, −1 means that the crowd lacks it."""
    labels = crowd.labels
    both_known = (worker >= 0) & (task >= 0)
    wanted_pairs = np.where(both_known, task * labels.workers + worker, -1)
    crowd_pairs = pd.Index(labels.task * labels.workers + labels.worker)
    return np.asarray(crowd_pairs.get_indexer(wanted_pairs))


def _refuse_paid_assignments(crowd: Crowd, is_new: Bools, ledger: Ledger, matched_rows: pd.DataFrame) -> None:
    """If the ledger has an assignment but none of its labels match, then its ids were read differently this time."""
    if crowd.assignment_of is None:
        return
    unmatched = set(ledger.rows["assignment"]) - set(matched_rows["assignment"]) - {""}
    paid_twice = unmatched.intersection(crowd.assignment_of[is_new])
    require(
        not paid_twice,
        f"{ledger.path} has paid for assignment {min(paid_twice, default='')} under other ids, so it would be paid "
        f"twice. Give the same {option('task')}, {option('worker')} and {option('label')} as in the earlier runs.",
    )


def _last_run(matched_rows: pd.DataFrame) -> EarlierRun | None:
    if not len(matched_rows):
        return None
    last_row = matched_rows.iloc[-1]
    return EarlierRun(int(last_row["run"]), last_row["folder"])


def _warn_of_changed_answers(crowd: Crowd, paid_labels: Ints, matched_rows: pd.DataFrame) -> list[str]:
    earlier_answer = pd.Index(crowd.classes.names).get_indexer(matched_rows["label"])
    has_changed = (earlier_answer >= 0) & (earlier_answer != crowd.labels.value[paid_labels])
    if not has_changed.any():
        return []
    return [
        f"{has_changed.sum():,} labels that were paid before have another answer now, and are not paid again. If "
        "these are new tasks under old ids, none of them is being paid: give them ids of their own, or a ledger of "
        "their own."
    ]


def ledger_entry(new_labels: NewLabels, cents: Floats) -> pd.DataFrame:
    """The ledger's rows for the new labels, in order of worker, given each worker's pay [W] in cents."""
    crowd = new_labels.crowd
    labels = crowd.labels
    rows = np.flatnonzero(new_labels.is_new)
    rows = rows[np.argsort(labels.worker[rows], kind="stable")]
    worker = labels.worker[rows]

    # Pay is spread over a worker's labels in whole cents. Their first labels take the spare ones, so that it adds up.
    cents_each, spare_cents = np.divmod(cents[worker], new_labels.per_worker[worker])
    place_within_worker = np.arange(len(rows)) - np.searchsorted(worker, worker)
    gets_spare_cent = place_within_worker < spare_cents

    columns = {
        "worker": pd.Categorical.from_codes(worker, crowd.worker_ids),
        "task": pd.Categorical.from_codes(labels.task[rows], crowd.task_ids),
        "label": pd.Categorical.from_codes(labels.value[rows], list(crowd.classes.names)),
        "assignment": "" if crowd.assignment_of is None else crowd.assignment_of[rows],
        "pay": (cents_each + gets_spare_cent) / 100,
    }
    return pd.DataFrame(columns)
