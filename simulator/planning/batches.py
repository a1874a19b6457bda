"""Simulated batches that are typical of a crowd at work, so that a few of them give a steady figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simulator.market import open_market
from simulator.market.dealt import DealtTasks
from simulator.market.game import Game
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream

# A judgement: more candidates give more typical batches, but each has to be dealt.
_CANDIDATES_PER_BATCH = 8


def typical_batches(game: Game, count: int) -> Iterator[tuple[DealtTasks, Labels]]:
    """Yield `count` batches of tasks with their labels, when everyone who is free to choose makes an effort."""
    with open_market(game) as market:
        for number in _typical_batch_numbers(game, count):
            dealt = market.deal(number)
            yield dealt, market.collect_labels(dealt)


def _typical_batch_numbers(game: Game, count: int) -> Sequence[int]:
    """Choose the batches in which good and poor workers give about their usual shares of the labels.

    With uneven loads a few workers give most of the labels, and who those few are would otherwise decide a figure.
    """
    group_accuracy = [np.diag(group.confusion).mean() for group in game.groups]
    worker_accuracy = np.repeat(group_accuracy, [group.count for group in game.groups])
    loads_are_even = game.world.redundancy.load_spread == 0
    workers_are_alike = np.ptp(worker_accuracy) == 0
    if loads_are_even or workers_are_alike:
        return range(count)

    # A batch's loads are the same whatever its overlap, so dealing one label a task is enough to show them.
    one_label_each = replace(game.world.redundancy, overlap=0.0, copies=1)

    def distance_from_usual(number: int) -> float:
        rng = stream(game.seed, Purpose.ASSIGNMENT, number)
        assignment = one_label_each.deal(game.world.tasks, game.worker_count, rng)
        return float(abs(worker_accuracy[assignment.worker].mean() - worker_accuracy.mean()))

    candidates = range(_CANDIDATES_PER_BATCH * count)
    return sorted(candidates, key=distance_from_usual)[:count]
