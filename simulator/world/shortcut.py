"""A cheap answer that all its users share, made to a given accuracy."""

from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from simulator.arrays import Bools
from simulator.errors import InputError
from simulator.world.tasks import GaussianTasks, TableTasks, Tasks, TaskSource, standardise


def with_visible_shortcut(source: TaskSource, accuracy: float, rng: np.random.Generator) -> TaskSource:
    """Tilt a linear boundary away from the true one until it is right `accuracy` of the time."""
    if source.features < 2:
        raise InputError("a visible shortcut needs 2 or more features to tilt in. Set visible: false.")
    if isinstance(source, GaussianTasks):
        tilt = _tilt_for(accuracy, lambda angle: _gaussian_accuracy(source, angle))
        return replace(source, shortcut_tilt=tilt)
    answers = _table_boundary(source, rng)
    tilt = _tilt_for(accuracy, lambda angle: float(np.mean(answers(angle) == source.rows.truth)))
    return replace(source, rows=replace(source.rows, shortcut=answers(tilt)))


def with_hidden_shortcut(tasks: Tasks, accuracy: float, rng: np.random.Generator) -> Tasks:
    """Flip the truth at random, so that no feature explains the shortcut's errors."""
    return replace(tasks, shortcut=tasks.truth ^ (rng.random(len(tasks.truth)) >= accuracy))


def _tilt_for(accuracy: float, accuracy_at: Callable[[float], float]) -> float:
    low, high = 0.0, np.pi
    best, worst = accuracy_at(low), accuracy_at(high)
    if not worst - 1e-6 <= accuracy <= best + 1e-6:
        raise InputError(
            f"a boundary on these features is right between {worst:.3f} and {best:.3f} of the time, "
            f"not {accuracy:g}. Choose an accuracy in that range, or set visible: false."
        )
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if accuracy_at(middle) >= accuracy else (low, middle)
    return low


def _gaussian_accuracy(source: GaussianTasks, tilt: float) -> float:
    """How often two standard normals fall on one side of a threshold, by Sheppard's integral."""
    threshold = NormalDist().inv_cdf(source.prior)
    span = np.arccos(source.predictability * np.cos(tilt))
    angles = span * (np.arange(400) + 0.5) / 400
    return float(1 - span / np.pi * np.mean(np.exp(-(threshold**2) / (1 + np.cos(angles)))))


def _table_boundary(source: TableTasks, rng: np.random.Generator) -> Callable[[float], Bools]:
    features = standardise(source.rows.features)
    fit = np.linalg.lstsq(features.T, source.rows.truth - source.prior, rcond=None)[0] @ features
    other = rng.standard_normal(len(features)) @ features
    along = standardise(fit[None])[0]
    across = standardise((other - along * np.mean(other * along))[None])[0]

    def answers(tilt: float) -> Bools:
        position = np.cos(tilt) * along + np.sin(tilt) * across
        return np.asarray(position > np.quantile(position, 1 - source.prior))

    return answers
