"""The workers whom a next batch is better without. Their pay for this one is not touched."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulator.answers.by_class import dot_by_column
from simulator.answers.dawid_skene import Answers
from simulator.arrays import Bools, Floats, row_totals, tally, totals
from simulator.tables.crowd.reading import Crowd

LEAST_SKILL = 0.5  # of the median worker's skill; a judgement, at which a label is worth about a quarter of theirs
_SURE = 1.645  # standard errors, for a one-sided test at 5%
_GREATEST_VARIANCE = 0.5  # of an answer along any direction of unit length, which is that of a coin


@dataclass(frozen=True)
class _Skills:
    """Arrays [W]."""

    value: Floats
    high: Floats  # the upper bound
    is_judged: Bools  # whether the worker's tasks are known to differ, without which no skill could show


def blocklist(crowd: Crowd, answers: Answers) -> pd.DataFrame:
    """List the workers who are shown to have under half of the median skill, the busiest first."""
    skills = _skills(crowd, answers)
    median = np.median(skills.value[skills.is_judged]) if skills.is_judged.any() else 0.0
    is_listed = skills.is_judged & (skills.high < LEAST_SKILL * median) & (median > 0)
    table = pd.DataFrame(
        {
            "worker": crowd.worker_ids,
            "labels": crowd.labels.per_worker.astype(int),
            "skill": skills.value,
            "skill_high": skills.high,
            "median_skill": median,
        }
    )
    return table[is_listed].sort_values("labels", ascending=False, kind="stable", ignore_index=True)


def _skills(crowd: Crowd, answers: Answers) -> _Skills:
    """Skill is the slope of a worker's answers a, as one-hot rows, on the chances t that all else gives their tasks:

        skill = Σ (a − mean a)·(t − mean t) / Σ |t − mean t|²

    It is 0 for any way of answering without looking, and 1 for never erring. Poor colleagues widen its error, but do
    not lower it as they would lower plain agreement.
    """
    labels = crowd.labels
    truth = _chances_without_own_label(crowd, answers)  # [K, L]
    truth_totals = row_totals(labels.worker, truth.T, labels.workers)  # [W, K]
    answer_totals = tally(truth_totals.shape, labels.worker, labels.value)

    chance_of_own_answer = truth[labels.value, np.arange(len(labels.value))]
    matches = totals(labels.worker, chance_of_own_answer, labels.workers)
    covariance = matches - np.vecdot(answer_totals, truth_totals) / labels.per_worker
    squares = totals(labels.worker, dot_by_column(truth, truth), labels.workers)
    spread = np.maximum(squares - np.vecdot(truth_totals, truth_totals) / labels.per_worker, 1e-12)

    skill = covariance / spread
    # Taking the greatest variance, and not the worker's own, means that a short run of one answer proves nothing.
    standard_error = np.sqrt(_GREATEST_VARIANCE / spread)
    return _Skills(skill, high=skill + _SURE * standard_error, is_judged=spread > 1)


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
