"""Does anyone gain by leaving a profile? docs/theory.md has the method, under "The equilibrium check"."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import Bools, Floats, Ints, ratio
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER, critical_value, standard_error
from simulator.equilibrium.measurement import Measurement
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.market.risk import risk_premiums

ROUNDING = 1e-12  # a gain this small is an error of floating point
# To a worker with aversion a, pay W is worth −log E[exp(−aW)] / a. Where aW has a standard deviation above this, the
# mean is decided by batches too rare for a simulation to see.
_MOST_RISK = 2
_RARE = 0.05  # a judgement: at a lower rate, a hundred replications hold too few events to estimate a variance
_SPARE_REPLICATIONS = 1.5  # advice on replications is padded by this factor, since it rests on noisy gains
_MOST_ADVISED = 1e9  # keeps that advice finite where a gain lies exactly at the tolerance


@dataclass(frozen=True)
class Check:
    """The measured scores of one profile, at one game's bonus and costs.

    Arrays are [role, S] unless they say otherwise: the entry is for one worker of that role who plays that strategy,
    while all other workers keep to the profile. Money is per label.
    """

    game: Game
    profile: Profile
    measurement: Measurement
    together: int = 1  # how many profiles' intervals must hold at once

    def at_bonus(self, bonus: float) -> "Check":
        """The same scores at another bonus, which needs no new simulation."""
        return replace(self, game=self.game.at_bonus(bonus))

    # Who may deviate, and to what.

    @cached_property
    def group(self) -> Ints:
        """The group that each role belongs to."""
        group, _, _ = self.profile.roles
        return group

    @cached_property
    def deviations(self) -> Bools:
        """The moves that count: a free worker's, to any pure strategy but their own."""
        is_free = self.game.free[self.group]
        is_pure = [not strategy.is_mix for strategy in self.game.strategies.values()]
        moves = np.outer(is_free, is_pure)
        moves[np.arange(len(moves)), self.measurement.own] = False
        return moves

    def _at_own_strategy(self, values: Any) -> Any:
        """From an array [role, S], each role's entry for the strategy that it plays, as a column [role, 1]."""
        return values[np.arange(len(values)), self.measurement.own, None]

    # What each strategy is worth.

    @cached_property
    def costs(self) -> Floats:
        """The cost of the effort that each strategy takes, plus its other costs, such as a fee for a model."""
        cost_by_group = np.array([group.cost for group in self.game.groups])
        cost_of_effort = self.measurement.effort * cost_by_group[self.group, None]
        return np.asarray(cost_of_effort + self.game.other_costs)

    @cached_property
    def aversion(self) -> Floats:
        """Each role's aversion to risk in pay per label [role, 1]. A group states it for a whole batch's pay."""
        labels_per_worker = self.game.label_count / self.game.worker_count
        aversion_by_group = np.array([group.risk_aversion for group in self.game.groups])
        return np.asarray(labels_per_worker * aversion_by_group[self.group, None])

    @cached_property
    def worths(self) -> Floats:
        """Pay as a worker values it [replication, role, S], which is less than its mean if they mind risk."""
        contract = self.game.contract
        pay = contract.pay(self.measurement.scores)
        if self.measurement.drawn is None:
            return pay
        return pay - risk_premiums(contract.bonus * self.measurement.drawn, self.aversion)

    @property
    def utility_samples(self) -> Floats:
        """The worth of pay less the costs, in each replication: [replication, role, S]."""
        return self.worths - self.costs

    @cached_property
    def utility(self) -> Floats:
        return np.asarray(self.worths.mean(axis=0) - self.costs)

    # What a deviation gains, and how sure that is.

    @cached_property
    def saving(self) -> Floats:
        """The cost that each deviation spares."""
        return np.asarray(self._at_own_strategy(self.costs) - self.costs)

    @cached_property
    def _lead_and_error(self) -> tuple[Floats, Floats]:
        """How much more each deviation's pay is worth than that of the role's own strategy, and the standard error."""
        measurement = self.measurement
        if measurement.drawn is None:
            bonus = self.game.contract.bonus
            return bonus * measurement.lead, bonus * measurement.lead_se
        leads = measurement.against_own(self.worths)
        return leads.mean(axis=0), standard_error(leads)

    @cached_property
    def gain(self) -> Floats:
        """Each strategy's utility less that of the role's own."""
        lead, _ = self._lead_and_error
        return lead + self.saving

    @cached_property
    def critical(self) -> float:
        """How many standard errors an interval reaches to each side, so that all deviations' intervals hold at once."""
        intervals = self.together * int(self.deviations.sum())
        return critical_value(self.game.precision.confidence, self.measurement.replications, intervals)

    @cached_property
    def margin(self) -> Floats:
        """Half the width of each gain's interval."""
        _, error = self._lead_and_error
        return self.critical * error

    @cached_property
    def strained(self) -> Bools:
        """Where a few worst batches decide what pay is worth. Worse ones were not seen, so the worth is overstated."""
        if self.measurement.drawn is None:
            return np.zeros(self.costs.shape, dtype=bool)
        score_spread = self.measurement.drawn.std(axis=(0, 3))  # over replications and workers
        return np.asarray(self.aversion * self.game.contract.bonus * score_spread > _MOST_RISK)

    def bound(self, side: int) -> Floats:
        """Each gain, or its lower or upper bound. A bound is infinite where the measurement cannot give one."""
        bound = self.gain + side * self.margin
        if side == UPPER:
            # Leaving may gain any amount if staying is overvalued, or if some better relabelling was never priced.
            unbounded = self._at_own_strategy(self.strained) | self.measurement.better_map
            return np.where(unbounded, math.inf, bound)
        if side == LOWER:
            # A deviation that is overvalued may lose any amount.
            return np.where(self.strained, -math.inf, bound)
        return bound

    # The verdict.

    @cached_property
    def tolerance(self) -> Floats:
        """The gain that each role would not trouble to take [role, 1]."""
        return self.game.tolerances[self.group, None]

    @property
    def verdict(self) -> str:
        """`holds` if surely nobody gains beyond the tolerance, `fails` if somebody surely does, or `inconclusive`."""
        possible_excess = self.bound(UPPER) - self.tolerance
        if possible_excess[self.deviations].max() <= ROUNDING:
            return "holds"
        sure_excess = self.bound(LOWER) - self.tolerance
        if sure_excess[self.deviations].max() > ROUNDING:
            return "fails"
        return "inconclusive"

    def excess(self, side: int = MEASURED, to: str | None = None) -> float:
        """The gain beyond the tolerance of the best deviation, or of the one named. `side` picks a bound on it."""
        moves = self.deviations
        if to is not None:
            moves = moves & np.equal(self.game.names, to)
        excess = self.gain + side * self.margin - self.tolerance
        return float(excess[moves].max())

    @property
    def best_gain(self) -> float:
        return float(self.gain[self.deviations].max())

    @property
    def best_response(self) -> str:
        """The name of the deviation that gains most, or the profile's own name if none gains."""
        gain_by_strategy = np.where(self.deviations, self.gain, -np.inf).max(axis=0)
        if gain_by_strategy.max() > ROUNDING:
            return self.game.names[int(gain_by_strategy.argmax())]
        return self.profile.name

    def gain_to(self, strategy: str) -> tuple[float, float, float]:
        """The gain with its lower and upper bounds, for the free role that this strategy tempts most."""
        column = self.game.names.index(strategy)
        is_free = self.game.free[self.group]
        gain = self.gain[is_free, column]
        margin = self.margin[is_free, column]
        return float(gain.max()), float((gain - margin).max()), float((gain + margin).max())

    @property
    def replications_needed(self) -> int | None:
        """Roughly how many would settle an inconclusive verdict, if the measured gains are the true ones.

        A margin shrinks as one over the root of the replications, so they must grow by (margin / excess)².
        """
        noise_is_to_blame = self.excess(UPPER) > ROUNDING >= self.excess(LOWER)
        if self.verdict != "inconclusive" or not noise_is_to_blame:
            return None
        excess = (self.gain - self.tolerance)[self.deviations]
        growth = ratio(self.margin[self.deviations], np.maximum(np.abs(excess), ROUNDING)) ** 2
        # One clear gain shows that a profile fails, but every deviation must be cleared to show that it holds.
        gains = excess > 0
        growth_needed = growth[gains].min() if gains.any() else growth.max()
        needed = self.measurement.replications * growth_needed
        advised = min(_SPARE_REPLICATIONS * needed, _MOST_ADVISED)
        return 100 * math.ceil(advised / 100)


def fires_rarely(rate: Any) -> Any:
    """Whether a fallback fires so seldom that a few replications carry the variance. Takes a number or an array."""
    return (rate > 0) & (rate < _RARE)


def interval_warnings(checks: list[Check]) -> list[str]:
    """A sentence for each reason to distrust these checks' intervals."""
    warnings = []

    fallback_rates = {check.profile.name: check.measurement.fallback_rate for check in checks}
    rare = ", ".join(f"{name} ({rate:.1%})" for name, rate in fallback_rates.items() if fires_rarely(rate))
    if rare:
        warnings.append(
            f"The fallback fired rarely under {rare}, so intervals there may be too narrow. Add replications."
        )

    strained = ", ".join(check.profile.name for check in checks if check.strained.any())
    if strained:
        warnings.append(
            f"Workers are so averse to risk that their few worst batches decide the figures under {strained}. "
            "The cost of risk is understated there, so no verdict rests on it."
        )

    unsettled = ", ".join(check.profile.name for check in checks if check.measurement.better_map)
    if unsettled:
        warnings.append(f"Under {unsettled}, no map was found to be its own best reply, so it is not shown to hold.")
    return warnings
