"""Planted copiers are named, and workers with an honest reason to agree are not."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from simulator.answers import lookalikes
from simulator.answers.copying import find_copiers
from simulator.answers.lookalikes import Pairs, groups_of, pairs_of_workers
from simulator.answers.skills import fit_skills, habits_of
from simulator.world.labels import Labels


class Job:
    """Honest workers and a model. Everyone is right on `easy` tasks, and takes `misleading` ones for another class."""

    def __init__(self, accuracies, *, model=0.8, tasks=1000, copies=5, classes=2, easy=0.0, misleading=0.0, seed=0):
        self.rng, self.classes = np.random.default_rng(seed), classes
        seems = self.blurred(self.rng.integers(classes, size=tasks), misleading)
        hard = self.rng.random(tasks) >= easy
        worker = self.rng.random((tasks, len(accuracies))).argsort(axis=1)[:, :copies].ravel()
        task = np.repeat(np.arange(tasks), copies)
        value = self.blurred(seems[task], hard[task] * (1 - np.array(accuracies)[worker]))
        self.labels = Labels(task, worker, value, tasks, len(accuracies), classes)
        self.model = self.blurred(seems, hard * (1 - model))

    def blurred(self, answers, share):
        shift = self.rng.integers(1, self.classes, len(answers))
        return (answers + (self.rng.random(len(answers)) < share) * shift) % self.classes

    def hand_in(self, sheet, workers, noise=0.0):
        labels = self.labels
        copied = self.blurred(sheet[labels.task], noise)
        self.labels = replace(labels, value=np.where(np.isin(labels.worker, workers), copied, labels.value))
        return self

    def join(self, sheet, newcomers, noise=0.0):
        """Each hands in `sheet` for the first tasks."""
        labels, task = self.labels, np.tile(np.arange(len(sheet)), newcomers)
        self.labels = replace(
            labels,
            task=np.r_[labels.task, task],
            worker=np.r_[labels.worker, labels.workers + np.repeat(np.arange(newcomers), len(sheet))],
            value=np.r_[labels.value, self.blurred(sheet[task], noise)],
            workers=labels.workers + newcomers,
        )
        return self

    def flagged(self, known=True):
        found = find_copiers(self.labels, self.model if known else None)
        return np.flatnonzero(found.of_model).tolist(), np.flatnonzero(found.of_worker).tolist()


ORDINARY = [0.8] * 20


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("noise", [0.0, 0.05])
def test_copiers_of_a_known_model_are_named_for_that_alone(classes, noise):
    job = Job(ORDINARY, classes=classes)
    assert job.hand_in(job.model, [3, 7], noise).flagged() == ([3, 7], [])


def test_copiers_of_an_unknown_model_copy_each_other():
    job = Job([0.8] * 12)
    assert job.hand_in(job.model, [3, 7]).flagged(known=False) == ([], [3, 7])


def test_the_models_other_answers_show_that_it_errs():
    job = Job(ORDINARY, copies=3)
    assert job.hand_in(job.model, [1, 2, 3]).flagged() == ([1, 2, 3], [])


def test_a_model_may_answer_only_some_tasks():
    job = Job(ORDINARY, tasks=2000)
    job.hand_in(job.model, [3]).model[::2] = -1
    assert job.flagged() == ([3], [])


def test_most_of_the_crowd_may_copy_the_model():
    job = Job([0.85] * 10, tasks=2000, copies=6)
    assert job.hand_in(job.model, range(6)).flagged() == ([0, 1, 2, 3, 4, 5], [])


@pytest.mark.parametrize("noise", [0.0, 0.05])
def test_a_ring_that_outvotes_the_rest_is_named_and_they_are_not(noise):
    job = Job([0.9] * 20, copies=3)
    assert job.join(job.rng.integers(2, size=150), 5, noise).flagged(known=False) == ([], [20, 21, 22, 23, 24])


def test_copiers_are_found_where_all_honest_workers_look_alike():
    job = Job([0.95] * 12)
    assert job.hand_in(job.model, [0, 1]).flagged(known=False) == ([], [0, 1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("accuracies", "settings"),
    [
        pytest.param([0.6] * 20, {"model": 0.6, "easy": 0.7}, id="easy tasks"),
        pytest.param([0.93] * 8 + [0.75] * 8, {"model": 0.95, "misleading": 0.2}, id="misleading tasks"),
        pytest.param([1.0] * 3 + [0.7] * 12, {"model": 1.0}, id="faultless workers"),
        pytest.param([0.97] * 4 + [0.5] * 10, {"model": 0.97}, id="witnesses who guess"),
        pytest.param([1.0, 1.0, 0.7], {"model": 1.0, "copies": 3}, id="one witness"),
    ],
)
def test_honest_agreement_is_not_flagged(accuracies, settings, seed):
    assert Job(accuracies, seed=seed, **settings).flagged() == ([], [])


def test_experts_are_seldom_flagged_where_the_rest_can_do_only_the_easy_tasks():
    jobs = [Job([0.98] * 4 + [0.6] * 10, model=0.97, easy=0.5, seed=seed) for seed in range(8)]
    assert sum(job.flagged() != ([], []) for job in jobs) <= 1  # about one such job in twenty has a flag


def test_a_batch_that_is_easy_for_everyone_is_not_flagged():
    job = Job(ORDINARY, tasks=1500)
    labels = job.labels
    job.labels = replace(labels, value=np.where(labels.task < 300, job.model[labels.task], labels.value))
    assert job.join(job.model[:300], 2).flagged() == ([], [])


def test_always_giving_one_answer_is_not_copying():
    job = Job([0.8] * 10)
    job.model[:] = 0
    assert job.hand_in(job.model, [0, 1, 2]).flagged() == ([], [])


@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_job_with_nothing_to_compare_has_no_flags(count):
    task = np.arange(count)
    found = find_copiers(Labels(task, task * 0, task % 2, 40, 2), np.arange(40) % 2)
    assert found.of_model.tolist() == found.of_worker.tolist() == [False, False]


@pytest.mark.parametrize("most", [lookalikes.MOST_MEETINGS, 9000])
def test_the_order_of_workers_and_rows_does_not_matter(most, monkeypatch):
    monkeypatch.setattr(lookalikes, "MOST_MEETINGS", most)
    job = Job([0.85] * 16)
    job.hand_in(job.model, [0, 1], 0.02).join(job.rng.integers(2, size=150), 3)
    labels, renamed, rows = job.labels, job.rng.permutation(19), job.rng.permutation(len(job.labels.task))
    shuffled = replace(labels, task=labels.task[rows], worker=renamed[labels.worker[rows]], value=labels.value[rows])
    before, after = find_copiers(labels, job.model), find_copiers(shuffled, job.model)
    assert before.of_model.any()
    assert before.of_worker.any()
    assert after.of_model[renamed].tolist() == before.of_model.tolist()
    assert after.of_worker[renamed].tolist() == before.of_worker.tolist()


def test_twins_meet_on_crowded_tasks_though_not_everyone_can(monkeypatch):
    monkeypatch.setattr(lookalikes, "MOST_MEETINGS", 30_000)
    job = Job([0.75] * 200, tasks=100, copies=200).hand_in(np.arange(100) % 2, [5, 150])
    assert len(pairs_of_workers(job.labels, habits_of(job.labels)).first) == 199 + 198
    assert job.flagged(known=False) == ([], [5, 150])


@pytest.mark.parametrize(("workers", "copies"), [(9, 4), (12, 5), (182, 64)])  # each width of integer
def test_distances_match_a_plain_count(workers, copies):
    labels = Job([0.7] * workers, tasks=130, copies=copies, classes=3).labels
    habits, sheet, expected = habits_of(labels), np.full((workers, 130), -1), {}
    sheet[labels.worker, labels.task] = labels.value
    for a, b in combinations(range(workers), 2):
        shared = (sheet[a] >= 0) & (sheet[b] >= 0)
        if (by_chance := shared.sum() * (1 - habits[a] @ habits[b])) >= 10:
            expected[a, b] = (sheet[a] != sheet[b])[shared].sum() / by_chance
    pairs = pairs_of_workers(labels, habits)
    found = {(min(a, b), max(a, b)): far for a, b, far in zip(pairs.first, pairs.second, pairs.distance, strict=True)}
    assert 0 < len(expected) < workers * (workers - 1) / 2
    assert found == pytest.approx(expected)


def test_groups_follow_chains_of_close_pairs():
    pairs = Pairs(np.array([6, 5, 4, 1, 0]), np.array([5, 4, 2, 3, 1]), np.array([0.1, 0.1, 0.1, 0.1, 0.5]))
    assert groups_of(pairs, 0.2, 8).tolist() == [-1, 1, 2, 1, 2, 2, 2, -1]


def test_the_fit_of_skills_reaches_the_likelihood_of_the_true_ones():
    accuracies = np.linspace(0.6, 0.95, 6)
    labels = Job(accuracies, tasks=3000, copies=6).labels
    right = accuracies[labels.worker]
    by_class = [np.where(labels.value == k, right, 1 - right).reshape(-1, 6).prod(axis=1) for k in (0, 1)]
    fit = fit_skills(labels, np.ones((2, 2, 1)), np.zeros(3000, dtype=int))
    assert fit.log_likelihood.sum() == pytest.approx(np.log(np.mean(by_class, axis=0)).sum(), abs=20)
