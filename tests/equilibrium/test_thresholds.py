"""Solving q = F(bonus × lead(q)) on curves that are given by a formula, so that the answers are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

import simulator
from simulator.equilibrium import thresholds
from simulator.equilibrium.lead_curve import SHARES, LeadCurve, who_tries
from simulator.report.words import private_costs
from simulator.studies.private_costs import private_cost_summary

# Strategies are in the order effort, shirk, permuted, always positive, always negative, guess.
EFFORT = [1.0, 0, 1, 0, 0, 0]
PERMUTED = 2


def game_with(costs, bonus, changes=None):
    return simulator.load({"workers": {"private_cost": costs}, "mechanism": {"bonus": bonus}}, changes).game


def curve_of(*leads, margin=0.0):
    """A curve with one lead for each group, on which shirking scores 1 and no third strategy tempts anyone."""
    lead = np.column_stack([np.broadcast_to(one, SHARES.shape) for one in leads])
    return LeadCurve(
        idle_mix=np.tile(np.eye(6)[1], (len(SHARES), 1)),
        idle_score=np.ones_like(lead),
        idle_margin=np.zeros_like(lead),
        lead=lead,
        lead_margin=np.full_like(lead, margin),
        effort=np.tile(EFFORT, (*lead.shape, 1)),
        sure_surplus=np.zeros((*lead.shape, 6)),
        score_per_label=1 + SHARES * lead.mean(axis=1),
        label_accuracy=0.5 + 0.35 * SHARES,
    )


def found(curve, game):
    return [(pytest.approx(one.share_effort, abs=1e-5), one.stable) for one in thresholds.equilibria_at(curve, game)]


def test_a_steady_lead_brings_in_those_whose_cost_it_covers():
    (only,) = thresholds.equilibria_at(curve_of(0.7, margin=0.03), game_with("uniform(0, 0.3)", 0.2))
    shares = np.array([0.67, 0.7, 0.73]) * 0.2 / 0.3
    assert [only.share_low, only.share_effort, only.share_high] == pytest.approx(shares, abs=1e-5)
    assert (only.stable, only.cost_threshold, only.idle_mix) == (True, pytest.approx(0.14), {"shirk": 1})
    assert [only.pay, only.label_accuracy] == pytest.approx([0.2 * (1 + 0.7 * shares[1]), 0.5 + 0.35 * shares[1]])


def test_a_lead_that_grows_with_effort_has_a_tipping_point_and_collapses_at_its_fold():
    costs = stats.lognorm(0.8, scale=0.05)
    curve, game = curve_of(0.245 * SHARES), game_with("lognormal(0.05, 0.8)", 1)
    tipping, high = (optimize.brentq(lambda q: costs.cdf(0.245 * q) - q, *ends) for ends in [(0.01, 0.5), (0.5, 1)])
    assert found(curve, game) == [(0, True), (tipping, False), (high, True)]

    fold = optimize.minimize_scalar(lambda q: costs.ppf(q) / (0.245 * q), bounds=(0.1, 0.9))
    collapse = thresholds.collapse(curve, game)
    assert (collapse.bonus, collapse.share_effort) == (pytest.approx(fold.fun, 1e-3), pytest.approx(fold.x, abs=0.01))


@pytest.mark.parametrize(("bonus", "expected"), [(1, [(0, True)]), (2, [(0, False), (1, True)])])
def test_no_effort_is_unstable_where_a_little_effort_brings_in_more(bonus, expected):
    assert found(curve_of(0.245 * SHARES), game_with("uniform(0, 0.3)", bonus)) == expected


def test_listed_costs_give_a_stable_share_on_each_step_and_an_indifferent_one_between():
    # Effort is worth 0.2q. The cheap third are indifferent at q = 0.1 and the middle third at q = 0.5.
    equilibria = found(curve_of(0.2 * SHARES), game_with([0.5, 0.02, 0.1], 1))
    assert equilibria == [(0, True), (0.1, False), (1 / 3, True), (0.5, False), (2 / 3, True)]


def test_workers_of_one_cost_share_out_a_lead_that_shrinks_as_they_join():
    (only,) = thresholds.equilibria_at(curve_of(0.4 - 0.4 * SHARES), game_with([0.1], 1))
    assert [only.share_effort, only.cost_threshold, *only.group_shares] == pytest.approx([0.75, 0.1, 0.75], abs=1e-5)
    assert only.stable


GROUPS = [
    {"name": "able", "count": 5, "private_cost": "uniform(0, 1)"},
    {"name": "known", "count": 15, "cost": 0.1},
    {"name": "bots", "count": 9, "plays": "shirk"},
]


@pytest.mark.parametrize(("bonus", "shares"), [(0.4, [0.32, 0]), (0.6, [0.48, 1])])
def test_each_group_has_its_own_threshold_and_fixed_workers_do_not_count(bonus, shares):
    game = simulator.load({"workers": GROUPS, "mechanism": {"bonus": bonus}}).game
    (only,) = thresholds.equilibria_at(curve_of(0.8, 0.2, 5), game)
    assert only.group_shares[:2] == pytest.approx(shares, abs=1e-5)
    assert only.share_effort == pytest.approx(shares[0] / 4 + 3 * shares[1] / 4, abs=1e-5)


def test_the_curve_is_measured_on_those_who_would_try_first():
    # The known group joins at a bonus of 0.5, when 40% of the able have. That is a tenth of the crowd.
    game = simulator.load({"workers": GROUPS}).game
    chances = [who_tries(game, share, np.array([0.8, 0.2, 1]))[:2] for share in (0, 0.05, 0.4, 0.95)]
    assert np.array(chances) == pytest.approx(np.array([[0, 0], [0.2, 0], [0.4, 0.4], [0.8, 1]]), abs=1e-4)


def test_there_is_no_equilibrium_where_those_who_try_would_rather_misreport():
    curve = curve_of(0.7)
    surplus = curve.sure_surplus.copy()
    surplus[..., PERMUTED] = 0.1
    summary = private_cost_summary(replace(curve, sure_surplus=surplus), game_with("uniform(0, 0.3)", 0.2))
    assert (summary["share_effort"], summary["equilibria"]) == (None, [])
    assert private_costs.answer(summary)[0] == (
        "At a bonus of 0.20, there is no threshold equilibrium: some workers gain by flipping."
    )
    # Flipping is then worth 0.16, which is less than anyone's cost.
    assert found(replace(curve, sure_surplus=surplus), game_with([0.2, 0.3], 0.2)) == [(0, True)]


@pytest.mark.parametrize(
    ("costs", "outside_option", "broken_by"),
    [("uniform(0, 0.3)", 0.2, None), ("uniform(0, 0.3)", 0.22, "leave"), ([0.04], 0.29, None), ([0.04], 0.31, "leave")],
)
def test_the_worst_off_worker_must_not_prefer_to_leave(costs, outside_option, broken_by):
    # Shirking pays 0.2, and effort 0.34.
    (only,) = thresholds.solutions(curve_of(0.7), game_with(costs, 0.2, {"workers.outside_option": outside_option}))
    assert only.broken_by == broken_by


def test_ripples_within_the_interval_are_one_equilibrium():
    rippling = 0.5 + 0.9 * (SHARES - 0.5) + 0.01 * (-1) ** np.arange(len(SHARES))
    game = game_with("uniform(0, 1)", 1)
    assert len(found(curve_of(rippling), game)) > 2
    (only,) = thresholds.equilibria_at(curve_of(rippling, margin=0.03), game)
    assert only.stable
    assert only.share_low < 0.35 < only.share_effort < 0.65 < only.share_high


@pytest.mark.parametrize(
    ("lead", "costs", "sentence"),
    [
        (
            0.7,
            "uniform(0, 0.3)",
            "Effort fades gradually as the bonus falls. Below a bonus of 0.021, under 5% make it.",
        ),
        (0.5, [0.1, 0.2], "Effort collapses below a bonus of 0.20. Just above that, 50% of workers make it."),
        (0.5, [0, 0.2], "Effort never collapses: 50% of workers make it with no bonus at all."),
        (0.0, [0.1], "No bonus up to 4.00 is shown to keep even 5% of workers at it."),
    ],
)
def test_the_answer_says_how_effort_ends_as_the_bonus_falls(lead, costs, sentence):
    assert private_costs.answer(private_cost_summary(curve_of(lead), game_with(costs, 1)))[1] == sentence
