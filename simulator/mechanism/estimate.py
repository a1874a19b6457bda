"""What the principal comes to believe about the crowd's errors, from other workers' labels alone.

For each fold, the principal asks four things of its others (docs/explanation/mechanism.md, "Estimate"):

1. Do the labels mean what they say, or has the crowd permuted them? See orientation.py.
2. Do labels on the same task agree more than chance would have them? If not, there is nothing to estimate.
3. Which confusion matrix explains that agreement? See confusion.py, which has a worked example. If the prior is not
   given, it is estimated as well: see prior.py.
4. Does an estimate from triples make sense? If not, a plain one takes its place. See fit_check.py.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, ratio, shares_of
from simulator.mechanism import fit_check, guides
from simulator.mechanism.confusion import (
    chance_of_knowing,
    confusion_from,
    inverse_of,
    knowing_or_guessing,
    perfect_signal,
)
from simulator.mechanism.folds import Folds
from simulator.mechanism.moments import Moments, label_shares
from simulator.mechanism.orientation import ORIENTATIONS, Z_ONE_PERCENT, Orientation, OthersLabels, best_match
from simulator.mechanism.prior import estimate_prior
from simulator.world.labels import NO_GOLD, Gold, Labels

CORRECTIONS = ("estimated", "none", "oracle")

# Each refinement by triples about squares the error that is left, so a few are enough.
_REFINEMENTS = 4

_ZERO_AGREEMENT = 1e-12  # Labels that are all the same agree beyond chance by rounding error alone.
_SAME_RATE = 1e-9  # True rates that are closer than this differ by rounding error alone.


@dataclass(frozen=True)
class Beliefs:
    """What each fold's others show. The prior and the confusion describe them once `permutation` has been undone."""

    prior: Floats  # [F, K]
    confusion: Floats  # [F, truth, label]; it is the identity where there is no estimate
    permutation: Ints  # [F, K]: the class that each label stands for
    informative: Bools  # [F]: whether the others agree beyond chance
    raw_pairs: Moments  # the pairs of labels that share a task, as they were given
    misfit: Bools | bool = False  # [F]: whether the estimate from triples made no sense, and was replaced

    @cached_property
    def pairs(self) -> Moments:
        """The pairs of labels that share a task, with the permutation undone."""
        return self.raw_pairs.unpermuted(self.meaning)

    @cached_property
    def permuted(self) -> Bools:
        """For each fold [F], whether any label stands for a class other than its own."""
        unchanged = np.arange(self.prior.shape[1])
        return np.asarray((self.permutation != unchanged).any(axis=1))

    @cached_property
    def meaning(self) -> Floats:
        """The permutation as a matrix [F, label, class], which turns a label's one-hot row into its class's."""
        return np.asarray(np.eye(self.prior.shape[1])[self.permutation])

    @cached_property
    def inverse(self) -> Floats:
        """T⁻¹ [F, label, truth], which undoes the others' errors on average."""
        return inverse_of(self.confusion, self.prior)

    @property
    def targets(self) -> Floats:
        """For each label as it was given, an unbiased guess at the truth's one-hot row [F, label, truth]."""
        return self.meaning @ self.inverse


def estimate(
    labels: Labels,
    folds: Folds,
    prior: Floats | None,
    orientation: Orientation = ORIENTATIONS["assume"],
    gold: Gold = NO_GOLD,
) -> Beliefs:
    """Form beliefs for every fold. The prior is [K] or [F, K], or None if it is to be estimated from triples."""
    classes = labels.classes
    others = OthersLabels(labels, folds, gold)
    at_face_value = Beliefs(
        prior=np.full((folds.count, classes), 1 / classes if prior is None else prior),
        confusion=np.eye(classes)[None].repeat(folds.count, axis=0),
        permutation=orientation.find(others, prior),
        informative=agree_beyond_chance(others.pairs),
        raw_pairs=others.pairs,
    )
    if not at_face_value.informative.any():
        return at_face_value

    estimator = _Estimator(others, at_face_value, prior_is_known=prior is not None)
    beliefs = estimator.first_estimate()
    # With two classes, pairs leave no rotation for triples to settle.
    if classes > 2 and others.triples is not None:
        for _ in range(_REFINEMENTS):
            beliefs = estimator.refined(beliefs, others.triples)
        beliefs = estimator.checked(beliefs, others.triples)
    beliefs.confusion[~beliefs.informative] = np.eye(classes)
    return beliefs


def estimate_from_all(
    labels: Labels, prior: Floats | None, orientation: Orientation = ORIENTATIONS["assume"], gold: Gold = NO_GOLD
) -> Beliefs:
    """Form beliefs with nobody left out. They are in fold 0 of the result."""
    folds = Folds.leaving_nothing_out(labels.task, labels.tasks)
    return estimate(labels, folds, prior, orientation, gold)


