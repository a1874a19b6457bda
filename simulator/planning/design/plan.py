"""A plan is a setup with its pay: a bonus, and the least fixed pay that makes taking part worthwhile."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from simulator.equilibrium.verdict import Check
from simulator.errors import require
from simulator.planning.design.setups import Setup
from simulator.scenario.scenario import Scenario
from simulator.spelling import option

_LARGEST_BONUS = 1e9  # the most that `pay` takes
# These lie beyond any real terms, so that only slips such as infinity are refused.
_LARGEST_GOLD_COST = 1e12
_LARGEST_WAGE = 1e9
_MOST_SECONDS = 1e9

_SECONDS_PER_HOUR = 3600
_ANNOUNCED_DIGITS = 3  # the significant digits of an amount that workers are told


@dataclass(frozen=True)
class Terms:
    """The prices that the requester faces, whatever the plan."""

    gold_cost: float  # of learning one task's truth
    fee: float = 0.0  # the platform's, as a share of all pay
    wage: float | None = None  # the least pay for an hour
    seconds: float | None = None  # the time that one label takes

    def __post_init__(self) -> None:
        require(
            0 <= self.gold_cost <= _LARGEST_GOLD_COST,
            f"{option('gold_cost')} must be 0 or more, not {self.gold_cost}.",
        )
        require(
            0 <= self.fee <= 1,
            f"{option('fee')} is a share of each payment: write 0.2 for 20%, not {self.fee:g}.",
        )
        require(
            (self.wage is None) == (self.seconds is None),
            f"Give {option('wage')} and {option('seconds')} together: "
            "the least pay for an hour, and how long a label takes.",
        )
        require(
            self.wage is None or 0 <= self.wage <= _LARGEST_WAGE,
            f"{option('wage')} is pay for an hour: 0 or more, not {self.wage}.",
        )
        require(
            self.seconds is None or 0 < self.seconds <= _MOST_SECONDS,
            f"{option('seconds')} is how long a label takes: more than 0, not {self.seconds}.",
        )

    @property
    def wage_per_label(self) -> float:
        if self.wage is None or self.seconds is None:
            return 0.0
        return self.wage * self.seconds / _SECONDS_PER_HOUR

    def cost(self, setup: Setup, pay_per_label: float) -> float:
        """What a whole batch costs the requester in pay, fees and gold."""
        return (1 + self.fee) * pay_per_label * setup.label_count + self.gold_cost * setup.gold


def default_gold_cost(scenario: Scenario) -> float:
    """An expert's answer is guessed to cost ten times the dearest worker's effort."""
    return 10 * max(group.cost for group in scenario.settings.workers)


@dataclass(frozen=True, eq=False)
class Plan:
    """Pay per label is fixed_pay + bonus × (score − its lowest value), as `pay` works it out."""

    setup: Setup
    effort: Check  # of the profile in which everyone makes an effort, at this plan's bonus
    terms: Terms

    def at_bonus(self, bonus: float) -> "Plan":
        """The same setup at another bonus. This needs no new simulation, since a bonus changes no score."""
        announced = min(_rounded_up(bonus), _LARGEST_BONUS)
        return replace(self, effort=self.effort.at_bonus(announced))

    @property
    def bonus(self) -> float:
        return self.effort.game.contract.bonus

    @property
    def effort_holds(self) -> bool:
        return self.effort.verdict == "holds"

    @cached_property
    def fixed_pay(self) -> float:
        """The least that leaves no group worse off for taking part, and that meets the wage."""
        shortfall = -self.surplus(lower_bound=True)
        return _rounded_up(max(shortfall, self.terms.wage_per_label))

    def surplus(self, lower_bound: bool = False) -> float:
        """What the bonus alone leaves the worst-off free group for a label, after the costs of effort and of risk.

        A group's utility includes the contract's base, so the pay at the lowest score is taken off it. With
        `lower_bound`, the worth of the sampling error in the group's score is taken off too.
        """
        check = self.effort
        effort = check.game.names.index("effort")
        score_without_bonus = check.measurement.lowest
        if lower_bound:
            score_without_bonus = score_without_bonus + check.critical * check.measurement.score_se[:, effort]
        surplus_by_group = check.utility[:, effort] - check.game.contract.pay(score_without_bonus)
        is_free = check.game.free[check.group]
        return float(surplus_by_group[is_free].min())

    @property
    def headroom(self) -> float:
        """How far the mean score lies above the lowest possible. The bonus is paid on this."""
        mean, _ = self.effort.measurement.headroom
        return float(mean)

    @property
    def bonus_per_label(self) -> float:
        return self.bonus * self.headroom

    @property
    def pay_per_label(self) -> float:
        return self.fixed_pay + self.bonus_per_label

    @property
    def bonus_total(self) -> float:
        return self.bonus_per_label * self.setup.label_count

    @property
    def cost(self) -> float:
        return self.terms.cost(self.setup, self.pay_per_label)

    @cached_property
    def scenario(self) -> Scenario:
        """The setup's scenario with this pay. A scenario pays base + bonus × score, so its base must be derived."""
        base = self.fixed_pay - self.bonus * self.effort.measurement.lowest.mean()
        readable_base = float(f"{base:.8g}")
        return self.setup.scenario.changed({"mechanism.bonus": self.bonus, "mechanism.base": readable_base})


def _rounded_up(amount: float) -> float:
    """Round up to an amount that a worker can be told, and that is never below 0."""
    if amount <= 1e-12:
        return 0.0
    leading_power = math.floor(math.log10(amount))
    unit = 10.0 ** (leading_power - _ANNOUNCED_DIGITS + 1)
    units = math.ceil(amount / unit - 1e-9)  # floating-point error must not push a round amount up
    return float(f"{units * unit:.{_ANNOUNCED_DIGITS}g}")
