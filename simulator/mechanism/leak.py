"""What a worker's reference reveals about a colleague's answer, beyond the truth."""

import numpy as np

from simulator.arrays import Bools, Floats, ratio, totals
from simulator.mechanism.references import References
from simulator.world.labels import Labels


def leak_counts(labels: Labels, references: References, truth: Bools, copies: int) -> Floats:
    """Counts of (worker, peer) pairs by [truth, positive references, the peer's label]."""
    positive, peers = labels.peers()
    cell = truth[labels.task] * (copies + 1) + references.positive.astype(int)
    scored = references.count > 0
    by_label = [totals(cell, count * scored, 2 * (copies + 1)) for count in (peers - positive, positive)]
    return np.stack(by_label, axis=-1).reshape(2, copies + 1, 2)


def leak_bits(counts: Floats) -> float:
    """Mutual information between the last two axes, given the first."""
    independent = counts.sum(axis=2, keepdims=True) * counts.sum(axis=1, keepdims=True)
    lift = ratio(counts * counts.sum(axis=(1, 2), keepdims=True), independent)
    information = counts * np.log2(np.where(counts > 0, lift, 1.0))
    return max(float(ratio(information.sum(), counts.sum())), 0.0)
