"""Random streams keyed by purpose, so that results do not depend on how work is split."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

Luck = Callable[[], np.random.Generator]  # a stream that is started only if it is needed, since starting takes time


class Purpose(IntEnum):
    TASKS = 0
    ASSIGNMENT = 1
    NOISE = 2
    MECHANISM = 3
    SEATING = 4
    REVISION = 5
    STARTS = 6
    SHORTCUT = 7
    MISLEADING = 8
    AUDIT = 9
    LUCK = 10
    SIMILAR_MODEL = 11


def stream(seed: int, purpose: Purpose, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(purpose), *key)))
