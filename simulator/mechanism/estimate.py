"""The crowd's error rates, from how often other workers agree (docs/theory.md derives this)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools, Floats, ratio
from simulator.mechanism import moments
from simulator.mechanism.folds import Folds
from simulator.world.labels import Gold

ONE_PERCENT = 2.326  # the one-sided normal quantile
CORRECTIONS = ("estimated", "none", "oracle")


@dataclass(frozen=True)
class Beliefs:
    """Per fold, from others' labels alone. Rates describe them once flipped back; 0 if uninformative."""

    prior: Floats
    p_plus: Floats
    p_minus: Floats
    informative: Bools
    flipped: Bools
    covariance: Floats

    def soft_target(self) -> tuple[Floats, Floats]:
        """(offset, slope) such that offset + slope·label is an unbiased guess at the truth."""
        gap = 1 - self.p_plus - self.p_minus
        return (self.flipped - self.p_minus) / gap, np.where(self.flipped, -1, 1) / gap


def error_rates(covariance: Floats, negative_share: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The root of the two moment equations with p₊ + p₋ < 1, capped so that neither rate is negative."""
    gap = np.sqrt(np.maximum(covariance, 0) / (prior * (1 - prior)))
    gap = np.minimum(gap, np.minimum(negative_share / (1 - prior), (1 - negative_share) / prior))
    return np.maximum(negative_share - (1 - prior) * gap, 0), np.maximum(1 - negative_share - prior * gap, 0)


def prior_from_skew(third_moment: Floats, covariance: Floats) -> Floats:
    skew = ratio(third_moment, np.maximum(covariance, 0) ** 1.5)
    return np.asarray(np.clip(0.5 * (1 - skew / np.sqrt(4 + skew**2)), 0.01, 0.99))


def _never_flipped(folds: Folds, pairs: moments.Pairs, prior: float | None, gold: Gold) -> Bools:
    return np.zeros(folds.count, dtype=bool)


def _flipped_by_triples(folds: Folds, pairs: moments.Pairs, prior: float | None, gold: Gold) -> Bools:
    triples = moments.triples(folds)
    evidence = triples.third_moment * np.sign(1 - 2 * (prior or 0.5)) * np.sqrt(triples.count)
    return np.asarray(evidence < -ONE_PERCENT * (pairs.mean * (1 - pairs.mean)) ** 1.5)


def _flipped_by_gold(folds: Folds, pairs: moments.Pairs, prior: float | None, gold: Gold) -> Bools:
    known = np.full(folds.labels.tasks, -1)
    known[gold.task] = gold.truth
    checked = np.flatnonzero(known[folds.labels.task] >= 0)
    truth, value = known[folds.labels.task[checked]], folds.labels.value[checked]
    count, truths, values, both = (
        folds.others(term, folds.of_label[checked]) for term in (None, truth, value, truth * value)
    )
    return np.asarray(count * both < truths * values)


ORIENTATIONS: dict[str, Callable[[Folds, moments.Pairs, float | None, Gold], Bools]] = {
    "assume": _never_flipped,
    "triples": _flipped_by_triples,
    "gold": _flipped_by_gold,
}


def estimate(folds: Folds, prior: float | None, orientation: str, gold: Gold) -> Beliefs:
    """Beliefs for every fold. A `prior` of None is estimated from triples."""
    pairs = moments.pairs(folds)
    informative = pairs.covariance * np.sqrt(pairs.count) > ONE_PERCENT * pairs.mean * (1 - pairs.mean)
    flipped = ORIENTATIONS[orientation](folds, pairs, prior, gold)
    if prior is None:
        third_moment = np.where(flipped, -1, 1) * moments.triples(folds).third_moment
        priors = np.where(informative, prior_from_skew(third_moment, pairs.covariance), 0.5)
    else:
        priors = np.full(folds.count, prior)
    positive = ratio(folds.positive_of_others, folds.size_of_others)
    p_plus, p_minus = error_rates(pairs.covariance, np.where(flipped, positive, 1 - positive), priors)
    return Beliefs(priors, p_plus * informative, p_minus * informative, informative, flipped, pairs.covariance)


def uncorrected(beliefs: Beliefs) -> Beliefs:
    """Take the labels at face value. Nothing is estimated, so nothing falls back."""
    zero = np.zeros_like(beliefs.prior)
    return replace(beliefs, p_plus=zero, p_minus=zero, informative=np.ones_like(beliefs.informative))


def told(beliefs: Beliefs, p_plus: Floats, p_minus: Floats) -> Beliefs:
    """Use the true rates of each fold's others, which also reveal whether they flip."""
    gap = 1 - p_plus - p_minus
    informative, flipped = np.abs(gap) > 1e-9, gap < -1e-9
    p_plus, p_minus = (np.where(flipped, 1 - rate, rate) * informative for rate in (p_plus, p_minus))
    return replace(beliefs, p_plus=p_plus, p_minus=p_minus, informative=informative, flipped=flipped)
