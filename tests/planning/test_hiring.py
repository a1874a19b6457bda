"""Whom a plan hires, by what test, and the small batch that stands in for theirs."""

import numpy as np
import pytest
from scipy.stats import binom

import simulator
from simulator.planning.design.costs import costs_of, effort_cost
from simulator.planning.design.coverage import Coverage, Coverages
from simulator.planning.design.miniatures import miniature
from simulator.planning.design.qualification import class_accuracies, pass_chances
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms
from simulator.planning.design.workforces import workforces_of
from simulator.runner import Runner

GOOD = {"name": "good", "count": 30, "error": 0.1, "cost": 0.02}
WEAK = {"name": "weak", "count": 20, "error": 0.4, "cost": 0.02}


def pool(workers, changes=None):
    tasks = {"count": 4000, "prior": 0.5, "predictability": 0, "features": 1}
    return simulator.load({"tasks": tasks, "workers": workers, "mechanism": {"prior": 0.5}}, changes)


def setup_of(workforce, preset="shared_gold", gold=20, max_labels=1000):
    coverages = Coverages(workforce, 0.8, max_labels, Runner(1))
    return Setup(coverages, preset, Coverage(1.0, 3), gold, shares_gold=preset == "shared_gold")


def test_the_chance_of_passing_is_a_binomial_tail():
    assert pass_chances(np.array([0.8, 0.8]), 10) == pytest.approx(binom.sf(np.arange(-1, 10), 10, 0.8))


def test_always_giving_one_answer_gets_half_of_a_test_right_and_no_more():
    assert list(pass_chances(np.array([1.0, 0.0]), 10)[[5, 6]]) == [1, 0]


def test_a_test_suffers_from_misleading_tasks_as_the_job_does():
    accuracies = class_accuracies(pool([GOOD, WEAK], {"tasks.misleading": 0.2}).game)
    assert accuracies.mean(axis=1) == pytest.approx([0.8 * 0.9 + 0.2 * 0.1, 0.8 * 0.6 + 0.2 * 0.4], abs=0.012)


def test_those_hired_are_those_who_pass_and_the_test_is_paid_for():
    untested, *_, strictest = workforces_of(pool([GOOD, WEAK]))
    test = strictest.test
    passing = np.array([0.6, 0.4]) * binom.sf(test.pass_mark - 1, test.length, [0.9, 0.6])
    assert untested.test is None
    assert test.pass_rate == pytest.approx(passing.sum(), abs=0.015)
    assert strictest.shares == pytest.approx(passing / passing.sum(), abs=0.01)
    assert 0 < strictest.shares[1] <= 0.05

    setup = setup_of(strictest)
    assert [(group.count, group.plays) for group in setup.scenario.game.groups] == [(19, None), (1, "shirk")]
    labels = 3 * 3980 + 20 * 20
    test_pay = np.ceil(20 / test.pass_rate) * test.length * 0.02
    costs = costs_of(setup, Terms(gold_cost=0.5, fee=0.25), fixed_pay=0.01, bonus_per_label=0.03)
    assert costs.total == pytest.approx(1.25 * (0.04 * labels + test_pay) + 0.5 * (20 + test.length))
    assert costs.test == pytest.approx(1.25 * test_pay + 0.5 * test.length)
    assert effort_cost(setup) == pytest.approx(3 * 4000 * 0.02)


@pytest.mark.parametrize(("weak_workers", "guessing"), [(5, ["weak"]), (6, [])])
def test_only_a_group_of_over_a_twentieth_sets_the_price(weak_workers, guessing):
    untested, *_ = workforces_of(pool([GOOD | {"count": 100 - weak_workers}, WEAK | {"count": weak_workers}]))
    assert untested.names(untested.guessing) == guessing


@pytest.mark.parametrize(("max_labels", "workers"), [(1000, 20), (220, 60), (219, 60), (218, 61)])
def test_enough_workers_are_hired_that_none_exceeds_the_limit(max_labels, workers):
    (workforce,) = workforces_of(pool([GOOD]))
    assert setup_of(workforce, max_labels=max_labels).workers == workers


@pytest.mark.parametrize(
    ("preset", "gold"), [("shared_gold", 20), ("spot_check", 100), ("spot_check", 400), ("dg13", 0)]
)
def test_a_miniature_gives_the_scores_of_the_whole_batch(preset, gold):
    (workforce,) = workforces_of(pool([GOOD], {"equilibrium.replications": 60 if gold else 4}))
    setup = setup_of(workforce, preset, gold, max_labels=250)
    small = miniature(setup)
    assert small.game.label_count < 0.5 * setup.label_count

    # At a threshold that half of the careful workers miss, the bonus depends on the spread of their scores.
    careful_score = {"shared_gold": 1.8, "spot_check": 1.8, "dg13": 0.32}[preset]
    scenarios = [scenario.changed({"mechanism.threshold": careful_score}) for scenario in (small, setup.scenario)]
    in_small, in_whole = (check.measurement.headroom[0] for check in Runner(1).check_all("", scenarios, "effort"))
    assert in_small == pytest.approx(in_whole, rel=0.3)
    assert in_whole > 0.005


def test_two_workers_share_as_many_tasks_in_a_miniature_where_the_score_goes_by_pairs():
    (workforce,) = workforces_of(pool([GOOD], {"tasks.count": 20_000}))
    setup = setup_of(workforce, "ks16_pairs", gold=0)
    small = miniature(setup).game
    assert small.worker_count < 0.5 * setup.workers
    assert small.world.tasks / small.worker_count**2 == pytest.approx(20_000 / setup.workers**2, rel=0.01)


def test_a_test_is_never_longer_than_the_work():
    *_, strictest = workforces_of(pool([GOOD, WEAK]))
    length = strictest.test.length
    assert setup_of(strictest, "dg13", gold=0, max_labels=length).is_possible
    assert not setup_of(strictest, "dg13", gold=0, max_labels=length - 1).is_possible
