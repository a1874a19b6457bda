"""What each worker would score for any reports. Building it never reads a worker's own reports."""

from collections.abc import Callable

import numpy as np

from simulator.arrays import Bools, Floats, Ints, ratio, totals
from simulator.mechanism.scores import Facts, Score


class LabelTariff:
    """A per-label score: a price for each of the two reports."""

    def __init__(self, pay: Callable[[int, Facts], Floats], facts: Facts, paid: Bools) -> None:
        self.facts, self.paid = facts, paid
        self.if_negative, self.if_positive = pay(0, facts), pay(1, facts)

    def earned(self, reports: Bools | Floats) -> Floats:
        return np.where(reports[self.facts.scorable], self.if_positive, self.if_negative)

    def scores(self, reports: Bools | Floats) -> Floats:
        return self.facts.mean_by_worker(self.earned(reports)) * self.paid

    def expected(self, kind: Ints, chance: Floats) -> Floats:
        """Exact scores [worker, strategy], from each label's kind and Pr(positive)[worker, strategy, kind]."""
        facts, (workers, _, kinds) = self.facts, chance.shape
        cell = facts.worker * kinds + kind[facts.scorable]
        extra = totals(cell, self.if_positive - self.if_negative, workers * kinds).reshape(workers, kinds)
        summed = totals(facts.worker, self.if_negative, workers)[:, None] + np.vecdot(chance, extra[:, None])
        return np.asarray(summed * ratio(self.paid, facts.per_worker)[:, None])


class WorkerTariff:
    """A per-worker score: a function of how reports and references fall together."""

    def __init__(self, value: Callable[[Floats], Floats], facts: Facts, paid: Bools, rng: np.random.Generator) -> None:
        self.value, self.facts, self.paid = value, facts, paid & (facts.per_worker > 0)
        shuffled = np.argsort(facts.worker + 0.5 * rng.random(len(facts.worker)))
        self._half = np.empty(len(shuffled), dtype=int)
        self._half[shuffled] = np.arange(len(shuffled)) % 2

    def counts(self, reports: Bools | Floats) -> Floats:
        facts, workers = self.facts, len(self.paid)
        cell = 4 * facts.worker + 2 * self._half + (reports[facts.scorable] > 0)
        by_reference = [totals(cell, facts.matching(answer), 4 * workers) for answer in (0, 1)]
        return np.stack(by_reference, axis=-1).reshape(workers, 2, 2, 2)

    def scores(self, reports: Bools | Floats) -> Floats:
        result = np.zeros(len(self.paid))
        result[self.paid] = self.value(self.counts(reports)[self.paid])
        return result


Tariff = LabelTariff | WorkerTariff


def tariff_for(score: Score, facts: Facts, paid: Bools, rng: np.random.Generator) -> Tariff:
    if score.per_label is not None:
        return LabelTariff(score.per_label, facts, paid)
    assert score.per_worker is not None
    return WorkerTariff(score.per_worker, facts, paid, rng)


def lowest_scores(score: Score, facts: Facts) -> Floats:
    """The floor under each worker's score, counting the 0 that goes to a worker who cannot be scored."""
    if callable(score.lowest):
        return facts.mean_by_worker(score.lowest(facts))
    return np.full(len(facts.per_worker), min(score.lowest, 0.0))
