"""What the workers who are not suspected of copying, the *witnesses*, show of each task's class and difficulty."""

import numpy as np

from simulator.answers.skills import DIFFICULTIES, fit_skills, habits_of
from simulator.arrays import Bools, Floats, Ints, pick, ratio, row_totals, totals
from simulator.world.labels import Labels

# These are judgements, checked by benchmarks/copiers.py. The first two only limit the time that a large job takes.
_ENOUGH_LABELS = 400  # to judge one worker by
_MOST_BACKGROUND = 40_000  # answers to other tasks that are read in all, to judge the model or the witnesses by
_MISLED_SHARE = 0.05  # of the tasks, on which the witnesses are taken to know nothing, however sure they are
_CAUTION = 4.0  # labels' worth of belief that a witness is like the rest
_CREDIBLE_FROM = 3  # standard errors of agreement beyond chance


def testimony(labels: Labels, asked: Ints, is_witness: Bools) -> Floats:
    """The chance [2, K, N] of what the witnesses [W] said of each task `asked` [N], by its difficulty and class."""
    heard, place_of_task = _labels_of_witnesses(labels, asked, is_witness)
    no_other_evidence = np.ones((DIFFICULTIES, heard.classes, 1))
    one_set = np.zeros(heard.tasks, dtype=int)
    fit = fit_skills(heard, no_other_evidence, one_set, _CAUTION)

    by_class = fit.likelihood.take(place_of_task[asked], axis=2)
    whatever_the_class = (by_class * fit.prior).sum(axis=1, keepdims=True) / fit.prior.sum(axis=1, keepdims=True)
    trust = (1 - _MISLED_SHARE) * _credibility(heard)
    return np.asarray(trust * by_class + (1 - trust) * whatever_the_class)


def background_for_each(is_judged: Bools) -> int:
    """How many answers to other tasks may be read for each of these workers [W]."""
    return min(_ENOUGH_LABELS, _MOST_BACKGROUND // int(is_judged.sum()))


def sample_by_worker(labels: Labels, rows: Ints, is_shared: Bools | bool = False, size: int = _ENOUGH_LABELS) -> Ints:
    """Keep about `size` of each worker's labels among `rows`, counting those that are shared and the rest apart.

    The luck belongs to the task, so that different workers keep the same tasks as far as can be.
    """
    pile = 2 * labels.worker[rows] + is_shared
    pile_size = totals(pile, None, 2 * labels.workers)[pile]
    luck = np.random.default_rng(0).random(labels.tasks)[labels.task[rows]]
    return rows[luck * pile_size < size]


def _labels_of_witnesses(labels: Labels, asked: Ints, is_witness: Bools) -> tuple[Labels, Ints]:
    """Their labels on the tasks asked, and on some others that show how far each witness is to be believed.

    Those tasks are numbered afresh, and the array [T] gives each one's new number.
    """
    is_wanted = totals(asked, None, labels.tasks) > 0
    labelled_one = totals(labels.worker[is_wanted[labels.task]], None, labels.workers) > 0
    is_present = is_witness & labelled_one

    rows = np.flatnonzero(is_present[labels.worker])
    background = sample_by_worker(labels, rows, size=background_for_each(is_present))
    is_wanted[labels.task[background]] = True
    rows = rows[is_wanted[labels.task[rows]]]

    place_of_task = np.cumsum(is_wanted) - 1
    heard = Labels(
        task=place_of_task[labels.task[rows]],
        worker=labels.worker[rows],
        value=labels.value[rows],
        tasks=int(is_wanted.sum()),
        workers=labels.workers,
        classes=labels.classes,
    )
    return heard, place_of_task


def _credibility(witnesses: Labels) -> float:
    """max(0, 1 − (3 / z)²), where the witnesses agree z standard errors more than their habits explain.

    A fit finds some skill even in random answers, and good workers would seem to share mistakes against those.
    """
    # All three counts are of ordered pairs of labels on one task, so each pair counts twice.
    label_count = len(witnesses.task)
    pairs = (witnesses.per_task**2).sum() - label_count
    agreeing = (witnesses.counts**2).sum() - label_count
    habit = pick(habits_of(witnesses), witnesses.worker)
    agreeing_by_habit = (row_totals(witnesses.task, habit, witnesses.tasks) ** 2).sum() - (habit**2).sum()

    excess = max(agreeing - agreeing_by_habit, 0)
    variance = 2 * agreeing_by_habit * (1 - ratio(agreeing_by_habit, pairs))
    doubt = float(ratio(_CREDIBLE_FROM**2 * variance, excess**2, otherwise=1))
    return max(1 - doubt, 0.0)
