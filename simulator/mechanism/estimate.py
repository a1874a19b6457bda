"""What the principal comes to believe about the crowd, from other workers' labels alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, Ints, bounded, ratio, shares_of
from simulator.mechanism.confusion import confusion_from, honest, inverse_of, knowledge
from simulator.mechanism.folds import Folds
from simulator.mechanism.moments import Moments, label_shares
from simulator.mechanism.orientation import ONE_PERCENT, ORIENTATIONS, Orientation, OthersLabels, best_match
from simulator.world.labels import NO_GOLD, Gold, Labels

CORRECTIONS = ("estimated", "none", "oracle")
_REFINEMENTS = 4  # by triples; each about squares the error that is left


@dataclass(frozen=True)
class Beliefs:
    """Per fold. The matrices describe others' labels once `permutation` has been undone."""

    prior: Floats  # [F, K]
    confusion: Floats  # [F, truth, label]; the identity where there is no estimate
    permutation: Ints  # [F, K]: the class that each label stands for
    informative: Bools  # [F]
    raw_pairs: Moments  # of two labels of a task, as they were given

    @cached_property
    def pairs(self) -> Moments:
        return self.raw_pairs.turned(self.meaning)

    @cached_property
    def permuted(self) -> Bools:
        return np.asarray((self.permutation != np.arange(self.prior.shape[1])).any(axis=1))

    @cached_property
    def meaning(self) -> Floats:
        """[F, label, class]: the permutation as a matrix."""
        return np.asarray(np.eye(self.prior.shape[1])[self.permutation])

    @cached_property
    def inverse(self) -> Floats:
        return inverse_of(self.confusion, self.prior)

    @property
    def targets(self) -> Floats:
        """[F, label, K]: for a label as it was given, an unbiased guess at the truth's one-hot row."""
        return self.meaning @ self.inverse


def estimate(
    labels: Labels,
    folds: Folds,
    prior: Floats | None,
    orientation: Orientation = ORIENTATIONS["assume"],
    gold: Gold = NO_GOLD,
) -> Beliefs:
    """Beliefs for every fold. A `prior` of None is estimated from triples."""
    others, classes = OthersLabels(labels, folds, gold), labels.classes
    pairs, permutation = others.pairs, orientation.find(others, prior)
    informative = agree_beyond_chance(pairs)
    believed = np.full((folds.count, classes), 1 / classes if prior is None else prior)
    confusion = np.eye(classes)[None].repeat(folds.count, axis=0)
    blank = Beliefs(believed, confusion, permutation, informative, pairs)
    if not informative.any():
        return blank
    meaning = blank.meaning
    covariance, shares = blank.pairs.covariance, (label_shares(labels, folds)[:, None] @ meaning)[:, 0]
    # Two classes leave no rotation to settle, and their prior needs no second look.
    targets, triples = meaning, others.triples if prior is None or classes > 2 else None
    for step in range(1 + _REFINEMENTS * (triples is not None and classes > 2)):
        if step:
            targets = meaning @ inverse_of(confusion, believed)
        if prior is None:
            believed = _prior_from(pairs, triples, targets, shares, believed)
            believed[~informative] = 1 / classes
        guide = honest(believed)
        if classes > 2:
            known = knowledge(covariance, believed)[:, None, None]
            guide = known * guide + _gold_guide(others, believed) @ meaning
            if step and triples is not None:
                guide += _triples_guide(triples, targets, believed, known) @ meaning
        confusion = confusion_from(covariance, shares, believed, pairs.count, guide)
    confusion[~informative] = np.eye(classes)
    return Beliefs(believed, confusion, permutation, informative, pairs)


def estimate_from_all(
    labels: Labels, prior: Floats | None, orientation: Orientation = ORIENTATIONS["assume"], gold: Gold = NO_GOLD
) -> Beliefs:
    """Fold 0 holds what all the labels show."""
    return estimate(labels, Folds.leaving_nothing_out(labels.task, labels.tasks), prior, orientation, gold)


