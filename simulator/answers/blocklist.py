"""The workers whom a next batch is better without. Their pay for this one is not touched."""

import numpy as np
import pandas as pd

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, row_totals, tally, totals
from simulator.tables.crowd.reading import Crowd

_SURE = 1.645  # standard errors, for a one-sided test at 5%
LEAST_SKILL = 0.5  # of the median worker's skill


def blocklist(crowd: Crowd, answers: Answers) -> pd.DataFrame:
    """Those shown to have under half of the median skill.

    Skill is the slope of a worker's answers on what all else says of their tasks: 0 for any way of answering without
    looking, and 1 for never erring. Poor colleagues widen its error, but do not lower it as they lower agreement.
    """
    labels, truth = crowd.labels, _without_own_label(crowd, answers)
    count = labels.per_worker
    expected = row_totals(labels.worker, truth.T, labels.workers)
    said = tally(expected.shape, labels.worker, labels.value)
    matches = totals(labels.worker, np.take_along_axis(truth, labels.value[None], axis=0)[0], labels.workers)
    squares = totals(labels.worker, np.einsum("kl,kl->l", truth, truth), labels.workers)
    spread = np.maximum(squares - np.vecdot(expected, expected) / count, 1e-12)
    skill = (matches - np.vecdot(said, expected) / count) / spread
    # The error is that of a coin, which no worker's exceeds, so that a short run of one answer proves nothing.
    high = skill + _SURE * np.sqrt(0.5 / spread)
    judged = spread > 1  # their tasks are known to differ
    typical = np.median(skill[judged]) if judged.any() else 0.0
    columns = {"worker": crowd.worker_ids, "labels": count.astype(int), "skill": skill, "skill_high": high}
    listed = pd.DataFrame(columns | {"median_skill": typical})[judged & (high < LEAST_SKILL * typical) & (typical > 0)]
    return listed.sort_values("labels", ascending=False, kind="stable", ignore_index=True)


def _without_own_label(crowd: Crowd, answers: Answers) -> Floats:
    """[K, L]: the chances of each label's truth, by gold or else by all but that label."""
    labels, workers = crowd.labels, answers.workers
    chances = answers.probability.T.take(labels.task, axis=1)
    for row, likelihood in zip(chances, workers.of_cells(), strict=True):
        row /= likelihood.take(workers.cells.of_label)
    truth = crowd.gold.by_task(labels.tasks)[labels.task]
    chances[:, truth >= 0] = np.arange(labels.classes)[:, None] == truth[truth >= 0]
    chances /= chances.sum(axis=0)
    return chances
