from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from simulator.mechanism.estimate import estimate
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS, from_estimator
from simulator.mechanism.train import train
from simulator.world.labels import Labels
from simulator.world.tasks import standardise
from tests.support import random_crowd


def plain_softmax(rows, targets, l2):
    """The logits that minimise the mean loss plus l2·|W|², with a weight vector for every class."""
    penalty = np.append(np.full(rows.shape[1] - 1, l2), 0)[:, None]

    def objective(flat):
        weights = flat.reshape(rows.shape[1], -1)
        loss = np.mean(logsumexp(rows @ weights, axis=1) - np.vecdot(targets, rows @ weights))
        gradient = rows.T @ (softmax(rows @ weights, axis=1) - targets) / len(rows) + 2 * penalty * weights
        return loss + np.sum(penalty * weights**2), gradient.ravel()

    start = np.zeros(rows.shape[1] * targets.shape[1])
    return minimize(objective, start, jac=True, method="BFGS", options={"gtol": 1e-9}).x.reshape(rows.shape[1], -1)


def trained(labels, features, learner, most=100, l2=0.01, corrected=True):
    folds = Folds.by_worker(labels, most)
    prior = np.array([0.36, 0.64]) if labels.classes == 2 else labels.one_hot.mean(axis=0)
    targets = estimate(labels, folds, prior).targets if corrected else None
    design = learner.design(features, lambda: np.random.default_rng(0))
    return folds, targets, train(design, folds, labels.one_hot, learner, l2, targets)


def log_odds(machines, fold):
    return machines.logits(fold) @ [-1, 1]


@given(
    st.integers(0, 999),
    st.sampled_from([3, 7, 30]),
    st.sampled_from([2, 5, 100]),
    st.sampled_from([1e-3, 0.01, 1]),
    st.sampled_from([0.05, 0.3]),
    st.sampled_from([2, 2, 4]),
)
def test_folds_solved_together_equal_a_plain_refit_of_each(seed, workers, most, l2, error, classes):
    labels, features, _ = random_crowd(seed, workers=workers, error=error, classes=classes)
    folds, targets, machines = trained(labels, features, LEARNERS["logistic"], most, l2)
    rows = np.column_stack([standardise(features).T, np.ones(labels.tasks)])
    for fold in range(min(folds.count, 3)):
        others = folds.fold != fold
        expected = rows @ plain_softmax(rows[labels.task[others]], targets[fold][labels.value[others]], l2)
        assert machines.logits(fold) == pytest.approx(expected - expected[:, :1], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(("classes", "l2"), [(2, 1e-4), (3, 1e-4)])
def test_folds_that_lie_far_apart_each_reach_their_own_minimum(classes, l2):
    # Overcorrected targets leave [0, 1], so only the penalty holds the weights, and each fold's grow differently.
    rng, tasks = np.random.default_rng(1), np.arange(300)
    design = np.vstack([rng.standard_normal((3, 300)), np.ones(300)])
    said, folds = np.eye(classes)[design[:classes].argmax(axis=0)], Folds(tasks, tasks % 6, 300, 6)
    sharpness = np.linspace(1.02, 1.1, 6)[:, None, None]
    targets = sharpness * (np.eye(classes) - 1 / classes) + 1 / classes
    machines = train(design, folds, said, LEARNERS["logistic"], l2, targets)
    for fold in range(6):
        others, logits = folds.fold != fold, machines.logits(fold)
        weights = np.linalg.lstsq(design.T, logits - logits.mean(axis=1, keepdims=True))[0]
        errors = softmax(logits[others], axis=1) - said[others] @ targets[fold]
        assert design[:, others] @ errors / 250 + 2 * l2 * weights * [[1], [1], [1], [0]] == pytest.approx(0, abs=1e-6)


def test_a_faint_penalty_on_overcorrected_targets_still_reaches_the_minimum():
    labels, features, _ = random_crowd(1, tasks=300, workers=3, features=15, classes=5, error=0.4)
    folds, targets, machines = trained(labels, features, LEARNERS["logistic"], l2=1e-7)
    design, others, logits = machines.design, folds.fold != 0, machines.logits(0)
    weights = np.linalg.lstsq(design.T, logits - logits.mean(axis=1, keepdims=True))[0]
    errors = softmax(logits[folds.task[others]], axis=1) - targets[0][labels.value[others]]
    gradient = design[:, folds.task[others]] @ errors / others.sum()
    gradient[:-1] += 2e-7 * weights[:-1]
    assert gradient == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("learner", [*LEARNERS.values(), from_estimator(Ridge()), from_estimator(LogisticRegression())])
@pytest.mark.parametrize("needed", [[1, 1, 1, 1], [0, 1, 0, 1]])
def test_each_example_is_answered_by_its_own_folds_machine_whichever_others_were_trained(learner, needed):
    labels, features, _ = random_crowd(0, tasks=300, workers=12, classes=3)
    folds = Folds(labels.task, np.minimum(labels.worker, 3), labels.tasks, 4)
    design, needed = learner.design(features, lambda: np.random.default_rng(0)), np.array(needed, dtype=bool)
    found = train(design, folds, labels.one_hot, learner, 0.01, needed=needed).held_out_logits(folds)
    for fold in range(4):
        own, alone = folds.fold == fold, train(design, folds, labels.one_hot, learner, 0.01, needed=np.eye(4)[fold] > 0)
        shares = np.log(labels.one_hot[~own].mean(axis=0))
        expected = alone.logits(fold, labels.task[own]) if needed[fold] else np.tile(shares, (own.sum(), 1))
        assert found[own] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("classes", "features"), [(10, 4), (10, 30), (30, 90)])
