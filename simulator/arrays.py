"""Array types and arithmetic that every package shares.

An array with an entry for each label and class is indexed [L, K] but stored class by class, because NumPy is slow
along short rows. `pick`, `one_hot` and `row_totals` keep that order, which is why they transpose.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Scores or utilities that are this close count as equal. It is far above rounding, and far below any real gain.
TIE = 1e-9

# The limits that `bounded` sets. The lower one is split among the classes, so that it stays below an even share.
_LEAST_CHANCE_IN_ALL = 0.02
_GREATEST_CHANCE = 0.99

# A float has 53 binary digits. Multiples of 1 / 2³⁰ therefore add up without rounding while their sum is below 2²³.
_STEPS_PER_UNIT = 2.0**30

_INT64_BITS = 63  # besides the sign


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """Return top / bottom, and `otherwise` where bottom is 0."""
    if np.count_nonzero(bottom) == np.size(bottom):
        return np.asarray(np.divide(top, bottom))
    is_zero = np.equal(bottom, 0)
    safe_bottom = np.where(is_zero, 1, bottom)
    return np.where(is_zero, otherwise, np.divide(top, safe_bottom))


def totals(index: Ints, values: ArrayLike | None, length: int) -> Floats:
    """Add up the values [N] that have each index, giving [length]. With no values, count each index."""
    return np.bincount(index, values, length).astype(float, copy=False)


def row_totals(index: Ints, rows: Floats, length: int) -> Floats:
    """Add up the rows [N, K] that have each index, giving [length, K]."""
    return np.array([np.bincount(index, column, length) for column in rows.T], dtype=float).T


def tally(shape: tuple[int, ...], *indices: Ints, weights: ArrayLike | None = None) -> Floats:
    """Count how often each combination of indices occurs, in a table that has an axis for each array of indices."""
    flat_index = indices[0]
    for size, index in zip(shape[1:], indices[1:], strict=True):
        flat_index = flat_index * size + index
    return totals(flat_index, weights, math.prod(shape)).reshape(shape)


def sorted_with_places(keys: Ints) -> tuple[Ints, Ints]:
    """Return the keys in order, and the place that each came from. Equal keys keep their order, and none is below 0."""
    if (keys[1:] >= keys[:-1]).all():
        return keys, np.arange(len(keys))
    place_bits = len(keys).bit_length()
    key_bits = int(keys.max(initial=0)).bit_length()
    if key_bits + place_bits > _INT64_BITS:
        places = np.argsort(keys, kind="stable")
        return keys[places], places

    # Sorting integers that hold a key in their high bits and its place in their low bits is several times faster
    # than argsort.
    packed = keys.astype(np.int64, copy=False) << place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    place_mask = (1 << place_bits) - 1
    return packed >> place_bits, packed & place_mask


def pick(table: Floats, rows: Ints) -> Floats:
    """Return table[rows], stored class by class."""
    return table.T.take(rows, axis=1).T


def one_hot(values: Ints, classes: int) -> Floats:
    """Return a row for each value [N, K], with 1 at that class and 0 elsewhere. The row of −1 is all 0."""
    return np.asarray(np.arange(classes)[:, None] == values, dtype=float).T


def shares_of(counts: Floats) -> Floats:
    """Scale the counts to sum to 1 along the last axis. Counts that sum to 0 give shares of 0."""
    return ratio(counts, counts.sum(axis=-1, keepdims=True))


def softmax(logits: Floats) -> Floats:
    """Return exp(logits), scaled to sum to 1 along the last axis."""
    # Subtracting the largest changes no share, and keeps the exponential from overflowing.
    return shares_of(np.exp(logits - logits.max(axis=-1, keepdims=True)))


def likeliest(logits: Floats) -> Ints:
    """Return the best class in each row. A tie goes to the lowest class, whichever way the rounding fell."""
    classes = logits.shape[-1]
    if classes == 2:
        return np.asarray(logits[..., 1] - logits[..., 0] > TIE, dtype=int)
    handicap = TIE * np.arange(classes)
    return np.asarray((logits - handicap).argmax(axis=-1))


def bounded(chances: Floats) -> Floats:
    """Keep chances away from 0 and 1, so that no one piece of evidence is final: in [0.01, 0.99] for two classes."""
    classes = chances.shape[-1]
    return np.clip(chances, _LEAST_CHANCE_IN_ALL / classes, _GREATEST_CHANCE)


def even_errors(error: float, classes: int) -> Floats:
    """Return the confusion matrix [K, K] that spreads this error rate evenly over the wrong classes."""
    return np.where(np.eye(classes, dtype=bool), 1 - error, error / (classes - 1))


def draw_classes(chances: Floats, noise: Floats) -> Ints:
    """Turn each uniform number in `noise` [N] into a class, by the chances [N, K] or [K].

    The class drawn is k or higher when the noise is below the chance of k or higher.
    """
    drawn = np.zeros(len(noise), dtype=int)
    chance_of_at_least = np.zeros(())
    for chance_of_class in reversed(chances.T[1:]):
        chance_of_at_least = chance_of_at_least + chance_of_class
        drawn += noise < chance_of_at_least
    return drawn


def exactly_summable(values: Floats) -> Floats:
    """Round the values so that their sums are exact. A total less one of its parts then keeps no trace of that part."""
    return np.asarray(np.round(values * _STEPS_PER_UNIT) / _STEPS_PER_UNIT)
