"""Who said what about which task."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, one_hot, pick, tally, totals


@dataclass(frozen=True)
class Labels:
    """The L labels of a batch, simulated or real: `worker[i]` said that `task[i]` has the class `value[i]`.

    Tasks, workers and classes are numbered from 0. Of two classes, 1 is positive. A worker labels a task at most once.
    """

    task: Ints  # [L]
    worker: Ints  # [L]
    value: Ints  # [L]
    tasks: int  # T
    workers: int  # W
    classes: int = 2  # K

    @cached_property
    def counts(self) -> Floats:
        """How many workers gave each task each class [T, K]."""
        return tally((self.classes, self.tasks), self.value, self.task).T

    @cached_property
    def per_task(self) -> Floats:
        """How many labels each task has [T]."""
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def per_worker(self) -> Floats:
        """How many labels each worker gave [W]."""
        return totals(self.worker, None, self.workers)

    @cached_property
    def one_hot(self) -> Floats:
        """A row for each label [L, K], with 1 at its class and 0 elsewhere."""
        return one_hot(self.value, self.classes)

    def peers(self, span: slice | Ints = slice(None)) -> Floats:
        """Count how many other workers gave each class to each label's task [L, K], for the labels in `span`."""
        all_votes = pick(self.counts, self.task[span])
        own_vote = one_hot(self.value[span], self.classes)
        return all_votes - own_vote


@dataclass(frozen=True)
class Gold:
    """The tasks whose truth the principal knows: `task[i]` has the class `truth[i]`."""

    task: Ints
    truth: Ints

    def by_task(self, tasks: int) -> Ints:
        """Return the truth of every task [T], with −1 where it is not known."""
        truth = np.full(tasks, -1)
        truth[self.task] = self.truth
        return truth


NO_GOLD = Gold(np.empty(0, dtype=int), np.empty(0, dtype=int))
