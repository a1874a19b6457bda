import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from simulator import InputError, load
from simulator.world.assignment import Redundancy
from simulator.world.tasks import standardise
from tests.support import one_batch


def drawn(tasks):
    return load({"tasks": {"count": 100_000} | tasks}).game.world.draw(0)


@given(st.integers(1, 200), st.integers(2, 40), st.floats(0, 1), st.data())
def test_shared_tasks_get_distinct_workers(tasks, workers, overlap, data):
    copies = data.draw(st.integers(1, workers))
    dealt = Redundancy(overlap, copies, 0, data.draw(st.sampled_from([0, 0.5, 5]))).deal(
        tasks, workers, np.random.default_rng(0)
    )
    shared = round(overlap * tasks)
    assert sorted(np.bincount(dealt.task)) == [1] * (tasks - shared) + [copies] * shared
    assert len(set(zip(dealt.task, dealt.worker, strict=True))) == len(dealt.task)
    assert np.array_equal(np.repeat(np.arange(workers), np.diff(dealt.bounds)), dealt.worker)


def test_first_labels_come_in_even_loads():
    assert np.ptp(np.diff(Redundancy(0, 2).deal(103, 10, np.random.default_rng(0)).bounds)) == 1


@pytest.mark.parametrize("prior", [0.1, 0.6])
@pytest.mark.parametrize("predictability", [0, 0.5, 1])
def test_gaussian_tasks_have_their_prior_and_predictability(prior, predictability):
    from scipy.stats import norm

    tasks = drawn({"prior": prior, "features": 4, "predictability": predictability})
    assert tasks.truth.mean() == pytest.approx(prior, abs=0.005)
    covariance = np.cov(tasks.features.sum(axis=0) / 2, tasks.truth)[0, 1]
    assert covariance == pytest.approx(predictability * norm.pdf(norm.ppf(prior)), abs=0.005)


@pytest.mark.parametrize(
    ("prior", "features"),
    [([0.5, 0.3, 0.2], 5), ([0.1, 0.2, 0.3, 0.4], 1), ([0.55] + [0.05] * 9, 3), ([0.025] * 40, 5)],
)
def test_many_gaussian_classes_meet_their_prior_at_any_predictability(prior, features):
    for predictability in (1, 0.4):
        tasks = drawn({"classes": len(prior), "prior": prior, "features": features, "predictability": predictability})
        assert np.bincount(tasks.truth) / 100_000 == pytest.approx(prior, abs=0.006)


@pytest.mark.parametrize(("predictability", "least", "most"), [(1, 0.97, 1), (0, 0.2, 0.29)])
def test_predictability_runs_from_a_linear_truth_to_none(predictability, least, most):
    tasks = drawn({"count": 4000, "classes": 4, "predictability": predictability})
    assert (
        least
        < LogisticRegression(C=100).fit(tasks.features.T, tasks.truth).score(tasks.features.T, tasks.truth)
        <= most
    )


def test_loads_have_the_spread_asked_for_and_nobody_is_idle():
    loads = np.diff(Redundancy(0.5, 3, load_spread=1.2).deal(100_000, 400, np.random.default_rng(0)).bounds)
    assert np.log(loads).std() == pytest.approx(1.2, abs=0.12)
    assert np.diff(Redundancy(0, 2, load_spread=4).deal(60, 50, np.random.default_rng(0)).bounds).min() == 1


def test_everyone_gets_the_common_tasks_and_they_are_counted():
    plan = Redundancy(0.2, 3, common=7)
    dealt = plan.deal(100, 9, np.random.default_rng(0))
    assert np.bincount(dealt.task)[:7].tolist() == [9] * 7
    assert len(dealt.task) == plan.label_count(100, 9) == 93 + 20 * 2 + 63


CONFUSION = np.array([[0.7, 0.3, 0], [0.1, 0.8, 0.1], [0.05, 0.15, 0.8]])
GLANCE = np.full((3, 3), 0.25) + 0.25 * np.eye(3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("effort", CONFUSION),
        ("permuted", np.roll(CONFUSION, 1, axis=1)),
        ("shirk", GLANCE),
        ("shirk_permuted", np.roll(GLANCE, 1, axis=1)),
        ("uninformative_1", [[0, 1, 0]] * 3),
        ("uninformative", np.full((3, 3), 1 / 3)),
        ("shortcut", np.full((3, 3), 0.1) + 0.7 * np.eye(3)),
    ],
)
def test_strategies_answer_at_their_stated_rates(name, expected):
    world = {"tasks": {"classes": 3, "count": 30_000}, "shortcut": {"visible": False, "accuracy": 0.8}}
    world |= {"workers": {"confusion": CONFUSION, "shirk_error": 0.5}, "mechanism": {"preset": "spot_check"}}
    batch = one_batch(load(world), name)
    found = pd.crosstab(batch.dealt.truth, batch.labels.value, normalize="index").reindex(
        columns=range(3), fill_value=0
    )
    assert found.to_numpy() == pytest.approx(np.array(expected), abs=0.015)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_misleading_task_misleads_all_its_workers_alike(classes):
    world = {"tasks": {"classes": classes, "count": 10_000, "misleading": 0.2}, "workers": {"error": 0}}
    batch = one_batch(load(world, {"assignment.overlap": 1, "mechanism.preset": "dg13"}))
    assert batch.label_accuracy == pytest.approx(0.8, abs=0.012)
    assert (batch.labels.counts.max(axis=1) == 2).all()


def test_a_constant_feature_standardises_to_exactly_zero():
    rows = standardise(np.array([[0.1] * 7, [1, 2, 3, 4, 5, 6, 9.0]]))
    assert not rows[0].any()
    assert (rows[1].mean(), rows[1].std()) == pytest.approx((0, 1))


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize(
    "tasks",
    [
        {"count": 50_000},
        {"count": 50_000, "prior": 0.2, "predictability": 0.7},
        {"source": "digits"},
        {"count": 50_000, "classes": 3},
        {"count": 50_000, "classes": 6},
        {"source": "digits", "classes": 10},
    ],
)
def test_a_shortcut_has_the_accuracy_asked_for(tasks, visible):
    found = load({"tasks": tasks, "shortcut": {"accuracy": 0.75, "visible": visible}}).game.world.draw(0)
    assert np.mean(found.shortcut == found.truth) == pytest.approx(0.75, abs=0.02 if "source" in tasks else 0.007)


def test_a_shortcut_better_than_the_features_is_refused():
    with pytest.raises(InputError, match=r"shortcut\.accuracy.*visible: false"):
        load({"tasks": {"predictability": 0.3}, "shortcut": {"accuracy": 0.9}})
