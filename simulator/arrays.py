"""Array types and arithmetic shared by every package."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """top / bottom, and `otherwise` where bottom is 0."""
    if np.count_nonzero(bottom) == np.size(bottom):
        return np.asarray(np.divide(top, bottom))
    result = np.full(np.broadcast(top, bottom).shape, otherwise)
    np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))
    return result


def totals(index: Ints, values: ArrayLike | None, length: int) -> Floats:
    """The sum of `values` (or the count) for each index below `length`."""
    return np.bincount(index, values, length).astype(float, copy=False)


def logit(chance: ArrayLike) -> Floats:
    chance = np.asarray(chance, dtype=float)
    return np.asarray(np.log(chance / (1 - chance)))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-log_odds, 700))))
