"""Which labels share a task, and how much each pair or triple of them weighs.

All of this depends on who labelled what, and never on the answers, so no report can change a weight.
"""

from math import factorial

import numpy as np

from simulator.arrays import Bools, Floats, Ints, exactly_summable, ratio, sorted_with_places, totals


class Overlap:
    """The n labels that share their task with another label, listed in order of task and then of fold.

    A *set* is a pair or a triple of labels on one task. To leave a fold out, we remove its labels one at a time, and
    each takes away the sets that it makes with the labels still there. So a pair that lies wholly inside the fold is
    taken away once, and not twice.
    """

    def __init__(self, task: Ints, fold: Ints, per_task: Floats, has_others: Bools) -> None:
        self.per_task = per_task  # [T]: how many labels each task has
        self.has_others = has_others  # [F]: whether any label lies outside the fold

        # With the task in its high bits and the fold in its low bits, one integer sorts by both.
        shared = np.flatnonzero((per_task > 1)[task] & has_others[fold])
        fold_bits = len(has_others).bit_length()
        keys, places = sorted_with_places((task[shared] << fold_bits) | fold[shared])
        self.label = shared[places]  # [n]: each one's number among all the labels
        self.task = keys >> fold_bits
        self.fold = keys & ((1 << fold_bits) - 1)

        # A fold of several workers can have several labels on one task. `later` holds the places in the list of all
        # but the first of those, and `first` holds, for each of them, the place of that first one.
        self.later: Ints = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        self.first: Ints = np.searchsorted(keys, keys[self.later])

        self._weights: dict[int, Floats] = {}
        self._effective_counts: dict[int, Floats] = {}

    def weights(self, size: int) -> Floats:
        """For each task [T], the weight of each of its sets of `size` labels.

        No task counts for more than the median shared one, or a single task that everyone labelled would swamp the
        rest. If the median task has 3 labels, and so 3 pairs, each of the 15 pairs on a task of 6 labels weighs 1/5.
        """
        if size not in self._weights:
            self._weights[size] = self._find_weights(size)
        return self._weights[size]

    def effective_count(self, size: int) -> Floats:
        """For each fold [F], how many equally weighted sets its others are worth: (Σ weight)² / Σ weight²."""
        if size not in self._effective_counts:
            self._effective_counts[size] = self._find_effective_count(size)
        return self._effective_counts[size]

    def _find_weights(self, size: int) -> Floats:
        on_shared_tasks = self.per_task[self.per_task >= max(size, 2)]
        if len(on_shared_tasks) == 0 or on_shared_tasks.min() == on_shared_tasks.max():
            return np.ones(len(self.per_task))
        median_labels = np.quantile(on_shared_tasks, [0.5], method="lower")
        weights = ratio(_choose(median_labels, size), _choose(self.per_task, size), otherwise=1.0)
        return exactly_summable(np.minimum(weights, 1))

    def _find_effective_count(self, size: int) -> Floats:
        partners_left = self.per_task[self.task] - 1
        partners_left[self.later] -= self.later - self.first
        sets_removed = _choose(partners_left, size - 1)  # [n]
        sets_per_task = _choose(self.per_task, size)  # [T]

        def sum_over_others(task_weights: Floats) -> Floats:
            removed = totals(self.fold, task_weights[self.task] * sets_removed, len(self.has_others))
            return np.asarray(task_weights @ sets_per_task - removed)

        weights = self.weights(size)
        return ratio(sum_over_others(weights) ** 2, sum_over_others(weights**2)) * self.has_others


def _choose(labels: Floats, size: int) -> Floats:
    """The binomial coefficient: how many sets of `size` can be chosen from each number of labels."""
    ordered_sets = labels
    for taken in range(1, size):
        ordered_sets = ordered_sets * (labels - taken)
    return ordered_sets / factorial(size)
