"""Workers who each know a task's class with some chance, and otherwise answer by habit.

Tasks are easy or hard, and a worker has a skill for each, so workers may err on the same tasks without conferring.
"""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, shares_of, tally, totals
from simulator.world.labels import Labels

FIRST_SKILLS = (0.99, 0.5)  # on easy tasks and on hard ones
STEPS = 20
TRACE = 1e-6  # keeps every chance above 0


@dataclass(frozen=True)
class SkillFit:
    prior: Floats  # [2, K, C]: the share of each case's tasks, by difficulty and class
    likelihood: Floats  # [2, K, T]: of each task's labels, up to a factor for each task
    log_likelihood: Floats  # [T]: of each task's labels and evidence


def habits_of(labels: Labels) -> Floats:
    """[W, K]: the share of each worker's answers in each class."""
    return shares_of(tally((labels.workers, labels.classes), labels.worker, labels.value))


def fit_skills(labels: Labels, evidence: Floats, case: Ints, caution: float = 0.0) -> SkillFit:
    """By EM. `evidence` [2, K, T] is the likelihood of what else is known, and tasks of one `case` [T] share a prior.

    With `caution`, a worker's skill counts that many labels of the crowd's. A label that nothing can check then
    counts for nothing, so a crowd that never meets has no skill.
    """
    task, worker, value, classes = labels.task, labels.worker, labels.value, labels.classes
    cases, cell, custom = int(case.max()) + 1, value * labels.tasks + task, worker * classes + value
    checked = labels.per_task[task] > 1 if caution else np.ones(len(task))
    skill = np.repeat(np.array(FIRST_SKILLS)[:, None], labels.workers, axis=1)
    habit, prior = habits_of(labels), np.full((2, classes, cases), 0.5 / classes)
    for _ in range(STEPS):
        knows = skill.take(worker, axis=1)
        guesses = (1 - knows) * habit.take(custom)
        logs = _totals(cell, np.log1p(knows / guesses), classes * labels.tasks).reshape(2, classes, -1)
        logs += _totals(task, np.log(guesses), labels.tasks)[:, None]
        scale = logs.max(axis=(0, 1))
        likelihood = np.exp(logs - scale)
        joint = likelihood * evidence * prior.take(case, axis=2) + np.finfo(float).tiny
        chance = joint.sum(axis=(0, 1))
        belief = joint / chance

        knew = belief.reshape(2, -1).take(cell, axis=1) * knows / (knows + guesses)
        hits = _totals(worker, knew * checked, labels.workers)
        tries = _totals(worker, belief.sum(axis=1).take(task, axis=1) * checked, labels.workers)
        usual = hits.sum(axis=1, keepdims=True) / (tries.sum(axis=1, keepdims=True) + caution + TRACE)
        skill = (hits + caution * usual) / (tries + caution + TRACE)
        guessed = tally((labels.workers, classes), worker, value, weights=1 - knew.sum(axis=0))
        habit = shares_of(guessed + caution / classes + TRACE)
        prior = _totals(case, belief.reshape(2 * classes, -1), cases).reshape(2, classes, -1) + TRACE
        prior /= prior.sum(axis=(0, 1))
    return SkillFit(prior, likelihood, np.log(chance) + scale)


def _totals(index: Ints, rows: Floats, length: int) -> Floats:
    return np.array([totals(index, row, length) for row in rows])
