from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from simulator.answers.confusions import UsedColumns
from simulator.answers.dawid_skene import infer
from simulator.answers.reliability import estimate_confusions
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import held_out
from simulator.world.labels import Labels
from tests.support import DATA, needs_data


def knowing(chances, classes):
    """A matrix for each worker, who knows the truth with that chance and else guesses evenly."""
    chances = np.asarray(chances, dtype=float)[:, None, None]
    return chances * np.eye(classes) + (1 - chances) / classes


def crowd(confusion, tasks=2000, copies=3, overlap=1.0, prior=None, seed=0):
    rng, (workers, classes, _) = np.random.default_rng(seed), confusion.shape
    truth = rng.choice(classes, tasks, p=prior)
    task, place = np.nonzero(np.arange(copies) < np.where(rng.random(tasks) < overlap, copies, 1)[:, None])
    worker = rng.random((tasks, workers)).argsort(axis=1)[task, place]
    value = (confusion[worker, truth[task]].cumsum(axis=1)[:, :-1] < rng.random((len(task), 1))).sum(axis=1)
    return Labels(task, worker, value, tasks, workers, classes), truth


def accuracy(labels, truth, machine=None):
    return np.mean(infer(labels, machine).best == truth)


def vote_accuracy(labels, truth):
    leading = labels.counts == labels.counts.max(axis=1, keepdims=True)
    return np.mean(leading[np.arange(labels.tasks), truth] / leading.sum(axis=1))


def bayes_accuracy(labels, truth, confusion, logits=0.0):
    """Of someone who knows every worker's matrix."""
    evidence = np.zeros((labels.tasks, labels.classes)) + logits
    np.add.at(evidence, labels.task, np.log(confusion[labels.worker, :, labels.value]))
    return np.mean(evidence.argmax(axis=1) == truth)


def noisy_logits(truth, classes, strength):
    return strength * (strength * np.eye(classes)[truth] + np.random.default_rng(5).normal(size=(len(truth), classes)))


@pytest.mark.parametrize("classes", [2, 5])
def test_guessing_workers_are_discounted(classes):
    confusion = knowing([0] * 5 + [0.8] * 5, classes)
    labels, truth = crowd(confusion, copies=5)
    assert accuracy(labels, truth) > bayes_accuracy(labels, truth, confusion) - 0.01 > vote_accuracy(labels, truth)


def test_each_workers_own_confusions_are_learned():
    confusion = 0.4 * np.eye(4) + 0.6 * np.random.default_rng(0).dirichlet([0.4] * 4, (8, 4))
    labels, truth = crowd(confusion, tasks=4000, copies=5)
    answers = infer(labels)
    assert np.abs(answers.confusion - confusion).max() < 0.08
    assert np.mean(answers.best == truth) > bayes_accuracy(labels, truth, confusion) - 0.01


def test_a_newcomer_is_judged_by_accuracy_over_all_classes():
    confusion = knowing([0.05, 0.9] * 10, 16)
    labels, truth = crowd(confusion, tasks=100, copies=5)
    assert accuracy(labels, truth) > bayes_accuracy(labels, truth, confusion) - 0.025 > vote_accuracy(labels, truth)


@pytest.mark.parametrize(("classes", "overlap"), [(2, 0.2), (2, 1), (10, 0.2), (10, 1)])
def test_a_uniform_crowd_does_as_well_as_majority_vote_however_thin(classes, overlap):
    labels, truth = crowd(knowing([0.6] * 150, classes), overlap=overlap)
    assert accuracy(labels, truth) > vote_accuracy(labels, truth) - 0.01


def test_workers_who_lean_one_way_do_not_drag_thin_labels_to_one_class():
    confusion = np.concatenate([knowing([0.7] * 14, 2), np.tile([0.1, 0.9], (6, 2, 1))])
    labels, truth = crowd(confusion, copies=2, overlap=0.3)
    assert accuracy(labels, truth) > vote_accuracy(labels, truth) - 0.01


@pytest.mark.parametrize("prior", [[0.95, 0.05], [0.85, 0.1, 0.05, 0]])
def test_lone_labels_are_the_answers_unless_a_machine_knows_better(prior):
    labels, truth = crowd(knowing([0.99, 0.7, 0.95], len(prior)), copies=1, prior=prior)
    useless = noisy_logits(truth[::-1], len(prior), 1)
    assert infer(labels).best.tolist() == labels.value.tolist()
    assert infer(labels, lambda _: useless).best.tolist() == labels.value.tolist()


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("boast", [0.3, 5])
def test_a_machine_is_trusted_as_far_as_it_deserves(classes, boast):
    confusion = knowing([0.5] * 10, classes)
    labels, truth = crowd(confusion, overlap=0.3)
    logits = noisy_logits(truth, classes, 1.2)
    answers = infer(labels, lambda _: boast * logits)
    right = np.mean(answers.best == truth)
    assert right > bayes_accuracy(labels, truth, confusion, logits) - 0.015 > vote_accuracy(labels, truth)
    assert answers.probability.max(axis=1).mean() == pytest.approx(right, abs=0.04)


