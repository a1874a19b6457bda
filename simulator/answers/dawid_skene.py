"""The chance of each class for each task, by the model of Dawid and Skene (1979).

Each worker w has a confusion matrix, and workers err independently. So, by Bayes's rule,

    P(truth = k | a task's labels) ∝ prior[k] × Π over those labels of confusion_w[k, answer].

The matrices are estimated from those chances in turn, until the two agree (expectation-maximisation, or EM). Where the
tasks have features, a machine gives each task a prior of its own, as in Raykar and others (2010).

Arrays here have a row for each class, which is the faster way round. `Answers` has a row for each task.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.answers.by_class import chances_from
from simulator.answers.confusions import Confusions, UsedColumns
from simulator.answers.opinion import DiscountedOpinion, MachineOpinion, discounted
from simulator.answers.reliability import estimate_confusions, know_or_guess, recounted
from simulator.arrays import Bools, Floats, Ints, likeliest, totals
from simulator.world.boundaries import offsets_for, winners
from simulator.world.labels import Labels

Machine = Callable[[Floats], Floats]  # from soft targets [T, K] to logits [T, K], each from a fit without that task

# The constants in this file are judgements. They were checked against majority vote and Dawid-Skene, on simulated
# crowds and on the public crowds of docs/findings/answers.md.
_MOST_PASSES = 25  # of EM; on thin labels, further passes only drift along a flat likelihood
_PASSES_AFTER_EACH_TRAINING = (6, _MOST_PASSES)  # the first machine has only to give the second its targets
_PASSES_PER_FULL_ESTIMATE = 3  # the passes between only recount, which is faster
_SETTLED = 2e-4  # EM stops when a task's chances change by less than this on average

# How far the classes' shares are drawn toward those of majority vote: see `_Model._weight_of_vote`.
_VOTE_WEIGHT_PER_CLASS = 10
_VOTE_WEIGHT_PER_THIN_TASK = 2
_PEERS_IN_PERFECT_MACHINE = 100


@dataclass(frozen=True)
class Answers:
    probability: Floats  # [T, K]
    machine: Floats | None  # [T, K] logits, each from a machine that never saw the task's labels
    machine_helps: bool  # whether it predicts the answers beyond chance; if not, it was ignored
    workers: Confusions
    without_machine: Ints | None = None  # [T]: the answers from the labels alone, if the machine had a say

    @cached_property
    def best(self) -> Ints:
        """Each task's likeliest class [T]. A tie goes to the first, whichever way the rounding fell."""
        return likeliest(self.probability)

    @cached_property
    def machine_answers(self) -> Ints:
        """The machine's own answers [T]. Each class is as common as in `probability`, so a rare one still appears."""
        assert self.machine is not None
        scores = self.machine.T
        offsets = offsets_for(scores, self.probability.mean(axis=0))
        return winners(scores + offsets[:, None])

    @cached_property
    def confusion(self) -> Floats:
        """Each worker's matrix [W, K, K], whose rows are the truth. It is made on request, since it can be large."""
        return self.workers.matrices()


def infer(labels: Labels, machine: Machine | None = None) -> Answers:
    """Infer the answers from the labels alone, and then let the machine improve them if it has any skill."""
    model = _Model(labels)
    from_labels, workers = model.settle(model.first_guess())
    if machine is None:
        return Answers(from_labels.T, None, False, workers)

    probability = from_labels
    useful_opinion = None
    for passes in _PASSES_AFTER_EACH_TRAINING:
        logits = machine(probability.T)
        opinion = MachineOpinion(logits, from_labels)
        if opinion.explained == 0:
            break
        probability, workers = model.settle(probability, opinion, passes)
        useful_opinion = opinion
    if useful_opinion is None:
        return Answers(from_labels.T, logits, False, workers)

    final_opinion = discounted(useful_opinion, model.evidence(workers), probability, labels.per_task)
    # Each task starts between its two answers, so that the workers are judged mainly by the one that is trusted.
    probability = final_opinion.trust * probability + (1 - final_opinion.trust) * from_labels
    probability, workers = model.settle(probability, final_opinion, passes=1)
    return Answers(probability.T, logits, True, workers, without_machine=likeliest(from_labels.T))


class _Model:
    """What stays the same from one pass of EM to the next."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.columns = UsedColumns(labels)
        label_counts = totals(labels.value, None, labels.classes) + 1  # so that an unused class stays possible
        self.label_shares = label_counts / label_counts.sum()
        self.start = know_or_guess(labels, self.label_shares)

        counts = np.ascontiguousarray(labels.counts.T)
        is_leading = counts == counts.max(axis=0)
        self.majority_vote = is_leading / is_leading.sum(axis=0)  # [K, T]; classes that tie share the task

    def first_guess(self) -> Floats:
        """The chances [K, T] if all the workers were alike."""
        evidence = np.log(self.start) @ self.labels.counts.T
        return chances_from(evidence + np.log(self.label_shares)[:, None])

    def evidence(self, workers: Confusions) -> Floats:
        """The log likelihood [K, T] of each task's labels under each truth."""
        return self.columns.sum_over_labels(np.log(workers.likelihoods()))

    def settle(
        self, probability: Floats, opinion: MachineOpinion | DiscountedOpinion | None = None, passes: int = _MOST_PASSES
    ) -> tuple[Floats, Confusions]:
        """Run EM from these chances [K, T], and return the new chances with the workers' matrices."""
        explained = 0.0 if opinion is None else opinion.explained
        # Only a second opinion can show whether a worker was right. A task with one label has none but the machine's,
        # so it counts only as far as the machine predicts the answers.
        weight = np.maximum(self.labels.per_task > 1, explained)
        is_checked = weight > 0
        voted_shares = (self.majority_vote @ is_checked + self.label_shares) / (is_checked.sum() + 1)
        vote_weight = self._weight_of_vote(is_checked, explained)

        for number in range(passes):
            if number % _PASSES_PER_FULL_ESTIMATE == 0:
                workers = estimate_confusions(self.columns, probability, weight, self.start)
            else:
                workers = recounted(workers, probability, weight)
            class_shares = (probability @ weight + vote_weight * voted_shares) / (weight.sum() + vote_weight)

            evidence = self.evidence(workers)
            if opinion is None:
                evidence += np.log(class_shares)[:, None]
            else:
                evidence += opinion.log_priors_for(probability, class_shares)

            previous = probability
            probability = chances_from(evidence)
            if np.abs(probability - previous).sum() < _SETTLED * self.labels.tasks:
                break
        return probability, workers

    def _weight_of_vote(self, is_checked: Bools, explained: float) -> float:
        """How many tasks majority vote counts for, when the classes' shares are estimated.

        Two labels a task cannot tell a rare class from one that workers often miss, and three barely can. So the
        fewer peers a label has, the more the estimate leans on the vote. A good machine is worth many peers.
        """
        peers = np.maximum(self.labels.per_task - 1, 1) + _PEERS_IN_PERFECT_MACHINE * explained
        thin_tasks = np.sum(is_checked / peers**2)
        return float(_VOTE_WEIGHT_PER_CLASS * self.labels.classes + _VOTE_WEIGHT_PER_THIN_TASK * thin_tasks)
