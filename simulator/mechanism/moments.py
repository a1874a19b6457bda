"""How labels that share a task vary together, from per-task counts: pairs are never listed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, ratio, totals
from simulator.mechanism.folds import Folds


@dataclass(frozen=True)
class Pairs:
    count: Floats
    mean: Floats
    covariance: Floats


@dataclass(frozen=True)
class Triples:
    count: Floats
    third_moment: Floats


def pairs(folds: Folds) -> Pairs:
    count, ones, both = _sum_over_others(folds, 2, _pair_sums)
    mean = ratio(ones, 2 * count)
    return Pairs(count, mean, ratio(both, count) - mean**2)


def triples(folds: Folds) -> Triples:
    count, ones, twos, threes = _sum_over_others(folds, 3, _triple_sums)
    mean = ratio(ones, 3 * count)
    return Triples(count, ratio(threes, count) - mean * ratio(twos, count) + 2 * mean**3)


def _pair_sums(n: Floats, k: Floats) -> Floats:
    """Over the pairs among n labels with k ones: Σ1, Σ(x + y) and Σxy."""
    return np.array([n * (n - 1) / 2, k * (n - 1), k * (k - 1) / 2])


def _triple_sums(n: Floats, k: Floats) -> Floats:
    """Over the triples: Σ1, Σ(x + y + z), Σ(xy + yz + zx) and Σxyz."""
    both = k * (k - 1) / 2
    return np.array([n * (n - 1) * (n - 2) / 6, k * (n - 1) * (n - 2) / 2, both * (n - 2), both * (k - 2) / 3])


def _sum_over_others(folds: Folds, least: int, sums: Callable[[Floats, Floats], Floats]) -> Floats:
    # Every term is a whole number, so the subtraction leaves no trace of a fold's own labels.
    n, k, cells = folds.labels.per_task, folds.labels.positive_per_task, folds.cells
    shared = n >= least
    total = sums(n[shared], k[shared]).sum(axis=1)
    inside = np.flatnonzero(shared[cells.task])
    task, fold = cells.task[inside], cells.fold[inside]
    n, k = n[task], k[task]
    lost = sums(n, k) - sums(n - cells.labels[inside], k - cells.positive[inside])
    return np.asarray(total[:, None] - [totals(fold, row, folds.count) for row in lost])
