from dataclasses import replace

import numpy as np
import pytest

from simulator.mechanism.answers import infer
from simulator.mechanism.learners import LEARNERS
from tests.support import random_crowd


def probability(labels, features=None):
    return infer(labels, features, LEARNERS["logistic"], 0.01, np.random.default_rng(0)).probability


def vote_accuracy(labels, truth):
    return np.mean((labels.positive_per_task > labels.per_task / 2) == truth)


def test_guessing_workers_are_discounted():
    labels, _, truth = random_crowd(0, tasks=2000, workers=10, copies=5, overlap=1, error=0.1)
    guesses = np.random.default_rng(0).random(len(labels.task)) < 0.5
    labels = replace(labels, value=np.where(labels.worker < 5, guesses, labels.value))
    assert np.mean((probability(labels) > 0.5) == truth) > vote_accuracy(labels, truth) + 0.05


@pytest.mark.parametrize("overlap", [0, 0.2, 1])
def test_a_uniform_crowd_does_as_well_as_majority_vote_however_thin(overlap):
    labels, _, truth = random_crowd(1, tasks=2000, workers=150, overlap=overlap, error=0.2)
    assert np.mean((probability(labels) > 0.5) == truth) > vote_accuracy(labels, truth) - 0.01


def test_useless_features_do_not_make_a_label_count_twice():
    labels, _, truth = random_crowd(2, tasks=300, overlap=0.5)
    found = probability(labels, np.random.default_rng(0).standard_normal((200, 300)))
    assert np.mean(np.maximum(found, 1 - found)) == pytest.approx(np.mean((found > 0.5) == truth), abs=0.04)


def test_good_features_improve_the_answers():
    labels, features, truth = random_crowd(3, tasks=2000, overlap=0.2, error=0.25)
    assert np.mean((probability(labels, features) > 0.5) == truth) > vote_accuracy(labels, truth) + 0.06
