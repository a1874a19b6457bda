"""A plan is a setup with its pay: the terms of a bonus, and the least fixed pay that makes taking part worthwhile."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, shares_of
from simulator.equilibrium.verdict import Check
from simulator.planning.design.costs import Costs, costs_of
from simulator.planning.design.miniatures import miniature
from simulator.planning.design.setups import Setup
from simulator.planning.design.terms import Terms, rounded_up
from simulator.scenario.scenario import Scenario

_LARGEST_BONUS = 1e9  # the most that `pay` takes


@dataclass(frozen=True, eq=False)
class Plan:
    """Pay per label is fixed_pay + bonus × max(0, min(score, cap) − threshold), as `pay` works it out."""

    setup: Setup
    effort: Check  # of everyone making an effort in the setup's miniature, under this plan's threshold, cap and bonus
    terms: Terms
    fixed_pay: float = 0.0

    def at_bonus(self, bonus: float) -> "Plan":
        """The same setup at another bonus, with the least fixed pay that then keeps every group and meets the wage."""
        announced = min(rounded_up(bonus), _LARGEST_BONUS)
        plan = replace(self, effort=self.effort.at_bonus(announced))
        shortfall = -plan.surplus(lower_bound=True)
        return replace(plan, fixed_pay=rounded_up(max(shortfall, self.terms.wage_per_label)))

    @property
    def bonus(self) -> float:
        return self.effort.game.contract.bonus

    @property
    def threshold(self) -> float | None:
        return self.effort.game.contract.threshold

    @property
    def paid_from(self) -> float:
        """The score above which the bonus is paid. Where that depends on a worker's tasks, this is its rough mean."""
        if self.threshold is not None:
            return self.threshold
        lowest = self.effort.game.mechanism.score.lowest
        return float(f"{self.effort.measurement.lowest.mean():.2g}") if callable(lowest) else min(lowest, 0.0)

    @property
    def cap(self) -> float | None:
        return self.effort.game.contract.cap

    @property
    def effort_holds(self) -> bool:
        return self.effort.verdict == "holds"

    def utilities(self, lower_bound: bool = False) -> Floats:
        """What the bonus alone leaves each free group for a label, after the costs of effort and of risk.

        A group's utility includes the contract's base, so the pay at the threshold is taken off it. With
        `lower_bound`, the worth of the sampling error in the group's score is taken off too.
        """
        check = self.effort
        effort = check.game.names.index("effort")
        score_without_bonus = check.measurement.lowest
        if lower_bound:
            score_without_bonus = score_without_bonus + check.critical * check.measurement.score_se[:, effort]
        by_group = check.utility[:, effort] - check.game.contract.pay(score_without_bonus)
        return np.asarray(by_group[check.game.free])

    def surplus(self, lower_bound: bool = False) -> float:
        """How much better the bonus alone is than staying away, for the free group that gains least by taking part."""
        groups = self.setup.scenario.game.groups
        staying_away = np.array([group.outside_option or 0.0 for group in groups if group.plays is None])
        return float((self.utilities(lower_bound) - staying_away).min())

    @property
    def headroom_by_batch(self) -> Floats:
        """How far the crowd's mean score lies above the threshold [replication]. The bonus is paid on this."""
        measurement = self.effort.measurement
        groups = np.arange(len(measurement.own))
        by_group = measurement.scores[:, groups, measurement.own] - measurement.lowest
        # A miniature rounds its groups, so they are weighted as in the whole batch.
        hired = self.setup.counts[self.setup.counts > 0]
        return np.asarray(by_group @ shares_of(hired.astype(float)))

    @cached_property
    def bonus_per_label(self) -> float:
        return self.bonus * max(float(self.headroom_by_batch.mean()), 0.0)

    @property
    def pay_per_label(self) -> float:
        return self.fixed_pay + self.bonus_per_label

    @cached_property
    def costs(self) -> Costs:
        return costs_of(self.setup, self.terms, self.fixed_pay, self.bonus_per_label)

    @property
    def cost(self) -> float:
        return self.costs.total

    @cached_property
    def scenario(self) -> Scenario:
        return self.setup.scenario.changed(self._keys)

    @cached_property
    def miniature(self) -> Scenario:
        return miniature(self.setup).changed(self._keys)

    @property
    def _keys(self) -> dict[str, float]:
        """The pay as a scenario's keys. Without a threshold a scenario pays base + bonus × score."""
        keys = {"mechanism.bonus": self.bonus, "mechanism.base": self.fixed_pay}
        if self.threshold is None:
            base = self.fixed_pay - self.bonus * self.effort.measurement.lowest.mean()
            keys["mechanism.base"] = float(f"{base:.8g}")
        else:
            keys["mechanism.threshold"] = self.threshold
        if self.cap is not None:
            keys["mechanism.cap"] = self.cap
        return keys
