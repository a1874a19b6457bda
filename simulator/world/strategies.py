"""What a worker can do with a task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, Ints


def kind_of(truth: Bools, shortcut: Bools) -> Ints:
    """A number from 0 to 3 for all that a worker's signal can depend on."""
    return np.asarray(2 * truth + shortcut)


@dataclass(frozen=True)
class Strategy:
    cost: float
    signal: tuple[float, float, float, float]  # Pr(sees positive), by kind of task
    reports: tuple[float, float]  # Pr(reports positive) on seeing negative, and positive

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        return np.array(self.signal), np.array(self.reports)

    @property
    def chance_of_positive(self) -> Floats:
        """Pr(reports positive), by kind of task."""
        signal, (on_negative, on_positive) = self._tables
        return np.asarray(signal * on_positive + (1 - signal) * on_negative)

    def answer(self, kind: Ints, noise: Floats) -> Bools:
        """Reports on tasks of these kinds. `noise` has two uniform rows: for seeing and for reporting."""
        signal, reports = self._tables
        return np.asarray(noise[1] < reports.take(noise[0] < signal.take(kind)))


@dataclass(frozen=True)
class Traits:
    """What sets one group's strategies apart from another's."""

    p_plus: float
    p_minus: float
    cost: float
    shirk_error: float
    guess_positive: float
    shortcut_cost: float | None  # None: there is no shortcut


@dataclass(frozen=True)
class StrategyKind:
    description: str
    build: Callable[[Traits], Strategy]
    takes_effort: bool = False
    is_mix: bool = False  # a mix of others: a profile or a start, never a deviation
    offered: Callable[[Traits], bool] = lambda traits: True
    needs: str = ""  # what makes it offered


def _flipped_at(p_plus: float, p_minus: float) -> tuple[float, float, float, float]:
    return (p_minus, p_minus, 1 - p_plus, 1 - p_plus)


_AS_SEEN, _OPPOSITE, _BLIND = (0.0, 1.0), (1.0, 0.0), _flipped_at(0.5, 0.5)

STRATEGIES = {
    "effort": StrategyKind(
        "pays the cost and reports what it sees",
        lambda t: Strategy(t.cost, _flipped_at(t.p_plus, t.p_minus), _AS_SEEN),
        takes_effort=True,
    ),
    "shirk": StrategyKind(
        "pays nothing and reports what it sees at a glance",
        lambda t: Strategy(0.0, _flipped_at(t.shirk_error, t.shirk_error), _AS_SEEN),
    ),
    "permuted": StrategyKind(
        "pays the cost and reports the opposite of what it sees",
        lambda t: Strategy(t.cost, _flipped_at(t.p_plus, t.p_minus), _OPPOSITE),
        takes_effort=True,
    ),
    "uninformative_positive": StrategyKind("always reports positive", lambda t: Strategy(0.0, _BLIND, (1.0, 1.0))),
    "uninformative_negative": StrategyKind("always reports negative", lambda t: Strategy(0.0, _BLIND, (0.0, 0.0))),
    "shortcut": StrategyKind(
        "reports a cheap answer that all its users share",
        lambda t: Strategy(t.shortcut_cost or 0.0, (0.0, 1.0, 0.0, 1.0), _AS_SEEN),
        offered=lambda t: t.shortcut_cost is not None,
        needs="a shortcut block",
    ),
    "shirk_permuted": StrategyKind(
        "pays nothing and reports the opposite of a glance",
        lambda t: Strategy(0.0, _flipped_at(t.shirk_error, t.shirk_error), _OPPOSITE),
        offered=lambda t: t.shirk_error < 0.5,
        needs="a shirk_error below 0.5",
    ),
    "uninformative": StrategyKind(
        "reports positive at random, with probability guess_positive",
        lambda t: Strategy(0.0, _BLIND, (t.guess_positive, t.guess_positive)),
        is_mix=True,
    ),
}
