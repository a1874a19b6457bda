"""Contracts that every reference, fallback, orientation and score must meet."""

import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.arrays import even_errors
from simulator.mechanism.assess import assess
from simulator.mechanism.folds import Folds
from simulator.mechanism.leak import leak_bits
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.mechanism.view import Knowledge
from simulator.scenario.building import mechanism_from
from simulator.scenario.schema import MechanismSettings
from simulator.world.labels import Gold
from tests.support import random_crowd

PAIRS = [
    (name, score)
    for name, reference in REFERENCES.items()
    for score, rule in SCORES.items()
    if not reference.audits
    and (reference.with_errors or not rule.undoes_errors)
    and (name == "peer" or not rule.by_pair)
    if not reference.shares_gold and not rule.compares(2, 7)
]
PRIORS = {2: np.array([0.36, 0.64]), 3: np.array([0.15, 0.6, 0.25])}


def assessed(labels, features, truth, known_prior=True, model=None, audit=None, **choices):
    mechanism = mechanism_from(MechanismSettings(**choices), PRIORS[labels.classes] if known_prior else None)
    known = Knowledge(features, Gold(np.arange(30), truth[:30]), model, audit=audit)
    return assess(mechanism, labels, Folds.by_worker(labels, mechanism.folds), known, lambda: np.random.default_rng(0))


@pytest.mark.parametrize(("reference", "score"), PAIRS)
@settings(max_examples=6)
@given(data=st.data())
def test_a_workers_reports_never_change_their_own_references_or_scores(reference, score, data):
    def pick(options):
        return data.draw(st.sampled_from(list(options)))

    classes = pick([3, 2])
    labels, features, truth = random_crowd(pick(range(50)), tasks=80, error=pick([0.1, 0.5, 0.9]), classes=classes)
    choices = {"reference": reference, "score": score, "if_uninformative": pick(FALLBACKS), "folds": pick([3, 100])}
    choices |= {"orientation": pick(ORIENTATIONS), "learner": pick(LEARNERS), "known_prior": pick([True, False])}
    own = labels.worker == 2
    lying = replace(labels, value=np.where(own, pick([(labels.value + 1) % classes, 1, 0]), labels.value))
    before, after = (assessed(version, features, truth, **choices) for version in (labels, lying))
    assert np.array_equal(before.references.votes[own], after.references.votes[own])
    assert before.scorer.scores(labels.value)[2] == pytest.approx(after.scorer.scores(labels.value)[2], abs=1e-12)
    assert before.lowest[2] == pytest.approx(after.lowest[2], abs=1e-12)
    if not SCORES[score].clipped:  # A clipped score is paid from 0, so its floor is never used.
        assert (after.scorer.scores(lying.value) >= after.lowest - 1e-12).all()


def test_under_an_audit_reports_move_a_workers_references_but_not_their_expected_score():
    labels, features, truth = random_crowd(0, tasks=200, workers=3, classes=3)
    own = labels.worker == 2
    lying = replace(labels, value=np.where(own, (labels.value + 1) % 3, labels.value))

    def audited(version, seed):
        def audit(chances):
            assert chances.sum() == pytest.approx(30)
            assert np.unique(chances, return_counts=True)[1].tolist() == [180, 20]
            assert chances.min() == pytest.approx(15 / 200)
            drawn = np.flatnonzero(np.random.default_rng(seed).random(200) < chances)
            return Gold(drawn, truth[drawn])

        return assessed(version, features, truth, audit=audit, reference="audited", gold=30)

    assert not np.allclose(audited(labels, 0).references.votes[own], audited(lying, 0).references.votes[own])
    fair = np.mean((labels.value == truth[labels.task])[own] / PRIORS[3][labels.value[own]])
    for version in (labels, lying):
        scores = [audited(version, seed).scorer.scores(labels.value)[2] for seed in range(80)]
        assert np.mean(scores) == pytest.approx(fair, abs=3 * np.std(scores) / np.sqrt(80))


