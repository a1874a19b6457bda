"""A best-first search: always work on whichever candidate could still turn out cheapest."""

import heapq
from collections.abc import Iterable, Iterator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# A candidate is a generator. Before each slow step it yields a lower bound on its cost, and so waits for its turn.
# It yields a result if it succeeds, and simply ends if it fails.
Candidate: TypeAlias = Iterator[float | T]


def cheapest(candidates: Iterable[Candidate[T]]) -> T | None:
    """The first result that any candidate yields. Only the lowest bound ever goes on, so no other could cost less."""
    # Between equal bounds the earlier candidate goes first. A sorted list is already a heap.
    queue = [(0.0, position, candidate) for position, candidate in enumerate(candidates)]
    while queue:
        _, position, candidate = heapq.heappop(queue)
        step = next(candidate, None)
        if isinstance(step, float | int):
            heapq.heappush(queue, (step, position, candidate))
        elif step is not None:
            return step
    return None
