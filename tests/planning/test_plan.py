"""The price of a plan for unlike groups. The worst-off free group sets it, and never the average group."""

import numpy as np
import pytest
from scipy.stats import t as student

import simulator
from simulator.planning.design.coverage import Coverage, Coverages
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms
from simulator.planning.design.workforces import Workforce
from simulator.runner import Runner
from tests.designing import _few_options  # noqa: F401

# With every task gold, the balanced score of effort is exactly 1 − error, and the lowest possible score is 0.
# The worst-off free group is neither first nor last, and neither the least accurate nor the largest.
TASKS = 200
FREE = [
    {"name": "regulars", "count": 4, "error": 0.1, "cost": 0.1},
    {"name": "experts", "count": 1, "error": 0.05, "cost": 0.8},
    {"name": "novices", "count": 2, "error": 0.25, "cost": 0.05},
]
BOTS = {"name": "bots", "count": 1, "error": 0.1, "cost": 5.0, "plays": "effort"}
WORLD = {
    "tasks": {"count": TASKS, "prior": 0.5, "features": 1, "predictability": 0},
    "workers": [BOTS, *FREE],
    "assignment": {"overlap": 0.0},
    "presets": {"exact": {"reference": "gold", "score": "balanced", "gold": TASKS}},
    "mechanism": {"preset": "exact"},
    "equilibrium": {"replications": 20},
}


def plan_at(bonus, gold=TASKS, wage=None, seconds=None, changes=None):
    workforce = Workforce(simulator.load(WORLD, changes), skill=np.array([0.9, 0.9, 0.95, 0.75]))
    coverages = Coverages(workforce, target=0.6, max_labels=1000, runner=Runner(1))
    setup = Setup(coverages, "exact", Coverage(0.0, 2), gold, shares_gold=False)
    (effort,) = Runner(1).check_all("", [setup.scenario], "effort")
    return Plan(setup, effort, Terms(0.0, 0.0, wage, seconds)).at_bonus(bonus)


@pytest.mark.parametrize(
    ("bonus", "surplus", "fixed_pay"),
    [(0.0, -0.8, 0.8), (0.4, -0.42, 0.42), (1.0, 0.15, 0.0), (8.0, 5.95, 0.0)],  # at 8, novices are worst off
)
def test_fixed_pay_covers_the_loss_of_the_worst_off_free_group(bonus, surplus, fixed_pay):
    plan = plan_at(bonus)
    assert plan.surplus() == pytest.approx(surplus, abs=1e-6)
    assert plan.fixed_pay == pytest.approx(fixed_pay, abs=0.0011)
    assert plan.scenario.game.contract.base == plan.fixed_pay


@pytest.mark.parametrize(("wage", "fixed_pay"), [(36, 0.8), (360, 1.0)])
def test_fixed_pay_is_the_larger_of_that_loss_and_the_wage(wage, fixed_pay):
    assert plan_at(0.0, wage=wage, seconds=10).fixed_pay == fixed_pay


def test_fixed_pay_allows_for_the_worst_off_groups_own_sampling_error():
    plan = plan_at(0.4, gold=16)
    scores = plan.effort.measurement.scores[:, 2, plan.effort.game.names.index("effort")]  # the experts'
    critical = student.isf(0.025 / plan.effort.deviations.sum(), len(scores) - 1)
    margin = critical * scores.std(ddof=1) / np.sqrt(len(scores))
    assert margin > 0.02
    assert plan.fixed_pay == pytest.approx(0.8 - 0.4 * (scores.mean() - margin), abs=0.0011)


def test_fixed_pay_makes_up_what_the_best_placed_group_could_earn_elsewhere():
    workers = [BOTS, FREE[0] | {"outside_option": 2.0}, *FREE[1:]]
    plan = plan_at(1.0, changes={"workers": workers})
    assert plan.fixed_pay == pytest.approx(2.0 - (0.9 - 0.1), abs=0.011)


def test_the_winner_reports_the_utility_of_its_worst_off_free_group(monkeypatch):
    monkeypatch.setattr("simulator.planning.design.setups._GOLD_AMOUNTS", (TASKS,))
    monkeypatch.setattr("simulator.planning.design.qualification._LENGTHS", ())
    terms = {"wage": 9, "seconds": 8, "gold_cost": 0}
    summary = simulator.design(simulator.load(WORLD), accuracy=0.6, mechanisms="exact", jobs=1, **terms).summary
    free = [group for group in summary["confirmation"]["groups"] if group["name"] != "bots"]
    utilities = [summary["winner"]["fixed_pay"] + group["bonus"] - group["cost"] for group in free]
    assert summary["winner"]["bonus"] >= 0.8 / 0.45  # the least that buys the experts' effort
    assert summary["confirmation"]["least_utility"] == pytest.approx(min(utilities))
    assert 0 < min(utilities) < np.mean(utilities) - 0.05
