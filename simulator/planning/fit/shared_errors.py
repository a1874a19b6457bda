"""Which tasks mislead everyone, as far as gold shows it."""

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, shares_of, tally
from simulator.world.labels import Gold

_MOST = 0.9  # of the tasks that look like one class, the share that may be of others


def shared_error_kinds(answers: Answers, gold: Gold, looks: Floats) -> Floats:
    """[K, K], summing to 1: the truth, and the class that it is taken for. An error counts by how sure it was.

    As many errors as there are classes are added evenly, so that a few gold tasks make no pattern.
    """
    classes, said = len(looks), answers.best[gold.task]
    sure = answers.probability[gold.task, said] - answers.probability[gold.task, gold.truth]
    even = np.outer(looks, looks) * (1 - np.eye(classes))
    counts = tally((classes, classes), gold.truth, said, weights=sure) + classes * even / even.sum()
    return np.asarray(counts / counts.sum())


def truth_and_looks(kinds: Floats, looks: Floats, share: float) -> tuple[Floats, Floats]:
    """The prior, and the matrix from truth to looks, when this share of tasks mislead and no look changes."""
    misled = share * kinds
    misled *= np.minimum(1, _MOST * looks / np.maximum(misled.sum(axis=0), 1e-12))
    joint = misled + np.diag(looks - misled.sum(axis=0))
    return joint.sum(axis=1), shares_of(joint)
