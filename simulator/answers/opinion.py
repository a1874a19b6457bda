"""A machine's opinion of each task, which serves as that task's prior.

The machine learns from the workers, so it also learns whatever in the features misleads them. It is then no independent
witness: where many labels already show that mistake, adding its opinion would count the mistake twice.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.by_class import chances_from, dot_by_column
from simulator.arrays import Floats, ratio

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

    def log_priors_for(self, probability: Floats, class_shares: Floats) -> Floats:
        """The log priors [K, T] for the next pass of EM."""
        self._refit(probability, class_shares)
        return self.log_priors()

    def _refit(self, probability: Floats, class_shares: Floats) -> None:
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


@dataclass(frozen=True)
class DiscountedOpinion:
    """A fitted opinion that counts only in part. The rest of each task's prior is the classes' shares."""

    log_priors: Floats  # [K, T]
    trust: Floats  # [T], from 0 to 1
    explained: float

    def log_priors_for(self, probability: Floats, class_shares: Floats) -> Floats:
        return np.asarray(self.trust * self.log_priors + (1 - self.trust) * np.log(class_shares)[:, None])


def discounted(opinion: MachineOpinion, evidence: Floats, probability: Floats, copies: Floats) -> DiscountedOpinion:
    """Trust the machine less on a task, the more its `copies` [T] labels can be expected to repeat the machine.

    `evidence` [K, T] is the log likelihood of each task's labels, and `probability` [K, T] combines it with the
    opinion. With n labels that each repeat a share β of the opinion, the trust is

        max(0, 1 − β × n(n − 1) / 2).

    A known β would call for 1 − βn. But EM hides most of β by moving the classes toward the mistake, so the discount
    is steeper: none for one label, βn for three, and more beyond. That is a judgement, checked by
    benchmarks/answers.py.
    """
    log_priors = opinion.log_priors()
    repeated = max(_share_repeated(log_priors, evidence, probability, copies), 0)
    trust = np.maximum(1 - repeated * copies * (copies - 1) / 2, 0)
    return DiscountedOpinion(log_priors, trust, opinion.explained * float(trust.mean()))


def _share_repeated(log_priors: Floats, evidence: Floats, probability: Floats, copies: Floats) -> float:
    """The slope β of one label's evidence on the machine's opinion, among tasks of the same class.

    If workers and machine err independently, then the opinion says nothing more of a label once the class is known,
    and β is 0.
    """
    opinion = log_priors - log_priors.mean(axis=0)
    evidence_per_label = (evidence - evidence.mean(axis=0)) / np.maximum(copies, 1)
    labels_in_class = probability * copies  # [K, T]

    def covariance_within_classes(one: Floats, other: Floats) -> float:
        overall = dot_by_column(one, other) @ copies
        products_of_sums = dot_by_column(one @ labels_in_class.T, other @ labels_in_class.T)
        between_classes = ratio(products_of_sums, labels_in_class.sum(axis=1)).sum()
        return float(overall - between_classes)

    variance = covariance_within_classes(opinion, opinion)
    return float(ratio(covariance_within_classes(evidence_per_label, opinion), variance))


def _variance_explained(scores: Floats, probability: Floats) -> float:
    """The squared correlation of two arrays [K, T], or 0 if it is no more than chance would give."""
    centred = probability - probability.mean(axis=1, keepdims=True)
    products = dot_by_column(scores, centred)
    covariance = products.sum()
    standard_error = np.sqrt(products @ products)
    if covariance <= _BEYOND_CHANCE * standard_error:
        return 0.0
    return float(covariance**2 / np.vdot(scores, scores) / np.vdot(centred, centred))
