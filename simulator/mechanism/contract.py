"""From scores to money, for simulated and real workers alike."""

from dataclasses import dataclass, replace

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
    scorable: Floats

    @property
    def typical(self) -> Bools:
        """Whose scores make the crowd's mean."""
        return next(group for group in (~self.few, self.scorable > 0, self.scorable >= 0) if group.any())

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
        """`scores` are the tariff's, for the reports that were made."""
        few = assessment.scorable < self.min_labels
        plain = Settlement(self.counted(scores), self.counted(assessment.lowest), few, assessment.scorable)
        if not few.any():
            return plain
        scores, lowest, typical = plain.score, plain.lowest, plain.typical
        if self.few_labels == "mean":
            lowest = np.where(few, lowest[typical].mean(), lowest)
        instead = {"zero": 0.0, "mean": scores[typical].mean(), "lowest": lowest}[self.few_labels]
        return replace(plain, score=np.where(few, instead, scores), lowest=lowest)

    def counted(self, scores: Floats) -> Floats:
        return np.maximum(scores, 0) if self.clipped else scores
