"""Which class each label stands for.

Workers who all flip their answers agree with each other just as often as honest ones, so pairs cannot tell the two
crowds apart. The principal must either assume honesty, as Liu and Chen do, or look to gold or to triples. Each of
these *orientations* gives a permutation [F, K]: for each fold's others, the class that each label stands for.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import TIE, Floats, Ints, ratio, tally
from simulator.mechanism import moments
from simulator.mechanism.folds import Folds, outside
from simulator.mechanism.prior import skew_of_class
from simulator.registry import Part, Registry
from simulator.world.labels import Gold, Labels

Z_ONE_PERCENT = 2.326  # A standard normal variable exceeds this 1% of the time.

_LEAST_COVARIANCE = 1e-12  # This floor keeps a skew finite for a label that nobody gives.


@dataclass(frozen=True)
class OthersLabels:
    """The statistics of each fold's others. Each is worked out only if it is asked for, and then only once."""

    labels: Labels
    folds: Folds
    gold: Gold

    @cached_property
    def pairs(self) -> moments.Moments:
        return moments.pairs(self.labels, self.folds)

    @cached_property
    def triples(self) -> moments.Moments | None:
        """This is None if no task has three labels, or if there are too many classes to hold the triples."""
        if self.labels.per_task.max() < 3 or self.labels.classes > moments.MOST_CLASSES_FOR_TRIPLES:
            return None
        return moments.triples(self.labels, self.folds)

    @cached_property
    def on_gold(self) -> Floats:
        """The counts [F, truth, label] of the others' labels on gold tasks."""
        labels = self.labels
        truth = self.gold.by_task(labels.tasks)[labels.task]
        checked = np.flatnonzero(truth >= 0)
        shape = (self.folds.count, labels.classes, labels.classes)
        return outside(tally(shape, self.folds.fold[checked], truth[checked], labels.value[checked]))


def best_match(counts: Floats, margin: float = TIE) -> Ints:
    """Find the permutation [F, K] under which the counts [F, truth, label] agree most beyond chance.

    A label keeps its own class unless moving it gains more than `margin`.
    """
    classes = counts.shape[1]
    per_truth = counts.sum(axis=2, keepdims=True)
    per_label = counts.sum(axis=1, keepdims=True)
    by_chance = ratio(per_truth * per_label, counts.sum(axis=(1, 2))[:, None, None])
    gain = counts - by_chance + margin * np.eye(classes)

    # Usually each label's best class is a different one. Where two labels want the same, they must be assigned.
    permutation: Ints = gain.argmax(axis=1)
    has_clash = (np.sort(permutation) != np.arange(classes)).any(axis=1)
    for fold in np.flatnonzero(has_clash):
        from scipy.optimize import linear_sum_assignment

        _, assigned_classes = linear_sum_assignment(gain[fold].T, maximize=True)
        permutation[fold] = assigned_classes
    return permutation


def _as_given(others: OthersLabels, prior: Floats | None) -> Ints:
    """Take each label to stand for its own class."""
    return np.arange(others.labels.classes)[None].repeat(others.folds.count, axis=0)


def _by_gold(others: OthersLabels, prior: Floats | None) -> Ints:
    """Take the permutation that agrees most with the truth on gold tasks."""
    # Among many classes, some have only a gold task or two, and one slip there must not swap them. So the margin
    # grows from nothing for two classes toward half a label.
    margin = TIE + 0.5 * (1 - 2 / others.labels.classes)
    return best_match(others.on_gold, margin)


def _by_triples(others: OthersLabels, prior: Floats | None) -> Ints:
    """Match labels to classes by their skew, where that fits the prior better at the 1% level.

    The rarer a class, the more skewed are the triples of the label that stands for it (see prior.py). So the most
    skewed label is matched with the rarest class, and so on down. An even prior gives nothing to go by.
    """
    as_given = _as_given(others, prior)
    if prior is None or others.triples is None:
        return as_given
    classes = others.labels.classes
    covariance = np.diagonal(others.pairs.covariance, axis1=1, axis2=2)  # [F, label]
    scale = np.maximum(covariance, _LEAST_COVARIANCE) ** 1.5
    observed_skew = others.triples.third_moments(np.eye(classes)[None]) / scale  # [F, label]
    expected_skew = skew_of_class(prior)  # [K]
    rank_of_label = np.argsort(np.argsort(observed_skew))
    matched = np.argsort(expected_skew, kind="stable")[rank_of_label]

    # The improvement in fit is linear in the observed skews. In one triple of independent labels, the third moment of
    # a label with the share m has the variance (m(1 − m))³. The last factor allows for the K labels being dependent.
    change = expected_skew[matched] - expected_skew
    improvement = np.vecdot(observed_skew, change)
    shares = others.pairs.shares
    variance = (change**2 * (shares * (1 - shares)) ** 3 / scale**2).sum(axis=1) * classes / (classes - 1)
    significant = improvement * np.sqrt(others.triples.count) > Z_ONE_PERCENT * np.sqrt(variance)
    return np.where(significant[:, None], matched, as_given)


@dataclass(frozen=True)
class Orientation(Part):
    """A way to find the permutation [F, K], from the others' labels and the prior, if that is known."""

    find: Callable[[OthersLabels, Floats | None], Ints]
    needs_gold: bool = False
    needs_triples: bool = False


ORIENTATIONS = Registry(
    "orientation",
    {
        "assume": Orientation("labels mean what they say", _as_given),
        "triples": Orientation("by the skew of triples, against the prior", _by_triples, needs_triples=True),
        "gold": Orientation("by the truth on gold tasks", _by_gold, needs_gold=True),
    },
)