def agree_beyond_chance(pairs: Moments) -> Bools:
    """A one-sided test at 1%. Without it, pure noise would pass for knowledge of order N^−¼."""
    first, second = pairs.joint.sum(axis=2), pairs.joint.sum(axis=1)
    chance = np.vecdot(first, second)
    deviation = np.sqrt(np.maximum(chance + chance**2 - np.vecdot(first * second, first + second), 0))
    # Among many classes a match is rare, so the count of matches is skewed (Cornish and Fisher's correction).
    skew = ratio(np.maximum(1 - 2 * chance, 0), np.sqrt(pairs.count * chance * np.abs(1 - chance)))
    beyond = np.trace(pairs.joint, axis1=1, axis2=2) - chance
    return np.asarray(
        beyond * np.sqrt(pairs.count) > (ONE_PERCENT + (ONE_PERCENT**2 - 1) * skew / 6) * deviation + 1e-12
    )


def prior_from_skew(third_moment: Floats, variance: Floats) -> Floats:
    """The chance of an event, from the moments of anything whose mean depends only on whether it happened."""
    skew = ratio(third_moment, np.maximum(variance, 0) ** 1.5)
    return np.asarray(0.5 * (1 - skew / np.sqrt(4 + skew**2)))


def _prior_from(pairs: Moments, triples: Moments | None, targets: Floats, shares: Floats, last: Floats) -> Floats:
    """Each class against the rest. Beyond two classes, few triples leave it near the labels' own shares."""
    classes = shares.shape[1]
    if triples is None:
        return last if classes == 2 else shares_of(bounded(shares))
    variance = ((pairs.covariance @ targets) * targets).sum(axis=1)
    found = np.where(variance > 1e-12, prior_from_skew(triples.third_moments(targets), variance), shares)
    worth = triples.count * knowledge(pairs.covariance, last) ** 3
    trust = ratio(worth, worth + 30 * (classes - 2), 1.0)[:, None]
    return shares_of(bounded(trust * found + (1 - trust) * shares))


# A guide is a rough A times its precision. That of honest reporting is 1: its entries are off by about 1/2K.


def _gold_guide(others: OthersLabels, prior: Floats) -> Floats:
    counts = others.on_gold
    beyond_chance = counts - counts.sum(axis=2, keepdims=True) * shares_of(counts.sum(axis=1, keepdims=True))
    return np.asarray(honest(prior) @ (beyond_chance / prior[:, :, None]) / (4 * prior.shape[1] ** 2))


def _triples_guide(triples: Moments, targets: Floats, prior: Floats, known: Floats) -> Floats:
    """Two labels' targets for a class pick out its tasks, and the third label then shows its row of T."""
    rows = triples.given_two(targets).mT
    rough = (rows - rows.sum(axis=2, keepdims=True) * triples.shares[:, None]) / prior[:, :, None]
    return np.asarray(honest(prior) @ rough * triples.count[:, None, None] * known**4 / (4 * prior.shape[1] ** 2))


def uncorrected(beliefs: Beliefs) -> Beliefs:
    """Take the labels at face value. Nothing is estimated, so nothing falls back."""
    identity = np.broadcast_to(np.eye(beliefs.prior.shape[1]), beliefs.confusion.shape)
    return replace(beliefs, confusion=identity, informative=np.ones_like(beliefs.informative))


def told(beliefs: Beliefs, confusion: Floats) -> Beliefs:
    """Use the true confusion [F, K, K] of each fold's others, which also reveals whether they permute."""
    informative, permutation = np.ptp(confusion, axis=1).max(axis=1) > 1e-9, best_match(confusion)
    identity = np.eye(confusion.shape[1])
    confusion = np.where(informative[:, None, None], confusion @ identity[permutation], identity)
    return Beliefs(beliefs.prior, confusion, permutation, informative, beliefs.raw_pairs)
