"""Arithmetic on arrays that have a row for each class, such as [K, T]. NumPy is several times faster that way round."""

import numpy as np

from simulator.arrays import Floats, Ints, totals


def totals_by_row(index: Ints, rows: Floats, length: int) -> Floats:
    """In each of the rows [J, N], add up the values that have each index [N], giving [J, length]."""
    return np.stack([totals(index, row, length) for row in rows])


def chances_from(logits: Floats) -> Floats:
    """The softmax over the classes of logits [K, T]. It overwrites them, because a copy can be very large."""
    logits -= logits.max(axis=0)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=0)
    return logits


def dot_by_column(one: Floats, other: Floats) -> Floats:
    """Multiply two arrays [K, T] and sum over the classes, giving [T]."""
    return np.asarray(np.einsum("kt,kt->t", one, other))
