"""Each worker's confusion matrix, from labels whose truth is only probable.

Three estimates are each drawn toward the one before, as far as the counts' spread warrants (empirical Bayes):
the crowd's matrix toward know-or-guess, a worker's accuracy toward the crowd's, and a worker's rows toward the
crowd's rows at that accuracy. So a uniform crowd comes close to majority vote, and a varied one to Dawid and Skene.
"""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats, Ints, shares_of, totals
from simulator.world.labels import Labels

_STRENGTHS = (4, 1000)  # how many labels the estimate before may count for
_USUAL_LIKENESS, _USUAL_WEIGHT = 0.1, 2  # what is assumed of the spread where the counts are too few to show it


class Cells:
    """The pairs of a worker and a class said that occur. There are never more of them than labels."""

    def __init__(self, labels: Labels) -> None:
        from scipy.sparse import csr_array

        code = labels.worker.astype(np.intp) * labels.classes + labels.value
        occurs = np.bincount(code) > 0
        self.worker, self.said = np.divmod(np.flatnonzero(occurs), labels.classes)  # [C]
        self.workers, self.of_label = labels.workers, (np.cumsum(occurs, dtype=np.int32) - 1)[code]
        places = (labels.task.astype(np.int32), self.of_label)
        self._by_task = csr_array((np.ones(len(code)), places), shape=(labels.tasks, len(self.said)))
        self._by_cell = self._by_task.T

    def from_tasks(self, rows: Floats) -> Floats:
        """[J, C]: each cell's sum over its labels' tasks, from [J, T]."""
        return np.stack([self._by_cell @ row for row in rows])

    def to_tasks(self, rows: Floats) -> Floats:
        """[J, T]: each task's sum over its labels' cells, from [J, C]."""
        return np.stack([self._by_task @ row for row in rows])


@dataclass(frozen=True)
class Confusions:
    """Every worker's matrix, without the W·K² numbers that writing them out takes."""

    cells: Cells
    crowd: Floats  # [K, K]
    odds: Floats  # [W], of an error, as a multiple of the crowd's
    counts: Floats  # [K, C], by truth
    strength: float

    def of_cells(self) -> Floats:
        """[K, C]: the chance of each cell's answer from its worker, under each truth."""
        worker, seen = self.cells.worker, _sums(self.cells.worker, self.counts, self.cells.workers)
        expected = _at_odds(self.crowd, self.odds[worker], self.cells.said)
        return np.asarray((self.counts + self.strength * expected) / (seen + self.strength)[:, worker])

    def given(self, truth: int) -> Floats:
        """[W, K]: one row of every worker's matrix."""
        errors = np.arange(len(self.crowd)) != truth
        counts = self.strength * shares_of(self.crowd[truth] * np.where(errors, self.odds[:, None], 1))
        counts[self.cells.worker, self.cells.said] += self.counts[truth]
        return shares_of(counts)

    def matrices(self) -> Floats:
        """[W, K, K]"""
        return np.stack([self.given(truth) for truth in range(len(self.crowd))], axis=1)

    def mean(self, weights: Floats) -> Floats:
        """[K, K], with a weight for each worker."""
        return shares_of(np.array([weights @ self.given(truth) for truth in range(len(self.crowd))]))

    def accuracy(self) -> Floats:
        """[W], with all classes counting alike."""
        return np.asarray(sum(self.given(k)[:, k] for k in range(len(self.crowd))) / len(self.crowd))


def know_or_guess(labels: Labels, shares: Floats) -> Floats:
    """[K, K] for workers who know the truth or else guess by `shares`. Fleiss's kappa is the squared chance of knowing.

    Without pairs that chance is 0.6: above a half, so that a lone label outweighs any prior.
    """
    shared = labels.per_task > 1
    counts, copies = labels.counts[shared], labels.per_task[shared]
    agreeing = ((np.einsum("tk,tk->t", counts, counts) - copies) / (copies - 1)).sum()
    chance = shares @ shares
    kappa = ((agreeing - chance * copies.sum()) / (1 - chance) + 10 * 0.6**2) / (copies.sum() + 10)
    knows = np.sqrt(np.clip(kappa, 0.04, 0.98))
    return np.asarray(knows * np.eye(labels.classes) + (1 - knows) * shares)


