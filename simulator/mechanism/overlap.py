"""The labels that share a task, and their weight. All depends on who labelled what, and never on the answers."""

from math import factorial

import numpy as np

from simulator.arrays import Bools, Floats, Ints, exactly_summable, ratio, sorted_with_places, totals


class Overlap:
    """Arrays [n] list the labels that share a task, in order of task and fold.

    A fold is left out one label at a time, and each takes with it the sets that it makes with the labels still there.
    """

    def __init__(self, task: Ints, fold: Ints, per_task: Floats, has_others: Bools) -> None:
        self.per_task, self.has_others = per_task, has_others
        shared, bits = np.flatnonzero((per_task > 1)[task] & has_others[fold]), len(has_others).bit_length()
        cell, place = sorted_with_places(task[shared] << bits | fold[shared])
        self.label, self.task, self.fold = shared[place], cell >> bits, cell & ((1 << bits) - 1)
        self.later: Ints = np.flatnonzero(cell[1:] == cell[:-1]) + 1  # not their fold's first on the task
        self.first: Ints = np.searchsorted(cell, cell[self.later])  # for each of those, the one that is
        self._weights: dict[int, Floats] = {}
        self._worth: dict[int, Floats] = {}

    def weights(self, size: int) -> Floats:
        """[T]: of each set of `size` labels. No task counts for more than the median shared one."""
        if size not in self._weights:
            shared, weights = self.per_task[self.per_task >= max(size, 2)], np.ones(len(self.per_task))
            if len(shared) and shared.min() < shared.max():
                typical = _sets(np.quantile(shared, [0.5], method="lower"), size)
                weights = exactly_summable(np.minimum(ratio(typical, _sets(self.per_task, size), 1.0), 1))
            self._weights[size] = weights
        return self._weights[size]

    def worth(self, size: int) -> Floats:
        """[F]: how many pairs, or triples, of equal weight a fold's others are worth."""
        if size not in self._worth:
            weights, sets, partners = self.weights(size), _sets(self.per_task, size), self.per_task[self.task] - 1
            partners[self.later] -= self.later - self.first
            lost, weight, folds = _sets(partners, size - 1), weights[self.task], len(self.has_others)
            total = weights @ sets - totals(self.fold, weight * lost, folds)
            squares = weights**2 @ sets - totals(self.fold, weight**2 * lost, folds)
            self._worth[size] = ratio(total**2, squares) * self.has_others
        return self._worth[size]


def _sets(labels: Floats, size: int) -> Floats:
    sets = labels
    for taken in range(1, size):
        sets = sets * (labels - taken)
    return sets / factorial(size)
