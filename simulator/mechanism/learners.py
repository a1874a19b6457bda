"""The kinds of classifier that the principal can train (docs/explanation/mechanism.md, "Train").

A learner works in two steps. First it turns the tasks' features into a *design* [D, T], whose last row is all ones,
for the intercept. That needs no labels, so it is done once. Then it fits every wanted fold to its soft targets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Floats, Ints, bounded, one_hot
from simulator.mechanism.solver import leave_out
from simulator.mechanism.solver.training_set import TrainingSet
from simulator.registry import Part, Registry
from simulator.world.randomness import Luck
from simulator.world.tasks import standardise

# These are judgements. More landmarks fit a finer boundary, and cost more time. A larger penalty resists noisy labels,
# and blurs the boundary. Kernel features are smaller than standardised ones, so they take a smaller penalty.
_LANDMARKS = 100
_DEFAULT_L2 = 0.01
_DEFAULT_KERNEL_L2 = 0.003

_ZERO_EIGENVALUE = 1e-10  # Anything smaller is rounding error, as when two landmarks have the same features.

# A Design makes the design from the features.
Design = Callable[[Floats, Luck], Floats]
# A Predictor answers P tiles of n tasks at once. It takes the row, among the wanted folds, of the machine that is to
# answer each tile [P], and the tiles' columns of the design [P, D, n]. It returns logits [P, K, n].
Predictor = Callable[[Ints, Floats], Floats]
# A Model is one fold's fitted estimator. It takes rows of features [n, D], and returns chances [n, K].
Model = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Learner(Part):
    """A kind of classifier."""

    design: Design
    fit: Callable[[TrainingSet], Predictor]
    default_l2: float = _DEFAULT_L2


def with_intercept(rows: Floats) -> Floats:
    return np.concatenate([rows, np.ones((1, rows.shape[1]))])


def _standardised_design(features: Floats, luck: Luck) -> Floats:
    return with_intercept(standardise(features))


def _linear_design(features: Floats, luck: Luck) -> Floats:
    """The standardised features, in no more rows than there are tasks."""
    rows = standardise(features)
    dimensions, tasks = rows.shape
    if dimensions > tasks:
        # Rotating into the span of the tasks changes no prediction, and bounds the Hessian's size.
        rows = np.asarray(np.linalg.qr(rows, mode="r"))
    return with_intercept(rows)


def _kernel_design(features: Floats, luck: Luck) -> Floats:
    """Nyström features, whose inner products approximate the Gaussian kernel k(x, y) = exp(−‖x − y‖² / d).

    Some tasks are drawn as landmarks. If the kernel among them is VΛVᵀ, a task x gets the features
    Λ^−½ Vᵀ k(landmarks, x).
    """
    rows = standardise(features)
    dimensions, tasks = rows.shape
    landmarks = luck().choice(tasks, min(_LANDMARKS, tasks), replace=False)
    squared_lengths = np.einsum("ij,ij->j", rows, rows)
    squared_distances = squared_lengths[landmarks, None] - 2 * rows[:, landmarks].T @ rows + squared_lengths
    kernel = np.exp(-np.maximum(squared_distances, 0) / max(dimensions, 1))  # [landmarks, T]
    eigenvalues, eigenvectors = np.linalg.eigh(kernel[:, landmarks])
    usable = eigenvalues > _ZERO_EIGENVALUE
    whitening = eigenvectors[:, usable] / np.sqrt(eigenvalues[usable])
    return with_intercept(whitening.T @ kernel)


def _logits_from(chances: Floats) -> Floats:
    """Logits [P, K, n] from rough chances, which are bounded first because they may lie outside (0, 1)."""
    return np.log(bounded(chances.mT).mT)


def _fit_logistic(data: TrainingSet) -> Predictor:
    """Softmax regression, whose loss is given in solver/logistic.py."""
    free_weights = leave_out.solve(data)
    weights_of_class_0 = np.zeros_like(free_weights[:, :1])
    weights = np.concatenate([weights_of_class_0, free_weights], axis=1)  # [R, K, D]
    return lambda row, columns: weights[row] @ columns


def _fit_ridge(data: TrainingSet) -> Predictor:
    """Least squares on the targets τ. With means over a fold's others, (mean xxᵀ + diag(penalty)) Wᵀ = mean x·τᵀ."""
    folds = data.folds
    penalty = np.diag(data.penalty)
    gram_of_all = (data.design * folds.per_task) @ data.design.T

    def weights_of(fold: int, cross_moment: Floats) -> Floats:
        left_out = data.design.take(folds.task[folds.members[fold]], axis=1)
        mean_gram = (gram_of_all - left_out @ left_out.T) / folds.size_of_others[fold]
        return np.asarray(np.linalg.solve(mean_gram + penalty, cross_moment.T).T)

    weights = np.array([weights_of(*pair) for pair in zip(data.wanted, data.cross_moments(), strict=True)])
    return lambda row, columns: _logits_from(weights[row] @ columns)


