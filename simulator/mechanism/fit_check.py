"""Whether an estimate from triples makes sense.

The estimate takes each task to have one true class, which workers report with independent errors. Ratings are not
like that: a task lies somewhere along a scale, and neighbouring grades share the same tasks. The equations still have
a solution then, but its classes are no longer the labels' own. It may hold that tasks which everyone rated 1 are
really 5s, and pay by it would be backwards.

Both checks ask whether the estimate still takes a label to stand for its own class. Each gives a flag for each fold.
"""

import numpy as np

from simulator.arrays import TIE, Bools, Floats, ratio
from simulator.mechanism.moments import Moments

# These are judgements. Where tasks do have true classes, both shares are 0 but for a class that is hardly ever given,
# and the limits leave room for such strays.
_MOST_MISPLACED = 0.02
_MOST_OVERRULED = 0.02
# This is a judgement too. A right estimate from ten thousand triples comes under it, and those on ratings that were
# seen to go wrong had several times as much.
_CLOSE_FIT = 0.005


def misplaces_labels(prior: Floats, confusion: Floats) -> Bools:
    """Whether, by the confusion [F, truth, label], labels are likelier on tasks of another class than on their own."""
    on_own_class = np.diagonal(confusion, axis1=1, axis2=2)[:, None, :]
    is_misplaced = confusion > on_own_class + TIE
    share_of_labels = (prior[:, :, None] * confusion * is_misplaced).sum(axis=(1, 2))
    return np.asarray(share_of_labels > _MOST_MISPLACED)


def overrules_agreement(prior: Floats, confusion: Floats, triples: Moments, meaning: Floats) -> Bools:
    """Whether the estimate takes tasks on which three labels agree to be of another class, without good grounds.

    That can be right, as when a common class is often mistaken for a rare one. The estimate then fits the triples
    closely. `meaning` [F, label, class] undoes any permutation of the triples' labels.
    """
    likeliest_class = (prior[:, :, None] * confusion**3).argmax(axis=1)  # [F, the class that all three gave]
    is_overruled = likeliest_class != np.arange(prior.shape[1])
    unanimous = np.einsum("flll,flc->fc", triples.joint, meaning)
    overrules: Bools = (unanimous * is_overruled).sum(axis=1) > _MOST_OVERRULED * unanimous.sum(axis=1)
    for fold in np.flatnonzero(overrules):
        by_label = confusion[fold] @ meaning[fold].T
        overrules[fold] = _distance(prior[fold], by_label, triples.joint[fold]) > _CLOSE_FIT
    return overrules


def _distance(prior: Floats, confusion: Floats, seen: Floats) -> float:
    """Pearson's Σ (seen − expected)² / expected, between the shares of triples [K, K, K] and what one fold expects."""
    expected = np.einsum("j,ja,jb,jc->abc", prior, confusion, confusion, confusion)
    return float(ratio((seen - expected) ** 2, expected).sum())
