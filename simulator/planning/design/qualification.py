"""Qualification tests. Applicants label a few gold tasks, and only those who get enough of them right are hired.

A test has equally many tasks of each class, or else always giving the commonest answer could pass it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from simulator.arrays import Floats, Ints, ratio, shares_of, tally
from simulator.market import open_market
from simulator.market.game import Game

SMALL_SHARE = 0.05  # A weak group that is no more than this share of those hired does not set the price.

# These are judgements. The lengths double, so that a few span what applicants would sit through.
_LENGTHS = (10, 20, 40, 80)
_LEAST_PASS_RATE = 0.15  # below this, a test that happens to draw hard tasks may pass nobody
_MOST_DIVISIONS = 3  # of a pool into weak and strong groups; each makes the search longer

# Each group's accuracy is measured on about this many labels, which settles it to under a point.
_LABELS_PER_GROUP = 20_000
_MOST_BATCHES = 100


@dataclass(frozen=True, eq=False)
class Qualification:
    """A test, and what it does to a pool of applicants."""

    length: int  # the gold tasks in it
    pass_mark: int  # the fewest right answers that pass
    pass_rate: float  # the share of all applicants who pass
    shares: Floats  # [G]: each group's share of those who pass

    @property
    def labels_per_hire(self) -> float:
        return self.length / self.pass_rate


def pass_chances(accuracy: Floats, length: int) -> Floats:
    """The chance [length + 1] of getting at least each number of answers right, given the accuracy [K] on each class.

    A worker who is right 80% of the time gets at least 7 of 10 right with the chance 0.88. One who guesses between two
    classes does so with the chance 0.17.
    """
    accuracy_by_task = np.resize(accuracy, length)
    chance_of_each_number = reduce(np.convolve, [np.array([1 - right, right]) for right in accuracy_by_task])
    return np.asarray(np.cumsum(chance_of_each_number[::-1])[::-1])


def class_accuracies(game: Game) -> Floats:
    """How often each group is right on each class [G, K], if those who are free to choose make an effort.

    It is simulated, so that it holds for misleading tasks and for any strategy that a group is fixed to.
    """
    classes = game.world.classes
    one_worker_each = tuple(replace(group, count=1) for group in game.groups)
    all_label_all = replace(game.world.redundancy, overlap=1.0, copies=len(game.groups), common=0, load_spread=0.0)
    exam = replace(game, groups=one_worker_each, world=replace(game.world, redundancy=all_label_all))

    counts = np.zeros((len(game.groups), classes, classes))  # [group, truth, label]
    with open_market(exam) as market:
        market.seat("effort")
        for number in range(int(np.clip(_LABELS_PER_GROUP / game.world.tasks, 1, _MOST_BATCHES))):
            dealt = market.deal(number)
            labels = market.collect_labels(dealt)
            counts += tally(counts.shape, dealt.group[labels.worker], dealt.truth, labels.value)
    return ratio(np.diagonal(counts, axis1=1, axis2=2), counts.sum(axis=2))


def tests_worth_trying(accuracies: Floats, pool_shares: Floats) -> list[Qualification]:
    """For each way to divide the groups into weak and strong, the cheapest tests that thin out the weak or bar them."""
    tests = _all_tests(accuracies, pool_shares)
    cheapest_first = sorted(tests, key=lambda test: test.labels_per_hire)
    weakest_first = np.argsort(accuracies.mean(axis=1), kind="stable")
    most_divisions = min(_MOST_DIVISIONS, len(pool_shares) - 1)
    weak_counts = np.linspace(1, len(pool_shares) - 1, most_divisions).round().astype(int)

    chosen = []
    for weak_count in weak_counts:
        weak = weakest_first[:weak_count]
        if pool_shares[weak].max() <= SMALL_SHARE:
            continue
        for aim in _aims(weak, pool_shares):
            test = next(filter(aim, cheapest_first), None)
            if test is not None and test not in chosen:
                chosen.append(test)
    return chosen


def _aims(weak: Ints, pool_shares: Floats) -> list[Callable[[Qualification], bool]]:
    def halves_the_weak(test: Qualification) -> bool:
        return bool(test.shares[weak].sum() <= pool_shares[weak].sum() / 2)

    def bars_the_weak(test: Qualification) -> bool:
        return bool(test.shares[weak].max() <= SMALL_SHARE)

    return [halves_the_weak, bars_the_weak]


def _all_tests(accuracies: Floats, pool_shares: Floats) -> list[Qualification]:
    tests = []
    for length in _LENGTHS:
        if length < accuracies.shape[1]:
            continue  # it could not hold a task of each class
        chances = np.array([pass_chances(accuracy, length) for accuracy in accuracies])  # [G, pass mark]
        for pass_mark in range(1, length + 1):
            passing = pool_shares * chances[:, pass_mark]
            if passing.sum() >= _LEAST_PASS_RATE:
                tests.append(Qualification(length, pass_mark, float(passing.sum()), shares_of(passing)))
    return tests
