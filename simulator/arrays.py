"""Array types and arithmetic shared by every package.

An array with an entry per label and class is indexed [L, K] but stored class by class, since NumPy is slow along
short rows. `pick`, `one_hot` and `row_totals` keep that order.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Once it has freed a block this large, glibc keeps each batch's arrays for the next, rather than mapping them afresh.
np.empty(30_000_000, dtype=np.uint8)

TIE = 1e-9  # scores or utilities this close count as equal


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """top / bottom, and `otherwise` where bottom is 0."""
    if np.count_nonzero(bottom) == np.size(bottom):
        return np.asarray(np.divide(top, bottom))
    return np.where(np.equal(bottom, 0), otherwise, np.divide(top, np.where(np.equal(bottom, 0), 1, bottom)))


def totals(index: Ints, values: ArrayLike | None, length: int) -> Floats:
    """The sum of `values` (or the count) for each index below `length`."""
    return np.bincount(index, values, length).astype(float, copy=False)


def row_totals(index: Ints, rows: Floats, length: int) -> Floats:
    """The same for rows: [N, K] to [length, K]."""
    return np.array([np.bincount(index, column, length) for column in rows.T], dtype=float).T


def tally(shape: tuple[int, ...], *indices: Ints, weights: ArrayLike | None = None) -> Floats:
    """A table of how often each combination of indices occurs."""
    cell = indices[0]
    for size, index in zip(shape[1:], indices[1:], strict=True):
        cell = cell * size + index
    return totals(cell, weights, math.prod(shape)).reshape(shape)


def sorted_with_places(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and where each was. Sorting the two packed together is several times faster than argsort."""
    if (keys[1:] >= keys[:-1]).all():
        return keys, np.arange(len(keys))
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        places = np.argsort(keys, kind="stable")
        return keys[places], places
    packed = keys.astype(np.int64, copy=False) << bits
    packed |= np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & ((1 << bits) - 1)


def pick(table: Floats, rows: Ints) -> Floats:
    """table[rows]."""
    return table.T.take(rows, axis=1).T


def one_hot(values: Ints, classes: int) -> Floats:
    return np.asarray(np.arange(classes)[:, None] == values, dtype=float).T


def shares_of(counts: Floats) -> Floats:
    """Scaled to sum to 1 along the last axis; 0 where there is nothing."""
    return ratio(counts, counts.sum(axis=-1, keepdims=True))


def softmax(logits: Floats) -> Floats:
    return shares_of(np.exp(logits - logits.max(axis=-1, keepdims=True)))


def likeliest(logits: Floats) -> Ints:
    """The best class in each row. A tie goes to the lowest, whichever way rounding falls."""
    if logits.shape[-1] == 2:
        return np.asarray(logits[..., 1] - logits[..., 0] > TIE, dtype=int)
    return np.asarray((logits - TIE * np.arange(logits.shape[-1])).argmax(axis=-1))


def bounded(chances: Floats) -> Floats:
    """Kept away from 0 and 1, so that no one piece of evidence is final: within [0.01, 0.99] for two classes."""
    return np.clip(chances, 0.02 / chances.shape[-1], 0.99)


def even_errors(error: float, classes: int) -> Floats:
    """The confusion matrix that spreads errors evenly over the wrong classes."""
    return np.where(np.eye(classes, dtype=bool), 1 - error, error / (classes - 1))


def draw_classes(chances: Floats, noise: Floats) -> Ints:
    """A class for each uniform number in `noise`, from chances [N, K] or [K]."""
    drawn, reached = np.zeros(len(noise), dtype=int), np.zeros(())
    for column in chances.T[:0:-1]:
        reached = reached + column
        drawn += noise < reached
    return drawn


def exactly_summable(values: Floats) -> Floats:
    """Rounded so that a total less one of its parts keeps no trace of that part."""
    return np.asarray(np.round(values * 2.0**30) / 2.0**30)