class _Estimator:
    """Estimates the prior and then the confusion. Each helps to find the other, so the two can be refined in turn."""

    def __init__(self, others: OthersLabels, at_face_value: Beliefs, prior_is_known: bool) -> None:
        self._others = others
        self._at_face_value = at_face_value
        self._prior_is_known = prior_is_known
        self._classes = others.labels.classes
        self._meaning = at_face_value.meaning
        # The covariance C [F, K, K] and the label shares m [F, K] have the permutation undone.
        self._covariance = at_face_value.pairs.covariance
        raw_shares = label_shares(others.labels, others.folds)
        self._shares = (raw_shares[:, None] @ self._meaning)[:, 0]

    def first_estimate(self) -> Beliefs:
        """Nothing is yet known about errors, so each label's target is simply the class that it stands for."""
        prior = self._prior(self._at_face_value.prior, targets=self._meaning)
        return self._beliefs(prior, self._guide(prior))

    def refined(self, beliefs: Beliefs, triples: Moments) -> Beliefs:
        """Estimate again, now that the earlier beliefs give targets by which triples can point to the truth."""
        targets = beliefs.targets
        prior = self._prior(beliefs.prior, targets)
        knowing = chance_of_knowing(self._covariance, prior)
        guide = self._guide(prior) + guides.from_triples(triples, targets, prior, knowing) @ self._meaning
        return self._beliefs(prior, guide)

    def checked(self, beliefs: Beliefs, triples: Moments) -> Beliefs:
        """Where the estimate makes no sense, take the label shares as the prior, and workers to know or guess."""
        misfit = fit_check.misplaces_labels(beliefs.prior, beliefs.confusion)
        plain_prior = beliefs.prior
        if not self._prior_is_known:
            misfit |= fit_check.overrules_agreement(beliefs.prior, beliefs.confusion, triples, self._meaning)
            plain_prior = shares_of(bounded(self._shares))
        misfit &= beliefs.informative
        if not misfit.any():
            return beliefs
        plain_confusion = knowing_or_guessing(self._covariance, self._shares, plain_prior)
        return replace(
            beliefs,
            prior=np.where(misfit[:, None], plain_prior, beliefs.prior),
            confusion=np.where(misfit[:, None, None], plain_confusion, beliefs.confusion),
            misfit=misfit,
        )

    def _prior(self, last: Floats, targets: Floats) -> Floats:
        if self._prior_is_known:
            return last
        prior = estimate_prior(self._others.pairs, self._others.triples, targets, self._shares, last)
        prior[~self._at_face_value.informative] = 1 / self._classes
        return prior

    def _guide(self, prior: Floats) -> Floats:
        """The part of the guide that needs no triples. Two classes make no use of a guide, so any will do."""
        if self._classes == 2:
            return perfect_signal(prior)
        knowing = chance_of_knowing(self._covariance, prior)
        from_gold = guides.from_gold(self._others.on_gold, prior) @ self._meaning
        return guides.from_assumption(prior, knowing) + from_gold

    def _beliefs(self, prior: Floats, guide: Floats) -> Beliefs:
        confusion = confusion_from(self._covariance, self._shares, prior, self._others.pairs.count, guide)
        return replace(self._at_face_value, prior=prior, confusion=confusion)


def agree_beyond_chance(pairs: Moments) -> Bools:
    """Test for each fold [F], one-sided at 1%, whether its N pairs match more often than independent answers would.

    The estimate of δ is the square root of a covariance. Pure noise has a covariance of order N^−½, so without this
    test it would pass for a δ of order N^−¼, which is 0.1 even for 10,000 pairs.

    If the two answers have the shares a and b, they match by chance with the probability e = Σab. Under independence,
    the share of matches less e has the variance (e + e² − Σab(a + b)) / N.
    """
    first_shares = pairs.joint.sum(axis=2)
    second_shares = pairs.joint.sum(axis=1)
    by_chance = np.vecdot(first_shares, second_shares)
    beyond_chance = np.trace(pairs.joint, axis1=1, axis2=2) - by_chance
    variance = by_chance + by_chance**2 - np.vecdot(first_shares * second_shares, first_shares + second_shares)
    deviation = np.sqrt(np.maximum(variance, 0))

    # Among many classes a match is rare, so the count of matches is skewed, and the normal quantile is too low.
    # Cornish and Fisher's correction raises it.
    skew = ratio(np.maximum(1 - 2 * by_chance, 0), np.sqrt(pairs.count * by_chance * np.abs(1 - by_chance)))
    critical_value = Z_ONE_PERCENT + (Z_ONE_PERCENT**2 - 1) * skew / 6
    return np.asarray(beyond_chance * np.sqrt(pairs.count) > critical_value * deviation + _ZERO_AGREEMENT)


def uncorrected(beliefs: Beliefs) -> Beliefs:
    """The correction `none`: believe that the others never err. No estimate is used, so no fold falls back."""
    identity = np.broadcast_to(np.eye(beliefs.prior.shape[1]), beliefs.confusion.shape)
    return replace(beliefs, confusion=identity, informative=np.ones_like(beliefs.informative))


def told(beliefs: Beliefs, confusion: Floats) -> Beliefs:
    """The correction `oracle`: believe the others' true confusion [F, truth, label], which also shows any permuting."""
    identity = np.eye(confusion.shape[1])
    # Labels are informative if the chance of some label depends on the truth.
    informative = np.ptp(confusion, axis=1).max(axis=1) > _SAME_RATE
    permutation = best_match(confusion)
    unpermuted = confusion @ identity[permutation]
    believed = np.where(informative[:, None, None], unpermuted, identity)
    return Beliefs(beliefs.prior, believed, permutation, informative, beliefs.raw_pairs)
