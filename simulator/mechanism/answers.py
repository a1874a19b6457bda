"""A probability for each task from everyone's labels: Dawid and Skene's model, with a machine as prior."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, logit, sigmoid, totals
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner
from simulator.mechanism.logistic import newton
from simulator.mechanism.train import train
from simulator.world.labels import Labels

_TASK_FOLDS = 10
_TRAININGS = 2
_PASSES = 25  # on thin labels, more only drift along a flat likelihood
_STRENGTHS = 2.0 ** np.arange(1, 11)  # how many labels the crowd's rates may count for, in a worker's own


@dataclass(frozen=True)
class Answers:
    probability: Floats  # per task
    p_plus: Floats  # per worker
    p_minus: Floats
    from_labels: Floats  # the probability without any machine
    machine: Floats | None  # each task's log-odds from a machine that never saw its labels


def infer(labels: Labels, features: Floats | None, learner: Learner, l2: float, rng: np.random.Generator) -> Answers:
    votes = (labels.positive_per_task + 0.01) / (labels.per_task + 0.02)
    from_labels, p_plus, p_minus = _expectation_maximisation(labels, votes, np.zeros(labels.tasks))
    probability, machine = from_labels, None
    if features is not None:
        tasks, design = np.arange(labels.tasks), learner.design(features, rng)
        for _ in range(_TRAININGS):
            # Each task is held out of the machine that judges it, or its labels would count twice.
            folds = Folds.by_worker(Labels(tasks, tasks, probability, labels.tasks, labels.tasks), _TASK_FOLDS)
            ones = np.ones(folds.count)
            machine = train(design, folds, (0 * ones, ones), ones > 0, learner, l2).on_own_labels(folds)
            probability, p_plus, p_minus = _expectation_maximisation(labels, probability, machine)
    return Answers(probability, p_plus, p_minus, from_labels, machine)


def _expectation_maximisation(labels: Labels, probability: Floats, machine: Floats) -> tuple[Floats, Floats, Floats]:
    cell = 2 * labels.worker + labels.value.astype(int)
    said = totals(cell, None, 2 * labels.workers).reshape(-1, 2)
    even_rate = _even_error_rate(labels)
    calibration = _Calibration(machine, float(np.mean(labels.value)))
    for _ in range(_PASSES):
        if_positive = totals(cell, probability[labels.task], 2 * labels.workers).reshape(-1, 2)
        counts = np.maximum([if_positive, (said - if_positive)[:, ::-1]], 0)  # [truth, worker, wrong or right]
        p_plus, p_minus = map(_shrunk, counts, _crowd_rates(counts, even_rate))
        evidence = np.log(np.stack([p_plus / (1 - p_minus), (1 - p_plus) / p_minus], axis=1)).ravel()
        log_odds = calibration.priors(probability) + totals(labels.task, evidence[cell], labels.tasks)
        previous, probability = probability, sigmoid(log_odds)
        if np.abs(probability - previous).mean() < 1e-4:
            break
    return probability, p_plus, p_minus


def _even_error_rate(labels: Labels) -> float:
    """The one flip rate that explains how often pairs disagree; 0.2 where there are none."""
    n, k = labels.per_task, labels.positive_per_task
    shared = n > 1
    disagreement = ((2 * k * (n - k))[shared] / (n - 1)[shared]).sum() + 10 * 0.32
    return float(0.5 - 0.5 * np.sqrt(max(1 - 2 * disagreement / (n[shared].sum() + 10), 0.04)))


def _crowd_rates(counts: Floats, even_rate: float) -> Floats:
    """p₊ and p₋, drawn toward one rate: thin labels cannot tell uneven errors from a lopsided prior."""
    wrong, seen = counts[..., 0].sum(axis=1), counts.sum(axis=(1, 2))
    weight = 20 + seen / 2
    return np.asarray((wrong + weight * even_rate) / (seen + weight))


def _shrunk(counts: Floats, crowd: float) -> Floats:
    """Each worker's error rate from [wrong, right] counts, drawn toward the crowd's.

    The pull is as strong as makes the counts likeliest, so a uniform crowd comes close to majority vote.
    """
    from scipy.special import betaln

    wrong, right = counts.T
    a, b = _STRENGTHS[:, None] * crowd, _STRENGTHS[:, None] * (1 - crowd)
    strength = _STRENGTHS[np.argmax((betaln(wrong + a, right + b) - betaln(a, b)).sum(axis=1))]
    return np.asarray(np.clip((wrong + strength * crowd) / (wrong + right + strength), 0.005, 0.995))


class _Calibration:
    """Log-odds before any label. The machine is trusted only as far as it predicts the present answers."""

    def __init__(self, machine: Floats, positive_share: float) -> None:
        self.rows = np.stack([machine - machine.mean(), np.ones(len(machine))])
        self.weights = np.array([1.0, machine.mean()])
        self.positive_share = min(max(positive_share, 0.01), 0.99)

    def priors(self, probability: Floats) -> Floats:
        tasks = len(probability)
        weight = 20 + tasks / 20  # of the labels' own positive share, which keeps the prior from drifting
        mean = (probability.sum() + weight * self.positive_share) / (tasks + weight)
        if self.rows[0].any():
            share, pull = np.full(tasks, 1 / tasks), np.array([self.rows[0] @ probability / tasks, mean])
            self.weights, _ = newton(self.rows, share, pull, np.array([1 / tasks, 0]), self.weights, 0.01)
            if self.weights[0] > 0:
                return np.asarray(self.weights @ self.rows)
        return np.full(tasks, logit(mean))
