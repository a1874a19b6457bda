"""Which real workers are left out together. Neither a name nor an answer has a say."""

import numpy as np

from simulator.arrays import totals
from simulator.mechanism.folds import Folds
from simulator.world.labels import Labels

_HEAVY = 0.1  # the share of the labels with a peer that one fold may keep from its own workers


def folds_by_tasks(labels: Labels, most: int) -> Folds:
    """Beyond `most` workers, they are dealt out by a hash of their sets of tasks.

    Workers with the same set cannot be told apart, so they share a fold or, where that fold would leave them too
    little to be judged by, each gets one of their own.
    """
    if labels.workers <= most:
        return Folds.by_worker(labels, most)
    marks = np.random.default_rng(0).integers(2**29, size=labels.tasks)  # small enough to be summed exactly
    _, kind = np.unique(totals(labels.worker, marks[labels.task], labels.workers), return_inverse=True)
    shared = totals(kind[labels.worker], labels.per_task[labels.task] > 1, kind.max() + 1)
    alone = (shared > _HEAVY * shared.sum())[kind]
    used, fold = np.unique(np.where(alone, most + np.arange(labels.workers), kind % most), return_inverse=True)
    return Folds(labels.task, fold[labels.worker], labels.tasks, len(used))
