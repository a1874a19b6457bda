"""The workers whom a next batch is better without. Their pay for this one is not touched."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator.answers.by_class import dot_by_column
from simulator.answers.dawid_skene import Answers
from simulator.answers.skills import habits_of
from simulator.arrays import TIE, Bools, Floats, Ints, ratio, row_totals, tally, totals
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import Labels

LEAST_SKILL = 0.5  # of the median worker's skill; a judgement, at which a label is worth about a quarter of theirs
_SURE = 1.645  # standard errors, for a one-sided test at 5%
_PATTERN_LEVEL = 0.01  # stricter, since a chi-squared test on a sparse table passes more often than it should
_COIN_VARIANCE = 0.5  # no one-hot answer varies more than a coin's does, along any direction of unit length


@dataclass(frozen=True)
class _Skills:
    """Skill is the slope of a worker's answers a on what everything else says of their tasks, t:

        skill = Σ (a − mean a)·(t − mean t) / Σ |t − mean t|²

    It is 0 for any way of answering without looking, and 1 for never erring. Its standard error is
    √(the variance of an answer / the denominator). Arrays have an entry for each worker.
    """

    covariance: Floats  # the numerator
    spread: Floats  # the denominator
    own_variance: Floats
    # This is never smaller, and is not 0 for a constant answer, so a short run of one answer proves nothing.
    cautious_variance: Floats | float

    @property
    def value(self) -> Floats:
        return ratio(self.covariance, self.spread)

    @property
    def high(self) -> Floats:
        return np.asarray(self.value + _SURE * np.sqrt(ratio(self.cautious_variance, self.spread)))

    @property
    def beats_chance(self) -> Bools:
        return np.asarray(self.covariance > _SURE * np.sqrt(self.own_variance * self.spread) + TIE)

    @property
    def is_judged(self) -> Bools:
        """Whether the worker's tasks are known to differ, without which no skill could show."""
        return np.asarray(self.spread > 1)


def blocklist(crowd: Crowd, answers: Answers, *, ordered: bool, subjective: bool) -> pd.DataFrame:
    """List the workers who are shown to have under half of the median skill, the busiest first.

    In a `subjective` job a low skill may be an honest view, so anyone who is shown to beat chance is spared.
    """
    labels = crowd.labels
    truth = _chances_without_own_label(crowd, answers)
    skills = _skills_on_scale(crowd) if ordered else _skills_at_classes(labels, truth)
    median = np.median(skills.value[skills.is_judged]) if skills.is_judged.any() else 0.0
    is_listed = skills.is_judged & (skills.high < LEAST_SKILL * median) & (median > 0)

    if subjective:
        is_listed &= ~skills.beats_chance
    if subjective and not ordered and labels.classes > 2:
        is_listed &= ~_follows_a_pattern(labels, truth.argmax(axis=0), is_listed)

    table = pd.DataFrame(
        {
            "worker": crowd.worker_ids,
            "labels": labels.per_worker.astype(int),
            "skill": skills.value,
            "skill_high": skills.high,
            "median_skill": median,
        }
    )
    return table[is_listed].sort_values("labels", ascending=False, kind="stable", ignore_index=True)


def _skills_at_classes(labels: Labels, truth: Floats) -> _Skills:
    """An answer is a one-hot row, and t is its column of `truth` [K, L].

    Poor colleagues widen this skill's error, but do not lower it as they would lower plain agreement.
    """
    truth_totals = row_totals(labels.worker, truth.T, labels.workers)  # [W, K]
    habits = habits_of(labels)
    chance_of_own_answer = truth[labels.value, np.arange(len(labels.value))]
    matches = totals(labels.worker, chance_of_own_answer, labels.workers)
    squares = totals(labels.worker, dot_by_column(truth, truth), labels.workers)
    return _Skills(
        covariance=matches - np.vecdot(habits, truth_totals),
        spread=np.maximum(squares - np.vecdot(truth_totals, truth_totals) / labels.per_worker, 0),
        own_variance=np.clip(1 - np.vecdot(habits, habits), 0, _COIN_VARIANCE),
        cautious_variance=_COIN_VARIANCE,
    )


def _skills_on_scale(crowd: Crowd) -> _Skills:
    """An answer is its step, and t is the gold or else the others' mean. Rating everything higher changes no slope."""
    labels = crowd.labels
    peers = labels.per_task[labels.task] - 1
    task_totals = totals(labels.task, labels.value, labels.tasks)
    mean_of_peers = ratio(task_totals[labels.task] - labels.value, peers)
    gold = crowd.gold.by_task(labels.tasks)[labels.task]
    is_checked = (gold >= 0) | (peers > 0)

    worker = labels.worker[is_checked]
    checked = totals(worker, None, labels.workers)

    def by_worker(values: Floats | Ints) -> Floats:
        return totals(worker, values, labels.workers)

    def centred(values: Floats | Ints) -> Floats:
        return np.asarray(values - ratio(by_worker(values), checked)[worker])

    own = centred(labels.value[is_checked])
    others = centred(np.where(gold >= 0, gold, mean_of_peers)[is_checked])
    own_variance = ratio(by_worker(own**2), checked)
    return _Skills(
        covariance=by_worker(own * others),
        spread=by_worker(others**2),
        own_variance=own_variance,
        cautious_variance=np.maximum(own_variance, labels.value.var()),
    )


def _follows_a_pattern(labels: Labels, others_say: Ints, is_tested: Bools) -> Bools:
    """Whether each tested worker's answers depend on the others' [L] in any way, by Pearson's chi-squared test.

    A rater who is always one point harsher seldom agrees with anyone, but is far from guessing.
    """
    from scipy.special import chdtrc

    rows = np.flatnonzero(is_tested[labels.worker])
    follows = np.zeros(labels.workers, dtype=bool)
    for worker in np.flatnonzero(is_tested):
        own = rows[labels.worker[rows] == worker]
        seen = tally((labels.classes, labels.classes), labels.value[own], others_say[own])
        seen = seen[np.ix_(seen.any(axis=1), seen.any(axis=0))]
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(own)
        freedom = (seen.shape[0] - 1) * (seen.shape[1] - 1)
        statistic = np.sum((seen - expected) ** 2 / expected)
        follows[worker] = freedom > 0 and chdtrc(freedom, statistic) < _PATTERN_LEVEL
    return follows


def _chances_without_own_label(crowd: Crowd, answers: Answers) -> Floats:
    """The chances [K, L] of the truth of each label's task, by gold or else by everything but that label."""
    labels = crowd.labels
    chances = answers.probability.T.take(labels.task, axis=1)
    for chance_of_class, likelihood in zip(chances, answers.workers.likelihoods(), strict=True):
        chance_of_class /= likelihood.take(answers.workers.columns.of_label)

    gold = crowd.gold.by_task(labels.tasks)[labels.task]
    is_gold = gold >= 0
    chances[:, is_gold] = np.arange(labels.classes)[:, None] == gold[is_gold]
    chances /= chances.sum(axis=0)
    return chances
