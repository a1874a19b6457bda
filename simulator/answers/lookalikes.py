"""Whose answers are nearly a colleague's, or a model's."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints, shares_of, tally, totals
from simulator.world.labels import Labels

# Two who would differ less often than this by chance alone are not compared. It is the customary least expected count.
_LEAST_CHANCE_DIFFERENCES = 10
MOST_MEETINGS = 10_000_000  # which take about a second to sort, and under 100 MB to hold
_HASH_RANGE = 2**20  # wide enough that unlike workers seldom share a hash, and narrow enough for exact sums


@dataclass(frozen=True)
class Pairs:
    """Arrays [P]. `distance` is how often two differ, over how often their habits alone would make them differ."""

    first: Ints
    second: Ints
    distance: Floats


def pairs_of_workers(labels: Labels, habits: Floats) -> Pairs:
    """Every two workers who share enough tasks. `habits` [W, K] is the share of each worker's answers in each class."""
    worker_at_rank = _ordered_by_answers(labels)
    meetings = _meetings(labels, rank=np.argsort(worker_at_rank))

    # The meetings of one pair form a run, with its agreements first.
    pair_of_meeting = meetings >> 1
    starts = np.flatnonzero(np.append(True, pair_of_meeting[1:] != pair_of_meeting[:-1]))
    shared = np.diff(starts, append=len(meetings))
    is_long = shared >= _LEAST_CHANCE_DIFFERENCES
    starts = starts[is_long]
    shared = shared[is_long]
    pair = pair_of_meeting[starts]
    agreed = np.searchsorted(meetings, 2 * pair + 1) - starts

    first = worker_at_rank[pair // labels.workers]
    second = worker_at_rank[pair % labels.workers]
    chance_agreement = sum(habit[first] * habit[second] for habit in habits.T)
    return _comparable(first, second, differed=shared - agreed, by_chance=shared * (1 - chance_agreement))


def pairs_with_model(labels: Labels, model_answer: Ints, habits: Floats) -> Pairs:
    """Every worker who shares enough tasks with the model, as `first`. `model_answer` [T] is −1 where unknown."""
    is_known = model_answer[labels.task] >= 0
    worker = labels.worker[is_known]
    model_said = model_answer[labels.task[is_known]]

    model_counts = tally(habits.shape, worker, model_said)  # [W, K], on each worker's tasks
    chance_agreement = (habits * shares_of(model_counts)).sum(axis=1)
    by_chance = model_counts.sum(axis=1) * (1 - chance_agreement)
    differed = totals(worker, model_said != labels.value[is_known], labels.workers)
    everyone = np.arange(labels.workers)
    return _comparable(everyone, everyone, differed, by_chance)


def groups_of(pairs: Pairs, tolerance: float, workers: int) -> Ints:
    """Give one number [W] to all the workers whom a chain of close pairs joins, and −1 to a worker close to nobody."""
    is_close = pairs.distance <= tolerance
    if not is_close.any():
        return np.full(workers, -1)  # Most jobs end here, and so never pay for loading SciPy's graphs.

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = (pairs.first[is_close], pairs.second[is_close])
    links = coo_array((np.ones(is_close.sum()), ends), shape=(workers, workers))
    _, group = connected_components(links, directed=False)
    is_alone = np.bincount(group)[group] == 1
    return np.where(is_alone, -1, group.astype(np.int64))


def _comparable(first: Ints, second: Ints, differed: Ints | Floats, by_chance: Floats) -> Pairs:
    kept = by_chance >= _LEAST_CHANCE_DIFFERENCES
    return Pairs(first[kept], second[kept], differed[kept] / by_chance[kept])


def _ordered_by_answers(labels: Labels) -> Ints:
    """Order the workers [W] by a hash of their answers, so that those with the same answers come side by side."""
    hash_of_answer = np.random.default_rng(0).integers(_HASH_RANGE, size=labels.tasks * labels.classes)
    hash_of_label = hash_of_answer[labels.task * labels.classes + labels.value]
    return np.argsort(totals(labels.worker, hash_of_label, labels.workers))


def _meetings(labels: Labels, rank: Ints) -> Ints:
    """List, in order, a code for each *meeting*, which is two labels on one task.

    The code is 2 × (one worker's rank × W + the other's), plus 1 if they differ. Each label meets its neighbour in
    rank, then the one beyond, and so on. If that would make too many meetings, the farthest are left out.
    """
    task, label_rank, value = _by_task_and_rank(labels, rank)
    has_next = np.append(task[1:] == task[:-1], False)

    codes = [label_rank[:0]]
    earlier = np.flatnonzero(has_next)  # the labels whose task has another label `apart` places on
    apart = 1
    room = MOST_MEETINGS
    while len(earlier) and room > 0:
        later = earlier + apart
        pair = label_rank[earlier] * labels.workers + label_rank[later]
        codes.append(2 * pair + (value[earlier] != value[later]))
        room -= len(earlier)
        earlier = earlier[has_next[later]]
        apart += 1

    # NumPy's stable sort of integers up to 16 bits is a radix sort, which is much faster.
    is_narrow = label_rank.itemsize <= 2
    return np.sort(np.concatenate(codes), kind="stable" if is_narrow else None)


def _by_task_and_rank(labels: Labels, rank: Ints) -> tuple[Ints, Ints, Ints]:
    """The task, worker's rank and value of the labels of workers who are busy enough to compare, in that order."""
    is_busy = (labels.per_worker >= _LEAST_CHANCE_DIFFERENCES)[labels.worker]
    task = labels.task[is_busy]
    label_rank = rank[labels.worker[is_busy]]
    # A stable sort is quick here, since the labels of a real job already come task by task.
    order = np.argsort(task.astype(np.int64) * labels.workers + label_rank, kind="stable")
    narrowest = np.min_scalar_type(2 * labels.workers**2)  # there are many meetings, and narrow numbers sort faster
    return task[order], label_rank[order].astype(narrowest), labels.value[is_busy][order].astype(np.uint8)
