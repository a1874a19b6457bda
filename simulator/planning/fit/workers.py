"""Sorting real workers into a few groups, and measuring how uneven their loads are."""

from dataclasses import dataclass, replace
from itertools import combinations
from statistics import NormalDist

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, Ints, shares_of, totals
from simulator.market.profile import whole_workers
from simulator.world.labels import Labels

_GROUP_NAMES = {2: ("weakest", "strongest"), 3: ("weakest", "middling", "strongest")}  # by the number of groups
# A judgement: groups that are closer than this in accuracy would slow every study and change little.
_LEAST_ACCURACY_GAP = 0.05
# Groups part only at twentieths of the labels. That is few enough to try every split, and lets 5% be a group.
_BANDS = 20


@dataclass(frozen=True)
class FittedGroup:
    name: str
    count: int
    confusion: Floats  # [K, K]: the chance of each label, given how a task looks


def fitted_groups(labels: Labels, answers: Answers) -> list[FittedGroup]:
    """Sort the workers into at most three groups by their accuracy, the weakest first."""
    load = labels.per_worker
    accuracy = answers.workers.accuracy()
    group_of_worker = _split_in_three(accuracy, load)
    memberships = [group_of_worker == group for group in np.unique(group_of_worker)]

    group_accuracy = [np.average(accuracy[members], weights=load[members]) for members in memberships]
    if np.ptp(group_accuracy) < _LEAST_ACCURACY_GAP:
        return [FittedGroup("all", labels.workers, answers.workers.mean(load))]

    labels_by_group = np.array([load[members].sum() for members in memberships], dtype=float)
    counts = _group_sizes(labels_by_group, labels.workers)
    names = _GROUP_NAMES[len(memberships)]
    return [
        FittedGroup(name, int(count), answers.workers.mean(load * members))
        for name, count, members in zip(names, counts, memberships, strict=True)
    ]


def mean_confusion(groups: list[FittedGroup]) -> Floats:
    confusions = [group.confusion for group in groups]
    return np.asarray(np.average(confusions, axis=0, weights=[group.count for group in groups]))


def with_mean_confusion(groups: list[FittedGroup], target: Floats) -> list[FittedGroup]:
    """Move all the groups alike, so that their mean confusion is the target and their differences remain."""
    shift = target - mean_confusion(groups)
    return [replace(group, confusion=shares_of(np.maximum(group.confusion + shift, 0))) for group in groups]


def without_blur(groups: list[FittedGroup], blur: Floats) -> list[FittedGroup]:
    """Take out of each group's confusion the `blur` [K, K] that the tasks explain. One who guesses still guesses."""
    sharpened = [np.linalg.solve(blur, group.confusion) for group in groups]
    return [
        replace(group, confusion=shares_of(np.maximum(confusion, 0)))
        for group, confusion in zip(groups, sharpened, strict=True)
    ]


def load_spread(labels: Labels) -> float:
    """The σ of log-normal loads that are as uneven as the real ones.

    A log-normal with Gini coefficient G has σ² = 2 × Φ⁻¹((1 + G) / 2)². Dealing tasks at random adds about
    1 / (the mean load) to that by itself, so this much is taken off.
    """
    loads = np.sort(labels.per_worker)
    workers = len(loads)
    rank_weights = 2 * np.arange(workers) + 1 - workers
    gini = rank_weights @ loads / (max(workers - 1, 1) * loads.sum())
    variance = 2 * NormalDist().inv_cdf((1 + gini) / 2) ** 2 - 1 / loads.mean()
    return round(float(np.sqrt(max(variance, 0))), 2)


def _group_sizes(labels_by_group: Floats, workers: int) -> Ints:
    """Simulated loads take no account of groups, so a group needs as large a share of workers as it had of labels."""
    counts = np.maximum(whole_workers(shares_of(labels_by_group), workers), 1)
    excess = counts.sum() - workers  # from giving every group at least one worker
    counts[counts.argmax()] -= excess
    return np.asarray(counts)


def _split_in_three(accuracy: Floats, load: Floats) -> Ints:
    """Give each worker a group, 0, 1 or 2, so as to leave the least variance in accuracy within groups.

    Unlike a split into equal thirds, this gives a few spammers a group of their own. The variance within groups is
    least where Σ (a group's right labels)² / (its labels) is greatest.
    """
    band = _accuracy_bands(accuracy, load)
    labels_by_band = totals(band, load, _BANDS)
    right_by_band = totals(band, load * accuracy, _BANDS)

    def separation(cuts: tuple[int, int]) -> float:
        first_bands = [0, *cuts]
        labels_by_group = np.add.reduceat(labels_by_band, first_bands)
        right_by_group = np.add.reduceat(right_by_band, first_bands)
        return float(np.sum(right_by_group**2 / np.maximum(labels_by_group, 1)))

    best_cuts = max(combinations(range(1, _BANDS), 2), key=separation)
    return np.asarray(np.digitize(band, best_cuts))


def _accuracy_bands(accuracy: Floats, load: Floats) -> Ints:
    """Rank the workers by accuracy, and give each a band such that all bands hold about as many labels.

    Workers who are equally accurate, up to rounding, always share a band.
    """
    levels, level_of_worker = np.unique(accuracy.round(9), return_inverse=True)
    labels_by_level = totals(level_of_worker, load, len(levels))
    labels_below_middle = np.cumsum(labels_by_level) - labels_by_level / 2
    band_of_level = (_BANDS * labels_below_middle / labels_by_level.sum()).astype(int)
    return np.asarray(band_of_level[level_of_worker])
