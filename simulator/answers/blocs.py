"""Finding a *bloc*: workers who agree with one another, but consistently differ from the rest.

If every task has one right answer, two workers agree only through it. The covariance of their answers is then a product
of two skills, s[i] × s[j], for careful workers and guessers alike. A bloc breaks that pattern, since its members agree
more than their agreement with the rest can explain. Half of the tasks suggest a bloc, and the other half test it.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.skills import habits_of
from simulator.arrays import Bools, Floats, Ints, ratio
from simulator.world.labels import Labels

# These limit the time that a large job takes. A bloc that matters shows among the busiest workers.
_MOST_WORKERS = 300
_MOST_ENTRIES = 200_000  # labels × classes

# These are judgements of when a warning is worth the reader's attention. benchmarks/answers.py checks them.
_FEWEST_MEMBERS = 3
_LEAST_LABELS = 20  # of a worker, for their covariances to mean anything
_ALIKE_VIEWS = 0.8  # two groups whose views correlate this well are taken to hold the same view
_SURE = 2.0  # standard errors, allowed against each of the three covariances in the test

_PASSES = 30  # of the fit of the skills, which settles in about ten


@dataclass(frozen=True)
class _Meetings:
    """Arrays [workers, workers] about the tasks that two different workers both labelled."""

    count: Floats
    products: Floats  # the sum of the products of their answers, each less its worker's mean
    squared_products: Floats  # the sum that the squares of those products would have, if the two were unrelated


def find_bloc(labels: Labels, ordered: bool = False) -> Ints:
    """The workers of a bloc, or none. If the classes are `ordered`, rating everything higher is no different view."""
    busiest = np.argsort(-labels.per_worker, kind="stable")[:_MOST_WORKERS]
    workers = np.sort(busiest[labels.per_worker[busiest] >= _LEAST_LABELS])
    nobody = workers[:0]
    if len(workers) < 2 * _FEWEST_MEMBERS:
        return nobody

    sampled_share = min(_MOST_ENTRIES / (labels.per_worker[workers].sum() * labels.classes), 1)
    luck = np.random.default_rng(0).random(labels.tasks) / sampled_share
    habits = habits_of(labels)
    suggesting = _meetings(labels, habits, workers, luck < 0.5, ordered)
    testing = _meetings(labels, habits, workers, (luck >= 0.5) & (luck < 1), ordered)

    bloc, rest = _two_sides(suggesting)
    if bloc.sum() >= _FEWEST_MEMBERS and _views_differ(testing, bloc, rest):
        return np.asarray(workers[bloc])
    return nobody


def _meetings(labels: Labels, habits: Floats, workers: Ints, is_used: Bools, ordered: bool) -> _Meetings:
    """Compare these workers on the tasks [T] that are used. An answer is its step on the scale, or a one-hot row."""
    from scipy.sparse import csr_array

    on_used_tasks = np.flatnonzero(is_used[labels.task])
    rows = on_used_tasks[np.isin(labels.worker[on_used_tasks], workers)]
    worker = labels.worker[rows]
    places = (np.searchsorted(workers, worker), labels.task[rows])

    def sums_of_products(values: Floats) -> Floats:
        by_task = csr_array((values, places), shape=(len(workers), labels.tasks))
        sums = (by_task @ by_task.T).toarray()
        np.fill_diagonal(sums, 0)
        return np.asarray(sums)

    coding = np.arange(labels.classes, dtype=float)[:, None] if ordered else np.eye(labels.classes)
    centred = coding[labels.value[rows]] - (habits @ coding)[worker]
    dimensions = 1 if ordered else labels.classes - 1
    return _Meetings(
        count=sums_of_products(np.ones(len(rows))),
        products=np.sum([sums_of_products(column) for column in centred.T], axis=0),
        squared_products=sums_of_products(np.vecdot(centred, centred)) / dimensions,
    )


def _skills(meetings: _Meetings) -> Floats:
    """The s for which s[i] × s[j] best fits the covariances, by alternating least squares.

    No skill is let fall below 0, or a negative one would explain away a bloc that mostly contradicts the rest.
    """
    skill = np.ones(len(meetings.count))
    for _ in range(_PASSES):
        best_given_others = np.maximum(ratio(meetings.products @ skill, meetings.count @ skill**2), 0)
        skill = (skill + best_given_others) / 2  # a whole step would swing between too large and too small
    return skill


def _two_sides(meetings: _Meetings) -> tuple[Bools, Bools]:
    """Split the workers by the leading eigenvector of what their skills leave unexplained. The smaller side is first.

    Workers near the middle, such as guessers, are on neither side.
    """
    skill = _skills(meetings)
    unexplained = meetings.products - meetings.count * np.outer(skill, skill)
    scale = np.sqrt(meetings.count.sum(axis=1) + 1)  # so that the busiest workers do not decide alone
    _, eigenvectors = np.linalg.eigh(unexplained / np.outer(scale, scale))
    leaning = eigenvectors[:, -1]

    def clearly_positive(values: Floats) -> Bools:
        positive = np.maximum(values, 0)
        typical = ratio(positive @ positive, positive.sum())  # a mean in which values near 0 count for little
        return np.asarray(values > typical / 2)

    smaller, larger = sorted([clearly_positive(leaning), clearly_positive(-leaning)], key=np.count_nonzero)
    return smaller, larger


def _views_differ(meetings: _Meetings, bloc: Bools, rest: Bools) -> bool:
    """Whether the correlation of the two groups' views is surely low.

    With their noise taken out, it is the covariance between the groups / √(the product of those within each).
    """

    def covariance(one: Bools, other: Bools, side: int) -> float:
        """The lower bound for a `side` of −1, or the upper for 1. It is NaN if the groups never met."""
        block = np.ix_(one, other)
        times_counted = 2 if one is other else 1  # within a group, each pair appears in both orders
        standard_error = np.sqrt(times_counted * meetings.squared_products[block].sum())
        bound_on_sum = meetings.products[block].sum() + side * _SURE * standard_error
        return float(ratio(bound_on_sum, meetings.count[block].sum(), np.nan))

    within_bloc = covariance(bloc, bloc, side=-1)
    within_rest = covariance(rest, rest, side=-1)
    if not (within_bloc > 0 and within_rest > 0):
        return False
    return bool(covariance(bloc, rest, side=1) < _ALIKE_VIEWS * np.sqrt(within_bloc * within_rest))
