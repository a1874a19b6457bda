from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simulator import load
from simulator.equilibrium.measurement import observe, summarise
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check, interval_warnings
from tests.support import checked, scores_of


def repriced(found, changes):
    world = {"equilibrium.tolerance": found.game.precision.tolerance}
    return Check(load("baseline", world | changes).game, found.profile, found.measurement)


def test_intervals_cover_known_gains_at_their_stated_rate():
    # With gold on every task, the gains are exactly −Δ or −2Δ, plus the cost saved.
    world = {"tasks.count": 200, "workers.count": 2, "mechanism.preset": "spot_check", "equilibrium.confidence": 0.9}
    scenario, trials, rounds = load("baseline", world), 300, 5
    known = {"shirk": -0.6, "permuted": -1.4, "uninformative_positive": -0.6, "uninformative_negative": -0.6}
    game, effort, covered = scenario.game, scenario.game.profile("effort"), []
    for start in range(0, trials * rounds, rounds):
        found = Check(
            game, effort, summarise(game, effort, observe(game, [(effort, None)], range(start, start + rounds)))
        )
        covered.append([found.gain_to(name)[1] <= gain <= found.gain_to(name)[2] for name, gain in known.items()])
    assert np.all(covered, axis=1).mean() >= 0.86
    assert np.mean(covered) == pytest.approx(1 - 0.1 / 4, abs=0.02)


def test_the_verdict_turns_at_the_critical_cost_and_at_the_least_bonus():
    effort = checked({"equilibrium.tolerance": 0}, rounds=40)
    prices = effort_price(effort)
    assert prices.critical_cost == pytest.approx(1.661 - 1.019, abs=0.015)
    assert repriced(effort, {"workers.cost": prices.critical_cost_low}).verdict == "holds"
    assert repriced(effort, {"workers.cost": prices.critical_cost_high + 1e-6}).verdict == "fails"
    assert repriced(effort, {"mechanism.bonus": prices.min_bonus_high}).verdict == "holds"
    assert repriced(effort, {"mechanism.bonus": prices.min_bonus_low - 1e-6}).verdict == "fails"
    close = repriced(effort, {"workers.cost": prices.critical_cost - 0.001})
    assert close.verdict == "inconclusive"
    assert close.replications_needed > 40


def test_the_tolerance_is_a_share_of_the_cost():
    effort = checked({}, rounds=40)
    cost = 1.03 * effort_price(effort).critical_cost
    assert repriced(effort, {"workers.cost": cost}).verdict == "holds"
    assert repriced(effort, {"workers.cost": cost, "equilibrium.tolerance": 0.01}).verdict == "fails"


def test_least_pay_spread_and_leak_match_theory_for_peers():
    prices = effort_price(checked({"mechanism.preset": "dg13", "assignment.overlap": 1}))
    assert prices.min_bonus == pytest.approx(0.1 / 0.2352, rel=0.02)
    assert prices.min_pay == pytest.approx(0.1 / 0.2352 * 1.2352, rel=0.02)
    assert prices.pay_spread == pytest.approx(prices.min_bonus * np.sqrt(0.736 * 0.264 / 200), rel=0.06)
    assert prices.leak_bits == pytest.approx(0.6 * 0.7219 + 0.4 * 0.4690, abs=0.005)


def test_flipping_ties_exactly_under_mutual_information_and_a_bonus_still_exists():
    effort = checked({"mechanism.preset": "ks16"}, rounds=20)
    assert effort.gain_to("permuted") == (0, 0, 0)
    assert (effort.verdict, effort.best_response) == ("holds", "effort")
    assert effort_price(effort).min_bonus > 0


def test_no_bonus_buys_effort_where_a_constant_answer_scores_more():
    effort = checked({"tasks.predictability": 0.3}, rounds=20)
    assert scores_of(effort)["uninformative_positive"] > scores_of(effort)["effort"]
    assert effort_price(effort).min_bonus is None


def test_no_bonus_buys_effort_where_a_dearer_shortcut_scores_much_more():
    effort = checked({"shortcut": {"accuracy": 1.0, "cost": 0.11}}, rounds=20)
    assert effort_price(effort).min_bonus is None


def test_a_rare_fallback_is_warned_of():
    assert "fired rarely" in interval_warnings([checked({"assignment.overlap": 0.04})])[0]
    assert not interval_warnings([checked({}, rounds=10)])


@pytest.mark.parametrize(("profiles", "verdict"), [(1, "holds"), (500, "inconclusive")])
def test_intervals_widen_so_that_those_of_many_profiles_hold_together(profiles, verdict):
    effort = checked({"tasks.count": 200, "equilibrium.confidence": 0.95, "equilibrium.tolerance": 0}, rounds=10)
    # Shirking saves 0.1 and scores 0.14 less, with a standard error of 0.01. So it loses by four standard errors.
    scores = np.zeros_like(effort.measurement.scores)
    scores[:, 0, 0] = 1
    scores[:, 0, 1] = 0.86 + np.resize([0.03, -0.03], 10)
    check = replace(effort, measurement=replace(effort.measurement, scores=scores), together=profiles)

    critical = stats.t.isf(0.025 / (4 * profiles), 9)  # each profile has four deviations
    assert check.critical == pytest.approx(critical)
    assert check.gain_to("shirk") == pytest.approx((-0.04, -0.04 - 0.01 * critical, -0.04 + 0.01 * critical))
    assert check.verdict == verdict
