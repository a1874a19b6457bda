import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from simulator.arrays import even_errors
from simulator.mechanism import moments
from simulator.mechanism.confusion import confusion_from, inverse_of, perfect_signal
from simulator.mechanism.estimate import agree_beyond_chance, estimate, estimate_from_all
from simulator.mechanism.folds import Folds
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.prior import prior_from_skew
from simulator.world.labels import Gold, Labels
from tests.support import random_crowd

CYCLIC = 0.6 * np.eye(3) + 0.4 * np.roll(np.eye(3), 1, axis=1)


def from_exact_pairs(prior, confusion):
    prior, confusion = np.array([prior]), np.array(confusion)
    shares = prior @ confusion
    covariance = confusion.T @ np.diag(prior[0]) @ confusion - shares.T @ shares
    return confusion_from(covariance[None], shares, prior, np.array([1e15]), perfect_signal(prior))[0]


def two(p_plus, p_minus):
    return np.array([[1 - p_minus, p_minus], [p_plus, 1 - p_plus]])


def shares_of(truth):
    return np.bincount(truth) / len(truth)


rate, prior = st.floats(0, 1), st.floats(0.02, 0.98)


@given(prior, rate, rate)
def test_exact_moments_give_back_the_rates_and_the_prior(prior, p_plus, p_minus):
    assume(p_plus + p_minus < 0.99)
    weights, chances = np.array([prior, 1 - prior]), np.array([1 - p_plus, p_minus])
    mean = weights @ chances
    covariance, third = (np.array([weights @ (chances - mean) ** power]) for power in (2, 3))
    assert from_exact_pairs([1 - prior, prior], two(p_plus, p_minus)) == pytest.approx(two(p_plus, p_minus), abs=1e-7)
    assert prior_from_skew(third, covariance)[0] == pytest.approx(prior, abs=1e-6)


@given(prior, st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_rates_summing_below_one_is_bayesian_informativeness(prior, p_plus, p_minus):
    assume(abs(p_plus + p_minus - 1) > 1e-6)
    positive = prior * (1 - p_plus) + (1 - prior) * p_minus
    informative = prior * (1 - p_plus) / positive > prior and (1 - prior) * (1 - p_minus) / (1 - positive) > 1 - prior
    found = from_exact_pairs([1 - prior, prior], two(p_plus, p_minus))
    assert informative == (p_plus + p_minus < 1)
    assert informative == (found == pytest.approx(two(p_plus, p_minus), abs=1e-7))


@given(st.integers(0, 999), st.integers(3, 12), st.floats(0.1, 1))
def test_pairs_are_exact_for_workers_who_know_or_guess(seed, classes, knows):
    prior, guess = np.random.default_rng(seed).dirichlet(np.full(classes, 4), 2)
    confusion = knows * np.eye(classes) + (1 - knows) * guess
    assert from_exact_pairs(prior, confusion) == pytest.approx(confusion, abs=1e-6)


def test_two_class_rates_are_capped_at_zero_and_keep_the_label_shares():
    prior, shares, covariance = np.array([[0.4, 0.6]]), np.array([[0.7, 0.3]]), 0.2 * (2 * np.eye(2) - 1)[None]
    assert confusion_from(covariance, shares, prior, np.ones(1), perfect_signal(prior))[0] == pytest.approx(two(0.5, 0))


@given(st.integers(0, 999), st.integers(2, 8))
def test_the_target_is_a_row_of_the_inverse_and_so_unbiased(seed, classes):
    rng = np.random.default_rng(seed)
    confusion = 0.55 * np.eye(classes) + 0.45 * rng.dirichlet(np.full(classes, 3), classes)
    inverse = inverse_of(confusion[None], rng.dirichlet(np.full(classes, 9), 1))[0]
    assert confusion @ inverse == pytest.approx(np.eye(classes), abs=1e-9)


@pytest.mark.parametrize(("most", "classes"), [(3, 2), (100, 2), (3, 4)])
def test_moments_from_counts_equal_those_from_listing_pairs_and_triples(most, classes):
    labels, _, _ = random_crowd(1, copies=4, classes=classes)
    folds = Folds.by_worker(labels, most)
    for size, found in ((2, moments.pairs(labels, folds)), (3, moments.triples(labels, folds))):
        for fold in range(folds.count):
            listed = np.zeros((classes,) * size)
            for task in range(labels.tasks):
                for chosen in permutations(labels.value[(labels.task == task) & (folds.fold != fold)], size):
                    listed[chosen] += 1
            assert found.count[fold] == pytest.approx(listed.sum() / math.factorial(size))
            assert found.joint[fold] == pytest.approx(listed / max(listed.sum(), 1))


@pytest.mark.parametrize(("most", "classes", "shuffled"), [(2, 2, True), (3, 3, False), (100, 3, True)])
def test_crowded_tasks_are_weighed_down_to_the_median_one_in_every_fold(most, classes, shuffled):
    rng = np.random.default_rng(most)
    copies = np.array([1, 2, 2, 3, 3, 3, 3, 4, 4, 6, 7])
    task, worker = np.repeat(range(11), copies), np.concatenate([np.sort(rng.permutation(7)[:n]) for n in copies])
    rows = rng.permutation(len(task)) if shuffled else slice(None)
    labels = Labels(task[rows], worker[rows], rng.integers(classes, size=len(task)), 11, 7, classes)
    folds = Folds.by_worker(labels, most)
    for size, found in ((2, moments.pairs(labels, folds)), (3, moments.triples(labels, folds))):
        for fold in range(folds.count):
            listed, weights = np.zeros((classes,) * size), []
            for number, count in enumerate(copies):
                for chosen in permutations(labels.value[(labels.task == number) & (folds.fold != fold)], size):
                    weights.append(min(math.comb(3, size) / math.comb(count, size), 1))
                    listed[chosen] += weights[-1]
            worth = sum(weights) ** 2 / np.square(weights).sum() / math.factorial(size)
            assert found.count[fold] == pytest.approx(worth)
            assert found.joint[fold] == pytest.approx(listed / listed.sum(), abs=1e-8)


def test_a_task_with_many_labels_counts_for_no_more_than_a_typical_one():
    task, value = np.repeat(range(10), [30] + [3] * 9), np.repeat([0, 1], [30, 27])
    labels = Labels(task, np.append(range(30), np.tile(range(3), 9)), value, 10, 30)
    folds = Folds.leaving_nothing_out(task, 10)
    found = [
        moments.pairs(labels, folds).shares,
        moments.triples(labels, folds).shares,
        moments.label_shares(labels, folds),
    ]
    assert [shares[0, 0] for shares in found] == pytest.approx([0.1] * 3, abs=1e-5)


@pytest.mark.parametrize(("classes", "pairs"), [(2, 240), (10, 100), (60, 400)])
def test_pure_noise_passes_as_informative_once_in_a_hundred(classes, pairs):
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(classes, 20))
    trials = 6000 if classes < 50 else 3000
    counts = rng.multinomial(pairs, np.outer(shares, shares).ravel(), trials).reshape(-1, classes, classes)
    passed = agree_beyond_chance(moments.Moments(np.full(trials, pairs), (counts + counts.mT) / 2 / pairs))
    assert (0.004 if classes < 50 else 0.002) < passed.mean() < 0.016


