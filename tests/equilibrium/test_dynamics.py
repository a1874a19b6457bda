import numpy as np
import pytest

from simulator import load
from simulator.equilibrium import simplex, tipping
from simulator.equilibrium.dynamics import cycles, play
from simulator.learning.rules import RULES


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_reaches_effort_from_the_baseline_start(rule):
    scenario = load("baseline", {"dynamics.rule": rule})
    history = play(scenario, scenario.settings.dynamics.start)
    assert (history.shares[0, 0], history.shares[-1, 0], history.outcome) == (0.75, 1, "converged")


def test_workers_who_all_revise_at_once_chase_the_contrarian_reference_in_a_cycle():
    scenario = load("baseline", {"dynamics": {"revise": 1, "rounds": 8, "samples": 1}})
    assert play(scenario, {"uninformative_positive": 1.0}).outcome == "cycle"


def test_drifting_is_no_cycle():
    drift = np.linspace(0, 1, 30)
    assert not cycles(np.column_stack([drift, 1 - drift]))


def test_a_crowd_split_between_the_constant_answers_stays_and_is_paid_well():
    history = play(
        load("baseline", {"dynamics.rounds": 2}), {"uninformative_positive": 0.5, "uninformative_negative": 0.5}
    )
    assert history.outcome == "converged"
    assert history.pay[-1] == pytest.approx(2.08, abs=0.03)


def test_dg13_tips_near_five_twelfths():
    changes = {"mechanism.preset": "dg13", "workers": {"p_minus": 0.3, "cost": 0.05}, "assignment.overlap": 1}
    scenario = load("baseline", changes)
    rows = tipping.curve(scenario, "shirk", tipping.observe_deviators(scenario, "shirk", range(30)))
    assert tipping.tipping_share(rows, "pull") == pytest.approx(5 / 12, abs=0.09)


def test_a_coalition_gains_under_output_agreement_at_the_size_that_theory_gives():
    # A member scores (k−1)/19 + 0.52·(20−k)/19, against 0.736 − 0.1 under all-effort: a gain from k = 6.
    scenario = load("baseline", {"mechanism.preset": "output_agreement", "assignment.overlap": 1})
    seen = tipping.observe_deviators(scenario, "uninformative_positive", range(20))
    assert tipping.smallest_coalition(tipping.curve(scenario, "uninformative_positive", seen))["size"] in (6, 7)


def test_the_portrait_of_a_coordination_game():
    found = simplex.portrait(simplex.lattice(simplex.MEASURED_STEPS) * [1, 2, 2])
    rests = {tuple(point.round(2)): stable for point, stable in zip(found.rest_points, found.stable, strict=True)}
    corners = dict.fromkeys([(1, 0, 0), (0, 1, 0), (0, 0, 1)], True)
    assert rests == corners | dict.fromkeys([(0.67, 0.33, 0), (0.67, 0, 0.33), (0, 0.5, 0.5), (0.5, 0.25, 0.25)], False)
    assert (found.ends[found.points[:, 0] > 0.7, 0] > 0.99).all()
