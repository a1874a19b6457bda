"""Finding where a yes-or-no test changes its answer.

SciPy's root finders give a point near the change, on either side of it. A budget or a verdict needs the side too.
"""

from collections.abc import Callable
from typing import NamedTuple


class Bracket(NamedTuple):
    """Two values with the change between them. Either may be the larger."""

    passing: float
    failing: float


def halfway(one: float, other: float) -> float:
    return (one + other) / 2


def bisect(
    passes: Callable[[float], bool],
    *,
    passing: float,
    failing: float,
    halvings: int,
    midpoint: Callable[[float, float], float] = halfway,
) -> Bracket:
    """Narrow the gap between a value that passes the test and one that fails it."""
    for _ in range(halvings):
        middle = midpoint(passing, failing)
        if passes(middle):
            passing = middle
        else:
            failing = middle
    return Bracket(passing, failing)
