"""Rough estimates of the signal A, which choose among the many signals that fit the pairs equally well.

With more than two classes, pairs fix A only up to a rotation. They show how much workers agree, but not whether
workers mistake cats for dogs or dogs for cats. So confusion.py takes the solution nearest to a *guide*, which is a
rough estimate of A from other evidence. There are three kinds of evidence:

- the assumption that workers either know the truth or guess;
- the labels on gold tasks, whose truth is known;
- triples, in which two labels point to a class and the third shows how workers answer on that class.

The three estimates are added up, each weighted by its precision, which is 1 / the variance of its entries. Scaling
a guide does not change which solution is nearest, so only the ratios of the weights matter, and the assumption is
given a weight of 1. We judge its entries to be off by about 1/(2K), which is a precision of 4K². An estimate from n
labels has a precision of about n, so its weight is n / 4K². With three classes, 36 labels on gold therefore count as
much as the assumption. The method is this project's (docs/explanation/mechanism.md, "Estimate").

Each function returns a weighted estimate [F, truth, label], ready to be added to the rest.
"""

import numpy as np

from simulator.arrays import Floats, shares_of
from simulator.mechanism.confusion import perfect_signal
from simulator.mechanism.moments import Moments


def from_assumption(prior: Floats, knowing: Floats) -> Floats:
    """A = δ(I − 1pᵀ), for workers who know the truth with the chance δ = `knowing` [F] and otherwise guess."""
    return knowing[:, None, None] * perfect_signal(prior)


def from_gold(counts: Floats, prior: Floats) -> Floats:
    """The estimate from the counts [F, truth, label] of the n labels on gold tasks.

    Row j of the counts exceeds chance by about n · p[j] · A[j]. Dividing by p[j] leaves n · A, which is the estimate
    already multiplied by its precision.
    """
    by_chance = counts.sum(axis=2, keepdims=True) * shares_of(counts.sum(axis=1, keepdims=True))
    signal_times_labels = (counts - by_chance) / prior[:, :, None]
    return np.asarray(_centred(signal_times_labels, prior) / _precision_of_assumption(prior))


def from_triples(triples: Moments, targets: Floats, prior: Floats, knowing: Floats) -> Floats:
    """The estimate from triples, given the targets [F, label, K] of the estimate so far.

    The product of two labels' targets for class j has a mean of 1 on tasks of that class, and of 0 on others. So
    weighting the third label by that product picks out the tasks of class j, as gold would. Each target has a
    variance of order 1/δ², so a triple is worth about δ⁴ labels on gold.
    """
    joint = triples.weighted_by_other_two(targets).mT  # [F, truth, label]
    by_chance = joint.sum(axis=2, keepdims=True) * triples.shares[:, None]
    signal = _centred((joint - by_chance) / prior[:, :, None], prior)
    precision = triples.count * knowing**4
    return np.asarray(signal * precision[:, None, None] / _precision_of_assumption(prior))


def _centred(signal: Floats, prior: Floats) -> Floats:
    """Subtract the mean row under the prior, by (I − 1pᵀ)A, since the rows of a true signal average to 0."""
    return perfect_signal(prior) @ signal


def _precision_of_assumption(prior: Floats) -> int:
    classes: int = prior.shape[1]
    return 4 * classes**2
