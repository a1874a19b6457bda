"""The figures that the docstrings work out by hand are the ones that the code gives."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from simulator.mechanism.estimate import estimate_from_all
from simulator.mechanism.scores import SCORES
from simulator.world.labels import Labels

PRIOR = np.array([0.4, 0.6])
CONFUSION = np.array([[0.8, 0.2], [0.1, 0.9]])


def exact_crowd():
    """Three workers on 5,000 tasks, where each triple of answers is exactly as common as theory says."""
    triples = np.array(list(product([0, 1], repeat=3)))
    shares = PRIOR @ CONFUSION[:, triples].prod(axis=2)
    answers = triples.repeat(np.round(5000 * shares).astype(int), axis=0)
    return Labels(np.arange(5000).repeat(3), np.tile(range(3), 5000), answers.ravel(), 5000, 3)


@pytest.mark.parametrize("given_prior", [PRIOR, None])
def test_pairs_and_triples_give_the_examples_prior_confusion_and_correction(given_prior):
    beliefs = estimate_from_all(exact_crowd(), given_prior)
    assert beliefs.pairs.joint[0, 1, 1] == pytest.approx(0.502)
    assert beliefs.pairs.covariance[0, 1, 1] == pytest.approx(0.1176)
    assert beliefs.prior[0] == pytest.approx(PRIOR)
    assert beliefs.confusion[0] == pytest.approx(CONFUSION)
    assert beliefs.targets[0] == pytest.approx(np.array([[1.286, -0.286], [-0.143, 1.143]]), abs=5e-4)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("agreement", [0.25, 0.75]), ("prior_scaled", [0.625, 1.25]), ("dasgupta_ghosh", [-0.15, 0.15])],
)
def test_what_each_report_earns_against_the_examples_four_peers(name, expected):
    facts = SimpleNamespace(matching=np.array([0.25, 0.75]), priors=PRIOR, by_chance=np.array([0.4, 0.6]))
    assert SCORES[name].per_label(facts) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "expected"), [("mutual_information", 0.3), ("determinant", 0.0225)])
def test_the_per_worker_scores_of_the_examples_joint_shares(name, expected):
    half = [[4.0, 1.0], [1.0, 4.0]]
    assert SCORES[name].per_worker(np.array([[half, half]])) == pytest.approx([expected])
