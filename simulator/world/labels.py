"""Who said what about which task."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, one_hot, pick, tally, totals


@dataclass(frozen=True)
class Labels:
    """Flat arrays [L], simulated or real. A worker labels a task at most once. Of two classes, 1 is positive."""

    task: Ints
    worker: Ints
    value: Ints
    tasks: int
    workers: int
    classes: int = 2

    @cached_property
    def counts(self) -> Floats:
        """[T, K]"""
        return tally((self.classes, self.tasks), self.value, self.task).T

    @cached_property
    def per_task(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def per_worker(self) -> Floats:
        return totals(self.worker, None, self.workers)

    @cached_property
    def one_hot(self) -> Floats:
        """[L, K]"""
        return one_hot(self.value, self.classes)

    def peers(self, span: slice | Ints = slice(None)) -> Floats:
        """[L, K]: what the other workers on each label's task said."""
        return pick(self.counts, self.task[span]) - one_hot(self.value[span], self.classes)


@dataclass(frozen=True)
class Gold:
    """The tasks whose truth the principal knows."""

    task: Ints
    truth: Ints

    def by_task(self, tasks: int) -> Ints:
        """[T]: the truth, and −1 where it is not known."""
        known = np.full(tasks, -1)
        known[self.task] = self.truth
        return known


NO_GOLD = Gold(np.empty(0, dtype=int), np.empty(0, dtype=int))
