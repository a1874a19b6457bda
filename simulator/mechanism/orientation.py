"""Which class each label stands for. Pairs cannot tell an honest crowd from one that permutes its answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints, ratio, tally
from simulator.mechanism import moments
from simulator.mechanism.folds import Folds, outside
from simulator.registry import Part, Registry
from simulator.world.labels import Gold, Labels

ONE_PERCENT = 2.326  # the one-sided normal quantile


@dataclass(frozen=True)
class OthersLabels:
    """What each fold's others show, worked out only when it is asked for."""

    labels: Labels
    folds: Folds
    gold: Gold

    @cached_property
    def pairs(self) -> moments.Moments:
        return moments.pairs(self.labels, self.folds)

    @cached_property
    def triples(self) -> moments.Moments | None:
        usable = self.labels.per_task.max() > 2 and self.labels.classes <= moments.MOST_CLASSES_FOR_TRIPLES
        return moments.triples(self.labels, self.folds) if usable else None

    @cached_property
    def on_gold(self) -> Floats:
        """[F, truth, label]: counts."""
        labels, truth = self.labels, self.gold.by_task(self.labels.tasks)[self.labels.task]
        shape, checked = (self.folds.count, labels.classes, labels.classes), np.flatnonzero(truth >= 0)
        return outside(tally(shape, self.folds.fold[checked], truth[checked], labels.value[checked]))


def as_given(others: OthersLabels, prior: Floats | None = None) -> Ints:
    return np.arange(others.labels.classes) + np.zeros((others.folds.count, 1), dtype=int)


def best_match(counts: Floats, margin: float = 1e-9) -> Ints:
    """[F, K]: the class for each label that agrees most, beyond chance, with counts [F, truth, label].

    A label keeps its own class unless moving it gains more than `margin`.
    """
    chance = ratio(
        counts.sum(axis=2, keepdims=True) * counts.sum(axis=1, keepdims=True), counts.sum(axis=(1, 2))[:, None, None]
    )
    worth = counts - chance + margin * np.eye(counts.shape[1])
    meaning: Ints = worth.argmax(axis=1)
    for fold in np.flatnonzero((np.sort(meaning) != np.arange(counts.shape[1])).any(axis=1)):
        from scipy.optimize import linear_sum_assignment

        meaning[fold] = linear_sum_assignment(worth[fold].T, maximize=True)[1]
    return meaning


def _by_gold(others: OthersLabels, prior: Floats | None) -> Ints:
    # Among many classes, some have a gold task or two, and one slip there must not swap them.
    return best_match(others.on_gold, 1e-9 + 0.5 * (1 - 2 / others.labels.classes))


def _by_triples(others: OthersLabels, prior: Floats | None) -> Ints:
    """The rarer a class, the more skewed its label. Match them by rank, if that fits significantly better."""
    given, triples, classes = as_given(others), others.triples, others.labels.classes
    if triples is None or prior is None:
        return given
    shares, expected = others.pairs.shares, (1 - 2 * prior) / np.sqrt(prior * (1 - prior))
    scale = np.maximum(np.diagonal(others.pairs.covariance, axis1=1, axis2=2), 1e-12) ** 1.5
    skew = triples.third_moments(np.eye(classes)[None]) / scale
    matched = np.argsort(expected, kind="stable")[np.argsort(np.argsort(skew))]
    change = expected[matched] - expected
    variance = (change**2 * (shares * (1 - shares)) ** 3 / scale**2).sum(axis=1) * classes / (classes - 1)
    better = np.vecdot(skew, change) * np.sqrt(triples.count) > ONE_PERCENT * np.sqrt(variance)
    return np.where(better[:, None], matched, given)


@dataclass(frozen=True)
class Orientation(Part):
    find: Callable[[OthersLabels, Floats | None], Ints]  # [F, K], given the prior if it is known
    needs_gold: bool = False
    needs_triples: bool = False


ORIENTATIONS = Registry(
    "orientation",
    {
        "assume": Orientation("labels mean what they say", as_given),
        "triples": Orientation("by the skew of triples, against the prior", _by_triples, needs_triples=True),
        "gold": Orientation("by the truth on gold tasks", _by_gold, needs_gold=True),
    },
)
