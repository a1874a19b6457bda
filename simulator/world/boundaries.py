"""Linear boundaries among K classes that give each class its share of the tasks."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from simulator.arrays import Floats, Ints, totals

# How many random points stand in for whatever has no closed form. A share of them is right to about 0.001.
SAMPLE = 200_000

# The search for offsets ends when each share is within `gtol` of its prior, which is well inside the sample's error.
# Shares move in steps and may never come that near, so `maxfun` limits the tries.
_SEARCH_OPTIONS = {"gtol": 1e-4, "ftol": 0, "maxfun": 300}

# The lengths of the steps by which directions push each other apart: long ones to get there, then short ones to settle.
_PUSH_STEPS = np.geomspace(0.3, 1e-3, 400)


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Each class k gives a point x the score directions[k]·x + offsets[k], and the highest score wins the point."""

    directions: Floats  # [K, dimensions]
    offsets: Floats  # [K]

    def scores(self, points: Floats) -> Floats:
        """Return each class's score [K, N] for these points [dimensions, N]."""
        return np.asarray(self.directions @ points + self.offsets[:, None])


def winners(scores: Floats) -> Ints:
    """Return the class with the highest score in each column of scores [K, N]."""
    if len(scores) == 2:
        return np.asarray(scores[1] > scores[0], dtype=int)  # This is faster than argmax.
    return np.asarray(scores.argmax(axis=0))


def margins(scores: Floats) -> Floats:
    """Return how far the highest score leads the next, in each column of scores [K, N]."""
    if len(scores) == 2:
        return np.asarray(np.abs(scores[1] - scores[0]))  # This is faster than partition.
    runner_up, highest = np.partition(scores, -2, axis=0)[-2:]
    return np.asarray(highest - runner_up)


def offsets_for(scores: Floats, prior: Floats) -> Floats:
    """Find what to add [K] to each class's scores [K, N] so that the class wins its `prior` share of the columns.

    For two classes that is a quantile. For more, the offsets b minimise

        the mean over columns of max_k (scores[k] + b[k]) − prior·b,

    which is convex, and whose gradient is the share that each class wins less its prior.
    """
    if len(prior) == 2:
        return np.array([0, -np.quantile(scores[1] - scores[0], prior[0])])

    # SciPy is slow to import, and most games have two classes.
    from scipy.optimize import minimize

    rows = np.ascontiguousarray(scores.T, dtype=np.float32)

    def value_and_gradient(offsets: Floats) -> tuple[float, Floats]:
        winner = (rows + offsets.astype(np.float32)).argmax(axis=1)
        shares = totals(winner, None, len(prior)) / len(winner)
        mean_winning_score = rows[np.arange(len(winner)), winner].mean(dtype=float)
        gradient = shares - prior
        return mean_winning_score + gradient @ offsets, gradient

    result = minimize(value_and_gradient, np.zeros(len(prior)), jac=True, method="L-BFGS-B", options=_SEARCH_OPTIONS)
    return np.asarray(result.x)


@lru_cache(maxsize=32)
def gaussian_boundaries(prior: tuple[float, ...], dimensions: int) -> Boundaries:
    """Split standard normal points by this prior, with the classes as far apart as the dimensions allow."""
    if dimensions == 1:
        return _boundaries_on_a_line(prior)
    # The seed is fixed, because the boundaries belong to the world and not to one run in it.
    rng = np.random.default_rng(0)
    directions = _spread_out(len(prior), dimensions, rng)
    points = rng.standard_normal((dimensions, SAMPLE // 2))
    symmetric_points = np.hstack([points, -points])
    return Boundaries(directions, offsets_for(directions @ symmetric_points, np.array(prior)))


def _boundaries_on_a_line(prior: tuple[float, ...]) -> Boundaries:
    """Give class k the slope k, and the offset at which it overtakes class k − 1 just at the prior's quantile."""
    cuts = [NormalDist().inv_cdf(share) for share in np.cumsum(prior)[:-1]]
    slopes = np.arange(len(prior), dtype=float)
    return Boundaries(directions=slopes[:, None], offsets=-np.cumsum([0, *cuts]))


def _spread_out(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """Return unit vectors [count, dimensions] that have repelled each other, as like charges on a sphere do.

    They end as a regular simplex, where there is room for one. The tiny terms only keep divisors above 0.
    """
    points = rng.standard_normal((count, dimensions))
    is_other = 1 - np.eye(count)
    for step in _PUSH_STEPS:
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        squared_distance = 2 + 1e-9 - 2 * points @ points.T
        repulsion = is_other / squared_distance**1.5
        push = -repulsion @ points
        outward = points * np.vecdot(push, points)[:, None]
        push_along_sphere = push - outward
        points += step * push_along_sphere / (np.abs(push_along_sphere).max() + 1e-12)
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))
