"""Small batches are played several at once, since their time goes on calling NumPy and not on its arithmetic.

In a stack of B batches, task, worker or fold n of batch b is number n·B + b. The batches share nothing, so each comes
out as it would alone.
"""

import math
from collections.abc import Sequence

from simulator.arrays import Ints, interleaved
from simulator.market.game import Game
from simulator.world.assignment import Assignment, by_worker
from simulator.world.randomness import Key
from simulator.world.tasks import Tasks

_ENTRIES = 250_000  # of a stack's main arrays together: they stay in cache


def stacks(game: Game, workers: int, keys: Sequence[Key]) -> list[Sequence[Key]]:
    """The keys in even runs, each to be played at once."""
    world, labels = game.world, game.world.redundancy.label_count(game.world.tasks, workers)
    entries = labels * (world.classes + world.source.features) + workers * world.classes**3
    most = 1 if _needs_whole_batch(game) else max(_ENTRIES // entries, 1)
    size = math.ceil(len(keys) / math.ceil(len(keys) / most))
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def _needs_whole_batch(game: Game) -> bool:
    """Whether anything may pool a batch's workers or tasks, other than through its folds."""
    mechanism = game.mechanism
    parts = [*game.strategies.values(), *mechanism.references, mechanism.score, mechanism.learner]
    declared = any(part.needs_whole_batch or part.own_code is not None for part in parts)
    return declared or game.contract.few_labels == "mean"


def stacked_tasks(drawn: Sequence[Tasks]) -> Tasks:
    fields = {name: [vars(tasks)[name] for tasks in drawn] for name, own in vars(drawn[0]).items() if own is not None}
    return Tasks(**{name: interleaved(parts) for name, parts in fields.items()})


def stacked_deals(deals: Sequence[Assignment]) -> tuple[Assignment, Ints | slice]:
    """Also gives the order that it puts the interleaved labels in."""
    if (count := len(deals)) == 1:
        return deals[0], slice(None)
    task = interleaved([dealt.task * count + batch for batch, dealt in enumerate(deals)])
    worker = interleaved([dealt.worker * count + batch for batch, dealt in enumerate(deals)])
    is_extra = interleaved([dealt.is_extra for dealt in deals])
    return by_worker(task, worker, is_extra, count * (len(deals[0].bounds) - 1))
