"""A random stream for each purpose and each batch.

No stream depends on how many numbers another has used. So results do not depend on how the work is split between
processes, and every mechanism and every profile meets the same tasks.
"""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

# A stream that is started only when it is called for, because starting one takes time and many batches need none.
Luck = Callable[[], np.random.Generator]


class Purpose(IntEnum):
    """What a stream decides. Changing one of these numbers would change every seeded result that uses it."""

    TASKS = 0  # the tasks' features and truth
    ASSIGNMENT = 1  # who gets which task
    NOISE = 2  # what a worker sees in a task
    MECHANISM = 3  # the principal's own random choices
    SEATING = 4  # which worker starts with which strategy
    REVISION = 5  # who revises, and the chance in their learning rule
    STARTS = 6  # the mixes that the dynamics and the searches start from
    SHORTCUT = 7  # where the model that workers share goes wrong
    MISLEADING = 8  # which tasks look like another class
    AUDIT = 9  # which tasks are audited
    LUCK = 10  # a strategy's own random choices
    SIMILAR_MODEL = 11  # where the principal's model differs from the workers'
    COSTS = 12  # each worker's private cost of effort
    AMBIGUITY = 20  # which of an ambiguous task's two looks a worker sees


def stream(seed: int, purpose: Purpose, *key: int) -> np.random.Generator:
    """Start the stream for this purpose. `key` tells apart its uses, as a batch's number does."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(purpose), *key)))
