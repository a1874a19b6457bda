import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from simulator.mechanism.estimate import estimate
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS, from_regressor
from simulator.mechanism.train import train
from simulator.world.labels import Labels
from simulator.world.tasks import standardise
from tests.support import NO_GOLD, random_crowd


def plain_logistic(rows, target, l2):
    penalty = np.append(np.full(rows.shape[1] - 1, l2), 0)
    return minimize(
        lambda w: np.mean(np.logaddexp(0, rows @ w) - target * (rows @ w)) + penalty @ w**2 / 2,
        np.zeros(rows.shape[1]),
        jac=lambda w: rows.T @ (expit(rows @ w) - target) / len(rows) + penalty * w,
        hess=lambda w: (rows.T * expit(rows @ w) * expit(-rows @ w)) @ rows / len(rows) + np.diag(penalty),
        method="trust-exact",
        options={"gtol": 1e-10},
    ).x


def trained(labels, features, learner, most=100, l2=0.01, target=None):
    folds = Folds.by_worker(labels, most)
    target = target or estimate(folds, 0.64, "assume", NO_GOLD).soft_target()
    design = learner.design(features, np.random.default_rng(0))
    return folds, target, train(design, folds, target, np.ones(folds.count, bool), learner, l2)


@given(
    st.integers(0, 999),
    st.sampled_from([3, 7, 30]),
    st.sampled_from([2, 5, 100]),
    st.sampled_from([1e-3, 0.01, 1]),
    st.sampled_from([0.05, 0.3]),
)
def test_folds_solved_together_equal_a_plain_refit_of_each(seed, workers, most, l2, error):
    labels, features, _ = random_crowd(seed, workers=workers, error=error)
    folds, (offset, slope), machines = trained(labels, features, LEARNERS["logistic"], most, l2)
    rows = np.column_stack([standardise(features).T, np.ones(labels.tasks)])
    for fold in range(min(folds.count, 5)):
        others = folds.of_label != fold
        expected = rows @ plain_logistic(
            rows[labels.task[others]], offset[fold] + slope[fold] * labels.value[others], l2
        )
        assert machines.log_odds(fold) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_a_large_round_equals_scikit_learn():
    labels, features, _ = random_crowd(0, tasks=10_000, workers=100, copies=2, overlap=0.2, features=10)
    _, _, machines = trained(labels, features, LEARNERS["logistic"], target=(np.zeros(100), np.ones(100)))
    rows = standardise(features).T
    for worker in (0, 57, 99):
        others = labels.worker != worker
        model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
        weights = np.full(others.sum(), 100 / others.sum())  # makes its default penalty an l2 of 0.01
        model.fit(rows[labels.task[others]], labels.value[others], sample_weight=weights)
        assert machines.log_odds(worker) == pytest.approx(model.decision_function(rows), abs=2e-6)


@pytest.mark.parametrize("features", [3, 200])
def test_ridge_equals_scikit_learn_even_with_more_features_than_tasks(features):
    labels, x, _ = random_crowd(3, features=features)
    folds, (offset, slope), machines = trained(labels, x, LEARNERS["ridge"])
    others, rows = folds.of_label != 2, standardise(x).T
    model = Ridge(alpha=0.01 * others.sum())
    expected = (
        model.fit(rows[labels.task[others]], offset[2] + slope[2] * labels.value[others]).predict(rows).clip(0.01, 0.99)
    )
    assert expit(machines.log_odds(2)) == pytest.approx(expected, abs=1e-7)
    assert expit(trained(labels, x, from_regressor(model, 0))[2].log_odds(2)) == pytest.approx(expected)


def test_kernel_features_reproduce_the_gaussian_kernel_when_every_task_is_a_landmark():
    features = np.random.default_rng(0).standard_normal((4, 60))
    rows = LEARNERS["kernel"].design(features, np.random.default_rng(0))[:-1]
    assert rows.T @ rows == pytest.approx(rbf_kernel(standardise(features).T, gamma=1 / 4), abs=1e-7)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_learns_and_answers_the_one_value_of_constant_labels(name):
    labels, features, truth = random_crowd(0, tasks=1000)
    assert np.mean((trained(labels, features, LEARNERS[name])[2].log_odds(0) > 0) == truth) > 0.8
    constant = Labels(labels.task, labels.worker, np.ones(len(labels.task), bool), labels.tasks, labels.workers)
    assert expit(trained(constant, features, LEARNERS[name])[2].log_odds(0)) == pytest.approx(0.99)
