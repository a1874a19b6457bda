"""Whose answers are nearly a colleague's, or a model's."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, shares_of, tally, totals
from simulator.world.labels import Labels

LEAST_BY_CHANCE = 10  # two who would differ less often than this by chance alone are not compared
MOST_MEETINGS = 10_000_000


@dataclass(frozen=True)
class Pairs:
    """Arrays [P]. `distance` is how often two differ, over how often their habits alone would make them."""

    first: Ints
    second: Ints
    distance: Floats


def pairs_of_workers(labels: Labels, habits: Floats) -> Pairs:
    """Every two workers who share enough tasks. `habits` [W, K] is the share of each worker's answers in each class."""
    marks = np.random.default_rng(0).integers(2**20, size=labels.tasks * labels.classes)
    # Workers with the same answers come side by side, whatever their numbers.
    order = np.argsort(totals(labels.worker, marks[labels.task * labels.classes + labels.value], labels.workers))
    meetings = _meetings(labels, np.argsort(order))
    pairs = meetings >> 1
    starts = np.flatnonzero(np.r_[True, pairs[1:] != pairs[:-1]])
    shared = np.diff(starts, append=len(pairs))
    starts, shared = starts[shared >= LEAST_BY_CHANCE], shared[shared >= LEAST_BY_CHANCE]
    agreed = np.searchsorted(meetings, 2 * pairs[starts] + 1) - starts
    first, second = (order[ranks] for ranks in np.divmod(pairs[starts], labels.workers))
    alike_by_habit = sum(habit[first] * habit[second] for habit in habits.T)
    return _comparable(first, second, shared - agreed, shared * (1 - alike_by_habit))


def _meetings(labels: Labels, rank: Ints) -> Ints:
    """For two labels on one task: 2 × (one worker's rank × W + the other's), plus 1 if they differ. Sorted.

    Where there would be too many, a label meets only those nearest to it in rank.
    """
    workers, regular = labels.workers, (labels.per_worker >= LEAST_BY_CHANCE)[labels.worker]
    class_bits, rank_bits = labels.classes.bit_length(), workers.bit_length()
    packed = ((labels.task.astype(np.int64) << rank_bits | rank[labels.worker]) << class_bits | labels.value)[regular]
    packed.sort(kind="stable")  # which is quick, since the labels of a real job come task by task
    narrow = np.min_scalar_type(2 * workers**2)  # there are many meetings, and narrow numbers sort faster
    ranks: Ints = (packed >> class_bits & (1 << rank_bits) - 1).astype(narrow)
    value, task = (packed & (1 << class_bits) - 1).astype(np.uint8), packed >> class_bits + rank_bits
    has_next = np.append(task[1:] == task[:-1], False)
    met, left, room = [ranks[:0]], np.flatnonzero(has_next), MOST_MEETINGS
    while len(left) and room > 0:
        apart = len(met)
        met.append((ranks[left] * workers + ranks[apart:][left]) * 2 + (value[left] != value[apart:][left]))
        left, room = left[has_next[apart:][left]], room - len(left)
    return np.sort(np.concatenate(met), kind="stable" if narrow.itemsize <= 2 else None)  # by radix, where NumPy can


def pairs_with_model(labels: Labels, model_answer: Ints, habits: Floats) -> Pairs:
    """Every worker who shares enough tasks with the model, as `first`."""
    answer = model_answer[labels.task]
    known = answer >= 0
    worker, answer, everyone = labels.worker[known], answer[known], np.arange(labels.workers)
    said = tally(habits.shape, worker, answer)
    by_chance = said.sum(axis=1) * (1 - (habits * shares_of(said)).sum(axis=1))
    return _comparable(everyone, everyone, totals(worker, answer != labels.value[known], labels.workers), by_chance)


def _comparable(first: Ints, second: Ints, differed: Ints | Floats, by_chance: Floats) -> Pairs:
    kept = by_chance >= LEAST_BY_CHANCE
    return Pairs(first[kept], second[kept], differed[kept] / by_chance[kept])


def groups_of(pairs: Pairs, tolerance: float, workers: int) -> Ints:
    """[W]: a number shared by workers whom a chain of close pairs joins, and −1 for a worker close to nobody."""
    close = pairs.distance <= tolerance
    first, second, group = pairs.first[close], pairs.second[close], np.arange(workers)
    while (group[first] != group[second]).any():
        np.minimum.at(group, np.maximum(group[first], group[second]), np.minimum(group[first], group[second]))
        while (group[group] != group).any():
            group = group[group]
    return np.where(np.isin(np.arange(workers), np.r_[first, second]), group, -1)
