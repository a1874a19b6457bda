"""The price of every move that a worker could make. `verdict.py` draws its conclusions from these.

A *move* is a strategy, an option of the searched strategy, or leaving the job. Arrays are [role, M] unless they say
otherwise, with the game's S strategies first, then any options, and then leaving. An entry is for one worker of that
role who makes that move, while all other workers keep to the profile. Money is per label.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.equilibrium.intervals import LOWER, UPPER, critical_value, standard_error
from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.scores import Scores
from simulator.market.game import Game
from simulator.market.risk import risk_premiums

LEAVE = "leave"  # the name of the move by which a worker takes their outside option

# To a worker with aversion a, pay W is worth −log E[exp(−aW)] / a. Where aW has a standard deviation above this, the
# mean is decided by batches too rare for a simulation to see.
_MOST_RISK = 2


@dataclass(frozen=True)
class Moves:
    game: Game
    group: Ints  # [role]
    names: list[str]  # [M]; every option has the name of the searched strategy
    measured: Scores
    other_costs: Floats  # what each move costs besides effort
    is_open: Bools  # whether it counts as a deviation
    better_map: bool  # whether those who relabel may have a better map, which is not among the moves
    together: int  # how many profiles' intervals must hold at once

    @classmethod
    def of(cls, game: Game, group: Ints, measurement: Measurement, together: int) -> "Moves":
        roles = np.arange(len(group))
        is_open = np.outer(game.free[group], game.choices)
        is_open[roles, measurement.own] = False
        other_costs = np.tile(game.other_costs, (len(roles), 1))
        moves = cls(game, group, game.names, measurement, other_costs, is_open, measurement.better_map, together)
        return moves._with_options(measurement)._with_leaving()

    def _with_options(self, measurement: Measurement) -> "Moves":
        """A worker who turns to the searched strategy may take any of its options, so those replace its column."""
        searched = measurement.searched
        name = self.game.searched
        if searched is None or name is None:
            return self
        options = searched.effort.shape[1] - len(self.names)
        options_are_open = np.repeat(self.game.free[self.group, None], options, axis=1)
        return replace(
            self,
            names=self.names + [name] * options,
            measured=replace(searched, own=measurement.own),
            other_costs=_widened(self.other_costs, 0.0, options) + self.game.model_fee * searched.asks_model,
            is_open=np.hstack([self.is_open & ~self.named(name), options_are_open]),
        )

    def _with_leaving(self) -> "Moves":
        """Leaving is priced as a move without effort that earns the base pay, at a cost that leaves the option."""
        game = self.game
        options = [game.groups[index].outside_option for index in self.group]
        may_leave = game.free[self.group] & [option is not None for option in options]
        if not may_leave.any():
            return self
        score = game.contract.score_that_earns_base
        measured = self.measured
        return replace(
            self,
            names=[*self.names, LEAVE],
            measured=Scores(
                scores=_widened(measured.scores, score),
                drawn=None if measured.drawn is None else _widened(measured.drawn.mT, score).mT,
                own=measured.own,
                effort=_widened(measured.effort, 0.0),
            ),
            other_costs=np.column_stack([self.other_costs, [game.contract.base - (option or 0) for option in options]]),
            is_open=np.column_stack([self.is_open, may_leave]),
        )

    def at_bonus(self, bonus: float) -> "Moves":
        return replace(self, game=self.game.at_bonus(bonus))

    # Which moves count.

    def named(self, name: str) -> Bools:
        """Mark [M] the moves that have this name."""
        return np.array([own_name == name for own_name in self.names])

    def among(self, strategies: Bools) -> Bools:
        """Mark the open moves that belong to these strategies [role, S]. Leaving belongs to none."""
        belongs_to = np.array([self.named(name) for name in self.game.names])  # [S, M]
        return np.asarray((strategies @ belongs_to) & self.is_open)

    @cached_property
    def keeps_strategy(self) -> Bools:
        """Mark the moves that only change the tactic of a worker who plays the searched strategy already.

        A gain by one shows that the tactic which was played is no equilibrium, but not that every other one is none.
        """
        return np.array([self.named(self.names[own]) for own in self.measured.own]) & self.is_open

    def at_own_strategy(self, values: Any) -> Any:
        """From an array [role, M], each role's entry for the strategy that it plays, as a column [role, 1]."""
        return values[np.arange(len(values)), self.measured.own, None]

    # What each move is worth.

    @cached_property
    def costs(self) -> Floats:
        """The cost of the effort that each move takes, plus its other costs, such as a fee for a model."""
        cost_by_group = np.array([group.cost for group in self.game.groups])
        cost_of_effort = self.measured.effort * cost_by_group[self.group, None]
        return np.asarray(cost_of_effort + self.other_costs)

    @cached_property
    def aversion(self) -> Floats:
        """Each role's aversion to risk in pay per label [role, 1]. A group states it for a whole batch's pay."""
        labels_per_worker = self.game.label_count / self.game.worker_count
        aversion_by_group = np.array([group.risk_aversion for group in self.game.groups])
        return np.asarray(labels_per_worker * aversion_by_group[self.group, None])

    @property
    def risky_scores(self) -> Floats | None:
        """Single workers' scores [replication, role, M, worker], or None if nobody minds their risk."""
        return self.measured.drawn if self.game.minds_risk else None

    @cached_property
    def worths(self) -> Floats:
        """Pay as a worker values it [replication, role, M], which is less than its mean if they mind risk."""
        contract = self.game.contract
        pay = contract.pay(self.measured.scores)
        if self.risky_scores is None:
            return pay
        return pay - risk_premiums(contract.bonus * self.risky_scores, self.aversion)

    # What a move gains, and how sure that is.

    @cached_property
    def saving(self) -> Floats:
        """The cost that each move spares."""
        return np.asarray(self.at_own_strategy(self.costs) - self.costs)

    @cached_property
    def _lead_and_error(self) -> tuple[Floats, Floats]:
        """How much more each move's pay is worth than that of the role's own strategy, and the standard error."""
        measured = self.measured
        if self.risky_scores is None:
            bonus = self.game.contract.bonus
            return bonus * measured.lead, bonus * measured.lead_se
        leads = measured.against_own(self.worths)
        return leads.mean(axis=0), standard_error(leads)

    @cached_property
    def gain(self) -> Floats:
        """Each move's utility less that of the role's own strategy."""
        lead, _ = self._lead_and_error
        return lead + self.saving

    @cached_property
    def critical(self) -> float:
        """How many standard errors an interval reaches to each side, so that all open moves' intervals hold at once."""
        intervals = self.together * int(self.is_open.sum())
        return critical_value(self.game.precision.confidence, self.measured.replications, intervals)

    @cached_property
    def margin(self) -> Floats:
        """Half the width of each gain's interval."""
        _, error = self._lead_and_error
        return self.critical * error

    @cached_property
    def strained(self) -> Bools:
        """Where a few worst batches decide what pay is worth. Worse ones were not seen, so the worth is overstated."""
        if self.risky_scores is None:
            return np.zeros(self.costs.shape, dtype=bool)
        score_spread = self.risky_scores.std(axis=(0, 3))  # over replications and workers
        return np.asarray(self.aversion * self.game.contract.bonus * score_spread > _MOST_RISK)

    def bound(self, side: int) -> Floats:
        """Each gain, or its lower or upper bound. A bound is infinite where the measurement cannot give one."""
        bound = self.gain + side * self.margin
        if side == UPPER:
            # A move may gain any amount if staying is overvalued, or if some better relabelling was never priced.
            unbounded = self.at_own_strategy(self.strained) | self.better_map
            return np.where(unbounded, math.inf, bound)
        if side == LOWER:
            # A move that is overvalued may lose any amount, and a change of tactic proves nothing against a profile.
            return np.where(self.strained | self.keeps_strategy, -math.inf, bound)
        return bound

    @cached_property
    def tolerance(self) -> Floats:
        """The gain that each role would not trouble to take [role, 1]."""
        return self.game.tolerances[self.group, None]


def _widened(values: Floats, filling: float, columns: int = 1) -> Floats:
    """Add columns that hold one value to the last axis."""
    return np.concatenate([values, np.full((*values.shape[:-1], columns), filling)], axis=-1)
