"""From scores to money, for simulated and real workers alike."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.mechanism.assess import Assessment, Mechanism

# What a worker with too few scored labels gets. Each text completes "… your score is …".
FEW_LABELS = {"zero": "0", "mean": "the mean of the other workers' scores", "lowest": "the lowest possible"}


@dataclass(frozen=True)
class Settlement:
    """The scores that the workers are paid for. Each array is [W]."""

    score: Floats  # as the contract counts it, and after the rule for workers with few labels
    lowest: Floats  # the lowest score that the worker could have got, counted in the same way
    threshold: Floats  # the score above which the bonus is paid: the contract's threshold, or else `lowest`
    few: Bools  # whether the worker has too few scored labels for a score of their own
    typical: Bools  # whether the worker's score counts toward the crowd's mean

    @property
    def points(self) -> Floats:
        """How far each score is above the threshold. A real job pays its bonus on this, which is never negative."""
        return self.score - self.threshold


@dataclass(frozen=True)
class Contract:
    """The terms of pay. By default,

        pay per label = base + bonus × score

    so that at a base of 0.02 and a bonus of 0.05, a score of 1.6 earns 0.10. With a threshold and a cap,

        pay per label = base + bonus × max(0, min(score, cap) − threshold)

    At a threshold of 1 and a cap of 1.5, the scores 0.8, 1.2 and 1.7 then earn 0, 0.2 and 0.5 times the bonus.
    `counted` applies the max and the min, and `pay` does the rest.

    A real job cannot take money back, so it pays the first formula in two parts. The pay at the lowest possible score
    is fixed in advance, and the bonus is paid on the score above that.
    """

    base: float = 0.0
    bonus: float = 1.0
    threshold: float | None = None
    cap: float | None = None
    min_labels: int = 1  # how many scored labels a worker needs for a score of their own
    few_labels: str = "zero"  # what a worker with fewer gets: a key of FEW_LABELS

    @property
    def is_linear(self) -> bool:
        """Whether mean pay follows from the mean score alone."""
        return self.threshold is None and self.cap is None

    def counted(self, scores: Floats) -> Floats:
        """Raise the scores that are below the threshold to it, and lower those that are above the cap."""
        if self.is_linear:
            return scores
        return np.asarray(np.clip(scores, self.threshold, self.cap))

    def mean_counted(self, expected: Floats, drawn: Floats) -> Floats:
        """Estimate what a strategy's counted score is on average. It serves verdicts, and is no step in anyone's pay.

        `drawn` is the score of one draw of the worker's reports, and `expected` is its exact mean. The counted draw is
        an unbiased estimate, but a noisy one. If few scores are changed by counting, there is a steadier one: the
        exact mean, plus the change that counting made to this draw.
        """
        if self.cap is None and not self.threshold:
            return expected + (self.counted(drawn) - drawn)
        return self.counted(drawn)

    @property
    def score_that_earns_base(self) -> float:
        return self.threshold or 0.0

    def pay(self, counted_scores: Floats) -> Floats:
        """Return the pay per label. It is linear in the scores as they are counted, so it may be given their mean."""
        return self.base + self.bonus * (counted_scores - self.score_that_earns_base)

    def settle(self, assessment: Assessment, scores: Floats) -> Settlement:
        """Apply the terms to the scores [W] that the assessment's scorer gave to the reports made."""
        scores = self.counted(scores)
        lowest = self.counted(assessment.lowest)
        few = assessment.scorable < self.min_labels
        typical = _typical_workers(few, assessment.scorable)

        if self.few_labels == "mean":
            # Counting it again keeps a mean of scores that all lie at the threshold from rounding to just below it.
            scores = np.where(few, self.counted(scores[typical].mean()), scores)
            # The floor is the crowd's too, or such a worker could be owed negative points.
            lowest = np.where(few, lowest[typical].mean(), lowest)
        elif self.few_labels == "lowest":
            scores = np.where(few, lowest, scores)
        else:
            scores = np.where(few, self.counted(np.zeros_like(scores)), scores)

        threshold = lowest if self.threshold is None else np.full_like(lowest, self.threshold)
        return Settlement(scores, lowest, threshold, few, typical)


def score_of_guessing(mechanism: Mechanism, classes: int) -> float | None:
    """What the best strategy without effort can expect, or None if that cannot be announced before the job."""
    has_one_prior = mechanism.prior is not None and mechanism.prior.ndim == 1
    return mechanism.score.guess(classes, mechanism.prior if has_one_prior else None)


def _typical_workers(few: Bools, scored_labels: Floats) -> Bools:
    """Choose the workers with enough scored labels. Failing that, choose those with any, and failing that, all."""
    if not few.all():
        return ~few
    if scored_labels.any():
        return scored_labels > 0
    return np.ones_like(few)
