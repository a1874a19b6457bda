"""The classifiers that the principal can train, each on soft targets and once per fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats, Ints, bounded, one_hot
from simulator.mechanism import leave_out
from simulator.mechanism.training_set import TrainingSet
from simulator.registry import Part, Registry
from simulator.world.randomness import Luck
from simulator.world.tasks import standardise

LANDMARKS = 100
Design = Callable[[Floats, Luck], Floats]  # from features to rows, the last all ones
# From stacks of the design's columns [P, D, n], and which of the wanted folds answers each [P], to logits [P, K, n].
Predictor = Callable[[Ints, Floats], Floats]
Model = Callable[[Floats], Floats]  # one fold's, from rows of features [n, D] to chances [n, K]


@dataclass(frozen=True)
class Learner(Part):
    design: Design
    fit: Callable[[TrainingSet], Predictor]
    default_l2: float = 0.01


def _logits(chances: Floats) -> Floats:
    return np.log(bounded(chances.mT).mT)


def with_intercept(rows: Floats) -> Floats:
    return np.concatenate([rows, np.ones((1, rows.shape[1]))])


def _linear_design(features: Floats, luck: Luck) -> Floats:
    rows = standardise(features)
    if len(rows) > rows.shape[1]:
        # Rotating into the span of the tasks changes no prediction, and bounds the Hessian's size.
        rows = np.asarray(np.linalg.qr(rows, mode="r"))
    return with_intercept(rows)


def _kernel_design(features: Floats, luck: Luck) -> Floats:
    """Nyström features of a Gaussian kernel with γ = 1/d."""
    rows = standardise(features)
    dimensions, tasks = rows.shape
    landmarks = luck().choice(tasks, min(LANDMARKS, tasks), replace=False)
    lengths = np.einsum("ij,ij->j", rows, rows)
    distances = lengths[landmarks, None] - 2 * rows[:, landmarks].T @ rows + lengths
    kernel = np.exp(-np.maximum(distances, 0) / max(dimensions, 1))
    values, vectors = np.linalg.eigh(kernel[:, landmarks])
    usable = values > 1e-10
    return with_intercept((vectors[:, usable] / np.sqrt(values[usable])).T @ kernel)


def _fit_logistic(data: TrainingSet) -> Predictor:
    weights = leave_out.solve(data)
    weights = np.concatenate([0 * weights[:, :1], weights], axis=1)
    return lambda row, columns: weights[row] @ columns


def _fit_ridge(data: TrainingSet) -> Predictor:
    folds, penalty = data.folds, np.diag(data.penalty)
    gram = (data.design * folds.per_task) @ data.design.T

    def fit(fold: int, pull: Floats) -> Floats:
        own = data.design.take(folds.task[folds.members[fold]], axis=1)
        return np.asarray(np.linalg.solve((gram - own @ own.T) / folds.size_of_others[fold] + penalty, pull.T).T)

    weights = np.array([fit(fold, pull) for fold, pull in zip(data.wanted, data.pull(), strict=True)])
    return lambda row, columns: _logits(weights[row] @ columns)


LEARNERS = Registry(
    "learner",
    {
        "logistic": Learner("logistic regression", _linear_design, _fit_logistic),
        "ridge": Learner("least squares", _linear_design, _fit_ridge),
        "kernel": Learner("logistic regression with a Gaussian kernel", _kernel_design, _fit_logistic, 0.003),
    },
)


def from_estimator(estimator: Any, seed: int = 0) -> Learner:
    """A learner that refits a copy of a scikit-learn estimator for each fold.

    A regressor fits the soft targets. A classifier takes only labels, so its chances are corrected afterwards.
    """
    from sklearn.base import clone, is_regressor

    estimator = clone(estimator)
    unseeded = [k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))

    def regress(rows: Floats, said: Floats, targets: Floats) -> Model:
        models = [clone(estimator).fit(rows, target) for target in (said @ targets).T[1:]]

        def predict(asked: Floats) -> Floats:
            chances = np.column_stack([model.predict(asked) for model in models])
            return np.column_stack([1 - chances.sum(axis=1), chances])

        return predict

    def classify(rows: Floats, said: Floats, targets: Floats) -> Model:
        labels = said.argmax(axis=1)
        if labels.min() == labels.max():
            return lambda asked: np.tile(targets[labels[0]], (len(asked), 1))
        model = clone(estimator).fit(rows, labels)
        if hasattr(model, "predict_proba"):
            return lambda asked: model.predict_proba(asked) @ targets[model.classes_]
        return lambda asked: one_hot(model.predict(asked), len(targets)) @ targets

    def fit(data: TrainingSet) -> Predictor:
        method, others = regress if is_regressor(estimator) else classify, [data.folds.fold != f for f in data.wanted]
        models = [
            method(data.design[:-1, data.folds.task[kept]].T, data.said[kept], targets)
            for kept, targets in zip(others, data.targets, strict=True)
        ]
        return lambda row, columns: _logits(
            np.array([models[r](stack[:-1].T).T for r, stack in zip(row, columns, strict=True)])
        )

    return Learner(
        repr(estimator), lambda features, luck: with_intercept(standardise(features)), fit, own_code=estimator
    )
