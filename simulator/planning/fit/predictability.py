"""How well Gaussian tasks' features must tell the truth, for a machine to do as well as it does on the real tasks."""

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats
from simulator.bisection import bisect
from simulator.world.boundaries import gaussian_boundaries, winners
from simulator.world.labels import Gold

_SIMULATED_TASKS = 40_000  # which measure an accuracy to a standard error of a quarter of a point at most
_HALVINGS = 10  # which settle the three decimals that are written
# A judgement: the answers' own probabilities count for as much as this many gold tasks, so that a few cannot decide.
_WEIGHT_OF_PROBABILITIES = 20


def machine_accuracy(answers: Answers, chance_right: Floats, gold: Gold) -> float:
    """Estimate how often the machine alone is right, given each best answer's `chance_right` [T].

    Its agreement with the labels would flatter a machine that has learned to be misled as the workers are. So this is

        the best answers' accuracy + the share of tasks where the machine differs × its mean gain on such a task.

    The gain, which is usually negative, is a weighted mean of what gold shows and what the probabilities imply.
    """
    machine_answers = answers.machine_answers
    differs = machine_answers != answers.best

    # Where the best answer is wrong, the other classes share the truth in proportion to their probabilities.
    probability_of_others = np.maximum(1 - answers.probability.max(axis=1), 1e-12)
    probability_of_machine_answer = answers.probability[np.arange(len(differs)), machine_answers]
    machine_chance_right = (1 - chance_right) * probability_of_machine_answer / probability_of_others
    implied_gain_per_task = np.mean((machine_chance_right - chance_right) * differs)

    machine_right_on_gold = np.sum(machine_answers[gold.task] == gold.truth)
    best_right_on_gold = np.sum(answers.best[gold.task] == gold.truth)
    gain_on_gold = machine_right_on_gold - best_right_on_gold

    weighted_gain = differs.mean() * gain_on_gold + _WEIGHT_OF_PROBABILITIES * implied_gain_per_task
    total_weight = differs[gold.task].sum() + _WEIGHT_OF_PROBABILITIES
    return float(chance_right.mean() + weighted_gain / total_weight)


def predictability(accuracy: float, prior: Floats) -> float:
    """The predictability ρ at which the true boundaries, applied to the features alone, are right this often.

    A task's class is decided at the point ρ × features + √(1 − ρ²) × noise, where both are standard normal.
    """
    dimensions = len(prior) - 1
    boundaries = gaussian_boundaries(tuple(prior), dimensions)
    points = np.random.default_rng(0).standard_normal((2, dimensions, _SIMULATED_TASKS))
    from_features, from_noise = boundaries.directions @ points  # each class's score for each task
    offsets = boundaries.offsets[:, None]
    predicted = winners(from_features + offsets)

    def falls_short(rho: float) -> bool:
        truth = winners(rho * from_features + np.sqrt(1 - rho**2) * from_noise + offsets)
        return bool(np.mean(truth == predicted) < accuracy)

    bracket = bisect(falls_short, passing=0.0, failing=1.0, halvings=_HALVINGS)
    return round(bracket.passing, 3)
