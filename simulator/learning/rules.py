"""Each rule maps what workers know to their next strategies. Arrays have a row per revising worker."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints
from simulator.registry import Part, Registry


@dataclass(frozen=True)
class WorkerView:
    """Strategies are numbered. `current`, `utility`, `total` and `choices` are open to a user's own rule."""

    current: Ints
    utility: Floats  # [worker, strategy] in this round, against the others' current strategies
    total: Floats  # the same, summed over all rounds so far
    choices: Bools  # the strategies that a worker may move to
    start: Floats  # the crowd's first mix
    tolerance: Floats | float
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
        return np.asarray(gain > self.tolerance + TIE)


def _any_best(values: Floats, rng: np.random.Generator) -> Ints:
    tied = values >= values.max(axis=1, keepdims=True) - TIE
    return np.asarray(np.where(tied, rng.random(values.shape), -1).argmax(axis=1))


def best_response(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Take the best strategy, if it gains more than the tolerance."""
    best = _any_best(view.open_to_choose(view.utility), rng)
    return np.where(view.tempted(), best, view.current)


def fictitious_play(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Take the best by total utility so far."""
    return _any_best(view.open_to_choose(view.total), rng)


def hedge(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Draw a strategy with weights (0.95·start + 0.05·uniform) × exp(rate × total utility)."""
    first = 0.95 * view.start + 0.05 * view.choices / view.choices.sum()
    log_weights = np.log(first, out=np.full(len(first), -np.inf), where=first > 0)
    # The largest of log-weights plus Gumbel noise is such a draw, and cannot overflow.
    noisy = log_weights + view.rate * view.total + rng.gumbel(size=view.total.shape)
    return np.asarray(noisy.argmax(axis=1))


def imitation(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Copy a random worker, with probability rate × that worker's lead in utility."""
    model = rng.integers(len(view.crowd), size=len(view.current))
    lead = view.crowd_utility[model] - view.own_utility
    return np.where(rng.random(len(model)) < view.rate * lead, view.crowd[model], view.current)


@dataclass(frozen=True)
class LearningRule(Part):
    choose: Callable[[WorkerView, np.random.Generator], Ints]
    rests: bool = False  # neither memory nor chance moves a worker who has no reason to move


RULES = Registry(
    "rule",
    {
        "best_response": LearningRule("takes the best strategy", best_response, rests=True),
        "fictitious_play": LearningRule("takes the best so far", fictitious_play),
        "hedge": LearningRule("draws by utility so far", hedge),
        "imitation": LearningRule("copies a worker who earns more", imitation),
    },
)
