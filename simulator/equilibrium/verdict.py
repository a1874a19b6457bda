"""Does anyone gain by leaving a profile?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import Bools, Floats, Ints, ratio
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.measurement import Measurement
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.market.risk import risk_premiums

ROUNDING = 1e-12
_MOST_DREAD = 2  # the standard deviation of the exponent in a certainty equivalent that samples can still cover


@dataclass(frozen=True)
class Check:
    """A profile at a game's prices. Arrays are [role, S]."""

    game: Game
    profile: Profile
    measurement: Measurement
    together: int = 1  # how many profiles' intervals must hold at once

    def at_bonus(self, bonus: float) -> "Check":
        return replace(self, game=self.game.at_bonus(bonus))

    @cached_property
    def group(self) -> Ints:
        """[role]"""
        return self.profile.roles[0]

    @cached_property
    def deviations(self) -> Bools:
        """The moves open to a free worker."""
        moves = np.outer(self.game.free[self.group], [not s.is_mix for s in self.game.strategies.values()])
        moves[np.arange(len(moves)), self.measurement.own] = False
        return moves

    @cached_property
    def critical(self) -> float:
        """Standard errors to each side of an interval."""
        intervals = self.together * int(self.deviations.sum())
        return critical_value(self.game.precision.confidence, self.measurement.replications, intervals)

    @cached_property
    def tolerance(self) -> Floats:
        """[role, 1]"""
        return self.game.tolerances[self.group, None]

    @cached_property
    def costs(self) -> Floats:
        of_effort = np.array([group.cost for group in self.game.groups])[self.group, None]
        return np.asarray(self.measurement.effort * of_effort + self.game.other_costs)

    @cached_property
    def saving(self) -> Floats:
        """The cost that each deviation spares."""
        return np.asarray(self.costs[np.arange(len(self.costs)), self.measurement.own, None] - self.costs)

    @cached_property
    def aversion(self) -> Floats:
        """[role, 1]: to risk in pay per label."""
        load = self.game.label_count / self.game.worker_count
        return np.asarray(load * np.array([group.risk_aversion for group in self.game.groups])[self.group, None])

    @cached_property
    def worths(self) -> Floats:
        """[replication, role, S]: pay per label, as a worker values it."""
        contract, seen = self.game.contract, self.measurement
        if seen.drawn is None:
            return contract.pay(seen.scores)
        return contract.pay(seen.scores) - risk_premiums(contract.bonus * seen.drawn, self.aversion)

    @cached_property
    def utility(self) -> Floats:
        return np.asarray(self.worths.mean(axis=0) - self.costs)

    @cached_property
    def _lead(self) -> tuple[Floats, Floats]:
        """In the worth of pay, with its standard error."""
        seen, bonus = self.measurement, self.game.contract.bonus
        if seen.drawn is None:
            return bonus * seen.lead, bonus * seen.lead_se
        lead = seen.against_own(self.worths)
        return lead.mean(axis=0), standard_error(lead)

    @cached_property
    def gain(self) -> Floats:
        return self._lead[0] + self.saving

    @cached_property
    def margin(self) -> Floats:
        """Half the width of the gain's interval."""
        return self.critical * self._lead[1]

    def excess(self, side: int = 0, to: str | None = None) -> float:
        """The gain beyond the tolerance of the best deviation, or of the one named; `side` ±1 gives its bounds."""
        moves = self.deviations if to is None else self.deviations & np.equal(self.game.names, to)
        return float((self.gain + side * self.margin - self.tolerance)[moves].max())

    @cached_property
    def strained(self) -> Bools:
        """Where a few worst batches decide what pay is worth. Worse ones were not seen, so the worth is overstated."""
        drawn = self.measurement.drawn
        if drawn is None:
            return np.zeros(self.costs.shape, dtype=bool)
        return np.asarray(self.aversion * self.game.contract.bonus * drawn.std(axis=(0, 3)) > _MOST_DREAD)

    def bound(self, side: int) -> Floats:
        """Each gain, or with `side` ±1 its bound, which is infinite where the measurement cannot give one."""
        own = self.strained[np.arange(len(self.group)), self.measurement.own, None] | self.measurement.better_map
        unknown = own if side > 0 else self.strained if side else False
        return np.where(unknown, math.copysign(math.inf, side), self.gain + side * self.margin)

    @property
    def verdict(self) -> str:
        if (self.bound(1) - self.tolerance)[self.deviations].max() <= ROUNDING:
            return "holds"
        return "fails" if (self.bound(-1) - self.tolerance)[self.deviations].max() > ROUNDING else "inconclusive"

    @property
    def best_gain(self) -> float:
        return float(self.gain[self.deviations].max())

    @property
    def best_response(self) -> str:
        gain = np.where(self.deviations, self.gain, -np.inf).max(axis=0)
        return self.game.names[int(gain.argmax())] if gain.max() > ROUNDING else self.profile.name

    @property
    def replications_needed(self) -> int | None:
        """Roughly how many would settle an inconclusive verdict, if the measured gains are the true ones."""
        if self.verdict != "inconclusive" or self.excess(1) <= ROUNDING or self.excess(-1) > ROUNDING:
            return None
        excess = (self.gain - self.tolerance)[self.deviations]
        factor = ratio(self.margin[self.deviations], np.maximum(np.abs(excess), ROUNDING)) ** 2
        needed = self.measurement.replications * (factor[excess > 0].min() if excess.max() > 0 else factor.max())
        return 100 * math.ceil(min(1.5 * needed, 1e9) / 100)

    def gain_to(self, strategy: str) -> tuple[float, float, float]:
        """The gain and its bounds, for the free role that this strategy tempts most."""
        index, free = self.game.names.index(strategy), self.game.free[self.group]
        gain, margin = self.gain[free, index], self.margin[free, index]
        return float(gain.max()), float((gain - margin).max()), float((gain + margin).max())


def fires_rarely(rate: Any) -> Any:
    """At such a rate, a few replications carry the variance. Takes a number or an array."""
    return (rate > 0) & (rate < 0.05)


def interval_warnings(checks: list[Check]) -> list[str]:
    """Where a few rare batches decide a figure."""
    rates = {check.profile.name: check.measurement.fallback_rate for check in checks}
    found = []
    if rare := ", ".join(f"{name} ({rate:.1%})" for name, rate in rates.items() if fires_rarely(rate)):
        found.append(f"The fallback fired rarely under {rare}, so intervals there may be too narrow. Add replications.")
    if strained := ", ".join(check.profile.name for check in checks if check.strained.any()):
        found.append(
            f"Workers are so averse to risk that their few worst batches decide the figures under {strained}. "
            "The cost of risk is understated there, so no verdict rests on it."
        )
    if unsettled := ", ".join(check.profile.name for check in checks if check.measurement.better_map):
        found.append(f"Under {unsettled}, no map was found to be its own best reply, so it is not shown to hold.")
    return found
