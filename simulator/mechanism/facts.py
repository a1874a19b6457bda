"""What a score's formula may know about each label."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, pick, ratio, row_totals, totals
from simulator.mechanism.references import References
from simulator.mechanism.view import PrincipalView

Number = TypeVar("Number", bound=np.number[Any])


class Facts:
    """Facts about the n labels that have a reference, and so can be scored. An answer is a class's number.

    A user's own score may use `classes`, `prior`, `share` and `error_rate`. The last three have an entry for each
    label, because each worker is judged by what the others show, and so by slightly different figures.
    """

    def __init__(self, view: PrincipalView, references: References) -> None:
        self.view = view
        self.references = references
        self.classes = view.labels.classes
        self.scorable: Ints = (references.count != 0).nonzero()[0]  # [n]: their numbers among all L labels
        self.worker = self._of_scorable(view.labels.worker)
        self.task = self._of_scorable(view.labels.task)
        self.fold = self._of_scorable(view.folds.fold)
        self.count = self._of_scorable(references.count)  # [n]: how many references each label has
        self.per_worker = totals(self.worker, None, view.labels.workers)  # [W]: how many of the n each worker gave

    def prior(self, answer: int) -> Floats:
        """The principal's probability [n] that the truth is `answer`."""
        return self.priors[:, int(answer)]

    def share(self, answer: int) -> Floats:
        """How common `answer` is among references [n]."""
        return self.shares[:, int(answer)]

    def error_rate(self, truth: int) -> Floats:
        """How often other workers are believed to get this truth wrong [n]."""
        accuracy = self.view.beliefs.confusion[self.fold, int(truth), int(truth)]
        return np.asarray(1 - accuracy)

    @cached_property
    def matching(self) -> Floats:
        """For each possible report, the share of the label's references that it would match [n, K]."""
        votes = self._of_scorable(self.references.votes)
        if (self.count == 1).all():
            return votes
        return votes / self.count[:, None]

    @cached_property
    def priors(self) -> Floats:
        """p [n, K]: the principal's probability of each class."""
        return pick(self.view.beliefs.prior, self.fold)

    @cached_property
    def shares(self) -> Floats:
        """f [n, K]: how common each class is among references."""
        return pick(self.references.share(), self.scorable)

    @property
    def by_chance(self) -> Floats:
        """g [n, K]: how often each report would match the same peers, or the same machine, on an unrelated task."""
        if self.references.elsewhere is None:
            return self.shares
        return self._of_scorable(self.references.elsewhere())

    def times(self, rows: Floats, matrices: Floats) -> Floats:
        """Multiply each label's row [n, K] by its own fold's matrix [F, K, K]."""
        products = self.view.folds.times(self.on_all_labels(rows), matrices)
        return self._of_scorable(products)

    def on_all_labels(self, rows: Floats) -> Floats:
        """Widen [n, K] to [L, K], with 0 for the labels that cannot be scored."""
        label_count = len(self.references.count)
        if len(rows) == label_count:
            return rows
        all_rows = np.zeros((self.classes, label_count)).T  # It is stored class by class, as arrays.py explains.
        all_rows[self.scorable] = rows
        return all_rows

    def mean_by_worker(self, values: Floats) -> Floats:
        """Average over each worker's scorable labels: [n] gives [W], and [n, K] gives [W, K]."""
        workers = len(self.per_worker)
        if values.ndim == 1:
            return ratio(totals(self.worker, values, workers), self.per_worker)
        return ratio(row_totals(self.worker, values, workers), self.per_worker[:, None])

    def _of_scorable(self, rows: NDArray[Number]) -> NDArray[Number]:
        """Narrow [L] to [n], or [L, K] to [n, K]."""
        if len(rows) == len(self.scorable):
            return rows
        return rows.T.take(self.scorable, axis=-1).T
