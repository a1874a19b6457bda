"""How others' labels that share a task fall together, from per-task counts: pairs are never listed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats, Ints, pick, ratio, shares_of, tally, totals
from simulator.mechanism.folds import Folds, outside
from simulator.mechanism.overlap import Overlap
from simulator.world.labels import Labels

MOST_CLASSES_FOR_TRIPLES = 32  # K³ shares for each fold take too much memory beyond it


@dataclass(frozen=True)
class Moments:
    """Of the pairs, or the triples, among each fold's others."""

    count: Floats  # [F]: how many of equal weight they are worth
    joint: Floats  # [F, K, K] or [F, K, K, K]: the share of each combination of classes

    @property
    def shares(self) -> Floats:
        """[F, K]"""
        return np.asarray(self.joint.sum(axis=tuple(range(2, self.joint.ndim))))

    @property
    def covariance(self) -> Floats:
        """[F, K, K], of pairs."""
        shares = self.shares
        return self.joint - shares[:, :, None] * shares[:, None, :]

    def turned(self, meaning: Floats) -> "Moments":
        """Of pairs, with each label replaced by the class that it stands for [F, label, class]."""
        return Moments(self.count, meaning.mT @ self.joint @ meaning)

    def given_two(self, values: Floats) -> Floats:
        """[F, K, J], of triples: the mean of 1[a label is k] × v_j(another) × v_j(the third), for v [F, K, J]."""
        folds, classes = self.joint.shape[:2]
        given_one = (self.joint.reshape(folds, -1, classes) @ values).reshape(folds, classes, classes, -1)
        return np.asarray(np.einsum("fabj,fbj->faj", given_one, values))

    def third_moments(self, values: Floats) -> Floats:
        """[F, J], of triples: the mean product of the three labels' centred values."""
        centred = values - self.shares[:, None] @ values
        return np.asarray((self.given_two(centred) * centred).sum(axis=1))


def label_shares(labels: Labels, folds: Folds) -> Floats:
    """[F, K]: the share of each class among others' labels."""
    weights = folds.overlap.weights(1)[labels.task]
    return shares_of(outside(tally((folds.count, labels.classes), folds.fold, labels.value, weights=weights)))


def pairs(labels: Labels, folds: Folds) -> Moments:
    classes, overlap, weights = labels.classes, folds.overlap, folds.overlap.weights(2)
    row, partners = _partners(labels, overlap)
    weight = weights[overlap.task]
    lost = np.array([totals(row, column * weight, folds.count * classes) for column in partners.T])
    lost = lost.T.reshape(-1, classes, classes)
    return _moments(_pair_sums(labels.counts, weights) - lost - lost.mT, overlap)


def triples(labels: Labels, folds: Folds) -> Moments:
    classes, overlap, weights = labels.classes, folds.overlap, folds.overlap.weights(3)
    row, partners = _partners(labels, overlap)
    order = np.argsort(row.astype(np.min_scalar_type(folds.count * classes)), kind="stable")
    lost = np.zeros((folds.count, classes, classes, classes))
    for number, own in enumerate(np.split(order, np.cumsum(np.bincount(row)))):
        if len(own):
            lost[divmod(number, classes)] = _pair_sums(pick(partners, own), weights[overlap.task[own]])
    shared = np.flatnonzero(labels.per_task > 2)
    whole = _triple_sums(pick(labels.counts, shared), weights[shared])
    return _moments(whole - lost - lost.swapaxes(1, 2) - lost.swapaxes(1, 3), overlap)


def _partners(labels: Labels, overlap: Overlap) -> tuple[Ints, Floats]:
    """For each label that is left out: its fold × K + its class, and the counts [n, K] of those that it leaves."""
    counts: Any = labels.counts.astype(np.float32)  # exact, in half the memory
    value, partners = labels.value[overlap.label], pick(counts, overlap.task)
    for answer, column in enumerate(partners.T):
        said = value == answer
        column -= said
        if len(overlap.later):
            before = np.cumsum(said) - said
            column[overlap.later] -= before[overlap.later] - before[overlap.first]
    return overlap.fold * labels.classes + value, partners


def _pair_sums(counts: Floats, weights: Floats) -> Floats:
    """[K, K]: the weighted number of ordered pairs of different labels, from counts [N, K]."""
    weighted = counts.T * weights
    return np.asarray(weighted @ counts - np.diag(weighted.sum(axis=1)))


def _triple_sums(counts: Floats, weights: Floats) -> Floats:
    """[K, K, K]: the same for triples."""
    weighted, same = counts.T * weights, np.eye(counts.shape[1])
    twice = same[:, :, None] * (weighted @ counts)[:, None, :]  # the first two are one label
    thrice = same[:, :, None] * same[:, None, :] * weighted.sum(axis=1)
    every = np.array([(weighted * column) @ counts for column in counts.T])
    return np.asarray(every - twice - twice.transpose(0, 2, 1) - twice.transpose(2, 0, 1) + 2 * thrice)


def _moments(sums: Floats, overlap: Overlap) -> Moments:
    sums[~overlap.has_others] = 0
    total = sums.sum(axis=tuple(range(1, sums.ndim)), keepdims=True)
    return Moments(overlap.worth(sums.ndim - 1), ratio(sums, total))