def confusions(cells: Cells, probability: Floats, weight: Floats, start: Floats) -> Confusions:
    """From each task's `probability` [K, T]. A task counts for its `weight` [T]."""
    weights, classes = probability * weight, len(probability)
    counts, squares = cells.from_tasks(weights), cells.from_tasks(weights**2)

    pooled, pooled_squares = (_sums(cells.said, part, classes) for part in (counts, squares))
    everyone = np.zeros(classes, dtype=int)
    strength = _row_strength(pooled, pooled_squares, start, everyone, (start**2).sum(axis=1, keepdims=True))
    # One label of each task goes to the start, or thin labels would drift along a nearly flat likelihood.
    crowd = pooled + (strength + weights.sum(axis=1, keepdims=True)) * start
    crowd /= crowd.sum(axis=1, keepdims=True)

    odds = _error_odds(cells, counts, squares, cells.from_tasks(weights * weight), crowd)
    right = np.diag(crowd)[:, None]
    wrong_squares = (crowd**2).sum(axis=1, keepdims=True) - right**2
    lengths = (right**2 + wrong_squares * odds**2) / (right + (1 - right) * odds) ** 2
    expected = _at_odds(crowd, odds[cells.worker], cells.said)
    return Confusions(cells, crowd, odds, counts, _row_strength(counts, squares, expected, cells.worker, lengths))


def recounted(workers: Confusions, probability: Floats, weight: Floats) -> Confusions:
    """With new counts, but drawn toward the same crowd as strongly as before, which takes a third of the time."""
    return replace(workers, counts=workers.cells.from_tasks(probability * weight))


def _error_odds(cells: Cells, counts: Floats, squares: Floats, weighted: Floats, crowd: Floats) -> Floats:
    """Each worker's odds of an error, over the crowd's on the same tasks.

    The arrays [K, C] sum, over a cell's labels, a task's weight w and chance p as wp, (wp)² and w²p.
    """
    as_said = cells.said, np.arange(len(cells.said))
    parts = counts.sum(axis=0), np.diag(crowd) @ counts, counts[as_said], squares[as_said], weighted[as_said]
    seen, usual, right, right_squares, right_weighted, seen_squares = (
        totals(cells.worker, part, cells.workers) for part in (*parts, weighted.sum(axis=0))
    )
    usual = (usual + 1e-6 * np.diag(crowd).mean()) / (seen + 1e-6)
    squared_departures = right_squares - 2 * usual * right_weighted + usual**2 * seen_squares
    products, pairs = (right - seen * usual) ** 2 - squared_departures, seen**2 - seen_squares
    strength = _strength(products, usual * (1 - usual) * pairs, seen)
    accuracy = (right + strength * usual) / (seen + strength)
    return np.asarray((1 - accuracy) / accuracy * usual / (1 - usual))


def _at_odds(crowd: Floats, odds: Floats, said: Ints) -> Floats:
    """[K, C]: the crowd's chance of saying `said`, with the odds of every error multiplied by `odds`."""
    right, truth = np.diag(crowd)[:, None], np.arange(len(crowd))[:, None]
    return np.asarray(crowd[:, said] * np.where(truth == said, 1, odds) / (right + (1 - right) * odds))


def _row_strength(counts: Floats, squares: Floats, expected: Floats, owner: Ints, lengths: Floats) -> float:
    """For rows whose cells [K, C] belong to `owner`. `lengths` [K, owners] is each expected row's sum of squares."""
    owners = lengths.shape[1]
    seen, own = _sums(owner, counts, owners), _sums(owner, squares, owners)
    pairs = seen**2 - own
    products = _sums(owner, counts**2 - squares - 2 * expected * (seen[:, owner] * counts - squares), owners)
    return _strength(products + lengths * pairs, (1 - lengths) * pairs, seen)


def _strength(products: Floats, variances: Floats, seen: Floats) -> float:
    """A Dirichlet prior's weight s by moments: two labels of one row have the correlation 1 / (1 + s).

    `products` sums, over each row's pairs of labels, the product of their departures from what was expected.
    """
    weight = 1 / (seen + 5)  # a row's pairs grow faster than what they tell
    likeness = (np.sum(weight * products) + _USUAL_WEIGHT * _USUAL_LIKENESS) / (
        np.sum(weight * variances) + _USUAL_WEIGHT
    )
    return float(np.clip(1 / max(likeness, 1e-9) - 1, *_STRENGTHS))


def _sums(index: Ints, rows: Floats, length: int) -> Floats:
    return np.stack([totals(index, row, length) for row in rows])