LEARNERS = Registry(
    "learner",
    {
        "logistic": Learner("logistic regression", _linear_design, _fit_logistic),
        "ridge": Learner("least squares", _linear_design, _fit_ridge),
        "kernel": Learner(
            "logistic regression with a Gaussian kernel", _kernel_design, _fit_logistic, _DEFAULT_KERNEL_L2
        ),
    },
)


def from_estimator(estimator: Any, seed: int = 0) -> Learner:
    """A learner that fits a fresh copy of a scikit-learn regressor or classifier for each fold."""
    from sklearn.base import is_regressor

    estimator = _seeded_copy(estimator, seed)

    def fit(data: TrainingSet) -> Predictor:
        fit_model = _fit_regressor if is_regressor(estimator) else _fit_classifier
        models = []
        for fold, targets in zip(data.wanted, data.targets, strict=True):
            others = data.folds.fold != fold
            features = data.design[:-1, data.folds.task[others]].T  # An estimator brings its own intercept.
            models.append(fit_model(estimator, features, data.label_rows[others], targets))
        return _predictor_from(models)

    return Learner(repr(estimator), _standardised_design, fit, own_code=estimator)


def _seeded_copy(estimator: Any, seed: int) -> Any:
    """Copy the estimator, and seed every part of it that the user left unseeded, so that results can be repeated."""
    from sklearn.base import clone

    seeded = clone(estimator)
    for name, value in seeded.get_params().items():
        if name.endswith("random_state") and value is None:
            seeded.set_params(**{name: seed % 2**32})  # scikit-learn takes seeds of at most 32 bits.
    return seeded


def _fit_regressor(estimator: Any, features: Floats, label_rows: Floats, targets: Floats) -> Model:
    """Fit a regressor to the soft target of each class but the first, which gets the chance that the rest leave."""
    from sklearn.base import clone

    soft_targets = label_rows @ targets
    regressors = [clone(estimator).fit(features, target) for target in soft_targets.T[1:]]

    def predict(rows: Floats) -> Floats:
        chances = np.column_stack([regressor.predict(rows) for regressor in regressors])
        return np.column_stack([1 - chances.sum(axis=1), chances])

    return predict


def _fit_classifier(estimator: Any, features: Floats, label_rows: Floats, targets: Floats) -> Model:
    """A classifier cannot take soft targets. So fit it to the noisy labels, and correct its chances afterwards."""
    from sklearn.base import clone

    labels = label_rows.argmax(axis=1)
    if labels.min() == labels.max():
        # Many classifiers refuse to fit a single class.
        return lambda rows: np.tile(targets[labels[0]], (len(rows), 1))
    classifier = clone(estimator).fit(features, labels)
    if hasattr(classifier, "predict_proba"):
        return lambda rows: classifier.predict_proba(rows) @ targets[classifier.classes_]
    return lambda rows: one_hot(classifier.predict(rows), len(targets)) @ targets


def _predictor_from(models: list[Model]) -> Predictor:
    def predict(model_of_tile: Ints, columns: Floats) -> Floats:
        chances = []
        for row, tile in zip(model_of_tile, columns, strict=True):
            features = tile[:-1].T
            chances.append(models[row](features).T)
        return _logits_from(np.array(chances))

    return predict
