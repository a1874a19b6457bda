"""What each worker would have scored by each strategy, had they alone switched to it.

A worker's references do not depend on their own reports, so one batch prices every deviation of every worker.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.market.batch import Batch
from simulator.market.dealt import DealtTasks
from simulator.mechanism.scorer import LabelScorer, WorkerScorer
from simulator.world.strategies import Strategy

# Where each worker must be priced apart, this many stand for their role. More would trade time for less noise.
_SAMPLED_WORKERS = 20

# Scores the batch again from the start: from all the reports [L] to each worker's score [W].
Replay = Callable[[Ints], Floats]


@dataclass(frozen=True)
class Deviations:
    """Each worker's score by each strategy [W, S], while the other workers keep to theirs."""

    mean: Floats  # with as much as possible of the worker's own luck in seeing averaged out
    drawn: Floats | None  # with that luck left in; None unless the game keeps its draws
    efforts: Floats  # the share of the cost of effort that the strategy takes


def score_deviations(batch: Batch, strategies: Sequence[Strategy], replay: Replay) -> Deviations:
    """Price the batch's own strategies, and any others that follow them in this list."""
    game = batch.dealt.game
    scorer = batch.assessment.scorer
    efforts = batch.dealt.efforts(strategies)
    drawn: Floats | None
    if isinstance(scorer, LabelScorer):
        mean, drawn = _price_by_label(batch, strategies, scorer, efforts)
    elif game.mechanism.score.compares(game.world.classes, batch.labels.workers):
        mean, drawn = _price_one_at_a_time(batch, strategies, scorer, replay)
    else:
        mean = drawn = game.contract.counted(_drawn_scores(batch, strategies))

    # A worker with too few scored labels gets what the contract says, whatever they report.
    has_few_labels = batch.settlement.few[:, None]
    settled_score = batch.scores[:, None]
    mean = np.where(has_few_labels, settled_score, mean)
    if drawn is None or not game.keeps_draws:
        return Deviations(mean, None, efforts)
    return Deviations(mean, np.where(has_few_labels, settled_score, drawn), efforts)


def _price_by_label(
    batch: Batch, strategies: Sequence[Strategy], scorer: LabelScorer, efforts: Floats
) -> tuple[Floats, Floats | None]:
    """Price a score that is a mean over labels. Its expected value is exact: the sum of chances times prices."""
    dealt = batch.dealt
    game = dealt.game
    by_label = [expected_prices(dealt, strategy, batch.relabelling, scorer.by_report) for strategy in strategies]
    expected = _sum_by_worker(dealt, np.array(by_label)) * scorer.weight[:, None]
    if game.contract.is_linear and not game.keeps_draws and game.searched is None:
        return expected, None

    drawn = _drawn_scores(batch, strategies)
    # A tactic acts on signals that were really drawn, so its score has their luck in it. Effort has the same luck,
    # whose mean is 0, and taking that out leaves noise only where the two report differently.
    effort = game.strategy_indices["effort"]
    luck_of_effort = drawn[:, effort] - expected[:, effort]
    is_searched = [strategy.is_searched for strategy in strategies]
    expected -= is_searched * efforts * luck_of_effort[:, None]
    return game.contract.mean_counted(expected, drawn), game.contract.counted(drawn)


def _drawn_scores(batch: Batch, strategies: Sequence[Strategy]) -> Floats:
    """Return each worker's score [W, S] for the reports that each strategy would really have made in this batch."""
    scores = []
    for strategy in strategies:
        reports = reports_by(batch.dealt, strategy, batch.relabelling)
        scores.append(batch.assessment.scorer.scores(reports))
    return np.array(scores).T


def _price_one_at_a_time(
    batch: Batch, strategies: Sequence[Strategy], scorer: WorkerScorer, replay: Replay
) -> tuple[Floats, Floats]:
    """Price a score that compares workers, such as a ranking, under which they cannot all deviate at once.

    Each sampled worker deviates while the others' counts stay as they were. A deviator also moves the others'
    references, so one worker of each role is replayed in full, and the difference corrects the rest of the role.
    """
    game = batch.dealt.game
    actual_counts = scorer.counts(batch.labels.value)

    def score_alone(worker: int, deviating_counts: Floats) -> float:
        counts = actual_counts.copy()
        counts[worker] = deviating_counts[worker]
        return float(game.contract.counted(scorer.scores_of(counts))[worker])

    roles = _members_of_roles(batch)
    drawn = np.empty((batch.labels.workers, len(strategies)))
    correction = np.zeros_like(drawn)
    for column, strategy in enumerate(strategies):
        reports = reports_by(batch.dealt, strategy, batch.relabelling)
        deviating_counts = scorer.counts(reports)
        for members in roles:
            scores = [score_alone(worker, deviating_counts) for worker in members[:_SAMPLED_WORKERS]]
            drawn[members, column] = np.resize(scores, len(members))
            replayed = members[0]
            if batch.plays[replayed] != column and not batch.settlement.few[replayed]:
                changed_reports = np.where(batch.labels.worker == replayed, reports, batch.labels.value)
                correction[members, column] = replay(changed_reports)[replayed] - scores[0]
    return drawn + correction, drawn


def _members_of_roles(batch: Batch) -> list[Ints]:
    """List the workers of each role. Workers share a role if they have the same group and the same strategy."""
    role = batch.dealt.group * len(batch.dealt.game.strategies) + batch.plays
    return [np.flatnonzero(role == value) for value in np.unique(role)]


def reports_by(dealt: DealtTasks, strategy: Strategy, relabelling: Ints) -> Ints:
    """Return the reports [L] that would be made if every worker played this strategy."""
    reports = []
    for desk, best_map in zip(dealt.desks, relabelling, strict=True):
        reports.append(strategy.report(desk.seen_by(strategy.work), best_map))
    return np.concatenate(reports)


def expected_prices(dealt: DealtTasks, strategy: Strategy, relabelling: Ints, prices: Floats) -> Floats:
    """Return the mean price [L] of each label under this strategy, given the price [L, K] of each report.

    It is the sum over classes k of the chance of seeing k, times the price of what is reported on seeing k.
    """
    by_group = []
    for desk, span, best_map in zip(dealt.desks, dealt.spans, relabelling, strict=True):
        chances = desk.work_by(strategy.work).chances
        price_on_seeing = prices[span].T  # [K, L]
        if strategy.relabel is not None:
            price_on_seeing = price_on_seeing.take(strategy.relabel(best_map), axis=0)
        if chances.ndim == 1:
            by_group.append(chances @ price_on_seeing)
        else:
            by_group.append(np.einsum("kl,kl->l", chances.T, price_on_seeing))
    if len(by_group) == 1:
        return by_group[0]  # Joining would only copy it.
    return np.concatenate(by_group)


def _sum_by_worker(dealt: DealtTasks, values: Floats) -> Floats:
    """Add up values [S, L] over each worker's labels, giving [W, S]."""
    # reduceat cannot sum an empty stretch, so workers without labels are left out of it.
    busy_workers = dealt.load.nonzero()[0]
    first_labels = (dealt.load.cumsum() - dealt.load)[busy_workers]
    sums = np.zeros((len(dealt.load), len(values)))
    sums[busy_workers] = np.add.reduceat(values, first_labels, axis=1).T
    return sums
