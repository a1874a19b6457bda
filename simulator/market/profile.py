"""Who plays what."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, Ints


@dataclass(frozen=True)
class Profile:
    """How many workers of each group play each strategy. Workers of one group on one strategy share a *role*."""

    counts: tuple[tuple[int, ...], ...]  # [G, S]
    name: str = field(default="", compare=False)

    @classmethod
    def of(cls, counts: ArrayLike, name: str = "") -> "Profile":
        return cls(tuple(map(tuple, np.asarray(counts, dtype=int).tolist())), name)

    @cached_property
    def roles(self) -> tuple[Ints, Ints, Ints]:
        """Each role's group, strategy and size, in order of group."""
        counts = np.array(self.counts)
        group, strategy = np.nonzero(counts)
        return group, strategy, counts[group, strategy]


def whole_workers(shares: Floats, workers: int) -> Ints:
    """As near to these shares as whole workers allow."""
    exact = shares / shares.sum() * workers
    counts = np.floor(exact + 1e-9).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: workers - counts.sum()]] += 1
    return np.asarray(counts)
