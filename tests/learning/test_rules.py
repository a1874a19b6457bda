import numpy as np
import pytest
from learning_curve import PUBLISHED, settled_shares

from simulator.learning.rules import RULES, WorkerView


def choices_made(rule, utility, tolerance=0.0, start=(1, 0, 0), rate=1.0):
    """How often 20,000 workers on strategy 0 choose each strategy, in a crowd split between 0 and 1."""
    utilities = np.tile(np.array(utility, float), (20_000, 1))
    view = WorkerView(
        np.zeros(20_000, int), utilities, utilities, np.array([True, True, False]), np.array(start, float),
        tolerance, rate, np.array([0, 1]), utilities[0, :2],
    )  # fmt: skip
    return np.bincount(RULES[rule].choose(view, np.random.default_rng(0)), minlength=3) / 20_000


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_moves_toward_a_much_better_open_strategy(rule):
    shares = choices_made(rule, [0, 50, 99])
    assert shares[1] > 0.45
    assert shares[2] == 0


def test_best_response_ignores_a_gain_within_the_tolerance():
    assert choices_made("best_response", [0, 0.01, 0], tolerance=0.02)[0] == 1


def test_fictitious_play_breaks_ties_at_random():
    assert choices_made("fictitious_play", [1, 1, 0]) == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_hedge_draws_by_its_weights():
    weights = np.array([0.975, 0.025 * np.exp(3), 0])
    assert choices_made("hedge", [0, 1.5, 0], rate=2) == pytest.approx(weights / weights.sum(), abs=0.01)


def test_imitation_copies_in_proportion_to_the_lead():
    assert choices_made("imitation", [0, 0.4, 0])[1] == pytest.approx(0.5 * 0.4, abs=0.01)


@pytest.mark.parametrize("rule", PUBLISHED)
def test_the_curves_of_feng_yu_and_chen(rule):
    assert settled_shares(rule) == pytest.approx(PUBLISHED[rule], abs=0.06)
