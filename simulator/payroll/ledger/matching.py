"""Which of a crowd's labels a ledger's rows have paid for.

A label is known by its worker's and its task's ids, so it does not matter which files hold it, or in what order.
The numbers of a sheet's rows are no true ids, since next week's sheet has the same ones. There, a run has paid for
this sheet only if the answers that it recorded still stand in the same cells.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Ints
from simulator.payroll.ledger.rows import TOP_UP
from simulator.tables.crowd.account import ROW_NUMBERS, Kind
from simulator.tables.crowd.reading import Crowd

# A judgement: a re-export may have a few answers corrected or removed, while unrelated labels come out near 1.
_MOST_CHANGED = 0.2


@dataclass(frozen=True)
class Matches:
    crowd: Crowd
    rows: pd.DataFrame  # the ledger's standing rows [R]
    worker: Ints  # [R]: the number of each row's worker in the crowd, or −1
    label: Ints  # [R]: the place among the crowd's labels of the label that the row paid for, or −1
    other_batches: list[int]  # the runs that paid for other answers under this crowd's ids
    moved_rows: list[int]  # the runs that paid for cells of this sheet which are empty now

    @cached_property
    def is_new(self) -> Bools:
        """Whether each label [L] has yet to be paid for."""
        is_new = np.ones(len(self.crowd.labels.task), dtype=bool)
        is_new[self.label[self.label >= 0]] = False
        return is_new

    @cached_property
    def gone(self) -> pd.DataFrame:
        """A row for each paid label that is not in the files under its recorded ids."""
        return self.rows[(self.label < 0) & (self.rows["kind"] != TOP_UP)]

    @cached_property
    def new_labels(self) -> pd.DataFrame:
        """The worker, task and label of each new label, as a ledger would have them."""
        return labels_as_rows(self.crowd, np.flatnonzero(self.is_new))


def match(crowd: Crowd, rows: pd.DataFrame, really_new: bool) -> Matches:
    """With `really_new`, any ids are treated like row numbers: other answers under them are other labels."""
    worker = crowd.worker_ids.get_indexer(rows["worker"])
    task = crowd.task_ids.get_indexer(rows["task"])
    both_known = (worker >= 0) & (task >= 0)
    labels = crowd.labels
    pairs = pd.Index(labels.task * labels.workers + labels.worker)
    label = np.array(pairs.get_indexer(np.where(both_known, task * labels.workers + worker, -1)))

    is_numbered = _is_numbered(crowd, rows)
    compared = (is_numbered & both_known) | (really_new & (label >= 0))
    other_batches = []
    moved_rows = []
    for run in rows["run"][compared].unique().tolist():
        in_run = compared & (rows["run"] == run).to_numpy()
        found = in_run & (label >= 0)
        share_gone = 1 - found.sum() / in_run.sum()
        if share_gone > _MOST_CHANGED or not same_answers(rows["label"][found], labels.value[label[found]]):
            other_batches.append(run)
            label[in_run] = -1
        elif share_gone:
            moved_rows.append(run)
    return Matches(crowd, rows, worker, label, other_batches, moved_rows)


def _is_numbered(crowd: Crowd, rows: pd.DataFrame) -> Bools:
    """Whether each row [R] would be matched by a row number, on the ledger's side or on the crowd's."""
    if any(account.numbered for account in crowd.accounts):
        return np.ones(len(rows), dtype=bool)
    return np.asarray((rows["task_from"] == ROW_NUMBERS) | (rows["worker_from"] == ROW_NUMBERS), dtype=bool)


def same_answers(then: pd.Series, now: pd.Series | Ints) -> bool:
    """Whether two lists hold nearly the same answers, even if the classes have been renamed or merged.

    This is Goodman and Kruskal's λ (1954). Guess each answer in one list, first blindly and then from the answer in
    the other list. The lists are the same if that leaves few of the errors. Plain agreement would not do, since two
    unrelated lists agree nearly always where one class is nearly universal.
    """
    old_codes, old_answers = pd.factorize(then)
    new_codes, new_answers = pd.factorize(now)
    counts = np.zeros((len(old_answers), len(new_answers)))
    np.add.at(counts, (old_codes, new_codes), 1)
    # A merged class can be guessed from its parts, but not the other way round.
    if len(new_answers) > len(old_answers):
        counts = counts.T
    errors_blind = len(then) - counts.sum(axis=0).max()
    errors_informed = len(then) - counts.max(axis=1).sum()
    return bool(errors_informed <= _MOST_CHANGED * errors_blind)


def labels_as_rows(crowd: Crowd, places: Ints) -> pd.DataFrame:
    labels = crowd.labels
    columns = {
        "worker": crowd.worker_ids[labels.worker[places]],
        "task": crowd.task_ids[labels.task[places]],
        "label": pd.Index(crowd.classes.names)[labels.value[places]],
    }
    return pd.DataFrame(columns)


def origin_of(crowd: Crowd, kind: Kind) -> str:
    """Where the files' ids of this kind came from, such as the name of a column."""
    origins = {account.task_origin if kind == "task" else account.worker_origin for account in crowd.accounts}
    return " or ".join(sorted(origins))
