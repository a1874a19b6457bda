"""Estimating the prior from triples of labels, after the three-way matching of Liu, Wang and Chen.

Pairs cannot tell a rare class that workers see well from a common one that they see badly. Triples can. Whether a
task is of a class with prior p is a coin with the skew γ = (1 − 2p) / √(p(1 − p)). Workers' errors shrink the
covariance of two labels by δ² and the third moment of three labels by δ³, so they cancel from the skew:

    γ = third moment / covariance^1.5        p = ½(1 − γ / √(4 + γ²))

Example. The crowd in confusion.py has a covariance of 0.1176, and its triples have a third moment of −0.01646. So
γ = −0.408 and p = 0.6, which is that crowd's prior, although 62% of its labels are positive.

The division magnifies noise when workers agree weakly, so an estimate is drawn toward the label shares unless the
triples can be trusted.
"""

import numpy as np

from simulator.arrays import TIE, Floats, bounded, ratio, shares_of
from simulator.mechanism.confusion import chance_of_knowing
from simulator.mechanism.moments import Moments

# For each class beyond the second, it takes this many flawless triples to count as much as the label shares. It is a
# judgement, which balances the noise of a skew against the bias of the shares.
_TRIPLES_TO_MATCH_SHARES = 30

# A skew of two classes is taken as it stands if its standard error is under the first value, or if it lies at least
# three standard errors from the skew of the label shares. These are judgements. An error of 0.5 in the skew moves an
# even prior by 0.12, which is about as far as label shares lie from the truth on real crowds.
_TRUSTED_ERROR_OF_SKEW = 0.5
_GAP_BY_LUCK = 2
_GAP_BEYOND_LUCK = 3

_ZERO_COVARIANCE = 1e-12  # Anything smaller is rounding error, and gives no skew.


def skew_of_class(prior: Floats) -> Floats:
    """γ, for a class with this prior."""
    return np.asarray((1 - 2 * prior) / np.sqrt(prior * (1 - prior)))


def prior_from_skew(third_moment: Floats, covariance: Floats) -> Floats:
    """p for one class, from the moments of any quantity whose mean depends only on whether a task is of that class."""
    skew = ratio(third_moment, np.maximum(covariance, 0) ** 1.5)
    return np.asarray(0.5 * (1 - skew / np.sqrt(4 + skew**2)))


def estimate_prior(pairs: Moments, triples: Moments | None, targets: Floats, shares: Floats, last: Floats) -> Floats:
    """Estimate the prior [F, K], by taking each class against the rest.

    A label's value for a class is its entry in `targets` [F, label, K], whose mean is 1 on tasks of that class and 0
    on others. `shares` [F, K] are the label shares, and `last` [F, K] is the estimate so far, which starts even.
    With few triples, the estimate stays near the label shares. With none at all, two classes stay even.
    """
    classes = shares.shape[1]
    if triples is None:
        return last if classes == 2 else shares_of(bounded(shares))
    covariance = ((pairs.covariance @ targets) * targets).sum(axis=1)
    from_skew = prior_from_skew(triples.third_moments(targets), covariance)
    from_skew = np.where(covariance > _ZERO_COVARIANCE, from_skew, shares)

    if classes == 2:
        weight = _trust_in_skew(from_skew[:, 1], bounded(shares)[:, 1], covariance[:, 1], triples.count)
    else:
        flawless_triples = triples.count * chance_of_knowing(pairs.covariance, last) ** 3
        weight = flawless_triples / (flawless_triples + _TRIPLES_TO_MATCH_SHARES * (classes - 2))
    return shares_of(bounded(weight[:, None] * from_skew + (1 - weight[:, None]) * shares))


def _trust_in_skew(from_skew: Floats, share: Floats, covariance: Floats, triples: Floats) -> Floats:
    """The weight [F], from 0 to 1, that the estimate for the positive class gets against that class's label share.

    If two labels of a task have a weak correlation ρ, the skew of N triples has a variance of about 1 / (Nρ³).
    """
    correlation = np.maximum(covariance, 0) / (share * (1 - share))
    precision = triples * correlation**3
    for_being_precise = precision * _TRUSTED_ERROR_OF_SKEW**2

    skew = skew_of_class(np.clip(from_skew, TIE, 1 - TIE))
    gap = np.abs(skew - skew_of_class(share)) * np.sqrt(precision)
    for_being_far = (gap - _GAP_BY_LUCK) / (_GAP_BEYOND_LUCK - _GAP_BY_LUCK)
    return np.asarray(np.minimum(np.maximum(for_being_precise, for_being_far), 1))
