"""Choosing the map by which the strategy `relabelled` reports.

A *map* [K] gives the class that is reported for each class that is seen. With more than two classes there are too
many maps to offer each as a strategy, so `relabelled` stands for the one that scores best. The maps that are already
strategies (honest, permuted and constant) are left out of that choice.
"""

from collections.abc import Iterable

import numpy as np

from simulator.arrays import Bools, Floats, Ints, likeliest, totals
from simulator.market.batch import Batch
from simulator.market.dealt import DealtTasks
from simulator.market.game import Game
from simulator.mechanism.scorer import LabelScorer, WorkerScorer
from simulator.world.strategies import next_class

# The most pairs of classes to try merging or swapping. Ten classes have 45 pairs, so up to ten all are tried.
_MOST_PAIRS = 45

# Under a score that compares workers, one in this many tries a map. Fewer would be noisier, and more would be
# compared too much with each other.
_ONE_TRIES_IN = 4


def first_maps(game: Game) -> Ints:
    """Return a map for each group [G, K] to use before any batch has shown a better one."""
    return np.tile(candidates(game)[0], (len(game.groups), 1))


def candidates(game: Game) -> Ints:
    """List the maps [candidate, K] that merge or swap two classes, with the most often confused pair first."""
    confusion = np.mean([group.confusion for group in game.groups], axis=0)
    firsts, seconds = np.triu_indices(len(confusion), 1)
    how_often_confused = (confusion + confusion.T)[firsts, seconds]
    pairs = np.argsort(-how_often_confused, kind="stable")[:_MOST_PAIRS]

    maps = []
    for first, second in zip(firsts[pairs], seconds[pairs], strict=True):
        # The two classes are both reported as the second, both reported as the first, or swapped.
        for reports in ([second, second], [first, first], [second, first]):
            candidate = np.arange(len(confusion))
            candidate[[first, second]] = reports
            maps.append(candidate)
    return np.array(maps)


def map_scores(batch: Batch) -> Floats:
    """Measure in one batch how well each group would score by different maps. `best_maps` chooses from these.

    Under a per-label score, the report for each seen class can be chosen apart from the others, so the result is
    [G, seen, reported] and covers every map. Under a per-worker score it is [G, candidate].
    """
    scorer = batch.assessment.scorer
    if isinstance(scorer, LabelScorer):
        return _scores_of_reports(batch, scorer)
    return _scores_of_candidates(batch, scorer)


def _scores_of_reports(batch: Batch, scorer: LabelScorer) -> Floats:
    dealt = batch.dealt
    effort = dealt.game.strategies["effort"]
    prices = scorer.by_report * scorer.weight[batch.labels.worker, None]  # [L, reported]
    scores = []
    for desk, span in zip(dealt.desks, dealt.spans, strict=True):
        chances = desk.work_by(effort.work).chances  # [L, seen]
        scores.append(chances.T @ prices[span])
    return np.array(scores)


def _scores_of_candidates(batch: Batch, scorer: WorkerScorer) -> Floats:
    dealt = batch.dealt
    game = dealt.game
    effort = game.strategies["effort"]
    seen = np.concatenate([desk.seen_by(effort.work) for desk in dealt.desks])
    honest_counts = scorer.counts(seen)  # [unit, half, seen, reference]
    actual_counts = scorer.counts(batch.labels.value)

    tries = who_tries(dealt)
    scores = []
    for candidate in candidates(game):
        seen_to_reported = np.eye(len(candidate))[candidate]
        relabelled_counts = seen_to_reported.T @ honest_counts
        counts = np.where(tries[scorer.owner, None, None, None], relabelled_counts, actual_counts)
        scores.append(totals(dealt.group, scorer.scores_of(counts) * tries, len(game.groups)))
    return np.array(scores).T


def who_tries(dealt: DealtTasks) -> Bools:
    """Choose the workers [W] who try out a deviation. Where workers are compared, it gains nothing if all do."""
    workers = len(dealt.group)
    if not dealt.game.mechanism.score.compares(dealt.game.world.classes, workers):
        return np.ones(workers, dtype=bool)
    place_in_group = np.arange(workers) - np.searchsorted(dealt.group, dealt.group)
    return np.asarray(place_in_group % _ONE_TRIES_IN == 0)


def best_maps(game: Game, scores_by_batch: Iterable[Floats]) -> Ints:
    """Choose each group's map [G, K] from the `map_scores` of some batches.

    Many maps may tie, so `likeliest` chooses among them, and rounding does not.
    """
    scores = np.asarray(sum(scores_by_batch))
    is_by_candidate = scores.ndim == 2
    if is_by_candidate:
        return np.asarray(candidates(game)[likeliest(scores)])
    return np.array([_best_new_map(group_scores) for group_scores in scores])


def _best_new_map(scores: Floats) -> Ints:
    """Find the best map that is not already a strategy, from the scores [seen, reported]."""
    best = likeliest(scores)
    classes = np.arange(len(scores))
    honest = classes
    permuted = next_class(classes)
    constant = np.full_like(classes, best[0])
    if not any(np.array_equal(best, strategy) for strategy in (honest, permuted, constant)):
        return best

    # The second best map differs from the best in one place, and so it is none of those three.
    regret = scores[classes, best][:, None] - scores
    regret[classes, best] = np.inf
    seen, reported = np.unravel_index(likeliest(-regret.ravel()), regret.shape)
    best[seen] = reported
    return best