def information(joint):
    return np.abs(joint - np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / 2


def plain_score(name, labels, worker, confusion, model):
    """The formulas of docs/reference/mechanisms.md with a peer reference, label by label."""
    classes, prior = labels.classes, PRIORS[labels.classes]
    said = {(w, t): v for w, t, v in zip(labels.worker, labels.task, labels.value, strict=True)}
    on_task = [{w: v for (w, t), v in said.items() if t == task and w != worker} for task in range(labels.tasks)]
    scorable = [(t, r, on_task[t]) for (w, t), r in said.items() if w == worker and on_task[t]]
    others = [v for (w, _), v in said.items() if w != worker]
    f, pairs = np.bincount(others) / len(others), np.zeros((classes, classes))
    for a, b in (pair for answers in on_task for pair in permutations(answers.values(), 2)):
        pairs[a, b] += 1
    pairs /= pairs.sum()
    goes_with, predicts = pairs > np.outer(pairs.sum(axis=1), pairs.sum(axis=0)), pairs / pairs.sum(axis=1)[:, None]
    joint, with_peer = np.zeros((classes, classes)), np.zeros((labels.workers, classes, classes))
    for _, r, peers in scorable:
        for peer, z in peers.items():
            joint[r, z] += 1 / len(peers) / len(scorable)
            with_peer[peer, r, z] += 1

    def elsewhere(peer, task):
        return [v for (w, t), v in said.items() if w == peer and t != task]

    def beyond_model():
        references = {t: np.bincount(list(peers.values()), minlength=classes) / len(peers) for t, _, peers in scorable}
        e = {
            t: m - np.mean([n for u, n in references.items() if model[u] == model[t]], axis=0)
            for t, m in references.items()
        }
        return sum(e[t][r] for t, r, _ in scorable) / max(sum(row @ row for row in e.values()), 2)

    def graded():
        def earned(r, peers):
            losses = [
                sum((predicts[r, : k + 1].sum() - (z <= k)) ** 2 for k in range(classes - 1)) for z in peers.values()
            ]
            return -np.mean(losses) / (classes - 1)

        on_own_task = np.mean([earned(r, peers) for _, r, peers in scorable])
        mixed_up = [earned(r, peers) for t, r, _ in scorable for u, _, peers in scorable if u != t]
        return on_own_task - np.mean(mixed_up)

    whole = {
        "graded": graded,
        "balanced": lambda: np.mean(np.diag(joint) / joint.sum(axis=0)),
        "mutual_information": lambda: information(joint),
        "pair_mutual_information": lambda: np.mean([information(n / n.sum()) for n in with_peer if n.sum() >= classes]),
        "beyond_model": beyond_model,
    }
    by_label = {
        "log_peer_truth": lambda r, zs: math.log((zs.count(r) + f[r]) / ((len(zs) + 1) * f[r])),
        "log_local_share": lambda r, zs: math.log(
            [*zs, r].count(r) / (len(zs) + 1) / np.mean(np.equal([*others, r], r))
        ),
    }
    by_peer = {
        "agreement": lambda r, z, rest: r == z,
        "prior_scaled": lambda r, z, rest: (r == z) / prior[z],
        "peer_truth": lambda r, z, rest: (r == z) / f[z],
        "dasgupta_ghosh": lambda r, z, rest: (r == z) - np.mean(np.equal(rest, r)),
        "correlated_agreement": lambda r, z, rest: goes_with[r, z] - np.mean(goes_with[r, rest]),
        "quadratic": lambda r, z, rest: 0.5 + predicts[r, z] - predicts[r] @ predicts[r] / 2,
        "surrogate": lambda r, z, rest: np.linalg.inv(confusion)[z, r] / prior[r],
    }
    if name in whole:
        return whole[name]()
    if name in by_label:
        return np.mean([by_label[name](r, list(peers.values())) for _, r, peers in scorable])
    return np.mean(
        [np.mean([by_peer[name](r, z, elsewhere(w, t)) for w, z in peers.items()]) for t, r, peers in scorable]
    )


@pytest.mark.parametrize(
    "confusion", [even_errors(0.15, 2), even_errors(0.15, 3), [[0.55, 0.4, 0.05], [0.05, 0.05, 0.9], [0.4, 0.55, 0.05]]]
)
@pytest.mark.parametrize("name", [name for name in SCORES if "determinant" not in name and name != "rank_order"])
def test_scores_equal_a_plain_implementation(name, confusion):
    labels, features, truth = random_crowd(5, tasks=200, workers=5, classes=len(confusion), confusion=confusion)
    model = np.where(features[1] > 0.5, 0, truth)
    found = assessed(labels, features, truth, model=model, reference="peer", score=name)
    matrix = found.estimated.confusion[3]
    if name != "surrogate" or np.linalg.cond(matrix) < 5:
        assert found.scorer.scores(labels.value)[3] == pytest.approx(plain_score(name, labels, 3, matrix, model))
    else:  # what cannot be undone is damped, so that scores stay bounded
        assert np.abs(found.scorer.by_report).max() < 10 / PRIORS[3].min() / 0.5


def test_balanced_gives_full_agreement_one_even_where_a_kind_is_absent():
    labels, features, truth = random_crowd(0)
    positive = np.ones(len(labels.task), int)
    scorer = assessed(replace(labels, value=positive), features, truth, reference="peer", score="balanced").scorer
    assert scorer.scores(positive) == pytest.approx(1)
    assert scorer.scores(1 - positive) == pytest.approx(0.5)


@pytest.mark.parametrize("classes", [2, 3])
def test_blend_without_features_is_the_gold_or_else_the_posterior_from_the_prior_and_the_peers(classes):
    labels, _, truth = random_crowd(4, tasks=400, classes=classes, error=0.3)
    found, peers = assessed(labels, None, truth, reference="blend"), labels.peers()
    chances = found.estimated.confusion[labels.worker].clip(0.02 / classes, 0.99)
    expected, has_peer = (PRIORS[classes] * (chances ** peers[:, None]).prod(axis=2)).argmax(axis=1), peers.any(axis=1)
    on_gold = labels.task < 30
    expected[on_gold] = truth[labels.task[on_gold]]
    is_scored = has_peer | on_gold
    assert np.array_equal(found.references.count, is_scored)
    assert np.array_equal(found.references.votes, np.eye(classes)[expected] * is_scored[:, None])


@pytest.mark.parametrize("flipped", [False, True])
def test_no_prior_overrules_three_peers_who_agree(flipped):
    labels, _, truth = random_crowd(0, tasks=1500, copies=4, overlap=1, error=0.3)
    said = replace(labels, value=1 - labels.value) if flipped else labels
    mechanism = mechanism_from(MechanismSettings(reference="blend", orientation="gold"), np.array([0.02, 0.98]))
    known = Knowledge(gold=Gold(np.arange(50), truth[:50]))
    found = assess(mechanism, said, Folds.by_worker(said, 100), known, lambda: np.random.default_rng(0))
    all_say_no = (labels.peers()[:, 0] == 3) & (labels.task >= 50)
    assert all_say_no.sum() > 500
    assert found.references.votes[all_say_no, 0].all()


@pytest.mark.parametrize("with_features", [False, True])
def test_working_through_the_labels_in_blocks_changes_nothing(with_features, monkeypatch):
    labels, features, truth = random_crowd(4, tasks=200, classes=3)
    crowd = labels, features if with_features else None, truth
    whole = assessed(*crowd, reference="blend").references
    monkeypatch.setattr("simulator.mechanism.folds._EXAMPLES_PER_FOLD_IN_BLOCK", 1)
    assert len(list(Folds.by_worker(labels, 7).blocks())) == 5
    in_blocks = assessed(*crowd, reference="blend").references
    assert np.array_equal(in_blocks.votes, whole.votes)
    assert np.array_equal(in_blocks.machine, whole.machine)


def test_permuted_peers_are_turned_back_and_not_turned_again():
    labels, features, truth = random_crowd(1, classes=3)
    permuted = replace(labels, value=(labels.value + 1) % 3)
    found = assessed(permuted, features, truth, reference="peer", score="dasgupta_ghosh", orientation="gold")
    honest = assessed(labels, features, truth, reference="peer", score="dasgupta_ghosh")
    assert np.array_equal(found.references.votes, labels.peers())
    assert found.scorer.by_report == pytest.approx(honest.scorer.by_report)


@pytest.mark.parametrize(
    ("fallback", "expected"), [("contrarian", 0), ("no_bonus", 0), ("uncorrected", 1), ("gold_machine", 0.64)]
)
def test_what_all_positive_labels_earn_under_each_fallback(fallback, expected):
    labels, features, truth = random_crowd(0)
    positive = np.ones(len(labels.task), int)
    found = assessed(replace(labels, value=positive), features, truth, score="agreement", if_uninformative=fallback)
    assert found.fell_back.all()
    assert found.scorer.scores(positive).mean() == pytest.approx(expected, abs=0.15 * (0 < expected < 1))
    assert np.array_equal(found.references.machine, found.references.votes.argmax(axis=1))


def test_leak_is_one_bit_for_a_copy_of_a_coin_and_none_for_an_independent_one():
    assert leak_bits(np.array([np.eye(2), np.eye(2)])) == pytest.approx(1)
    assert leak_bits(np.array([np.outer([1, 3], [2, 5]), np.outer([4, 1], [1, 1])], float)) == pytest.approx(0)
