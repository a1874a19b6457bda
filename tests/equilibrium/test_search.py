"""The search, on games whose scores are a formula of the other workers' shares, so that the answers are known."""

from dataclasses import fields
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats

import simulator
from simulator.equilibrium import mixed, pure, search, table, tipping
from simulator.equilibrium.bonuses import BonusRange
from simulator.equilibrium.dominance import effort_is_dominant
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.screen import Screen
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.space import Space
from simulator.equilibrium.uniqueness import left_of

# Strategies are in the order effort, shirk, permuted, always positive, always negative.
EFFORT, COST, TOLERANCE = np.array([1, 0, 1, 0, 0]), 0.1, 0.005
FORTY_AT_95 = {"equilibrium": {"replications": 40, "confidence": 0.95}}


@pytest.fixture
def table_of(monkeypatch):
    def build(score, workers=20, noise=0.001, changes=None, pooled=False):
        def summarise(game, profile, parts):
            (_, own, _), crowd = profile.roles, np.sum(profile.counts, axis=0)[:5]
            means = [[*score((crowd - np.eye(5)[s]) / (crowd.sum() - 1)), -9] for s in own]
            rng = np.random.default_rng([game.seed, *crowd])
            spread = noise / np.sqrt(profile.roles[2][:, None]) if pooled else noise
            scores = rng.normal(means, spread, (sum(map(len, parts)), len(own), 6))
            known = {"scores": scores, "own": own, "effort": np.tile([*EFFORT, 0], (len(own), 1))}
            return Measurement(**{field.name: None for field in fields(Measurement)} | known | {"better_map": False})

        monkeypatch.setattr(table, "observe", lambda game, profiles, numbers: [numbers] * len(profiles))
        monkeypatch.setattr(table, "summarise", summarise)
        crowd = {"workers.count": workers} if isinstance(workers, int) else {"workers": workers}
        return table.PayoffTable(simulator.load("baseline", crowd | (changes or {})).game)

    return build


def by_enumeration(score, workers):
    found = set()
    for plays in combinations_with_replacement(range(5), workers):
        counts = np.bincount(plays, minlength=5)
        utility = {s: score((counts - np.eye(5)[s]) / (workers - 1)) - COST * EFFORT for s in set(plays)}
        found |= {tuple(counts)} if all(u.max() - u[s] <= TOLERANCE for s, u in utility.items()) else set()
    return found


def counts_of(found, verdict="holds"):
    return {one.check.profile.counts[0][:5] for one in found.pure if one.verdict == verdict}


def crowding(x):
    """Effort pays where most make one. The three strategies that cost nothing each pay less the more play them."""
    return np.array([2 * x[0], 1.2 - x[1], x[2] / 2, 1.0 - x[3], 0.9 - x[4]])


def test_the_search_finds_an_equilibrium_of_three_strategies_in_a_tenth_of_the_profiles(table_of):
    found = find_equilibria(table_of(crowding))
    assert counts_of(found) == by_enumeration(crowding, 20) == {(20, 0, 0, 0, 0), (0, 10, 0, 6, 4)}
    assert (found.only_effort, found.coverage, found.profiles) == ("fails", "searched", 10_626)
    assert found.covered < 1100
    assert all(one.stable for one in found.pure)
    assert found.space.open[0].tolist() == [True, True, False, True, True, False]
    # Scores are linear, so a mix balances where 1.2 − a = 1 − b = 0.9 − c.
    (stable,) = [one for one in found.mixed if one.stable]
    assert stable.shares[0, :5] == pytest.approx([0, 0.5, 0, 0.3, 0.2], abs=0.02)


