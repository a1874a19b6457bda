import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import InputError, load
from simulator.world.assignment import deal
from simulator.world.strategies import STRATEGIES, Traits
from simulator.world.tasks import GaussianTasks, standardise
from tests.support import one_batch


@given(st.integers(1, 200), st.integers(2, 40), st.floats(0, 1), st.data())
def test_shared_tasks_get_distinct_workers(tasks, workers, overlap, data):
    copies = data.draw(st.integers(1, workers))
    dealt = deal(tasks, workers, overlap, copies, np.random.default_rng(0))
    shared = round(overlap * tasks)
    assert sorted(np.bincount(dealt.task)) == [1] * (tasks - shared) + [copies] * shared
    assert len(set(zip(dealt.task, dealt.worker, strict=True))) == len(dealt.task)
    assert np.array_equal(np.repeat(np.arange(workers), np.diff(dealt.bounds)), dealt.worker)


def test_first_labels_come_in_even_loads():
    assert np.ptp(np.diff(deal(103, 10, 0, 2, np.random.default_rng(0)).bounds)) == 1


@pytest.mark.parametrize("prior", [0.1, 0.6])
@pytest.mark.parametrize("predictability", [0, 0.5, 1])
def test_gaussian_tasks_have_their_prior_and_predictability(prior, predictability):
    from scipy.stats import norm

    tasks = GaussianTasks(prior, 4, predictability).draw(100_000, np.random.default_rng(0))
    assert tasks.truth.mean() == pytest.approx(prior, abs=0.005)
    covariance = np.cov(tasks.features.sum(axis=0) / 2, tasks.truth)[0, 1]
    assert covariance == pytest.approx(predictability * norm.pdf(norm.ppf(prior)), abs=0.005)


@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_answers_at_its_stated_rates(name):
    strategy = STRATEGIES[name].build(Traits(0.2, 0.1, 0.3, 0.4, 0.7, 0.05))
    kind = np.repeat(np.arange(4), 20_000)
    answers = strategy.answer(kind, np.random.default_rng(0).random((2, len(kind))))
    assert answers.reshape(4, -1).mean(axis=1) == pytest.approx(strategy.chance_of_positive, abs=0.012)
    assert (strategy.cost == 0.3) == STRATEGIES[name].takes_effort


def test_a_constant_feature_standardises_to_exactly_zero():
    rows = standardise(np.array([[0.1] * 7, [1, 2, 3, 4, 5, 6, 9.0]]))
    assert not rows[0].any()
    assert (rows[1].mean(), rows[1].std()) == pytest.approx((0, 1))


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize(
    "tasks", [{"count": 50_000}, {"count": 50_000, "prior": 0.2, "predictability": 0.7}, {"source": "digits"}]
)
def test_a_shortcut_has_the_accuracy_asked_for(tasks, visible):
    drawn = one_batch(load({"tasks": tasks, "shortcut": {"accuracy": 0.75, "visible": visible}}), "shortcut").tasks
    assert np.mean(drawn.shortcut == drawn.truth) == pytest.approx(0.75, abs=0.02 if "source" in tasks else 0.007)


def test_a_shortcut_better_than_the_features_is_refused():
    with pytest.raises(InputError, match=r"shortcut\.accuracy.*visible: false"):
        load({"tasks": {"predictability": 0.3}, "shortcut": {"accuracy": 0.9}})
