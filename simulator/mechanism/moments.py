"""How often each combination of answers occurs among the pairs, or the triples, of labels that share a task.

These shares are all that the principal needs to estimate error rates. Pairs are never listed, since a task's counts
give them: a task with the labels (0, 1, 1) has counts c = (1, 2), and its six ordered pairs are
ccᵀ − diag(c) = [[0, 2], [2, 2]]. A fold's others have all the pairs, less those that use one of the fold's labels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats, Ints, pick, ratio, shares_of, tally, totals
from simulator.mechanism.folds import Folds, outside
from simulator.mechanism.overlap import Overlap
from simulator.world.labels import Labels

# Triples take K³ numbers for each fold. At this limit, an array for 100 folds fills 26 MB.
MOST_CLASSES_FOR_TRIPLES = 32


@dataclass(frozen=True)
class Moments:
    """The answers in the pairs, or in the triples, among each fold's others."""

    count: Floats  # [F]: how many equally weighted pairs or triples the shares rest on
    joint: Floats  # [F, K, K] or [F, K, K, K]: the share of each combination of classes

    @property
    def shares(self) -> Floats:
        """How often one label of a pair or triple is each class [F, K]."""
        axes_of_other_labels = tuple(range(2, self.joint.ndim))
        return np.asarray(self.joint.sum(axis=axes_of_other_labels))

    @property
    def covariance(self) -> Floats:
        """For pairs, C = joint − mmᵀ [F, K, K]: how much more often two answers go together than by chance."""
        shares = self.shares
        return self.joint - shares[:, :, None] * shares[:, None, :]

    def unpermuted(self, meaning: Floats) -> "Moments":
        """The same pairs, with each label replaced by the class that it stands for in `meaning` [F, label, class]."""
        return Moments(self.count, meaning.mT @ self.joint @ meaning)

    def weighted_by_other_two(self, values: Floats) -> Floats:
        """For triples, the share of each answer when a triple is weighted by the values of its other two labels.

        `values` [F, K, J] holds J ways to give a number to each class. The result [F, K, J] is

            result[a, j] = Σ over b and c of joint[a, b, c] · values[b, j] · values[c, j]
        """
        folds, classes = self.joint.shape[:2]
        summed_over_third = self.joint.reshape(folds, -1, classes) @ values
        summed_over_third = summed_over_third.reshape(folds, classes, classes, -1)
        return np.asarray(np.einsum("fabj,fbj->faj", summed_over_third, values))

    def third_moments(self, values: Floats) -> Floats:
        """For triples, the mean product of the three labels' centred values: [F, K, J] gives [F, J]."""
        centred = values - self.shares[:, None] @ values
        return np.asarray((self.weighted_by_other_two(centred) * centred).sum(axis=1))


def label_shares(labels: Labels, folds: Folds) -> Floats:
    """m [F, K]: the share of each class among all of a fold's others, whether or not they share a task."""
    weights = folds.overlap.weights(1)[labels.task]
    counts = tally((folds.count, labels.classes), folds.fold, labels.value, weights=weights)
    return shares_of(outside(counts))


def pairs(labels: Labels, folds: Folds) -> Moments:
    """The moments of the pairs of labels that share a task, among each fold's others."""
    classes = labels.classes
    overlap = folds.overlap
    task_weights = overlap.weights(2)
    fold_and_answer, partners = _removals(labels, overlap)

    weight = task_weights[overlap.task]
    by_partner = [totals(fold_and_answer, column * weight, folds.count * classes) for column in partners.T]
    removed = np.array(by_partner).T.reshape(-1, classes, classes)  # [F, the fold's answer, its partner's]

    # Pairs are ordered, so the fold's label may stand first or second.
    remaining = _count_pairs(labels.counts, task_weights) - removed - removed.mT
    return _moments_from(remaining, overlap, size=2)


