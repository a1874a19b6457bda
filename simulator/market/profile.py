"""Who plays which strategy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, Ints

_ROUNDING = 1e-9  # Without this allowance, a count that comes out as 6.9999999999 would be floored to 6.


class Roles(NamedTuple):
    """The workers of one group who play one strategy share a *role*. Each array has an entry for each role."""

    group: Ints
    strategy: Ints
    size: Ints


@dataclass(frozen=True)
class Profile:
    """How many workers of each group play each strategy."""

    counts: tuple[tuple[int, ...], ...]  # [G, S], as tuples so that a profile can be a dictionary's key
    name: str = field(default="", compare=False)

    @classmethod
    def of(cls, counts: ArrayLike, name: str = "") -> "Profile":
        rows = np.asarray(counts, dtype=int).tolist()
        return cls(tuple(tuple(row) for row in rows), name)

    @cached_property
    def roles(self) -> Roles:
        """The roles that somebody has, in order of group."""
        counts = np.array(self.counts)
        group, strategy = np.nonzero(counts)
        return Roles(group, strategy, counts[group, strategy])


def whole_workers(shares: Floats, workers: int) -> Ints:
    """Split the workers as nearly in these shares as whole numbers allow, by the method of largest remainders."""
    exact = shares / shares.sum() * workers
    counts = np.floor(exact + _ROUNDING).astype(int)
    left_over = workers - counts.sum()
    largest_remainder_first = np.argsort(counts - exact, kind="stable")
    counts[largest_remainder_first[:left_over]] += 1
    return np.asarray(counts)
