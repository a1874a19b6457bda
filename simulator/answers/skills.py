"""A model of workers who each know a task's class with some chance, their *skill*, and otherwise answer by habit.

    P(answer a | class k, difficulty d) = skill[d] × [a = k] + (1 − skill[d]) × habit[a]

This is MACE (Hovy and others, 2013) with two difficulties. Tasks are easy or hard and a worker has a skill for each, so
workers may err on the same tasks without conferring. That is why the search for copiers uses it.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.by_class import totals_by_row
from simulator.arrays import Floats, Ints, shares_of, tally, totals
from simulator.world.labels import Labels

DIFFICULTIES = 2
# Both are judgements, checked by benchmarks/copiers.py. The first skills are far apart, so the difficulties stay apart.
_FIRST_SKILLS = (0.99, 0.5)  # on easy tasks and on hard ones
_PASSES = 20  # of expectation-maximisation
_TRACE = 1e-6  # keeps every chance above 0


@dataclass(frozen=True)
class SkillFit:
    """The first two axes of an array are the difficulty and the class."""

    prior: Floats  # [2, K, sets]: the share of each set's tasks
    likelihood: Floats  # [2, K, T]: of each task's labels, up to a factor for each task
    log_likelihood: Floats  # [T]: of each task's labels and outside evidence together


def habits_of(labels: Labels) -> Floats:
    """The share [W, K] of each worker's answers in each class."""
    return shares_of(tally((labels.workers, labels.classes), labels.worker, labels.value))


def fit_skills(labels: Labels, evidence: Floats, task_set: Ints, caution: float = 0.0) -> SkillFit:
    """Fit the model by expectation-maximisation.

    `evidence` [2, K, T] is the likelihood of whatever else is known of each task. The tasks of one `task_set` [T]
    share a prior. With `caution`, a worker's skill is drawn toward the crowd's by that many labels, and a label that no
    other label can check shows no skill.
    """
    set_count = int(task_set.max()) + 1
    class_and_task = labels.value * labels.tasks + labels.task  # each label's place in an array [K, T]
    worker_and_class = labels.worker * labels.classes + labels.value  # and in an array [W, K]
    shows_skill = labels.per_task[labels.task] > 1 if caution else np.ones(len(labels.task))

    skill = np.repeat(np.array(_FIRST_SKILLS)[:, None], labels.workers, axis=1)  # [2, W]
    habit = habits_of(labels)
    prior = np.full((DIFFICULTIES, labels.classes, set_count), 1 / (DIFFICULTIES * labels.classes))
    for _ in range(_PASSES):
        by_knowing = skill.take(labels.worker, axis=1)  # [2, L]: the chance of each label, if its answer is right
        by_habit = (1 - by_knowing) * habit.take(worker_and_class)  # [2, L]: its further chance, right or wrong

        likelihood, log_scale = _likelihood(labels, class_and_task, by_knowing, by_habit)
        joint = likelihood * evidence * prior.take(task_set, axis=2) + np.finfo(float).tiny
        chance_of_task = joint.sum(axis=(0, 1))
        belief = joint / chance_of_task  # [2, K, T]

        was_right = belief.reshape(DIFFICULTIES, -1).take(class_and_task, axis=1)
        knew = was_right * by_knowing / (by_knowing + by_habit)
        had_difficulty = belief.sum(axis=1).take(labels.task, axis=1)
        skill = _skills(labels, knew * shows_skill, had_difficulty * shows_skill, caution)
        habit = _habits(labels, 1 - knew.sum(axis=0), caution)
        prior = _priors(belief, task_set, set_count)
    return SkillFit(prior, likelihood, np.log(chance_of_task) + log_scale)


def _likelihood(labels: Labels, class_and_task: Ints, by_knowing: Floats, by_habit: Floats) -> tuple[Floats, Floats]:
    """The chance [2, K, T] of each task's labels, scaled so that its largest is 1, and the logarithm [T] of that scale.

    Every label has the factor `by_habit`. Under the class that it names, it also has 1 + by_knowing / by_habit.
    """
    if_named = totals_by_row(class_and_task, np.log1p(by_knowing / by_habit), labels.classes * labels.tasks)
    logs = if_named.reshape(DIFFICULTIES, labels.classes, -1)
    logs += totals_by_row(labels.task, np.log(by_habit), labels.tasks)[:, None]
    log_scale = logs.max(axis=(0, 1))
    return np.exp(logs - log_scale), log_scale


def _skills(labels: Labels, knew: Floats, tried: Floats, caution: float) -> Floats:
    """The share [2, W] of the tasks of each difficulty that a worker knew, from those chances [2, L] for each label."""
    known = totals_by_row(labels.worker, knew, labels.workers)
    tries = totals_by_row(labels.worker, tried, labels.workers)
    crowd_skill = known.sum(axis=1, keepdims=True) / (tries.sum(axis=1, keepdims=True) + caution + _TRACE)
    return np.asarray((known + caution * crowd_skill) / (tries + caution + _TRACE))


def _habits(labels: Labels, guessed: Floats, caution: float) -> Floats:
    """The share [W, K] of each worker's guesses in each class, from the chance [L] that each label was a guess."""
    guesses = tally((labels.workers, labels.classes), labels.worker, labels.value, weights=guessed)
    return shares_of(guesses + caution / labels.classes + _TRACE)


def _priors(belief: Floats, task_set: Ints, set_count: int) -> Floats:
    counts = np.array([[totals(task_set, row, set_count) for row in by_class] for by_class in belief]) + _TRACE
    return np.asarray(counts / counts.sum(axis=(0, 1)))
