"""The rules by which a worker chooses the next strategy, from what the rounds so far have shown.

To add a rule, write a function like `best_response` and give it an entry in `RULES`. `Worker.revise` calls it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints
from simulator.registry import Part, Registry

# The share of `hedge`'s first weights that is spread evenly. A strategy with no weight could never be drawn, however
# well it paid, and a large share would wipe out the start.
_EVEN_SHARE = 0.05


@dataclass(frozen=True)
class WorkerView:
    """What revising workers know. A strategy is a number here.

    The axis [worker] has a row for each worker who is revising, and `Worker.revise` passes one row at a time. A rule in
    this file may use every field. Only `current`, `utility`, `total` and `choices` are promised to a user's plugin.
    """

    current: Ints  # [worker]: the strategy that each plays
    utility: Floats  # [worker, strategy]: in the last round, against the strategies that the others played
    total: Floats  # [worker, strategy]: utility summed over all rounds so far
    choices: Bools  # [strategy]: whether a rule may choose it. A random mix, such as `uninformative`, is only a start
    start: Floats  # [strategy]: the mix that the crowd began from
    tolerance: Floats | float  # the gain that is too small to switch for
    rate: float  # how strongly `hedge` and `imitation` respond to utility
    crowd: Ints  # the strategy of every worker in the crowd, revising or not
    crowd_utility: Floats  # the utility that each of those workers had by it

    @property
    def own_utility(self) -> Floats:
        """Each revising worker's utility by their current strategy."""
        return self.utility[np.arange(len(self.current)), self.current]

    def tempted(self) -> Bools:
        """Say which revising workers would gain more than the tolerance by switching."""
        return would_gain(self.utility, self.current, self.choices, self.tolerance)


def would_gain(utility: Floats, current: Ints, choices: Bools, tolerance: Floats | float) -> Bools:
    """Say for each row of utility [worker, strategy] whether a choice beats `current` by more than the tolerance."""
    best_utility = utility[:, choices].max(axis=1)
    own_utility = utility[np.arange(len(current)), current]
    return np.asarray(best_utility - own_utility > tolerance + TIE)


def best_response(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Take the best strategy of the last round, if it gains more than the tolerance."""
    best = _best_choice(view.utility, view.choices, rng)
    return np.where(view.tempted(), best, view.current)


def fictitious_play(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Take the strategy with the highest total utility so far."""
    return _best_choice(view.total, view.choices, rng)


def hedge(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Draw a strategy with weights (0.95·start + 0.05·uniform) × exp(rate × total utility)."""
    first_weights = (1 - _EVEN_SHARE) * view.start + _EVEN_SHARE * view.choices / view.choices.sum()
    with np.errstate(divide="ignore"):
        log_weights = np.log(first_weights) + view.rate * view.total
    # Taking the largest log-weight after adding Gumbel noise is a draw by the weights, and it cannot overflow.
    noise = rng.gumbel(size=view.total.shape)
    return np.asarray((log_weights + noise).argmax(axis=1))


def imitation(view: WorkerView, rng: np.random.Generator) -> Ints:
    """Look at a random worker, and copy their strategy with probability rate × their lead in utility."""
    revisers = len(view.current)
    observed = rng.integers(len(view.crowd), size=revisers)
    lead = view.crowd_utility[observed] - view.own_utility
    copies = rng.random(revisers) < view.rate * lead
    return np.where(copies, view.crowd[observed], view.current)


def _best_choice(values: Floats, choices: Bools, rng: np.random.Generator) -> Ints:
    """Find each worker's best choice by these values [worker, strategy], and break ties at random."""
    values = np.where(choices, values, -np.inf)
    is_best = values >= values.max(axis=1, keepdims=True) - TIE
    lots = np.where(is_best, rng.random(values.shape), -1)
    return np.asarray(lots.argmax(axis=1))


@dataclass(frozen=True)
class LearningRule(Part):
    """Its first argument is the `description` that every `Part` has."""

    choose: Callable[[WorkerView, np.random.Generator], Ints]  # gives each revising worker's next strategy
    # Whether a worker who cannot gain always stays, so that a run may stop early once nobody can gain.
    rests: bool = False


RULES = Registry(
    "rule",
    {
        "best_response": LearningRule("takes the best strategy", best_response, rests=True),
        "fictitious_play": LearningRule("takes the best so far", fictitious_play),
        "hedge": LearningRule("draws by utility so far", hedge),
        "imitation": LearningRule("copies a worker who earns more", imitation),
    },
)
