"""How often the best answers are right, as learned from gold. It never changes an answer.

Workers err together, so the model's own odds are too high. A logistic regression on gold rescales them (Platt's
method), with an offset for each class answered. Little gold leaves them nearly as they were.
"""

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Bools, Floats
from simulator.world.labels import Gold

_FOLDS = 10
_SUREST = 1e-12  # the least chance of an error that is told from none
_PULL, _CLASS_PULL = 1.0, 2.0  # precisions of the normal priors: on the slope and offset, and on each class's offset


def chance_right(answers: Answers, gold: Gold) -> Floats:
    """[T]. A gold task's chance comes from a fit without it, so that gold can also judge the result."""
    own, classes = answers.probability.max(axis=1), answers.probability.shape[1]
    if not len(gold.task):
        return np.asarray(own)
    log_odds = np.log(own / np.maximum(1 - own, _SUREST))
    rows = np.column_stack([log_odds[gold.task], np.ones(len(gold.task)), np.eye(classes)[answers.best[gold.task]]])
    right = answers.best[gold.task] == gold.truth
    slope, offset, *by_class = _regression(rows, right)
    calibrated = slope * log_odds + offset + np.array(by_class)[answers.best]
    fold = np.arange(len(right)) % _FOLDS
    for held in (fold == number for number in np.unique(fold)):
        calibrated[gold.task[held]] = rows[held] @ _regression(rows[~held], right[~held])
    return _sigmoid(calibrated)


def _regression(rows: Floats, right: Bools) -> Floats:
    """Newton's method. The weights are drawn toward a slope of 1 and no offsets."""
    weights, usual = np.zeros(rows.shape[1]), np.eye(rows.shape[1])[0]
    pull = np.array([_PULL] * 2 + [_CLASS_PULL] * (len(weights) - 2))
    for _ in range(50):
        chance = _sigmoid(rows @ weights)
        curvature = (rows.T * chance * (1 - chance)) @ rows + np.diag(pull)
        step = np.linalg.solve(curvature, rows.T @ (right - chance) + pull * (usual - weights))
        weights += step
        if np.abs(step).max() < 1e-8:
            break
    return weights


def _sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
