import numpy as np
import pytest

from simulator import load
from simulator.equilibrium import simplex, tipping
from simulator.equilibrium.dynamics import History, cycles, places, play
from simulator.equilibrium.table import PayoffTable
from simulator.learning.rules import RULES


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_reaches_effort_from_the_baseline_start(rule):
    scenario = load("baseline", {"dynamics": {"rule": rule, "samples": 2}})
    history = play(scenario.game, scenario.settings.dynamics.start)
    assert (history.shares[0, 0], history.shares[-1, 0], history.outcome) == (0.75, 1, "converged")


def test_workers_who_all_revise_at_once_chase_the_contrarian_reference_in_a_cycle():
    scenario = load("baseline", {"dynamics": {"revise": 1, "rounds": 8, "samples": 1}})
    assert play(scenario.game, {"uninformative_positive": 1.0}).outcome == "cycle"


def test_drifting_is_no_cycle():
    drift = np.linspace(0, 1, 30)
    assert not cycles(np.column_stack([drift, 1 - drift]))


def test_a_crowd_split_between_the_constant_answers_stays_and_is_paid_well():
    history = play(
        load("baseline", {"dynamics.rounds": 2}).game, {"uninformative_positive": 0.5, "uninformative_negative": 0.5}
    )
    assert history.outcome == "converged"
    assert history.pay[-1] == pytest.approx(2.08, abs=0.03)


def test_dg13_tips_near_five_twelfths():
    changes = {"mechanism.preset": "dg13", "workers": {"p_minus": 0.3, "cost": 0.05}, "assignment.overlap": 1}
    scenario = load("baseline", changes)
    curves = tipping.curves(PayoffTable(scenario.game), ["shirk"], 16)
    assert tipping.tipping_share(curves["shirk"]) == pytest.approx(5 / 12, abs=0.09)


def test_a_coalition_gains_under_output_agreement_at_the_size_that_theory_gives():
    # A member scores (k−1)/19 + 0.52·(20−k)/19, against 0.736 − 0.1 under all-effort: a gain from k = 6.
    scenario = load("baseline", {"mechanism.preset": "output_agreement", "assignment.overlap": 1})
    (curve,) = tipping.curves(PayoffTable(scenario.game), ["uninformative_positive"], 20).values()
    assert tipping.smallest_coalition(curve).deviators in (6, 7)


MIXES = simplex.lattice(simplex.MEASURED_STEPS)


def portrait_of(utilities, sizes):
    found = simplex.portrait(simplex.Field(utilities, np.array(sizes)))
    return found, {tuple(mix.round(2)): stable for mix, stable in zip(found.rest_points, found.stable, strict=True)}


def test_the_portrait_of_a_coordination_game():
    found, rests = portrait_of(MIXES[:, None] * [1, 2, 2], [1])
    corners = dict.fromkeys([(1, 0, 0), (0, 1, 0), (0, 0, 1)], True)
    assert rests == corners | dict.fromkeys([(0.67, 0.33, 0), (0.67, 0, 0.33), (0, 0.5, 0.5), (0.5, 0.25, 0.25)], False)
    assert (found.ends[found.points[:, 0] > 0.7, 0] > 0.99).all()


def test_each_group_follows_its_own_best_strategy():
    # The first strategy pays its share less a cost: 0.1 for 35% of the crowd, 0.6 for 40%, and too much for the rest.
    utilities = (MIXES[:, None, :1] - [[0.1], [0.6], [2]]) * [1, 0, 0] - [0, 0, 1]
    found, rests = portrait_of(utilities, [7, 8, 5])
    stable = dict.fromkeys([(0, 1, 0), (0.35, 0.65, 0), (0.75, 0.25, 0)], True)
    assert rests == stable | dict.fromkeys([(0.1, 0.9, 0), (0.6, 0.4, 0)], False)
    assert found.flow[-1].tolist() == pytest.approx([-0.25, 0.25, 0])


def test_a_run_hovers_at_the_mean_of_its_last_third_unless_it_has_converged():
    shares = np.array([[0.1], [0.2], [0.5], [0.9], [0.6], [0.8]])
    runs = [History(*[shares] * 5, outcome).hover(shares)[0] for outcome in ("unsettled", "cycle", "converged")]
    assert runs == pytest.approx([0.7, 0.7, 0.8])


def test_runs_that_hover_far_apart_are_not_averaged():
    effort = np.array([0.7, 0.1, 0.75, 0.2, 0.65])
    found = places(np.column_stack([effort, 1 - effort]))
    assert sorted(place[:, 0].tolist() for place in found) == [[0.1, 0.2], [0.7, 0.75, 0.65]]
