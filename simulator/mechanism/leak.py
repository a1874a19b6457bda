"""What a worker's reference reveals about a colleague's answer, beyond the truth."""

import numpy as np

from simulator.arrays import Floats, Ints, pick, ratio, row_totals
from simulator.mechanism.references import References
from simulator.world.labels import Labels

MOST_CLASSES = 32  # the table has K³ cells, which no simulation could fill beyond that


def leak_counts(labels: Labels, references: References, truth: Ints, copies: int) -> Floats:
    """Counts of (worker, peer) pairs by [truth, the reference's top class and its votes, the peer's label]."""
    shared, classes = ((labels.per_task[labels.task] > 1) & (references.count > 0)).nonzero()[0], labels.classes
    votes = pick(references.votes, shared)
    strength = np.minimum(votes.max(axis=1), references.count[shared]).round().clip(1, copies).astype(int) - 1
    cell = (truth[labels.task[shared]] * classes + votes.argmax(axis=1)) * copies + strength
    return row_totals(cell, labels.peers(shared), classes**2 * copies).reshape(classes, -1, classes)


def leak_bits(counts: Floats) -> float:
    """Mutual information between the last two axes, given the first."""
    independent = counts.sum(axis=2, keepdims=True) * counts.sum(axis=1, keepdims=True)
    lift = ratio(counts * counts.sum(axis=(1, 2), keepdims=True), independent)
    information = counts * np.log2(np.where(counts > 0, lift, 1.0))
    return max(float(ratio(information.sum(), counts.sum())), 0.0)
