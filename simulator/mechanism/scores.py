"""From a report and its references to a score. docs/theory.md gives each formula and its source."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, ratio, totals
from simulator.mechanism.estimate import Beliefs
from simulator.mechanism.folds import Folds
from simulator.mechanism.references import References


class Facts:
    """What a score may know, with one entry per label that can be scored. An answer is 0 or 1."""

    def __init__(self, folds: Folds, beliefs: Beliefs, references: References) -> None:
        self._beliefs, self._references, self._workers = beliefs, references, folds.labels.workers
        self.scorable: Ints = np.flatnonzero(references.count)
        self.worker, self._fold = folds.labels.worker[self.scorable], folds.of_label[self.scorable]
        self.count = references.count[self.scorable]
        self._positive = references.positive[self.scorable] / self.count
        self.per_worker = totals(self.worker, None, self._workers)

    def prior(self, answer: int) -> Floats:
        """The principal's probability that the truth is `answer`."""
        prior = self._beliefs.prior
        return (prior if answer else 1 - prior)[self._fold]

    def share(self, answer: int) -> Floats:
        """f: how common `answer` is among references."""
        return self._share if answer else 1 - self._share

    def error_rate(self, truth: int) -> Floats:
        """How often other workers are believed to get this truth wrong."""
        return (self._beliefs.p_plus if truth else self._beliefs.p_minus)[self._fold]

    def matching(self, answer: int) -> Floats:
        """The share of this label's references that are `answer`."""
        return self._positive if answer else 1 - self._positive

    @property
    def covariance(self) -> Floats:
        return self._beliefs.covariance[self._fold]

    def mean_by_worker(self, values: Floats) -> Floats:
        return ratio(totals(self.worker, values, self._workers), self.per_worker)

    @cached_property
    def _share(self) -> Floats:
        return self._references.share()[self.scorable]


@dataclass(frozen=True)
class Score:
    """Either `per_label` gives each label's pay for a report, or `per_worker` gives each worker's score
    from joint counts indexed [worker, random half, report, reference]."""

    description: str  # completes "Your score is …"
    per_label: Callable[[int, Facts], Floats] | None = None
    per_worker: Callable[[Floats], Floats] | None = None
    lowest: float | Callable[[Facts], Floats] = 0.0
    corrects_peer: bool = False  # undoes a peer's noise: needs a peer, and is 0 with no estimate
    own_code: Callable[..., object] | None = None  # the function behind a user's own score


def averaged(pairwise: Callable[[int, int, Facts], Floats]) -> Callable[[int, Facts], Floats]:
    """Average a score of (report, one reference) over a label's references."""
    return lambda report, facts: (
        facts.matching(1) * pairwise(report, 1, facts) + facts.matching(0) * pairwise(report, 0, facts)
    )


def _balanced(report: int, facts: Facts) -> Floats:
    same, opposite = (facts.mean_by_worker(facts.matching(answer)) for answer in (report, 1 - report))
    absent = 0.5 * ((same == 0) | (opposite == 0))
    return np.asarray(facts.matching(report) * ratio(0.5, same)[facts.worker] + absent[facts.worker])


def _dasgupta_ghosh(report: int, facts: Facts) -> Floats:
    return facts.matching(report) - facts.share(report)


def _log_peer_truth(report: int, facts: Facts) -> Floats:
    surprise = ratio(facts.matching(report) * facts.count, facts.share(report))
    return np.asarray(np.log((surprise + 1) / (facts.count + 1)))


def _surrogate(report: int, reference: int, facts: Facts) -> Floats:
    gap = 1 - facts.error_rate(0) - facts.error_rate(1)
    return ((report == reference) - facts.error_rate(1 - report)) / (gap * facts.prior(report))


def _covariance(counts: Floats) -> Floats:
    """The determinant of the joint shares, which for two answers is their covariance."""
    determinant = counts[..., 0, 0] * counts[..., 1, 1] - counts[..., 0, 1] * counts[..., 1, 0]
    return ratio(determinant, counts.sum(axis=(-1, -2)) ** 2)


SCORES = {
    "agreement": Score("the share of your answers that match", lambda r, facts: facts.matching(r)),
    "prior_scaled": Score(
        "the mean of your matches, each divided by how likely that answer is beforehand",
        lambda r, facts: facts.matching(r) / facts.prior(r),
    ),
    "balanced": Score(
        "the mean of your match rates where the reference is positive and where it is negative", _balanced
    ),
    "peer_truth": Score(
        "the mean of your matches, each divided by how common that answer is",
        lambda r, facts: ratio(facts.matching(r), facts.share(r)),
    ),
    "dasgupta_ghosh": Score(
        "how often you match, less how often your answers would match by chance", _dasgupta_ghosh, lowest=-1.0
    ),
    "correlated_agreement": Score(
        "how often you match beyond chance, negated if the others tend to disagree",
        lambda r, facts: np.where(facts.covariance < 0, -1, 1) * _dasgupta_ghosh(r, facts),
        lowest=-1.0,
    ),
    "log_peer_truth": Score(
        "the mean logarithm of how much more common your answer is on its task than overall",
        _log_peer_truth,
        lowest=lambda facts: -np.log(facts.count + 1),
    ),
    "surrogate": Score(
        "an unbiased estimate of how often you are right, with rarer answers counting more",
        averaged(_surrogate),
        lowest=lambda facts: np.minimum(_surrogate(0, 1, facts), _surrogate(1, 0, facts)),
        corrects_peer=True,
    ),
    "mutual_information": Score(
        "how much your answers reveal about the references",
        per_worker=lambda counts: 2 * np.abs(_covariance(counts.sum(axis=1))),
    ),
    # With fewer than four labels, one half has at most one, and its determinant is 0.
    "determinant": Score(
        "the product of how your answers covary with the references on two random halves of your tasks",
        per_worker=lambda counts: _covariance(counts).prod(axis=1),
        lowest=-1 / 16,
    ),
}