def test_covering_every_profile_agrees_with_enumeration(table_of):
    found = find_equilibria(table_of(crowding, 9), exhaustive=True)
    assert (found.coverage, found.covered) == ("exhaustive", 715)
    assert counts_of(found) == by_enumeration(crowding, 9)
    # Between the two lies an unstable mix: 2e − 0.1 = 1.2 − a = 1 − b = 0.9 − c.
    edge = next(one for one in found.mixed if one.shares[0, 0])
    assert (edge.stable, edge.verdict) == (False, "holds")
    assert edge.shares[0, :5] == pytest.approx([0.48, 0.34, 0, 0.14, 0.04], abs=0.01)


def test_a_bad_equilibrium_goes_as_the_bonus_rises_and_another_comes(table_of):
    def score(x):
        """Among shirkers, effort leads by 0.25. Among flippers, flipping leads shirking by 0.05."""
        return np.array([1.25 + 0.25 * x[0] - 1.25 * x[2], 1, 1.05 * x[2], 0, 0])

    found = find_equilibria(table_of(score, 4, noise=0.003))
    assert (found.only_effort, len(found.pure)) == ("holds", 1)
    # Doubt narrows the range at both ends.
    assert 1 < found.unique_bonus / (0.105 / 0.25) < 1.01
    assert 0.97 < found.unique_bonus_to / (0.095 / 0.05) < 1


def test_a_stable_mix_counts_where_no_pure_profile_does(table_of):
    def score(x):
        """Rock, paper and scissors among the three that cost nothing, with wins worth more than losses."""
        a, b, c = x[[1, 3, 4]]
        return np.array([9 * x[0] ** 4 - 1, 2 * b - c, -9, 2 * c - a, 2 * a - b])

    assert by_enumeration(score, 4) == {(4, 0, 0, 0, 0)}
    found = find_equilibria(table_of(score, 4))
    assert (len(found.pure), found.only_effort, found.unique_bonus) == (1, "fails", None)
    assert found.mixed[0].stable
    assert found.mixed[0].shares[0, :5] == pytest.approx([0, 1 / 3, 0, 1 / 3, 1 / 3], abs=0.01)


def test_dominance_is_reported_as_such_and_only_where_it_holds(table_of):
    steady = table_of(lambda x: np.array([1.5, 1, 0.5, 1, 1]))
    found = find_equilibria(steady)
    assert (found.only_effort, found.coverage, found.unique_bonus_to) == ("holds", "dominant", None)
    assert found.unique_bonus == pytest.approx(0.105 / 0.5, rel=0.02)
    assert effort_is_dominant(steady)
    # Effort is best in every crowd that plays alike, but not in one that is half at effort.
    assert not effort_is_dominant(table_of(lambda x: np.array([1.5 - 2 * x[0] * x[1], 1, 0.5, 1, 1])))


def test_ties_are_one_family_and_one_continuum(table_of):
    found = find_equilibria(table_of(lambda x: np.array([1.05, 1, 0, 1, 1]), 4))
    assert (len(counts_of(found)), {one.family for one in found.pure}, found.only_effort) == (15, {1}, "fails")
    assert not any(one.stable for one in found.pure)
    (mix,) = found.mixed
    assert (mix.continuum, np.flatnonzero(mix.shares[0]).tolist()) == (True, [1, 3, 4])


def test_noise_is_not_taken_for_an_equilibrium(table_of):
    # In 21 profiles nobody makes an effort, which would gain twice the tolerance: one standard error more.
    found = find_equilibria(table_of(lambda x: np.array([1.11 + (x[0] == 1), 1, 0, 1, 1]), 5, noise=0.07))
    assert counts_of(found) == {(5, 0, 0, 0, 0)}
    assert found.only_effort == "inconclusive"
    assert found.unique_bonus > 1