@pytest.mark.parametrize("classes", [2, 4])
def test_gold_turns_permuted_labels_back_before_the_prior_is_estimated(classes):
    labels, _, truth = random_crowd(2, tasks=20_000, classes=classes)
    permuted = replace(labels, value=(labels.value + 1) % classes)
    beliefs = estimate(
        permuted, Folds.by_worker(labels, 100), None, ORIENTATIONS["gold"], Gold(np.arange(60), truth[:60])
    )
    assert (beliefs.permutation == np.roll(range(classes), 1)).all()
    assert beliefs.prior[0] == pytest.approx(shares_of(truth), abs=0.02)
    assert beliefs.confusion[0] == pytest.approx(even_errors(0.15, classes), abs=0.03)
    guesses = beliefs.targets[0][permuted.value]
    assert guesses[truth[labels.task] == 1].mean(axis=0) == pytest.approx(np.eye(classes)[1], abs=0.04)


@pytest.mark.parametrize("shift", [0, 1])
def test_triples_find_a_permutation_where_the_prior_is_uneven(shift):
    labels, _, truth = random_crowd(2, tasks=6000, classes=3)
    permuted = replace(labels, value=(labels.value + shift) % 3)
    assert (
        estimate_from_all(permuted, shares_of(truth), ORIENTATIONS["triples"]).permutation[0]
        == np.roll(range(3), shift)
    ).all()


@pytest.mark.parametrize(("copies", "gold", "least", "most"), [(2, 0, 0.2, 0.45), (3, 0, 0, 0.035), (2, 1500, 0, 0.06)])
def test_a_cyclic_confusion_is_settled_by_triples_or_gold_and_not_by_pairs(copies, gold, least, most):
    labels, _, truth = random_crowd(0, 30_000, copies=copies, classes=3, confusion=CYCLIC)
    found = estimate_from_all(labels, shares_of(truth), gold=Gold(np.arange(gold), truth[:gold]))
    assert least <= np.abs(found.confusion[0] - CYCLIC).max() < most


def test_triples_give_the_prior_even_under_a_cyclic_confusion():
    labels, _, truth = random_crowd(1, 60_000, classes=3, confusion=CYCLIC, overlap=1)
    assert estimate_from_all(labels, None).prior[0] == pytest.approx(shares_of(truth), abs=0.03)


@pytest.mark.parametrize("silent", [False, True])
def test_ten_classes_on_a_hundred_pairs_give_usable_targets_even_if_nobody_reports_one(silent):
    for seed in range(20):
        labels, _, _ = random_crowd(seed, 500, overlap=0.2, copies=2, classes=10, error=0.3)
        labels = replace(labels, value=np.where(silent & (labels.value == 4), 5, labels.value))
        beliefs = estimate_from_all(labels, np.full(10, 0.1))
        assert beliefs.informative[0]
        assert beliefs.confusion[0].min() >= 0
        assert beliefs.confusion[0].sum(axis=1) == pytest.approx(1)
        assert beliefs.targets[0].sum(axis=1) == pytest.approx(1)
        assert np.abs(beliefs.targets[0][np.unique(labels.value)]).max() < 10


def test_two_classes_that_labels_can_hardly_tell_apart_share_their_target():
    alike = np.array([[0.451, 0.449, 0.1], [0.449, 0.451, 0.1], [0.1, 0.1, 0.8]])
    inverse = inverse_of(alike[None], np.full((1, 3), 1 / 3))[0]
    assert np.abs(np.linalg.inv(alike)).max() > 200 > 1.5 > np.abs(inverse).max()
    assert (alike @ inverse)[2] == pytest.approx([0, 0, 1])
