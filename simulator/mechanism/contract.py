"""From scores to money, for simulated and real workers alike."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.mechanism.assess import Assessment

# What a worker with too few scored labels gets. Each text completes "… your score is …".
FEW_LABELS = {"zero": "0", "mean": "the mean of the other workers' scores", "lowest": "the lowest possible"}


@dataclass(frozen=True)
class Settlement:
    """The scores that the workers are paid for. Each array is [W]."""

    score: Floats  # after clipping, and after the rule for workers with few labels
    lowest: Floats  # the lowest score that the worker could have got
    few: Bools  # whether the worker has too few scored labels for a score of their own
    typical: Bools  # whether the worker's score counts toward the crowd's mean

    @property
    def points(self) -> Floats:
        """How far each score is above its lowest value. A real job pays its bonus on this, which is never negative."""
        return self.score - self.lowest


@dataclass(frozen=True)
class Contract:
    """The terms of pay:

        pay per label = base + bonus × score

    A real job cannot pay a negative bonus, so it states the same amount as a fixed pay of base + bonus × lowest, plus
    bonus × (score − lowest).
    """

    base: float = 0.0
    bonus: float = 1.0
    clipped: bool = False  # whether a score below 0 counts as 0
    min_labels: int = 1  # how many scored labels a worker needs for a score of their own
    few_labels: str = "zero"  # what a worker with fewer gets: a key of FEW_LABELS

    def pay(self, scores: Floats) -> Floats:
        """Return the pay per label for these settled scores."""
        return self.base + self.bonus * scores

    def counted(self, scores: Floats) -> Floats:
        """Return these scores as the contract counts them."""
        return np.maximum(scores, 0) if self.clipped else scores

    def settle(self, assessment: Assessment, scores: Floats) -> Settlement:
        """Apply the terms to the scores [W] that the assessment's scorer gave to the reports made."""
        scores = self.counted(scores)
        lowest = self.counted(assessment.lowest)
        few = assessment.scorable < self.min_labels
        typical = _typical_workers(few, assessment.scorable)
        if not few.any():
            return Settlement(scores, lowest, few, typical)

        if self.few_labels == "mean":
            # The floor is the crowd's too, or such a worker could be owed negative points.
            scores = np.where(few, scores[typical].mean(), scores)
            lowest = np.where(few, lowest[typical].mean(), lowest)
        elif self.few_labels == "lowest":
            scores = np.where(few, lowest, scores)
        else:
            scores = np.where(few, 0.0, scores)
        return Settlement(scores, lowest, few, typical)


def _typical_workers(few: Bools, scored_labels: Floats) -> Bools:
    """Choose the workers with enough scored labels. Failing that, choose those with any, and failing that, all."""
    if not few.all():
        return ~few
    if scored_labels.any():
        return scored_labels > 0
    return np.ones_like(few)
