"""The chance of each class for each task, from everyone's labels: Dawid and Skene's model, with a machine as prior.

Arrays here have a row per class, which is the faster way round; `Answers` has a row per task.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.answers.reliability import Cells, Confusions, confusions, know_or_guess, recounted
from simulator.arrays import Floats, Ints, likeliest, totals
from simulator.world.boundaries import offsets_for, winners
from simulator.world.labels import Labels

Machine = Callable[[Floats], Floats]  # from soft targets [T, K] to logits [T, K], each from a fit without that task

_TRAININGS = (6, 25)  # the passes after each; the first only has to give the second its targets
_PASSES = 25  # on thin labels, more only drift along a flat likelihood
_REFITTED = 3  # the crowd's matrix and the spread about it, at every so many passes
_SETTLED = 2e-4  # the mean change in a task's probabilities
_BEYOND_CHANCE = 2.33  # standard errors, for a one-sided test at 1%


@dataclass(frozen=True)
class Answers:
    probability: Floats  # [T, K]
    machine: Floats | None  # [T, K] logits, each from a machine that never saw the task's labels
    machine_helps: bool  # it predicts the answers beyond chance; if not, it was ignored
    workers: Confusions

    @cached_property
    def best(self) -> Ints:
        """[T] classes. A tie goes to the first, whatever rounding the labels' order left."""
        return likeliest(self.probability)

    @cached_property
    def machine_answers(self) -> Ints:
        """[T], with each class as common as in `probability`, so that a rare class still shows the machine's skill."""
        assert self.machine is not None
        return winners(self.machine.T + offsets_for(self.machine.T, self.probability.mean(axis=0))[:, None])

    @cached_property
    def confusion(self) -> Floats:
        """[W, K, K], whose rows are the truth. Made only when asked for, since it can be large."""
        return self.workers.matrices()


def infer(labels: Labels, machine: Machine | None = None) -> Answers:
    model = _Model(labels)
    from_labels, workers = model.settle(_softmax(np.log(model.start) @ labels.counts.T + np.log(model.shares)[:, None]))
    if machine is None:
        return Answers(from_labels.T, None, False, workers)
    probability = from_labels
    for passes in _TRAININGS:
        logits = machine(probability.T)
        opinion = _Opinion(logits, from_labels)
        if not opinion.worth:
            break
        probability, workers = model.settle(probability, opinion, passes)
    return Answers(probability.T, logits, probability is not from_labels, workers)


class _Opinion:
    """A machine's logits as priors, trusted only as far as they predict the answers."""

    def __init__(self, logits: Floats, from_labels: Floats) -> None:
        scores = np.ascontiguousarray((logits - logits.mean(axis=0)).T)
        self.scores, self.slope, self.offsets = scores - scores.mean(axis=0), 1.0, np.zeros((len(scores), 1))
        answers = from_labels - from_labels.mean(axis=1, keepdims=True)
        products = np.einsum("kt,kt->t", self.scores, answers)
        self.worth = 0.0  # the share of the answers' variance that it explains, if that is beyond chance
        if products.sum() > _BEYOND_CHANCE * np.sqrt(products @ products):
            self.worth = products.sum() ** 2 / np.vdot(self.scores, self.scores) / np.vdot(answers, answers)

    def log_priors(self, probability: Floats, mean: Floats) -> Floats:
        """Each call takes one step toward the offsets that give `mean`, and the slope that best fits `probability`."""
        priors = _softmax(self._logits())
        lift = (mean / priors.mean(axis=1))[:, None]
        self.offsets += np.log(lift)
        priors *= lift
        priors /= priors.sum(axis=0)
        centred = self.scores - np.einsum("kt,kt->t", priors, self.scores)
        step = np.vdot(probability, centred) / (np.vdot(priors, centred**2) + 1)
        self.slope = float(np.clip(self.slope + step, self.slope / 2, self.slope * 2))
        return self._logits()

    def _logits(self) -> Floats:
        logits = self.slope * self.scores
        logits += self.offsets
        return np.asarray(logits)


class _Model:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.cells = labels, Cells(labels)
        self.shares = (totals(labels.value, None, labels.classes) + 1) / (len(labels.value) + labels.classes)
        self.start = know_or_guess(labels, self.shares)
        counts = np.ascontiguousarray(labels.counts.T)
        leading = counts == counts.max(axis=0)
        self.votes = leading / leading.sum(axis=0)

    def settle(
        self, probability: Floats, opinion: _Opinion | None = None, passes: int = _PASSES
    ) -> tuple[Floats, Confusions]:
        """Expectation-maximisation. A lone label would vouch for itself, so it teaches only what a machine is worth."""
        labels, worth = self.labels, opinion.worth if opinion else 0.0
        weight = np.maximum(labels.per_task > 1, worth)
        teaches = weight > 0
        # Two opinions cannot tell uneven errors from a lopsided prior, and three barely can: lean on majority vote.
        # A machine sorts the tasks, which does tell them apart.
        others = np.maximum(labels.per_task - 1, 1) + 100 * worth
        doubt = 10 * labels.classes + 2 * np.sum(teaches / others**2)
        voted = (self.votes @ teaches + self.shares) / (teaches.sum() + 1)
        for step in range(passes):
            if step % _REFITTED == 0:
                workers = confusions(self.cells, probability, weight, self.start)
            else:
                workers = recounted(workers, probability, weight)
            prior = (probability @ weight + doubt * voted) / (weight.sum() + doubt)
            evidence = self.cells.to_tasks(np.log(workers.of_cells()))
            evidence += opinion.log_priors(probability, prior) if opinion else np.log(prior)[:, None]
            previous, probability = probability, _softmax(evidence)
            if np.abs(probability - previous).sum() < _SETTLED * labels.tasks:
                break
        return probability, workers


def _softmax(logits: Floats) -> Floats:
    """In place."""
    logits -= logits.max(axis=0)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=0)
    return logits
