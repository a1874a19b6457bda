from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from simulator.mechanism import moments
from simulator.mechanism.estimate import Beliefs, error_rates, estimate, prior_from_skew
from simulator.mechanism.folds import Folds
from simulator.world.labels import Gold, Labels
from tests.support import NO_GOLD, random_crowd

rate, prior = st.floats(0, 1), st.floats(0.02, 0.98)


@given(prior, rate, rate)
def test_exact_moments_give_back_the_rates_and_the_prior(prior, p_plus, p_minus):
    assume(p_plus + p_minus < 0.99)
    weights, chances = np.array([prior, 1 - prior]), np.array([1 - p_plus, p_minus])
    mean = weights @ chances
    covariance, third = (np.array([weights @ (chances - mean) ** power]) for power in (2, 3))
    found = error_rates(covariance, np.array([1 - mean]), np.array([prior]))
    assert np.ravel(found) == pytest.approx([p_plus, p_minus], abs=1e-7)
    assert prior_from_skew(third, covariance)[0] == pytest.approx(prior, abs=1e-6)


@given(prior, st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_rates_summing_below_one_is_bayesian_informativeness(prior, p_plus, p_minus):
    assume(abs(p_plus + p_minus - 1) > 1e-6)
    positive = prior * (1 - p_plus) + (1 - prior) * p_minus
    informative = prior * (1 - p_plus) / positive > prior and (1 - prior) * (1 - p_minus) / (1 - positive) > 1 - prior
    covariance = prior * (1 - p_plus) ** 2 + (1 - prior) * p_minus**2 - positive**2
    found = np.ravel(error_rates(np.array([covariance]), np.array([1 - positive]), np.array([prior])))
    assert informative == (p_plus + p_minus < 1)
    assert informative == (found == pytest.approx([p_plus, p_minus], abs=1e-7))


@given(rate, rate, st.floats(-5, 5), st.booleans(), st.booleans())
def test_the_corrected_loss_is_unbiased(p_plus, p_minus, t, truth, flipped):
    assume(p_plus + p_minus < 0.99)
    offset, slope = Beliefs(*(np.array([v]) for v in (0.5, p_plus, p_minus, True, flipped, 0.1))).soft_target()
    positive = 1 - p_plus if truth else p_minus
    positive = 1 - positive if flipped else positive
    expected = sum(
        chance * (np.logaddexp(0, t) - (offset[0] + slope[0] * label) * t)
        for label, chance in ((1, positive), (0, 1 - positive))
    )
    assert expected == pytest.approx(np.logaddexp(0, -t if truth else t), abs=1e-9)


@pytest.mark.parametrize("most", [3, 100])
def test_moments_from_counts_equal_those_from_listing_pairs_and_triples(most):
    labels, _, _ = random_crowd(1, copies=4)
    folds = Folds.by_worker(labels, most)
    pairs, triples = moments.pairs(folds), moments.triples(folds)
    for fold in range(folds.count):
        by_task = [
            labels.value[(labels.task == t) & (labels.worker % folds.count != fold)] for t in range(labels.tasks)
        ]
        twos, threes = (np.array([c for values in by_task for c in combinations(values, n)], float) for n in (2, 3))
        assert (pairs.count[fold], triples.count[fold]) == (len(twos), len(threes))
        assert pairs.covariance[fold] == pytest.approx(twos.prod(axis=1).mean() - twos.mean() ** 2)
        assert triples.third_moment[fold] == pytest.approx((threes - threes.mean()).prod(axis=1).mean())


def test_pure_noise_passes_as_informative_once_in_a_hundred():
    passed = [
        estimate(
            Folds.leaving_nothing_out(random_crowd(seed, 400, copies=2, error=0.5)[0]), 0.6, "assume", NO_GOLD
        ).informative[0]
        for seed in range(1500)
    ]
    assert 0.003 < np.mean(passed) < 0.02


def test_gold_turns_flipped_labels_back_before_the_prior_is_estimated():
    labels, _, truth = random_crowd(2, tasks=20_000)
    flipped = Labels(labels.task, labels.worker, ~labels.value, labels.tasks, labels.workers)
    beliefs = estimate(Folds.by_worker(flipped, 100), None, "gold", Gold(np.arange(40), truth[:40]))
    assert beliefs.flipped.all()
    assert beliefs.prior == pytest.approx(truth.mean(), abs=0.02)
    assert np.array([beliefs.p_plus, beliefs.p_minus]) == pytest.approx(0.15, abs=0.02)