def test_groups_settle_apart_and_fixed_workers_stay_put(table_of):
    groups = [
        {"name": "cheap", "count": 6, "cost": 0.1},
        {"name": "bots", "count": 3, "plays": "uninformative_negative"},
        {"name": "dear", "count": 7, "cost": 0.9},
    ]
    found = find_equilibria(table_of(lambda x: np.array([1.5, 1, 0, 0.5, 0.5]), groups))
    (only,) = found.pure
    assert only.check.profile.counts == ((6, 0, 0, 0, 0, 0), (0, 0, 0, 0, 3, 0), (0, 7, 0, 0, 0, 0))
    assert (found.only_effort, found.profiles) == ("fails", 210 * 330)
    assert found.unique_bonus == pytest.approx(0.9 * 1.05 / 0.5, rel=0.02)


def test_the_stretch_with_ones_own_bonus_comes_before_the_widest():
    taken = [BonusRange(3, 4), None, BonusRange(0, 2), BonusRange(0.5, 1)]
    assert left_of(BonusRange(1, 50), taken, 2.5) == BonusRange(2, 3)
    assert left_of(BonusRange(1, 50), taken, 3.5) == BonusRange(4, 50)
    assert left_of(BonusRange(1, 2), taken, 1) is None


def test_a_large_crowd_is_searched_as_well(table_of):
    found = find_equilibria(table_of(crowding, 400, changes={"equilibrium.replications": 32}))
    shares = np.array([one.check.profile.counts[0][:5] for one in found.pure if one.family > 1]) / 400
    assert np.abs(shares - [0, 0.5, 0, 0.3, 0.2]).max() < 0.01
    assert found.mixed[0].shares[0, :5] == pytest.approx([0, 0.5, 0, 0.3, 0.2], abs=0.02)
    assert (found.only_effort, found.mixed[0].stable) == ("fails", True)


def test_a_little_of_a_worse_strategy_makes_no_mixed_equilibrium(table_of):
    # Shirking loses 0.02, so a mix with a fifth of it would be within the tolerance on average.
    found = find_equilibria(table_of(lambda x: np.array([1.12, 1, 0, 0, 0]), 2, noise=0.03))
    assert (found.only_effort, found.mixed) == ("holds", [])


def test_a_mix_that_was_guessed_badly_is_measured_again_where_it_lies(table_of):
    guess = mixed.Candidate(np.array([[0, 0.41, 0, 0.36, 0.23, 0]]), True, False, None)
    (found,) = mixed.confirmed(table_of(crowding, 30), [guess], 800, np.random.default_rng(0))
    measured = np.mean([check.profile.counts[0] for check in found.checks], axis=0) / 30
    assert [*measured, *found.shares[0]] == pytest.approx([0, 0.5, 0, 0.3, 0.2, 0] * 2, abs=0.03)


def test_noise_in_a_few_batches_does_not_hide_dominance(table_of):
    steady = table_of(lambda x: np.array([1.5, 1, 0.5, 1, 1]), noise=0.13, changes={"equilibrium.replications": 100})
    assert find_equilibria(steady).coverage == "dominant"


def test_a_lone_workers_noise_does_not_set_the_unique_bonus(table_of):
    # On one worker's 100 batches, effort's lead of 0.1 is known only to within 0.07.
    precision = {"equilibrium.replications": 100, "mechanism.bonus": 2}
    noisy = table_of(lambda x: np.array([1.1, 1, -9, -9, -9]), noise=0.15, changes=precision, pooled=True)
    found = find_equilibria(noisy)
    assert found.only_effort == "holds"
    assert 1.05 < found.unique_bonus < 1.7


def test_the_intervals_of_all_finalists_hold_together(table_of):
    # The three strategies that cost nothing tie, so all 15 ways to divide four workers among them reach a final look.
    payoffs = table_of(lambda x: np.array([1.05, 1, 0, 1, 1]), 4, changes=FORTY_AT_95)
    space = Space.of(payoffs.game)
    screen = Screen(payoffs, space.size)
    screen.see(list(space.every()), "")
    pure.confirm(screen, np.inf)
    equilibria = pure.pure_equilibria(screen, payoffs.check("effort"))
    assert len(equilibria) == 15
    for equilibrium in equilibria:
        intervals = 15 * 4 * np.count_nonzero(equilibrium.check.profile.counts)
        assert equilibrium.check.critical == pytest.approx(stats.t.isf(0.025 / intervals, 39))


