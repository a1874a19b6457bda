"""What a worker's reference reveals about a colleague's answer, beyond what the truth would reveal.

A worker who is compared with a peer can learn that peer's answer from their pay. One who is compared with a machine
learns much less. The *leak* measures this, as the mutual information between a worker's reference and a peer's label,
given the truth.
"""

import numpy as np

from simulator.arrays import Floats, Ints, pick, ratio, row_totals
from simulator.mechanism.references import References
from simulator.world.labels import Labels

MOST_CLASSES = 32  # The table of counts has at least K³ cells, and beyond this no simulation could fill them.


def leak_counts(labels: Labels, references: References, truth: Ints, copies: int) -> Floats:
    """Count the pairs of a scored label and a peer's label, as [truth, reference, the peer's label].

    `truth` is [T]. A reference is summed up by its top class and that class's votes, from 1 to `copies`, so the middle
    axis has K × `copies` entries.
    """
    classes = labels.classes
    has_peer = labels.per_task[labels.task] > 1
    counted = np.flatnonzero(has_peer & (references.count > 0))
    votes = pick(references.votes, counted)
    top_class = votes.argmax(axis=1)
    # An audit's votes are not whole numbers, and one of them can exceed their sum.
    top_votes = np.minimum(votes.max(axis=1), references.count[counted])
    top_votes = top_votes.round().clip(1, copies).astype(int)

    truth_and_class = truth[labels.task[counted]] * classes + top_class
    cell = truth_and_class * copies + (top_votes - 1)
    counts = row_totals(cell, labels.peers(counted), classes**2 * copies)
    return counts.reshape(classes, -1, classes)


def leak_bits(counts: Floats) -> float:
    """The leak in bits, from counts n by truth y, reference z and the peer's label r.

    It is the mean over all pairs of log₂[n(y, z, r) · n(y) / (n(y, z) · n(y, r))].
    """
    by_truth = counts.sum(axis=(1, 2), keepdims=True)
    by_truth_and_reference = counts.sum(axis=2, keepdims=True)
    by_truth_and_peer = counts.sum(axis=1, keepdims=True)
    over_chance = ratio(counts * by_truth, by_truth_and_reference * by_truth_and_peer)
    bits = counts * np.log2(np.where(counts > 0, over_chance, 1.0))
    mean_bits = float(ratio(bits.sum(), counts.sum()))
    return max(mean_bits, 0.0)  # Rounding error can take a leak of 0 below it.
