"""What each worker would score for any reports. Building it never reads a worker's own reports."""

from collections.abc import Callable

import numpy as np

from simulator import limits
from simulator.arrays import Bools, Floats, Ints, one_hot, ratio, row_totals, totals
from simulator.errors import require
from simulator.mechanism.facts import Facts
from simulator.mechanism.scores import Score
from simulator.world.labels import Labels


class LabelScorer:
    """A per-label score: a price for each report."""

    def __init__(self, prices: Callable[[Facts], Floats], facts: Facts, paid: Bools) -> None:
        self.facts, self.paid, self.worker = facts, paid, facts.view.labels.worker
        self.by_report = facts.on_all_labels(prices(facts))  # [L, K]
        self.weight = ratio(paid, facts.per_worker)  # [W]: of one label in a worker's score

    def earned(self, reports: Ints) -> Floats:
        """[L]"""
        return self.by_report.T.take(reports * len(reports) + np.arange(len(reports)))

    def mean_by_worker(self, earned: Floats) -> Floats:
        return totals(self.worker, earned, len(self.paid)) * self.weight

    def scores(self, reports: Ints) -> Floats:
        return self.mean_by_worker(self.earned(reports))


class WorkerScorer:
    """A per-worker score: a function of how reports and references fall together.

    It is worked out for each of U units, which are workers or (worker, peer) pairs, and averaged by worker.
    """

    def __init__(self, value: Callable[[Floats], Floats], facts: Facts, paid: Bools, by_pair: int) -> None:
        self.value, self.facts, self.paid = value, facts, paid & (facts.per_worker > 0)
        labels = facts.view.labels
        if by_pair:
            self._label, unit, self.owner, self._against = _pairs(labels, by_pair * labels.classes)
        else:
            self._label, unit, self.owner, self._against = (
                facts.scorable,
                facts.worker,
                np.arange(len(paid)),
                facts.matching,
            )
        # Only the tasks decide the halves, so a worker's name does not.
        order = np.argsort(unit + 0.5 * facts.view.luck().random(labels.tasks)[labels.task[self._label]])
        self._half = 2 * unit
        self._half[order] += (np.arange(len(order)) - np.searchsorted(unit[order], unit[order])) % 2

    def counts(self, reports: Ints) -> Floats:
        """[U, half, report, reference]"""
        classes = self.facts.classes
        cell = self._half * classes + reports[self._label]
        return row_totals(cell, self._against, 2 * len(self.owner) * classes).reshape(-1, 2, classes, classes)

    def scores_of(self, counts: Floats) -> Floats:
        used, workers = self.paid[self.owner], len(self.paid)
        values = self.value(counts[used]) if used.any() else None
        return ratio(totals(self.owner[used], values, workers), totals(self.owner, None, workers))

    def scores(self, reports: Ints) -> Floats:
        return self.scores_of(self.counts(reports))


def _pairs(labels: Labels, least: int) -> tuple[Ints, Ints, Ints, Floats]:
    """For the ordered pairs of workers who share at least so many tasks: each shared label, its pair, each pair's
    first worker, and the second worker's one-hot answer for each of those labels."""
    peers, too_many = (
        labels.per_task[labels.task].astype(int),
        "Scoring each pair of workers apart takes too much memory",
    )
    require(peers.sum() * labels.classes <= limits.LABEL_CELLS, f"{too_many} here. Choose a score that pools them.")
    by_task, own = np.argsort(labels.task, kind="stable"), np.repeat(np.arange(len(peers)), peers)
    first = np.searchsorted(labels.task[by_task], labels.task) - (np.cumsum(peers) - peers)
    other = by_task[first[own] + np.arange(len(own))]
    pair = labels.worker[own] * labels.workers + labels.worker[other]
    _, unit, shared = np.unique(pair, return_inverse=True, return_counts=True)
    kept = (shared[unit] >= least) & (own != other)
    units, unit = np.unique(pair[kept], return_inverse=True)
    return own[kept], unit, units // labels.workers, one_hot(labels.value[other[kept]], labels.classes)


Scorer = LabelScorer | WorkerScorer


def scorer_for(score: Score, facts: Facts, paid: Bools) -> Scorer:
    if score.per_label is not None:
        return LabelScorer(score.per_label, facts, paid)
    assert score.per_worker is not None
    return WorkerScorer(score.per_worker, facts, paid, score.by_pair)


def lowest_scores(score: Score, facts: Facts) -> Floats:
    """[W]: the floor under each worker's score, counting the 0 that goes to a worker who cannot be scored."""
    if callable(score.lowest):
        return facts.mean_by_worker(score.lowest(facts))
    return np.full(len(facts.per_worker), min(score.lowest, 0.0))
