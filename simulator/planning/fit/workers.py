"""Groups of workers, and how uneven their loads are."""

from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, Ints, shares_of, totals
from simulator.market.profile import whole_workers
from simulator.world.labels import Labels

_NAMES = ("weakest", "middling", "strongest")
_DISTINCT = 0.05  # the gap in accuracy that makes groups worth telling apart
_STEPS = 20  # groups part at twentieths of the labels


@dataclass(frozen=True)
class FittedGroup:
    name: str
    count: int
    confusion: Floats  # [K, K]


def fitted_groups(labels: Labels, answers: Answers) -> list[FittedGroup]:
    """Up to three groups by accuracy. Simulated loads ignore groups, so a size follows the share of labels."""
    load, accuracy = labels.per_worker, answers.workers.accuracy()
    group = _most_alike(accuracy, load)
    present = np.unique(group)
    if np.ptp([np.average(accuracy[group == g], weights=load[group == g]) for g in present]) < _DISTINCT:
        return [FittedGroup("all", labels.workers, answers.workers.mean(load))]
    counts = np.maximum(whole_workers(shares_of(totals(group, load, 3)[present]), labels.workers), 1)
    counts[counts.argmax()] -= counts.sum() - labels.workers
    names = _NAMES if len(present) == 3 else _NAMES[::2]
    return [
        FittedGroup(name, int(count), answers.workers.mean(load * (group == g)))
        for name, count, g in zip(names, counts, present, strict=True)
    ]


def shifted(groups: list[FittedGroup], crowd: Floats) -> list[FittedGroup]:
    """The same differences between groups, about another mean."""
    shift = crowd - mean_confusion(groups)
    return [FittedGroup(g.name, g.count, shares_of(np.maximum(g.confusion + shift, 0))) for g in groups]


def mean_confusion(groups: list[FittedGroup]) -> Floats:
    return np.asarray(np.average([g.confusion for g in groups], axis=0, weights=[g.count for g in groups]))


def load_spread(labels: Labels) -> float:
    """Of the log-normal loads with the same Gini coefficient, less what a random deal would add to them."""
    load = np.sort(labels.per_worker)
    gini = (2 * np.arange(len(load)) + 1 - len(load)) @ load / (max(len(load) - 1, 1) * load.sum())
    variance = 2 * NormalDist().inv_cdf((1 + gini) / 2) ** 2 - 1 / load.mean()
    return round(float(np.sqrt(max(variance, 0))), 2)


def _most_alike(accuracy: Floats, load: Floats) -> Ints:
    """[W]: the split in three that leaves the least variance within groups, so that a few spammers get their own."""
    level, rank = np.unique(accuracy.round(9), return_inverse=True)
    labels = totals(rank, load, len(level))
    step = (_STEPS * (np.cumsum(labels) - labels / 2) / labels.sum()).astype(int)[rank]
    size, right = totals(step, load, _STEPS), totals(step, load * accuracy, _STEPS)

    def between(cuts: tuple[int, int]) -> float:
        sizes, sums = np.add.reduceat([size, right], [0, *cuts], axis=1)
        return float(np.sum(sums**2 / np.maximum(sizes, 1)))

    return np.asarray(np.digitize(step, max(combinations(range(1, _STEPS), 2), key=between)))
