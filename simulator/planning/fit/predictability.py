"""How well Gaussian tasks' features must tell the truth, for a machine to do as well as on the real ones."""

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats
from simulator.world.boundaries import gaussian_boundaries, winners
from simulator.world.labels import Gold

_POINTS = 40_000
_HALVINGS = 10
_MODEL_WORTH = 20  # in gold tasks


def machine_accuracy(answers: Answers, chance_right: Floats, gold: Gold) -> float:
    """The best answers' accuracy, less what the machine loses where it differs: by their probabilities, and by gold.

    Agreement with the labels would flatter a machine that has learned to be misled as the workers are.
    """
    says, probability = answers.machine_answers, answers.probability
    differs = says != answers.best
    doubt = np.maximum(1 - probability.max(axis=1), 1e-12)
    expected = (1 - chance_right) * probability[np.arange(len(says)), says] / doubt - chance_right
    seen = np.sum(says[gold.task] == gold.truth) - np.sum(answers.best[gold.task] == gold.truth)
    change = differs.mean() * seen + _MODEL_WORTH * np.mean(expected * differs)
    return float(chance_right.mean() + change / (differs[gold.task].sum() + _MODEL_WORTH))


def predictability(accuracy: float, prior: Floats) -> float:
    """At which the true boundaries, applied to the features alone, are right this often."""
    boundaries = gaussian_boundaries(tuple(prior), len(prior) - 1)
    seen, unseen = boundaries.directions @ np.random.default_rng(0).standard_normal((2, len(prior) - 1, _POINTS))
    offsets = boundaries.offsets[:, None]
    answer, low, high = winners(seen + offsets), 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        truth = winners(middle * seen + np.sqrt(1 - middle**2) * unseen + offsets)
        low, high = (middle, high) if np.mean(truth == answer) < accuracy else (low, middle)
    return round(low, 3)
