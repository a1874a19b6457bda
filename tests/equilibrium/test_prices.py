"""The price of effort on scores that are set by hand, where a rival strategy has a cost besides effort."""

from dataclasses import replace

import numpy as np
import pytest

from simulator.equilibrium.prices import cost_limits_by_group, effort_price
from tests.support import checked


def effort_against_shortcut(score, fee, cost=0.1, shortcut_effort=0):
    """Effort scores 1 and shirking 0.5. The shortcut has this score and fee, and all else scores 0."""
    settings = {"tasks.count": 200, "workers.cost": cost, "shortcut.cost": fee, "equilibrium.tolerance": 0}
    check = checked(settings, rounds=4)
    names = check.game.names
    known_scores = {"effort": 1, "shirk": 0.5, "shortcut": score}
    scores = np.tile([known_scores.get(name, 0.0) for name in names], (4, 1, 1))
    efforts = check.measurement.effort.copy()
    efforts[:, names.index("shortcut")] = shortcut_effort
    return replace(check, measurement=replace(check.measurement, scores=scores, effort=efforts))


@pytest.mark.parametrize(("fee", "critical_cost"), [(0, 0.08), (0.3, 0.38), (0.6, 0.5)])
def test_a_shortcuts_fee_raises_the_critical_cost_until_shirking_is_the_nearer_rival(fee, critical_cost):
    effort = effort_against_shortcut(0.92, fee)
    (group,) = cost_limits_by_group(effort).values()
    for figures in (effort_price(effort), group):
        bounded = [figures.critical_cost_low, figures.critical_cost, figures.critical_cost_high]
        assert bounded == pytest.approx([critical_cost] * 3)
    assert effort_against_shortcut(0.92, fee, cost=critical_cost - 0.001).verdict == "holds"
    assert effort_against_shortcut(0.92, fee, cost=critical_cost + 0.001).verdict == "fails"


def test_a_rival_that_takes_some_effort_spares_only_the_rest():
    effort = effort_against_shortcut(0.92, fee=0.1, shortcut_effort=0.25)
    assert effort_price(effort).critical_cost == pytest.approx((0.08 + 0.1) / 0.75)


@pytest.mark.parametrize(("fee", "min_bonus"), [(0, 0.4 / 0.08), (0.3, 0.1 / 0.08), (0.6, 0.4 / 0.5)])
def test_a_shortcuts_fee_lowers_the_least_bonus(fee, min_bonus):
    assert effort_price(effort_against_shortcut(0.92, fee, cost=0.4)).min_bonus == pytest.approx(min_bonus)


@pytest.mark.parametrize(
    ("shortcut_effort", "fee", "least_cost"), [(2, 0, 0.4), (2, 0.3, 0.1), (1, 0.5, 0), (1, 0.3, None)]
)
def test_a_fee_counts_against_a_rival_that_scores_more_for_no_less_effort(shortcut_effort, fee, least_cost):
    effort = effort_against_shortcut(1.4, fee, shortcut_effort=shortcut_effort)
    (group,) = cost_limits_by_group(effort).values()
    assert group.least_cost == pytest.approx(least_cost)