def test_many_classes_equal_scikit_learn_by_every_solver(classes, features):
    labels, x, _ = random_crowd(0, tasks=600, workers=3, features=features, classes=classes)
    machines, others, rows = (
        trained(labels, x, LEARNERS["logistic"], corrected=False)[2],
        labels.worker != 1,
        standardise(x).T,
    )
    model = LogisticRegression(tol=1e-10, max_iter=1000)
    model.fit(rows[labels.task[others]], labels.value[others], sample_weight=np.full(others.sum(), 50 / others.sum()))
    assert softmax(machines.logits(1), axis=1) == pytest.approx(model.predict_proba(rows), abs=1e-4)


def test_a_large_round_equals_scikit_learn():
    labels, features, _ = random_crowd(0, tasks=10_000, workers=100, copies=2, overlap=0.2, features=10)
    _, _, machines = trained(labels, features, LEARNERS["logistic"], corrected=False)
    rows = standardise(features).T
    for worker in (0, 57, 99):
        others = labels.worker != worker
        model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
        weights = np.full(others.sum(), 100 / others.sum())  # makes its default penalty an l2 of 0.01
        model.fit(rows[labels.task[others]], labels.value[others], sample_weight=weights)
        assert log_odds(machines, worker) == pytest.approx(model.decision_function(rows), abs=2e-6)


@pytest.mark.parametrize("features", [3, 200])
def test_ridge_equals_scikit_learn_even_with_more_features_than_tasks(features):
    labels, x, _ = random_crowd(3, features=features)
    folds, targets, machines = trained(labels, x, LEARNERS["ridge"])
    others, rows = folds.fold != 2, standardise(x).T
    model = Ridge(alpha=0.01 * others.sum())
    expected = model.fit(rows[labels.task[others]], targets[2][labels.value[others], 1]).predict(rows).clip(0.01, 0.99)
    assert expit(log_odds(machines, 2)) == pytest.approx(expected, abs=1e-7)
    assert expit(log_odds(trained(labels, x, from_estimator(model))[2], 2)) == pytest.approx(expected)


def test_kernel_features_reproduce_the_gaussian_kernel_when_every_task_is_a_landmark():
    features = np.random.default_rng(0).standard_normal((4, 60))
    rows = LEARNERS["kernel"].design(features, lambda: np.random.default_rng(0))[:-1]
    assert rows.T @ rows == pytest.approx(rbf_kernel(standardise(features).T, gamma=1 / 4), abs=1e-7)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_learns_and_answers_the_one_value_of_constant_labels(name):
    labels, features, truth = random_crowd(0, tasks=1000)
    assert np.mean((log_odds(trained(labels, features, LEARNERS[name])[2], 0) > 0) == truth) > 0.8
    constant = Labels(labels.task, labels.worker, np.ones(len(labels.task), int), labels.tasks, labels.workers)
    assert expit(log_odds(trained(constant, features, LEARNERS[name])[2], 0)) == pytest.approx(0.99)


def test_a_class_that_nobody_reports_is_never_answered_and_costs_the_rest_nothing():
    labels, features, _ = random_crowd(0, tasks=600, classes=3)
    three, four = (
        trained(replace(labels, classes=k), features, LEARNERS["logistic"], corrected=False)[2] for k in (3, 4)
    )
    assert np.mean(four.logits(0).argmax(axis=1) == three.logits(0).argmax(axis=1)) > 0.98
