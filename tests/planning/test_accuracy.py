import pytest
from scipy.stats import binom, binomtest

from simulator import load
from simulator.planning.accuracy import Accuracy, answer_accuracy, caveat, ceiling

PLAIN = {"tasks.prior": 0.5, "tasks.predictability": 0, "workers.error": 0.25, "workers.count": 6}


@pytest.mark.parametrize("misleading", [0, 0.2])
@pytest.mark.parametrize("copies", [1, 3, 9])
def test_like_workers_reach_the_accuracy_of_a_majority_of_those_not_misled(copies, misleading):
    majority = binom.sf(copies // 2, copies, 0.75)
    expected = (1 - misleading) * majority + misleading * (1 - majority)
    found = answer_accuracy(load("baseline", PLAIN | {"tasks.misleading": misleading}), 1.0, copies)
    assert found.value == pytest.approx(expected, abs=0.008)
    assert found.value - 0.012 < found.low == found.simulated_low < found.value < found.high < found.value + 0.012


def test_ambiguous_tasks_split_the_workers():
    scenario = load("baseline", PLAIN | {"tasks.misleading": 0.2, "tasks.ambiguous": 0.5})
    split = 0.5 * 2 * 0.2 * 0.8  # the tasks with one true look and one false, on which a vote is a coin
    majority = binom.sf(2, 5, 0.75)
    expected = (0.8 - split / 2) * majority + (0.2 - split / 2) * (1 - majority) + split / 2
    assert answer_accuracy(scenario, 1.0, 5).value == pytest.approx(expected, abs=0.008)


def test_waves_are_as_accurate_and_as_long_as_a_random_walk():
    """With a lead of 2, labels come in pairs until a pair agrees. A fifth label settles the rest."""
    found = answer_accuracy(load("baseline", PLAIN), 1.0, 5, lead=2)
    split = 2 * 0.75 * 0.25
    assert found.labels_per_task == pytest.approx(2 + 2 * split + split**2, abs=0.03)
    assert found.value == pytest.approx(0.75**2 * (1 + split) + split**2 * 0.75, abs=0.008)


def test_overlap_features_and_fixed_groups_all_count():
    scenario = load("baseline", PLAIN)
    assert answer_accuracy(scenario, 0.5, 3).value == pytest.approx((0.75 + 0.844) / 2, abs=0.01)
    assert answer_accuracy(scenario.changed({"tasks.predictability": 1}), 0.0).value > 0.93
    groups = [{"name": "bots", "count": 3, "plays": "shirk"}, {"name": "people", "count": 3, "error": 0.1}]
    assert answer_accuracy(scenario.changed({"workers": groups}), 0.0).value == pytest.approx(0.7, abs=0.01)


def test_the_luck_of_uneven_loads_is_kept_out_of_the_figure():
    groups = [{"name": "poor", "count": 5, "error": 0.5}, {"name": "good", "count": 15, "error": 0.1}]
    world = {"tasks.predictability": 0, "assignment.load_spread": 1.5, "workers": groups}
    found = answer_accuracy(load("baseline", world), 0.0)
    assert 0.78 < found.low < found.high < 0.82


def test_the_ceiling_is_the_share_of_tasks_that_do_not_mislead():
    scenario = load("baseline", {"tasks.prior": 0.75, "tasks.misleading": [[0.9, 0.1], [0.3, 0.7]]})
    assert ceiling(scenario).value == pytest.approx(0.25 * 0.9 + 0.75 * 0.7)
    assert ceiling(scenario, [Accuracy(value, 0, 1, 0) for value in (0.7, 0.8)]).value == 0.8


def test_a_fit_is_as_sure_as_its_gold():
    scenario = load("baseline", {"tasks.misleading": 0.15})
    found, wilson = ceiling(scenario.changed({"tasks.fitted_on_gold": 100})), binomtest(85, 100)
    assert (found.low, found.high) == pytest.approx(tuple(wilson.proportion_ci(method="wilson")))
    assert caveat(scenario) is None
    assert "upper bound" in caveat(scenario.changed({"tasks.fitted_on_gold": 0}))
    assert "rests on 100 gold tasks" in caveat(scenario.changed({"tasks.fitted_on_gold": 100}))
