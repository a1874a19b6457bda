"""What a score may know."""

from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats, Ints, pick, ratio, row_totals, totals
from simulator.mechanism.references import References
from simulator.mechanism.view import PrincipalView

Number = TypeVar("Number", bound=np.number[Any])


class Facts:
    """Arrays have an entry for each of the n labels that can be scored. An answer is a class's number.

    A user's own score may use `classes`, `prior`, `share` and `error_rate`.
    """

    def __init__(self, view: PrincipalView, references: References) -> None:
        self.view, self.references, self.classes = view, references, view.labels.classes
        self.scorable: Ints = (references.count != 0).nonzero()[0]
        self.worker, self.task = self._of_scorable(view.labels.worker), self._of_scorable(view.labels.task)
        self.fold, self.count = self._of_scorable(view.folds.fold), self._of_scorable(references.count)
        self.per_worker = totals(self.worker, None, view.labels.workers)

    def prior(self, answer: int) -> Floats:
        """The principal's probability that the truth is `answer`."""
        return self.priors[:, int(answer)]

    def share(self, answer: int) -> Floats:
        """f: how common `answer` is among references."""
        return self.shares[:, int(answer)]

    def error_rate(self, truth: int) -> Floats:
        """How often other workers are believed to get this truth wrong."""
        return np.asarray(1 - self.view.beliefs.confusion[self.fold, int(truth), int(truth)])

    @cached_property
    def matching(self) -> Floats:
        """[n, K]: the share of each label's references that are each class."""
        votes = self._of_scorable(self.references.votes)
        return votes if (self.count == 1).all() else votes / self.count[:, None]

    @cached_property
    def priors(self) -> Floats:
        return pick(self.view.beliefs.prior, self.fold)

    @cached_property
    def shares(self) -> Floats:
        return pick(self.references.share(), self.scorable)

    @property
    def by_chance(self) -> Floats:
        """[n, K]: what the same references say on other tasks."""
        elsewhere = self.references.elsewhere
        return self.shares if elsewhere is None else self._of_scorable(elsewhere())

    def times(self, rows: Floats, matrices: Floats) -> Floats:
        """Each row [n, K] times its own fold's matrix."""
        return self._of_scorable(self.view.folds.times(self.on_all_labels(rows), matrices))

    def _of_scorable(self, rows: NDArray[Number]) -> NDArray[Number]:
        return rows if len(rows) == len(self.scorable) else rows.T.take(self.scorable, axis=-1).T

    def on_all_labels(self, rows: Floats) -> Floats:
        """From [n, K] to [L, K], with 0 for the labels that cannot be scored."""
        if len(rows) == len(self.references.count):
            return rows
        whole = np.zeros((self.classes, len(self.references.count))).T
        whole[self.scorable] = rows
        return whole

    def mean_by_worker(self, values: Floats) -> Floats:
        """[W] from [n], or [W, K] from [n, K]."""
        if values.ndim == 1:
            return ratio(totals(self.worker, values, len(self.per_worker)), self.per_worker)
        return ratio(row_totals(self.worker, values, len(self.per_worker)), self.per_worker[:, None])