def triples(labels: Labels, folds: Folds) -> Moments:
    """The moments of the triples of labels that share a task, among each fold's others."""
    classes = labels.classes
    overlap = folds.overlap
    task_weights = overlap.weights(3)
    fold_and_answer, partners = _removals(labels, overlap)

    # A label is in one triple for each pair of its partners. Labels of one fold and answer are counted together.
    narrow_keys = fold_and_answer.astype(np.min_scalar_type(folds.count * classes))  # These sort faster.
    groups = np.split(np.argsort(narrow_keys, kind="stable"), np.cumsum(np.bincount(fold_and_answer)))
    removed = np.zeros((folds.count, classes, classes, classes))  # [F, the fold's answer, its two partners']
    for key, group in enumerate(groups):
        if len(group) > 0:
            fold, answer = divmod(key, classes)
            removed[fold, answer] = _count_pairs(pick(partners, group), task_weights[overlap.task[group]])

    tasks_with_triples = np.flatnonzero(labels.per_task > 2)
    all_triples = _count_triples(pick(labels.counts, tasks_with_triples), task_weights[tasks_with_triples])
    # Triples are ordered, so the fold's label may stand first, second or third.
    remaining = all_triples - removed - removed.swapaxes(1, 2) - removed.swapaxes(1, 3)
    return _moments_from(remaining, overlap, size=3)


def _removals(labels: Labels, overlap: Overlap) -> tuple[Ints, Floats]:
    """Describe each of the overlap's n labels at the moment when it is removed with its fold.

    The first array [n] is the label's fold × K + its answer. The second [n, K] counts the answers of its partners,
    which are the labels still on its task.
    """
    counts: Any = labels.counts.astype(np.float32)  # Whole numbers stay exact, in half the memory.
    answers = labels.value[overlap.label]
    partners = pick(counts, overlap.task)
    for answer, partners_with_answer in enumerate(partners.T):
        gave_answer = answers == answer
        partners_with_answer -= gave_answer  # A label is not its own partner.
        if len(overlap.later) > 0:
            # Nor are the labels of its own fold that were removed before it.
            given_before = np.cumsum(gave_answer) - gave_answer
            partners_with_answer[overlap.later] -= given_before[overlap.later] - given_before[overlap.first]
    return overlap.fold * labels.classes + answers, partners


def _count_pairs(counts: Floats, weights: Floats) -> Floats:
    """Count ordered pairs of different labels [K, K], as Σ weight · (ccᵀ − diag(c)) over the rows c of `counts`."""
    weighted = counts.T * weights
    return np.asarray(weighted @ counts - np.diag(weighted.sum(axis=1)))


def _count_triples(counts: Floats, weights: Floats) -> Floats:
    """Count ordered triples of different labels [K, K, K], by inclusion and exclusion.

    Take every way to draw three labels of a task, and subtract those that draw one label twice, in any two of the
    three places. A label drawn three times has then been counted once and subtracted three times, so add it twice.
    """
    weighted = counts.T * weights
    identity = np.eye(counts.shape[1])
    every_draw = np.array([(weighted * column) @ counts for column in counts.T])
    first_is_second = identity[:, :, None] * (weighted @ counts)[:, None, :]
    first_is_third = first_is_second.transpose(0, 2, 1)
    second_is_third = first_is_second.transpose(2, 0, 1)
    all_one_label = identity[:, :, None] * identity[:, None, :] * weighted.sum(axis=1)
    return np.asarray(every_draw - first_is_second - first_is_third - second_is_third + 2 * all_one_label)


def _moments_from(counts: Floats, overlap: Overlap, size: int) -> Moments:
    """Turn each fold's counts of pairs or triples into shares."""
    # The overlap does not list the labels of a fold that has no others, so they were never subtracted.
    counts[~overlap.has_others] = 0
    class_axes = tuple(range(1, counts.ndim))
    joint = ratio(counts, counts.sum(axis=class_axes, keepdims=True))
    return Moments(overlap.effective_count(size), joint)
