"""What each worker would have scored by each strategy, had they alone switched to it.

A worker's references do not depend on their own reports, so one batch prices every deviation of every worker.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.market.batch import Batch
from simulator.mechanism.scorer import LabelScorer, WorkerScorer

_SAMPLED = 20  # workers of a role who stand for it, where each must be priced apart
Replay = Callable[[Ints], Floats]  # from all reports [L] to the scores that they would be settled at [W]


@dataclass(frozen=True)
class Deviations:
    """Arrays are [W, S]."""

    mean: Floats  # with as much of the worker's own luck averaged out as can be
    drawn: Floats | None  # with that luck left in, where workers mind risk


def price(batch: Batch, replay: Replay) -> Deviations:
    job, scorer, game = batch.job, batch.assessment.scorer, batch.job.game
    strategies, contract = game.strategies.values(), game.contract
    if isinstance(scorer, WorkerScorer) and game.mechanism.score.compares(game.world.classes, len(job.group)):
        mean, drawn = _one_at_a_time(batch, scorer, replay)
    else:
        mean = drawn = np.empty(0)
        if isinstance(scorer, WorkerScorer) or contract.clipped or game.minds_risk:
            raw = np.array([scorer.scores(job.reports(strategy, batch.relabelling)) for strategy in strategies]).T
            mean = drawn = contract.counted(raw)
        if isinstance(scorer, LabelScorer):
            prices = np.array([job.expected(strategy, batch.relabelling, scorer.by_report) for strategy in strategies])
            # The score's mean is exact, so only what clipping adds is left to chance.
            mean = job.by_worker(prices) * scorer.weight[:, None] + (drawn - raw if drawn.size else 0)
    few, instead = batch.settlement.few[:, None], batch.earned[:, None]
    return Deviations(np.where(few, instead, mean), np.where(few, instead, drawn) if game.minds_risk else None)


def _one_at_a_time(batch: Batch, scorer: WorkerScorer, replay: Replay) -> tuple[Floats, Floats]:
    """For a score that compares workers.

    Each sampled worker deviates while the others' counts stay as they were. A deviator also moves the others'
    references, so one of each role is replayed in full, and the difference corrects the rest.
    """
    job, actual, counted = batch.job, scorer.counts(batch.labels.value), batch.job.game.contract.counted
    role = job.group * len(job.game.strategies) + batch.plays
    mean, drawn = np.empty((2, len(role), len(job.game.strategies)))
    for column, strategy in enumerate(job.game.strategies.values()):
        reports = job.reports(strategy, batch.relabelling)
        deviating = scorer.counts(reports)
        for members in (np.flatnonzero(role == value) for value in np.unique(role)):
            alone, first = [], members[0]
            for seat in members[:_SAMPLED]:
                counts = actual.copy()
                counts[seat] = deviating[seat]
                alone.append(counted(scorer.scores_of(counts))[seat])
            mean[members, column] = drawn[members, column] = np.resize(alone, len(members))
            if batch.plays[first] != column and not batch.settlement.few[first]:
                changed = np.where(batch.labels.worker == first, reports, batch.labels.value)
                mean[members, column] += replay(changed)[first] - alone[0]
    return mean, drawn
