"""Answers that lie on a scale, where class k is step k + 1 and a near miss is not a mistake.

Dawid and Skene's model knows nothing of the order, and takes every task to have one true class. On ratings it gives
answers that are further from a fresh rater's than the plain median is. So a scale is answered from its votes alone.
"""

import numpy as np

from simulator.arrays import Floats, Ints, shares_of
from simulator.world.labels import Labels


def mean_rating(labels: Labels) -> Floats:
    """Each task's mean [T], in steps of the scale from 1."""
    return np.asarray(shares_of(labels.counts) @ np.arange(1, labels.classes + 1))


def median_rating(labels: Labels) -> Ints:
    """Each task's median class [T], which is the one least far from its ratings on average.

    An even number of ratings may leave several medians: those of (2, 5) are 2, 3, 4 and 5. A fresh rater is likelier
    to be near the median of the whole job, so the one nearest to that is taken.
    """
    lowest, highest = _medians(labels.counts)
    median_of_job, _ = _medians(labels.counts.sum(axis=0))
    return np.asarray(np.clip(median_of_job, lowest, highest))


def chance_of_next_rating(labels: Labels) -> Floats:
    """The chance [T, K] that a fresh rater gives each class. The whole job's shares count for one rating."""
    return shares_of(labels.counts + shares_of(labels.counts.sum(axis=0)))


def _medians(counts: Floats) -> tuple[Ints, Ints]:
    """The lowest and the highest median class, of votes that are counted along the last axis."""
    votes_up_to = counts.cumsum(axis=-1)
    half = votes_up_to[..., -1:] / 2
    return (votes_up_to < half).sum(axis=-1), (votes_up_to <= half).sum(axis=-1)
