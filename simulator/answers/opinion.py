"""A machine's opinion of each task, which serves as that task's prior."""

import numpy as np

from simulator.answers.by_class import chances_from, dot_by_column
from simulator.arrays import Floats

_BEYOND_CHANCE = 2.33  # standard errors, for a one-sided test at 1%


class MachineOpinion:
    """The priors are softmax(slope × the machine's scores + offsets).

    A machine may be too sure or too timid, so the slope is fitted to the answers. The offsets keep each class as
    common as the labels say that it is.
    """

    def __init__(self, logits: Floats, from_labels: Floats) -> None:
        """`logits` [T, K] are the machine's. `from_labels` [K, T] are the chances that the labels alone give."""
        scores = np.ascontiguousarray((logits - logits.mean(axis=0)).T)
        self.scores = scores - scores.mean(axis=0)  # [K, T]
        self.slope = 1.0
        self.offsets = np.zeros((len(scores), 1))
        self.explained = _variance_explained(self.scores, from_labels)

    def refit(self, probability: Floats, class_shares: Floats) -> None:
        """Take one step toward the offsets that give these shares [K], and the slope that fits `probability` [K, T]."""
        priors = chances_from(self.log_priors())
        lift = (class_shares / priors.mean(axis=1))[:, None]
        self.offsets += np.log(lift)
        priors *= lift
        priors /= priors.sum(axis=0)

        # This is Newton's step for the log likelihood. The added 1 and the limits keep a step from overshooting.
        centred = self.scores - dot_by_column(priors, self.scores)
        gradient = np.vdot(probability, centred)
        curvature = np.vdot(priors, centred**2) + 1
        self.slope = float(np.clip(self.slope + gradient / curvature, self.slope / 2, self.slope * 2))

    def log_priors(self) -> Floats:
        """The logarithms [K, T] of the priors, up to a constant for each task."""
        logits = self.slope * self.scores
        logits += self.offsets
        return np.asarray(logits)


def _variance_explained(scores: Floats, probability: Floats) -> float:
    """The squared correlation of two arrays [K, T], or 0 if it is no more than chance would give."""
    centred = probability - probability.mean(axis=1, keepdims=True)
    products = dot_by_column(scores, centred)
    covariance = products.sum()
    standard_error = np.sqrt(products @ products)
    if covariance <= _BEYOND_CHANCE * standard_error:
        return 0.0
    return float(covariance**2 / np.vdot(scores, scores) / np.vdot(centred, centred))
