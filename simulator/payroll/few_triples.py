"""The prior of a job in which few tasks have three labels.

Those few may be control tasks, picked by hand. They show how workers err, but not how common each class is. So the
classes' shares come from the labels on every task, corrected for the errors that are seen on the few and on gold.
"""

import numpy as np

from simulator.arrays import Floats, bounded, even_errors, ratio, shares_of, tally
from simulator.mechanism.estimate import estimate
from simulator.mechanism.folds import Folds, outside
from simulator.mechanism.orientation import Orientation, OthersLabels
from simulator.world.labels import Gold, Labels

# The first three values are judgements.
_FEW_TASKS = 0.25  # a smaller share of the tasks is more likely to be a set of controls than a sample of the job
_MOST_LABELS_A_TASK = 10  # tasks differ in how hard they are, so no task is worth more independent labels than this
_WEAKEST_DIRECTION = 0.05  # inverting a direction of the confusion under this share of the strongest magnifies noise
_IMAGINED_LABELS = 4  # as in the "plus four" interval for a share: a lucky run without errors is not taken as sure


def has_few_triples(labels: Labels) -> bool:
    share_of_tasks = np.mean(labels.per_task > 2)
    return bool(0 < share_of_tasks < _FEW_TASKS)


def corrected_shares(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> tuple[Floats, Floats]:
    """The classes' shares [F, K] and their variance [F, K], from the labels outside each fold.

    A crowd with confusion C and prior p gives labels in the shares m = pC, so p = mC⁻¹. By the delta method, the
    variance has one part from the noise in each row of C and one from the noise in m.
    """
    label_shares = _label_shares(labels, folds)[:, None]  # [F, 1, K]
    counts = _confusion_counts(labels, folds, orientation, gold)
    inverse = np.linalg.pinv(_smoothed_confusion(counts), rcond=_WEAKEST_DIRECTION).astype(float)
    prior = shares_of(bounded((label_shares @ inverse)[:, 0]))

    cautious_confusion = shares_of(counts + _IMAGINED_LABELS / labels.classes)
    labels_by_truth = counts.sum(axis=2, keepdims=True) + 1
    variance_by_truth = _variance_of_one_label(cautious_confusion, inverse) / labels_by_truth
    from_confusion = prior[:, None] ** 2 @ variance_by_truth
    from_label_shares = _variance_of_one_label(label_shares, inverse) / labels.tasks
    return prior, (from_confusion + from_label_shares)[:, 0]


def _label_shares(labels: Labels, folds: Folds) -> Floats:
    """How often each class is reported outside each fold [F, K]. Every task weighs the same, even a control."""
    weight = 1 / labels.per_task[labels.task]
    inside = tally((folds.count, labels.classes), folds.fold, labels.value, weights=weight)
    return shares_of(outside(inside))


def _smoothed_confusion(counts: Floats) -> Floats:
    """The confusion [F, truth, label]. A class that was hardly seen is taken to be mistaken as often as the rest."""
    classes = counts.shape[-1]
    right = np.trace(counts, axis1=1, axis2=2)
    error_rate = 1 - ratio(right, counts.sum(axis=(1, 2)), 1.0)
    one_more_label = np.array([even_errors(error, classes) for error in error_rate])
    return shares_of(counts + one_more_label)


def _variance_of_one_label(chances: Floats, inverse: Floats) -> Floats:
    """A label of class k adds row k of `inverse` to the estimate. This is that row's variance if k has `chances`."""
    return np.asarray(chances @ inverse**2 - (chances @ inverse) ** 2)


def _confusion_counts(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> Floats:
    """Counts [F, truth, label] outside each fold: those seen on gold, plus those that the triples are worth."""
    task_size = labels.per_task[labels.task]
    weight = 1 / (1 + (task_size - 1) / _MOST_LABELS_A_TASK)
    truth = gold.by_task(labels.tasks)[labels.task]
    on_gold = truth >= 0

    shape = (folds.count, labels.classes, labels.classes)
    inside = tally(shape, folds.fold[on_gold], truth[on_gold], labels.value[on_gold], weights=weight[on_gold])

    # Without gold, two of a task's labels go to settling its class, and only the rest show errors.
    on_other_triples = (task_size > 2) & ~on_gold
    worth_of_label = weight * on_other_triples * (task_size - 2) / task_size
    from_triples = _counts_from_triples(labels, folds, folds.others(worth_of_label))

    permutation = orientation.find(OthersLabels(labels, folds, gold), None)
    class_of_label = np.eye(labels.classes)[permutation]
    return np.asarray(outside(inside) + class_of_label.mT @ from_triples)


def _counts_from_triples(labels: Labels, folds: Folds, worth: Floats) -> Floats:
    """The counts [F, truth, label] that `worth` [F] labels would give, at the rates that the triples show."""
    kept = labels.per_task[labels.task] > 2
    triples = Labels(
        labels.task[kept], labels.worker[kept], labels.value[kept], labels.tasks, labels.workers, labels.classes
    )
    beliefs = estimate(triples, Folds(triples.task, folds.fold[kept], folds.tasks, folds.count), None)
    usable_worth = worth * beliefs.informative
    return np.asarray(usable_worth[:, None, None] * beliefs.prior[:, :, None] * beliefs.confusion)
