"""The classifiers that the principal can train, each on soft targets and once per fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats, logit
from simulator.mechanism import logistic
from simulator.mechanism.lesson import Lesson
from simulator.world.tasks import standardise

LANDMARKS = 100
# From some columns of the design to their log-odds of being positive.
Predictor = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Learner:
    description: str
    design: Callable[[Floats, np.random.Generator], Floats]  # features to rows, the last all ones
    fit: Callable[[Lesson], list[Predictor]]
    default_l2: float = 0.01


def bounded_log_odds(chance: Floats) -> Floats:
    return logit(np.clip(chance, 0.01, 0.99))


def _with_intercept(rows: Floats) -> Floats:
    return np.concatenate([rows, np.ones((1, rows.shape[1]))])


def _linear_design(features: Floats, rng: np.random.Generator) -> Floats:
    rows = standardise(features)
    if len(rows) > rows.shape[1]:
        # Rotating into the span of the tasks changes no prediction, and bounds the Hessian's size.
        rows = np.asarray(np.linalg.qr(rows, mode="r"))
    return _with_intercept(rows)


def _kernel_design(features: Floats, rng: np.random.Generator) -> Floats:
    """Nyström features of a Gaussian kernel with γ = 1/d."""
    rows = standardise(features)
    dimensions, tasks = rows.shape
    landmarks = rng.choice(tasks, min(LANDMARKS, tasks), replace=False)
    lengths = np.einsum("ij,ij->j", rows, rows)
    distances = lengths[landmarks, None] - 2 * rows[:, landmarks].T @ rows + lengths
    kernel = np.exp(-np.maximum(distances, 0) / max(dimensions, 1))
    values, vectors = np.linalg.eigh(kernel[:, landmarks])
    usable = values > 1e-10
    return _with_intercept((vectors[:, usable] / np.sqrt(values[usable])).T @ kernel)


def _fit_logistic(lesson: Lesson) -> list[Predictor]:
    return [row.dot for row in logistic.solve(lesson)]


def _fit_ridge(lesson: Lesson) -> list[Predictor]:
    gram = (lesson.design * lesson.folds.labels.per_task) @ lesson.design.T
    penalty = np.diag(lesson.penalty)

    def fit(fold: int, pull: Floats) -> Predictor:
        own = lesson.design.take(lesson.folds.parts[fold][1], axis=1)
        weights = np.linalg.solve((gram - own @ own.T) / lesson.folds.size_of_others[fold] + penalty, pull)
        return lambda columns: bounded_log_odds(weights @ columns)

    return [fit(fold, pull) for fold, pull in zip(lesson.wanted, lesson.pull(), strict=True)]


LEARNERS = {
    "logistic": Learner("logistic regression", _linear_design, _fit_logistic),
    "ridge": Learner("least squares", _linear_design, _fit_ridge),
    "kernel": Learner("logistic regression with a Gaussian kernel", _kernel_design, _fit_logistic, 0.003),
}


def from_regressor(regressor: Any, seed: int) -> Learner:
    """A learner that refits a copy of a scikit-learn regressor for each fold."""
    from sklearn.base import clone

    regressor = clone(regressor)
    unseeded = [k for k, v in regressor.get_params().items() if k.endswith("random_state") and v is None]
    regressor.set_params(**dict.fromkeys(unseeded, seed % 2**32))

    def fit_one(lesson: Lesson, fold: int, offset: float, slope: float) -> Predictor:
        labels, others = lesson.folds.labels, lesson.folds.of_label != fold
        rows = lesson.design[:-1, labels.task[others]].T
        model = clone(regressor).fit(rows, offset + slope * labels.value[others])
        return lambda columns: bounded_log_odds(np.ravel(model.predict(columns[:-1].T)))

    return Learner(
        repr(regressor),
        lambda features, rng: _with_intercept(standardise(features)),
        lambda lesson: [
            fit_one(lesson, *fold) for fold in zip(lesson.wanted, lesson.offset, lesson.slope, strict=True)
        ],
    )
