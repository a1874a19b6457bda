"""How much workers agree, measured alike on a real crowd and on its imitation."""

import numpy as np

from simulator.arrays import Floats, ratio, shares_of, totals
from simulator.market.game import Game
from simulator.planning.accuracy import typical_batches
from simulator.world.labels import Labels

_BATCHES = 5


def statistics(labels: Labels) -> dict[str, float]:
    peers, agreeing = labels.per_task[labels.task] - 1, labels.counts[labels.task, labels.value] - 1
    weights = totals(labels.worker, peers, labels.workers)
    by_worker = ratio(totals(labels.worker, agreeing, labels.workers), weights)
    agreement = float(ratio(agreeing.sum(), peers.sum(), np.nan))
    shares, paired = (shares_of(totals(labels.value, each, labels.classes)) for each in (None, peers))
    shared = labels.per_task > 1
    unanimous = shared & (labels.counts.max(axis=1) == labels.per_task)
    first = {"positive labels": shares[1]} if labels.classes == 2 else {"labels of the commonest class": shares.max()}
    return first | {
        "pairs that agree": agreement,
        "agreement beyond chance": agreement - float(paired @ paired),
        "unanimous shared tasks": float(ratio(unanimous.sum(), shared.sum(), np.nan)),
        "spread of workers' agreement": float(
            np.sqrt(ratio(weights @ (by_worker - agreement) ** 2, weights.sum(), np.nan))
        ),
        "labels per task": len(labels.task) / labels.tasks,
        "labels by the busiest tenth": np.sort(labels.per_worker)[labels.workers * 9 // 10 :].sum() / len(labels.task),
    }


def imitated_statistics(game: Game) -> Floats:
    return np.asarray(np.mean([list(statistics(labels).values()) for _, labels in typical_batches(game, _BATCHES)], 0))
