"""Each rule maps what workers know to their next strategies. Arrays have a row per revising worker."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints

_TIE = 1e-9


@dataclass(frozen=True)
class Outlook:
    current: Ints
    utility: Floats  # [worker, strategy] in this round, against the others' current strategies
    total: Floats  # the same, summed over all rounds so far
    choices: Bools  # the strategies that a worker may move to
    start: Floats  # the crowd's first mix
    tolerance: float
    rate: float
    crowd: Ints  # what each worker in the crowd plays
    crowd_utility: Floats  # and earns by it

    @property
    def own_utility(self) -> Floats:
        return np.take_along_axis(self.utility, self.current[:, None], axis=1)[:, 0]

    def open_to_choose(self, values: Floats) -> Floats:
        return np.where(self.choices, values, -np.inf)

    def tempted(self) -> Bools:
        """Who would gain more than the tolerance by switching."""
        gain = self.open_to_choose(self.utility).max(axis=1) - self.own_utility
        return np.asarray(gain > self.tolerance + _TIE)


def _any_best(values: Floats, rng: np.random.Generator) -> Ints:
    tied = values >= values.max(axis=1, keepdims=True) - _TIE
    return np.asarray(np.where(tied, rng.random(values.shape), -1).argmax(axis=1))


def best_response(outlook: Outlook, rng: np.random.Generator) -> Ints:
    """Take the best strategy, if it gains more than the tolerance."""
    best = _any_best(outlook.open_to_choose(outlook.utility), rng)
    return np.where(outlook.tempted(), best, outlook.current)


def fictitious_play(outlook: Outlook, rng: np.random.Generator) -> Ints:
    """Take the best by total utility so far."""
    return _any_best(outlook.open_to_choose(outlook.total), rng)


def hedge(outlook: Outlook, rng: np.random.Generator) -> Ints:
    """Draw a strategy with weights (0.95·start + 0.05·uniform) × exp(rate × total utility)."""
    first = 0.95 * outlook.start + 0.05 * outlook.choices / outlook.choices.sum()
    log_weights = np.log(first, out=np.full(len(first), -np.inf), where=first > 0)
    # The largest of log-weights plus Gumbel noise is such a draw, and cannot overflow.
    noisy = log_weights + outlook.rate * outlook.total + rng.gumbel(size=outlook.total.shape)
    return np.asarray(noisy.argmax(axis=1))


def imitation(outlook: Outlook, rng: np.random.Generator) -> Ints:
    """Copy a random worker, with probability rate × that worker's lead in utility."""
    model = rng.integers(len(outlook.crowd), size=len(outlook.current))
    lead = outlook.crowd_utility[model] - outlook.own_utility
    return np.where(rng.random(len(model)) < outlook.rate * lead, outlook.crowd[model], outlook.current)


RULES: dict[str, Callable[[Outlook, np.random.Generator], Ints]] = {
    "best_response": best_response,
    "fictitious_play": fictitious_play,
    "hedge": hedge,
    "imitation": imitation,
}
