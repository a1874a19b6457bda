"""The prior where few tasks have three labels. Those few may be picked by hand, so they show errors, and not shares."""

import numpy as np

from simulator.arrays import Floats, bounded, even_errors, ratio, shares_of, tally
from simulator.mechanism.estimate import estimate
from simulator.mechanism.folds import Folds, outside
from simulator.mechanism.orientation import Orientation, OthersLabels
from simulator.world.labels import Gold, Labels

_FEW = 0.25  # of the tasks
_LABELS_A_TASK = 10  # tasks differ in how hard they are, so no one of them is worth more labels than this


def has_few_triples(labels: Labels) -> bool:
    return bool(0 < np.mean(labels.per_task > 2) < _FEW)


def corrected_shares(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> tuple[Floats, Floats]:
    """[F, K] each: the classes' shares by others' labels, with every task weighing the same, and their variance."""
    classes = labels.classes
    said = tally((folds.count, classes), folds.fold, labels.value, weights=1 / labels.per_task[labels.task])
    said = shares_of(outside(said))
    counts = _errors_seen(labels, folds, orientation, gold)
    # A class that was hardly seen is taken to be mistaken as often as the rest.
    wrong = 1 - ratio(np.trace(counts, axis1=1, axis2=2), counts.sum(axis=(1, 2)), 1.0)
    confusion = shares_of(counts + np.array([even_errors(error, classes) for error in wrong]))
    inverse = np.linalg.pinv(confusion, rcond=0.05)
    prior = shares_of(bounded((said[:, None] @ inverse)[:, 0]))

    def spread(chances: Floats) -> Floats:
        return np.asarray(chances @ inverse**2 - (chances @ inverse) ** 2)

    # Four labels more, spread evenly, so that a lucky run without errors is not taken as sure.
    of_errors = spread(shares_of(counts + 4 / classes)) / (counts.sum(axis=2, keepdims=True) + 1)
    return prior, (prior[:, None] ** 2 @ of_errors + spread(said[:, None]) / labels.tasks)[:, 0]


def _errors_seen(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> Floats:
    """[F, truth, label]: counts on gold, and what triples are worth in such counts."""
    size, truth = labels.per_task[labels.task], gold.by_task(labels.tasks)[labels.task]
    weight, known, many = 1 / (1 + (size - 1) / _LABELS_A_TASK), truth >= 0, size > 2
    shape = (folds.count, labels.classes, labels.classes)
    on_gold = outside(tally(shape, folds.fold[known], truth[known], labels.value[known], weights=weight[known]))
    few = Labels(labels.task[many], labels.worker[many], labels.value[many], labels.tasks, labels.workers, shape[1])
    found = estimate(few, Folds(few.task, folds.fold[many], folds.tasks, folds.count), None)
    meaning = np.eye(labels.classes)[orientation.find(OthersLabels(labels, folds, gold), None)]
    # Without gold, two of a task's labels go to settling its class.
    worth = folds.others(weight * (many & ~known) * (size - 2) / size) * found.informative
    return np.asarray(on_gold + meaning.mT @ (worth[:, None, None] * found.prior[:, :, None] * found.confusion))
