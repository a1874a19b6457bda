"""The best map from what a worker sees to what they report, other than those that are strategies of their own."""

import numpy as np

from simulator.arrays import Floats, Ints, likeliest, totals
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.mechanism.scorer import LabelScorer
from simulator.world.strategies import next_class

_PAIRS = 45  # of classes to merge or swap: all, up to ten classes, and otherwise those most often confused


def candidates(game: Game) -> Ints:
    """[C, K]: merges and swaps of two classes, the most confusable first."""
    confusion = np.mean([group.confusion for group in game.groups], axis=0)
    first, second = np.triu_indices(len(confusion), 1)
    order = np.argsort(-(confusion + confusion.T)[first, second], kind="stable")[:_PAIRS]
    maps = np.tile(np.arange(len(confusion)), (len(order), 3, 1))
    for three, a, b in zip(maps, first[order], second[order], strict=True):
        three[[0, 2], a], three[[1, 2], b] = b, a
    return maps.reshape(-1, len(confusion))


def worth(batch: Batch) -> Floats:
    """What `best_maps` chooses by. It adds up over batches.

    A per-label score gives [G, seen, reported], since each seen class can be settled apart. A per-worker score gives
    [G, candidate].
    """
    job, scorer, game = batch.job, batch.assessment.scorer, batch.job.game
    effort = game.strategies["effort"]
    if isinstance(scorer, LabelScorer):
        prices = scorer.by_report * scorer.weight[batch.labels.worker, None]
        return np.array([work.chances.T @ prices[span] for work, span in zip(job.work(effort), job.spans, strict=True)])
    seen, actual, found = scorer.counts(job.seen(effort)), scorer.counts(batch.labels.value), []
    # Where workers are compared, a map that all of them use would gain nobody anything.
    place = np.arange(len(job.group)) - np.searchsorted(job.group, job.group)
    trying = (place % 4 == 0) | (not game.mechanism.score.compares(game.world.classes, len(job.group)))
    for candidate in candidates(game):
        counts = np.where(trying[scorer.owner, None, None, None], np.eye(len(candidate))[candidate].T @ seen, actual)
        found.append(totals(job.group, scorer.scores_of(counts) * trying, len(game.groups)))
    return np.array(found).T


def best_maps(game: Game, summed_worth: Floats) -> Ints:
    """[G, K]. Many maps may tie, and rounding must not choose among them."""
    if summed_worth.ndim == 2:
        return np.asarray(candidates(game)[likeliest(summed_worth)])
    return np.array([_best_other(values) for values in summed_worth])


def _best_other(values: Floats) -> Ints:
    best, seen = likeliest(values), np.arange(len(values))
    if any(np.array_equal(best, listed) for listed in (seen, next_class(seen), np.full_like(seen, best[0]))):
        # The runner-up differs in one place, and so is none of those.
        regret = values[seen, best][:, None] - values
        regret[seen, best] = np.inf
        row, report = np.unravel_index(likeliest(-regret.ravel()), regret.shape)
        best[row] = report
    return best
