"""Thresholds, caps and outside options, against exact sums."""

import numpy as np
import pytest
from scipy.stats import binom

from simulator import load
from simulator.equilibrium.bonuses import bonus_ranges
from simulator.equilibrium.choices import leaving, searched_by_share, searched_choice, what_was_checked
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.repricing import for_repricing, under_terms
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check, interval_warnings
from tests.support import checked, scores_of

# Under shared gold a score depends only on the 40 gold tasks, so a small batch gives the scores of `baseline`.
SHARED_GOLD = {"mechanism.preset": "shared_gold", "tasks.count": 60, "assignment.overlap": 0.0}
GOLD, PRIOR = 40, 0.6


def points(right_on_positive, right_on_negative, threshold, cap=np.inf):
    """E[max(0, min(score, cap) − threshold)] under prior_scaled, summed over the gold's classes and the matches."""
    total = 0.0
    for positives in range(GOLD + 1):
        negatives = GOLD - positives
        on_positive, on_negative = np.ogrid[: positives + 1, : negatives + 1]
        score = (on_positive / PRIOR + on_negative / (1 - PRIOR)) / GOLD
        chance = binom.pmf(on_positive, positives, right_on_positive)
        chance = chance * binom.pmf(on_negative, negatives, right_on_negative)
        total += binom.pmf(positives, GOLD, PRIOR) * (chance * (np.clip(score, threshold, cap) - threshold)).sum()
    return total


def test_a_threshold_brings_the_least_pay_close_to_the_cost_of_effort():
    check = checked(SHARED_GOLD | {"mechanism.threshold": "guess", "workers.count": 10}, rounds=300)
    exact = {
        "effort": points(0.8, 0.9, 1),
        "shirk": points(0.5, 0.5, 1),
        "uninformative_positive": points(1, 0, 1),
        "uninformative_negative": points(0, 1, 1),
    }
    for name, expected in exact.items():
        error = check.measurement.score_se[0, check.game.names.index(name)]
        assert scores_of(check)[name] - 1 == pytest.approx(expected, abs=3.5 * error)
    least_pay = 0.1 * exact["effort"] / (exact["effort"] - exact["uninformative_negative"])
    assert least_pay == pytest.approx(0.112, abs=0.001)
    assert effort_price(check).min_pay == pytest.approx(least_pay, abs=0.004)


def test_a_threshold_below_the_lowest_score_is_paid_for():
    check = checked(SHARED_GOLD | {"mechanism.threshold": -1.0}, rounds=40)
    assert check.measurement.headroom[0] == pytest.approx(2.7, abs=0.03)
    assert check.utility[0, 0] == pytest.approx(2.6, abs=0.03)


def test_a_pass_mark_is_undone_by_partial_effort():
    # Each worker has 1,000 labels, so a share of them is nearly an independent chance of looking at each gold task.
    world = SHARED_GOLD | {"tasks.count": 2000, "workers.count": 2, "mechanism.threshold": 1.0, "mechanism.cap": 1.3}
    check = checked(world, rounds=60)
    assert what_was_checked(check).partial_effort
    assert not what_was_checked(check).uses_features
    assert (check.verdict, check.best_response) == ("fails", "partial_effort")
    assert max(check.gain_to(name)[2] for name in ("shirk", "uninformative_negative")) < -0.05
    assert searched_choice(check).effect_on_labels == "worse"

    right_without_looking = {"at a glance": (0.5, 0.5), "positive on": (1, 0), "negative on": (0, 1)}
    for option in searched_by_share(check):
        (rest,) = [chances for words, chances in right_without_looking.items() if words in option.description]
        right = option.share * np.array([0.8, 0.9]) + (1 - option.share) * np.array(rest)
        gain = points(*right, 1, 1.3) - points(0.8, 0.9, 1, 1.3) + 0.1 * (1 - option.share)
        assert option.gain_low - 0.002 <= gain <= option.gain_high + 0.002


@pytest.mark.parametrize(("threshold", "cap"), [(1.0, None), (1.2, 1.6), (None, 1.5), (0.0, None)])
def test_repricing_gives_what_a_simulation_of_the_terms_gives(threshold, cap):
    groups = [{"name": "good", "count": 7, "error": 0.1}, {"name": "weak", "count": 3, "error": 0.3}]
    world = SHARED_GOLD | {"workers": groups, "equilibrium.replications": 8}
    raw = PayoffTable(for_repricing(load("baseline", world).game)).check("effort")
    repriced = under_terms(raw, threshold, cap)
    simulated = checked(world | {"mechanism.threshold": threshold, "mechanism.cap": cap})
    assert repriced.utility[:, :5] == pytest.approx(simulated.utility[:, :5])
    assert repriced.measurement.headroom == pytest.approx(simulated.measurement.headroom)
    assert repriced.measurement.spread == pytest.approx(simulated.measurement.spread)
    assert searched_choice(repriced).strategy == "partial_effort"


@pytest.fixture(scope="module")
def priced():
    measured = checked(SHARED_GOLD, rounds=50)

    def at(changes):
        return Check(load("baseline", SHARED_GOLD | changes).game, measured.profile, measured.measurement)

    return at


def test_a_worker_who_would_rather_leave_breaks_the_profile(priced):
    check = priced({"mechanism.base": -5.0, "workers.outside_option": 0.2})
    score = scores_of(check)["effort"]
    assert (check.verdict, check.best_response) == ("fails", "leave")
    (entry,) = leaving(check)
    assert (entry.utility, entry.gain) == pytest.approx((score - 5.1, 5.3 - score))
    assert check.best_gain == entry.gain
    assert interval_warnings([check]) == []

    price = effort_price(check)
    assert price.min_bonus == pytest.approx(5.3 / score)
    assert price.critical_cost == pytest.approx(score - 5.2)
    ranges = bonus_ranges(check)
    assert ranges.not_failing.low < 5.295 / score < ranges.holds.low
    assert check.at_bonus(ranges.holds.low).verdict == "holds"


def test_an_outside_option_that_nobody_wants_changes_no_price(priced):
    with_option, without = (effort_price(priced(changes)) for changes in ({"workers.outside_option": -1.0}, {}))
    assert (with_option.min_bonus, with_option.critical_cost) == (without.min_bonus, without.critical_cost)


def test_leaving_is_weighed_against_the_fixed_pay_and_the_risk():
    world = SHARED_GOLD | {"mechanism.threshold": 1.0, "mechanism.base": 0.3, "workers.risk_aversion": 0.1}
    check = checked(world | {"workers.outside_option": 0.87}, rounds=50)
    (entry,) = leaving(check)
    mean_utility = 0.3 + scores_of(check)["effort"] - 1 - 0.1
    assert entry.utility < 0.87 < mean_utility
    assert entry.gain == pytest.approx(0.87 - entry.utility)


def test_a_negative_utility_gets_a_warning_where_nobody_may_leave(priced):
    check = priced({"mechanism.base": -5.0})
    assert (check.verdict, leaving(check)) == ("holds", [])
    (warning,) = interval_warnings([check])
    assert "negative utility" in warning
    assert interval_warnings([priced({})]) == []


def test_a_profile_that_holds_at_every_bonus_is_never_said_to_fail():
    ranges = bonus_ranges(checked({"mechanism.preset": "output_agreement", "tasks.count": 400}, "shirk", rounds=30))
    assert ranges.holds.high < np.inf
    assert (ranges.not_failing.low, ranges.not_failing.high) == (0, np.inf)
