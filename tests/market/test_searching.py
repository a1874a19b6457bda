"""The searched strategies: what they may know, what they find, and how their shares are priced."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from simulator import load
from simulator.equilibrium.bonuses import bonus_ranges
from simulator.equilibrium.choices import relabelled_choice, searched_by_share, searched_choice, what_was_checked
from simulator.equilibrium.dynamics import play
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check
from simulator.market import open_market
from simulator.world.lines import OwnLines
from simulator.world.tactics import PartialEffort, Weighing, Where
from tests.support import checked, small

ADAPTIVE = {"opponents.adaptive": True}
TINY = ADAPTIVE | {"tasks.count": 300, "workers.count": 4, "assignment.overlap": 0.5}
ALL_GOLD = {"mechanism.preset": "spot_check", "mechanism.gold": 300}
CASES = {
    "baseline": {},
    "weaker features": {"tasks.predictability": 0.8},
    "three workers": {"mechanism.preset": "spot_check", "workers.count": 3},
    "useless features": TINY | ALL_GOLD | {"tasks.predictability": 0.0, "tasks.count": 600, "mechanism.gold": 600},
    "hidden features": TINY | ALL_GOLD | {"opponents.sees_features": False},
}


@cache
def check_of(case):
    return checked(ADAPTIVE | CASES[case], rounds=4 if case in ("baseline", "weaker features") else 10)


@pytest.mark.parametrize("features", [2, 30])
def test_a_line_is_the_ridge_regression_on_the_workers_other_tasks(features):
    rng = np.random.default_rng(0)
    worker = np.repeat([0, 2, 3, 5], [12, 1, 9, 4])
    x, targets, weights = rng.normal(size=(features, 26)), rng.normal(size=(26, 3)), rng.random(26)
    inputs = np.column_stack([x.T, np.ones(26)])
    expected = []
    for label in range(26):
        others = (worker == worker[label]) & (np.arange(26) != label)
        precision = inputs[others].T @ (weights[others, None] * inputs[others]) + (features + 1) * np.eye(features + 1)
        expected.append(inputs[label] @ np.linalg.solve(precision, inputs[others].T @ targets[others]))
    assert OwnLines(x, worker).predictions(targets, weights) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    "tactic",
    [PartialEffort(0.4), PartialEffort(0.4, uses_model=True)]
    + [Weighing(0.4, where, line=5.0, model=1.5, lean=1.0) for where in Where],
)
def test_a_tactic_knows_only_what_its_worker_saw(tactic):
    with open_market(small({"shortcut": {}, "workers.error": 0.2}).game) as market:
        (desk,) = market.deal(0).desks
    reports, looked = tactic.answers(desk)
    is_own = desk.worker == 0
    assert looked[is_own].mean() == pytest.approx(0.4, abs=0.01)

    # Every truth is reversed. Worker 0 still sees the same where they looked, and the others see anything at all.
    luck_to_see_the_same = np.where(desk.signal() == 1, 0.0, 0.999)
    noise = np.where(looked, luck_to_see_the_same, desk.noise)
    noise[~is_own] = np.random.default_rng(0).random((~is_own).sum())
    tasks = replace(desk.tasks, truth=1 - desk.tasks.truth)
    other_world = replace(desk, tasks=tasks, looks_like=1 - desk.looks_like, noise=noise, is_gold=~desk.is_gold)
    other_reports, other_looked = tactic.answers(other_world)
    assert np.array_equal(other_reports[is_own], reports[is_own])
    assert np.array_equal(other_looked[is_own], looked[is_own])
    assert not np.array_equal(other_reports[~is_own], reports[~is_own])


@pytest.mark.parametrize(
    ("case", "known_gain", "effect"),
    [("baseline", 0.165, "better"), ("weaker features", 0.173, "worse"), ("three workers", 0.233, "better")],
)
def test_it_finds_the_gains_that_hand_made_strategies_find(case, known_gain, effect):
    check = check_of(case)
    choice = searched_choice(check)
    assert (check.verdict, check.best_response, choice.effect_on_labels) == ("fails", "adaptive", effect)
    assert choice.gain > known_gain - 0.02
    assert choice.effort_accuracy == pytest.approx(0.84, abs=0.015)
    assert f"looks at {choice.share:.0%} of the tasks" in choice.description
    assert choice.description.endswith("from the features")
    assert effort_price(check).min_bonus is None


@pytest.mark.parametrize("case", ["useless features", "hidden features"])
def test_without_usable_features_spot_checks_leave_only_partial_effort(case):
    check = check_of(case)
    assert check.verdict == "holds"
    assert searched_choice(check).gain < 0
    assert what_was_checked(check).uses_features == (case == "useless features")
    # Effort leads a guess by 0.7 in score and costs 0.1, so each task that is skipped loses 0.6.
    for option in searched_by_share(check):
        assert option.gain == pytest.approx(-0.6 * (1 - option.share), abs=0.06)
    assert len(searched_by_share(check)) == 11


def test_any_bonus_is_priced_from_the_same_scores():
    check = check_of("three workers")
    shares = [searched_choice(check.at_bonus(bonus)).share for bonus in (0.001, 0.1, 1)]
    assert shares[0] < shares[1] < shares[2]
    cheap = check.at_bonus(0.1)
    effort, adaptive = (cheap.game.names.index(name) for name in ("effort", "adaptive"))
    lead = cheap.measurement.score[0, adaptive] - cheap.measurement.score[0, effort]
    assert cheap.gain[0, adaptive] == pytest.approx(0.1 * lead + 0.1 * (1 - shares[1]))
    assert cheap.gain[0, adaptive] == max(option.gain for option in searched_by_share(cheap))


def test_the_verdict_agrees_with_the_intervals_and_the_ranges_at_every_bonus():
    check = check_of("hidden features")
    ranges = bonus_ranges(check)
    verdicts = set()
    for bonus in np.geomspace(0.05, 1, 60):
        at = check.at_bonus(bonus)
        low, high = (at.gain_bound(side)[at.deviations].max() for side in (LOWER, UPPER))
        assert (at.verdict == "holds") == (high <= 0.005) == (bonus >= ranges.holds.low)
        assert (at.verdict == "fails") == (low > 0.005) == (bonus < ranges.not_failing.low)
        verdicts.add(at.verdict)
    assert len(verdicts) == 3


def test_a_stored_measurement_gives_the_same_choice():
    check = check_of("three workers")
    stored = Measurement.from_json(json.loads(json.dumps(check.measurement.to_json())))
    assert searched_choice(Check(check.game, check.profile, stored).at_bonus(0.2)) == searched_choice(
        check.at_bonus(0.2)
    )


def test_choosing_a_tactic_does_not_flatter_it():
    # Against shirking peers every tactic scores a half, and the search has only noise to choose by.
    world = TINY | {"mechanism.preset": "output_agreement", "workers.cost": 0.0, "tasks.count": 100}
    options = [searched_by_share(checked(world | {"seed": seed}, "shirk", rounds=3)) for seed in range(6)]
    assert np.mean([option.gain for found in options for option in found]) == pytest.approx(0, abs=0.025)


def test_a_models_fee_decides_whether_it_is_used():
    world = TINY | ALL_GOLD | {"opponents.sees_features": False, "shortcut": {"accuracy": 0.95, "visible": False}}
    free = checked(world, rounds=5)
    assert "model" in searched_choice(free).description
    assert searched_choice(free).gain == pytest.approx(1.9 - 1.7 + 0.1, abs=0.04)
    costly = Check(load("baseline", world | {"shortcut.cost": 0.5}).game, free.profile, free.measurement)
    assert "model" not in searched_choice(costly).description
    assert searched_choice(costly).gain < 0


def test_an_agent_earns_the_price_of_the_tactic_that_it_follows():
    with open_market(small(ADAPTIVE).game) as market:
        market.follow((Weighing(0.3, Where.LINE_IS_UNSURE, line=8.0),))
        deals = [market.deal(number) for number in range(20)]
        column = market.game.names.index("adaptive")
        priced = np.array([market.score_deviations(market.play(dealt)).mean[3, column] for dealt in deals])
        market.seated[3].strategy = "adaptive"
        gap = np.array([market.play(dealt).scores[3] for dealt in deals]) - priced
    assert abs(gap.mean()) < 0.025
    assert gap.std() < 0.06


@pytest.mark.parametrize(("predictability", "end"), [(1.0, "adaptive"), (0.0, "effort")])
def test_the_crowd_takes_up_the_tactic_only_where_it_pays(predictability, end):
    changes = {"tasks.predictability": predictability, "dynamics": {"rounds": 3, "revise": 1.0, "samples": 4}}
    game = load("baseline", TINY | ALL_GOLD | changes).game
    history = play(game, {"effort": 0.5, "shirk": 0.5})
    assert history.shares[-1, game.names.index(end)] == 1
    assert (history.label_accuracy[-1] > 0.88) == (end == "adaptive")


def test_a_crowd_that_all_adapts_is_not_tempted_back_to_effort():
    check = checked(TINY | ALL_GOLD, "adaptive", rounds=6)
    assert check.verdict != "fails"
    assert check.measurement.label_accuracy == pytest.approx(searched_choice(check).label_accuracy)
    assert check.gain_to("effort")[2] < 0


def test_the_map_of_relabelled_is_named():
    # Classes 1 and 2 cannot be told apart, and class 1 is commoner, so plain agreement pays for merging them into it.
    joint = [[0.3, 0.02, 0.02], [0.02, 0.24, 0.13], [0.02, 0.13, 0.12]]
    choice = relabelled_choice(checked({"tasks.joint": joint, "mechanism.preset": "output_agreement"}, rounds=20))
    assert (choice.reports, choice.description) == ({"2": "1"}, "reports 2 as 1")
