"""This run's labels against a ledger of those that were paid before."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Floats, totals
from simulator.errors import require
from simulator.payroll.ledger import Ledger
from simulator.tables.crowd.reading import Crowd


@dataclass(frozen=True)
class Dues:
    """A label is known by its worker's and its task's ids, so neither files nor their order matter."""

    crowd: Crowd
    unpaid: Bools  # [L]
    labels_before: Floats  # [W], whether or not this run's files hold them
    paid_before: Floats  # [W]
    last: dict[str, int | str] | None = None  # the latest run that paid for any of these labels, and its folder
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def per_worker(self) -> Floats:
        return totals(self.crowd.labels.worker, self.unpaid, self.crowd.labels.workers)

    def entry(self, pay: Floats) -> pd.DataFrame:
        """The ledger's rows. A worker's pay is spread over their labels in whole cents, so that it adds up."""
        crowd, labels = self.crowd, self.crowd.labels
        rows = np.flatnonzero(self.unpaid)
        rows = rows[np.argsort(labels.worker[rows], kind="stable")]
        worker = labels.worker[rows]
        each, spare = np.divmod(np.rint(100 * pay)[worker], self.per_worker[worker])
        columns = {
            "worker": pd.Categorical.from_codes(worker, crowd.worker_ids),
            "task": pd.Categorical.from_codes(labels.task[rows], crowd.task_ids),
            "label": pd.Categorical.from_codes(labels.value[rows], list(crowd.classes.names)),
            "assignment": "" if crowd.assignment_of is None else crowd.assignment_of[rows],
            "pay": (each + (np.arange(len(rows)) - np.searchsorted(worker, worker) < spare)) / 100,
        }
        return pd.DataFrame(columns)


def dues(crowd: Crowd, ledger: Ledger | None) -> Dues:
    labels = crowd.labels
    unpaid = np.ones(len(labels.task), dtype=bool)
    if ledger is None or not len(ledger.rows):
        return Dues(crowd, unpaid, *np.zeros((2, labels.workers)))
    rows = ledger.rows
    worker, task = crowd.worker_ids.get_indexer(rows["worker"]), crowd.task_ids.get_indexer(rows["task"])
    pairs = np.where((worker >= 0) & (task >= 0), task * labels.workers + worker, -1)
    place = pd.Index(labels.task * labels.workers + labels.worker).get_indexer(pairs)
    found, place = rows[place >= 0], place[place >= 0]
    unpaid[place] = False
    if crowd.assignment_of is not None:
        lost = set(rows["assignment"]) - set(found["assignment"]) - {""}
        again = lost.intersection(crowd.assignment_of[unpaid])
        require(
            not again,
            f"{ledger.path} has paid for assignment {min(again, default='')} under other ids, so it would be paid "
            "twice. Give the same --task, --worker and --label as in the earlier runs.",
        )
    then = pd.Index(crowd.classes.names).get_indexer(found["label"])
    changed = int(((then >= 0) & (then != labels.value[place])).sum())
    warnings = [
        f"{changed:,} labels that were paid before have another answer now, and are not paid again. If these are new "
        "tasks under old ids, none of them is being paid: give them ids of their own, or a ledger of their own."
    ] * bool(changed)
    last = {"run": int(found["run"].iloc[-1]), "folder": found["folder"].iloc[-1]} if len(found) else None
    known = worker >= 0
    before = (totals(worker[known], values, labels.workers) for values in (None, rows["pay"].to_numpy(float)[known]))
    return Dues(crowd, unpaid, next(before), next(before), last, warnings)
