"""Dealing real workers into folds, which are the groups that the mechanism leaves out together.

A worker's fold affects their references, and so their pay. Neither their name nor their answers may choose it.
"""

import numpy as np

from simulator.arrays import Ints, totals
from simulator.mechanism.folds import Folds
from simulator.world.labels import Labels

# Workers with the same tasks share a fold while they hold at most this share of the labels that have a peer. It is a
# judgement: a larger fold leaves its workers fewer labels to be judged by, and more folds take longer.
_LARGEST_SHARED_FOLD = 0.1
_TASK_HASH_RANGE = 2**29  # small enough that floats add up a worker's hashes exactly


def folds_by_tasks(labels: Labels, most: int) -> Folds:
    """Give each worker a fold or, beyond `most` workers, deal them out by a hash of their sets of tasks.

    Workers with the same set cannot be told apart, so they must be treated alike. They share a fold or, where that
    would leave them too few labels to be judged by, each gets a fold of their own.
    """
    if labels.workers <= most:
        return Folds.by_worker(labels, most)

    task_set = _number_task_sets(labels)  # [W]
    has_peer = labels.per_task[labels.task] > 1
    labels_in_set = totals(task_set[labels.worker], has_peer, task_set.max() + 1)
    is_too_large = labels_in_set > _LARGEST_SHARED_FOLD * labels_in_set.sum()

    shared_fold = task_set % most
    private_fold = most + np.arange(labels.workers)
    chosen_fold = np.where(is_too_large[task_set], private_fold, shared_fold)
    folds_in_use, fold_of_worker = np.unique(chosen_fold, return_inverse=True)
    return Folds(labels.task, fold_of_worker[labels.worker], labels.tasks, len(folds_in_use))


def _number_task_sets(labels: Labels) -> Ints:
    """A number [W] that two workers share if they labelled the same tasks."""
    task_hash = np.random.default_rng(0).integers(_TASK_HASH_RANGE, size=labels.tasks)
    worker_hash = totals(labels.worker, task_hash[labels.task], labels.workers)
    _, task_set = np.unique(worker_hash, return_inverse=True)
    return task_set
