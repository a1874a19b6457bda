"""How often the best answers are right, as learned from gold. This never changes an answer.

Workers err together, so the model's own odds are too high. A logistic regression on gold rescales them (Platt, 1999):

    log odds of being right = slope × the model's log odds + offset + an offset for the class answered.

The weights are drawn toward a slope of 1 and no offsets, so that a little gold leaves the odds nearly as they were.
"""

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.world.labels import Gold

_FOLDS = 10  # This is the customary number for cross-validation.
_LEAST_DOUBT = 1e-12  # a chance of error below this is lost in rounding
# The precisions of the normal priors on the weights. They are judgements, which let some tens of gold tasks decide.
_PRECISION = 1.0
_CLASS_PRECISION = 2.0
# Newton's method settles in under ten steps, so these limits cost nothing.
_MOST_STEPS = 50
_SETTLED = 1e-8


def chance_right(answer: Ints, probability: Floats, gold: Gold) -> Floats:
    """The chance [T] that each `answer` [T] is right, given a model's `probability` [T, K].

    A gold task's chance comes from a fit without it, so that gold can also judge the result.
    """
    confidence = probability[np.arange(len(answer)), answer]
    if len(gold.task) == 0:
        return np.asarray(confidence)

    classes = probability.shape[1]
    log_odds = np.log(np.maximum(confidence, _LEAST_DOUBT) / np.maximum(1 - confidence, _LEAST_DOUBT))
    answered = answer[gold.task]
    predictors = np.column_stack([log_odds[gold.task], np.ones(len(answered)), np.eye(classes)[answered]])
    right = answered == gold.truth

    slope, offset, *class_offsets = _regression(predictors, right)
    calibrated = slope * log_odds + offset + np.array(class_offsets)[answer]

    fold_of_gold = np.arange(len(right)) % _FOLDS
    for fold in np.unique(fold_of_gold):
        held_out = fold_of_gold == fold
        weights = _regression(predictors[~held_out], right[~held_out])
        calibrated[gold.task[held_out]] = predictors[held_out] @ weights
    return _sigmoid(calibrated)


def _regression(predictors: Floats, right: Bools) -> Floats:
    """The weights [2 + K] that best predict `right` [N] from the predictors [N, 2 + K], by Newton's method."""
    size = predictors.shape[1]
    no_correction = np.eye(size)[0]
    precision = np.full(size, _CLASS_PRECISION)
    precision[:2] = _PRECISION

    weights = np.zeros(size)
    for _ in range(_MOST_STEPS):
        chance = _sigmoid(predictors @ weights)
        gradient = predictors.T @ (right - chance) + precision * (no_correction - weights)
        curvature = (predictors.T * chance * (1 - chance)) @ predictors + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        weights += step
        if np.abs(step).max() < _SETTLED:
            break
    return weights


def _sigmoid(log_odds: Floats) -> Floats:
    """1 / (1 + exp(−x)), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
