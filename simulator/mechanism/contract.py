"""From scores to money, for simulated and real workers alike."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.mechanism.assess import Assessment

# What a worker with too few scored labels gets; each completes "… your score is …".
FEW_LABELS = {"zero": "0", "mean": "the mean of the other workers' scores", "lowest": "the lowest possible"}


@dataclass(frozen=True)
class Settlement:
    """Arrays are [W]."""

    score: Floats  # after clipping, and the rule for few labels
    lowest: Floats
    few: Bools
    typical: Bools  # whose scores make the crowd's mean

    @property
    def points(self) -> Floats:
        """What the bonus is paid on, per label. It is never negative."""
        return self.score - self.lowest


@dataclass(frozen=True)
class Contract:
    """Pay per label is base + bonus × score: a fixed part, base + bonus × lowest, and bonus × points."""

    base: float = 0.0
    bonus: float = 1.0
    clipped: bool = False  # a score below 0 counts as 0
    min_labels: int = 1
    few_labels: str = "zero"

    def pay(self, scores: Floats) -> Floats:
        return self.base + self.bonus * scores

    def settle(self, assessment: Assessment, scores: Floats) -> Settlement:
        """`scores` are the scorer's, for the reports that were made."""
        scorable, few = assessment.scorable, assessment.scorable < self.min_labels
        typical = next(group for group in (~few, scorable > 0, scorable >= 0) if group.any())
        scores, lowest = self.counted(scores), self.counted(assessment.lowest)
        if not few.any():
            return Settlement(scores, lowest, few, typical)
        if self.few_labels == "mean":
            lowest = np.where(few, lowest[typical].mean(), lowest)
        instead = {"zero": 0.0, "mean": scores[typical].mean(), "lowest": lowest}[self.few_labels]
        return Settlement(np.where(few, instead, scores), lowest, few, typical)

    def counted(self, scores: Floats) -> Floats:
        return np.maximum(scores, 0) if self.clipped else scores