def test_a_machine_that_has_learned_the_workers_mistakes_does_not_repeat_them():
    """A tenth or so of the tasks are positive, and some features lure workers into saying so."""
    gains = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        features = rng.standard_normal((64, 384))
        truth = (0.8 * features[0] + 0.6 * rng.standard_normal(384) > 1.175).astype(int)
        task = np.repeat(np.arange(384), 10)
        worker = rng.random((384, 20)).argsort(axis=1)[:, :10].ravel()
        log_odds = rng.normal(-1.8, 0.7, 20)[worker] + 2.2 * truth[task] + 0.9 * features[1, task]
        labels = Labels(task, worker, (rng.logistic(size=3840) < log_odds).astype(int), 384, 20)
        learner = LEARNERS["logistic"]
        machine = held_out(features, learner, learner.default_l2, rng)
        assert infer(labels, machine).machine_helps
        gains.append(accuracy(labels, truth, machine) - accuracy(labels, truth))
    assert np.mean(gains) > -0.005


def test_an_independent_machine_keeps_its_say_beside_many_labels():
    confusion = knowing([0.3] * 12, 2)
    labels, truth = crowd(confusion, tasks=4000, copies=10)
    logits = noisy_logits(truth, 2, 1.5)
    assert accuracy(labels, truth, lambda _: logits) > bayes_accuracy(labels, truth, confusion, logits) - 0.01


def test_a_workers_odds_of_error_equal_those_from_listing_their_pairs_of_labels():
    rng = np.random.default_rng(0)
    labels, truth = crowd(knowing([0.9, 0.7, 0.6, 0.4, 0.2], 3), tasks=120)
    chances, weight = (0.8 * np.eye(3)[truth] + 0.2 * rng.dirichlet([1, 1, 1], 120)).T, rng.uniform(0.2, 1, 120)
    found = estimate_confusions(UsedColumns(labels), chances, weight, knowing([0.6], 3)[0])
    rows = []
    for own in (labels.worker == worker for worker in range(5)):
        w, p = weight[labels.task[own]], chances[:, labels.task[own]]
        usual, right = np.average(np.diag(found.crowd) @ p, weights=w), p[labels.value[own], range(len(w))]
        products, pairs = (sum(a * b for a, b in permutations(terms, 2)) for terms in (w * (right - usual), w))
        rows.append((w.sum(), w @ right, usual, products, usual * (1 - usual) * pairs))
    seen, right, usual, products, variances = np.array(rows).T
    strength = (np.sum(variances / (seen + 5)) + 2) / (np.sum(products / (seen + 5)) + 0.2) - 1
    accuracy = (right + strength * usual) / (seen + strength)
    assert 4 < strength < 1000
    assert found.error_odds == pytest.approx((1 / accuracy - 1) / (1 / usual - 1), rel=1e-5)


def test_names_and_order_do_not_matter():
    labels, _ = crowd(knowing(np.linspace(0, 0.9, 40), 3), tasks=200, copies=2, overlap=0.5)
    rng = np.random.default_rng(1)
    order, name = rng.permutation(len(labels.task)), rng.permutation(40)
    other = replace(labels, task=labels.task[order], worker=name[labels.worker[order]], value=labels.value[order])
    assert infer(other).probability == pytest.approx(infer(labels).probability, abs=1e-9)
    assert infer(other).confusion[name] == pytest.approx(infer(labels).confusion, abs=1e-9)


def test_a_unanimous_crowd_with_idle_workers_and_unused_classes():
    labels = Labels(np.array([0, 0, 1]), np.array([0, 2, 0]), np.array([1, 1, 1]), 2, 4, 100)
    answers = infer(labels, lambda targets: np.zeros_like(targets))
    assert answers.best.tolist() == [1, 1]
    assert answers.confusion.sum(axis=2) == pytest.approx(np.ones((4, 100)))


@needs_data
@pytest.mark.parametrize(("name", "dawid_skene"), [("music_ten", 0.769), ("dog_breeds", 0.843), ("face_moods", 0.640)])
def test_real_crowds_are_within_half_a_point_of_dawid_skene(name, dawid_skene):
    rows, gold = (pd.read_csv(DATA / "crowds" / name / f"{table}.csv") for table in ("labels", "gold"))
    (task, tasks), (worker, workers), (value, classes) = (pd.factorize(rows[c]) for c in ("task", "worker", "label"))
    labels = Labels(task, worker, value, len(tasks), len(workers), len(classes))
    assert accuracy(labels, classes.get_indexer(gold.set_index("task")["label"][tasks])) > dawid_skene - 0.005