def test_a_profiles_looks_share_the_chance_of_dismissing_it(table_of):
    screen = Screen(table_of(crowding, changes={"equilibrium": {"replications": 64, "confidence": 0.95}}), 10_626)
    (look,) = screen.see([screen.table.game.profile("shirk")], "")
    assert screen.look_sizes == [8, 32, 64]
    assert look.critical == pytest.approx(stats.t.isf(0.025 / (3 * 4), 7))


def test_a_mixs_interval_widens_with_the_number_of_mixes_that_are_confirmed(table_of):
    guess = mixed.Candidate(np.array([[0, 0.5, 0, 0.3, 0.2, 0]]), True, False, None)
    payoffs = table_of(crowding, 4, changes=FORTY_AT_95)
    alone = mixed.confirmed(payoffs, [guess], 800, np.random.default_rng(0))[0]
    among_five = mixed.confirmed(payoffs, [guess] * 5, 800, np.random.default_rng(0))[0]
    # The jackknife has eight blocks.
    widening = stats.t.isf(0.025 / 5, 7) / stats.t.isf(0.025, 7)
    assert among_five.share_margin / alone.share_margin == pytest.approx(widening)


def test_the_intervals_of_all_coalitions_hold_together(table_of):
    payoffs = table_of(crowding, 5, changes=FORTY_AT_95)
    everyone_shirks = tipping.curves(payoffs, ["shirk", "permuted"], 40)["shirk"][-1]
    gains = payoffs.check("shirk").measurement.scores[:, 0, 1] - payoffs.check("effort").measurement.scores[:, 0, 0]
    # Two strategies at five sizes make ten coalitions.
    margin = stats.t.isf(0.025 / 10, 39) * stats.sem(gains)
    assert everyone_shirks.joint_gain_high - everyone_shirks.joint_gain == pytest.approx(margin)
    assert everyone_shirks.joint_gain == pytest.approx(gains.mean() + COST)


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (3, 5, 0, 4, 2, 1)])
def test_the_cheaper_groups_making_the_effort_is_always_tried(table_of, order, monkeypatch):
    # The samples are made small, so that no luck finds the profile.
    monkeypatch.setattr(search, "FEW_PROFILES", 10)
    monkeypatch.setattr(search, "_RANDOM_STARTS", 2)

    def score(x):
        """Effort pays only in a crowd of about five sixths effort and one sixth always positive."""
        is_that_crowd = x[0] + x[3] > 0.999 and 0.8 < x[0] < 0.9
        return np.array([1.55, 0, 0, 1, 0]) if is_that_crowd else np.array([0, 1, 0, 0, 0])

    groups = [{"name": f"group{rank}", "count": 4, "cost": 0.1 * (rank + 1)} for rank in order]
    found = find_equilibria(table_of(score, groups, changes={"equilibrium.replications": 8}))
    expected = tuple((0, 0, 0, 4, 0, 0) if rank == 5 else (4, 0, 0, 0, 0, 0) for rank in order)
    assert expected in {one.check.profile.counts for one in found.pure if one.verdict == "holds"}


@pytest.mark.parametrize(("outside_option", "verdicts"), [(0.6, ["holds"]), (0.8, [])])
def test_a_mix_is_no_equilibrium_if_its_workers_would_rather_leave(table_of, outside_option, verdicts):
    # Each strategy of this mix pays 0.7.
    guess = mixed.Candidate(np.array([[0, 0.5, 0, 0.3, 0.2, 0]]), True, False, None)
    payoffs = table_of(crowding, 4, changes=FORTY_AT_95 | {"workers.outside_option": outside_option})
    assert [mix.verdict for mix in mixed.confirmed(payoffs, [guess], 800, np.random.default_rng(0))] == verdicts
