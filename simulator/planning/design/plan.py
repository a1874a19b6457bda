"""What a plan costs, with the least fixed pay that makes taking part worthwhile."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simulator.equilibrium.verdict import Check
from simulator.errors import require
from simulator.planning.design.options import Option
from simulator.scenario.scenario import Scenario

COLUMNS = [
    "preset", "overlap", "copies", "gold", "bonus", "fixed_pay", "pay_per_label", "pay_spread",
    "labels_per_task", "accuracy", "cost_per_task", "cost",
    "fixed_total", "bonus_total", "fee_total", "gold_total", "workers", "left_out",
]  # fmt: skip
_MOST = 1e9  # the largest bonus that `pay` takes


@dataclass(frozen=True)
class Terms:
    """What the requester faces, whatever the plan."""

    gold_cost: float
    fee: float
    wage: float | None  # an hour
    seconds: float | None  # a label

    def __post_init__(self) -> None:
        require(0 <= self.gold_cost <= 1e12, f"--gold-cost must be 0 or more, not {self.gold_cost}.")
        require(0 <= self.fee <= 1, f"--fee is a share of each payment: write 0.2 for 20%, not {self.fee:g}.")
        require(
            (self.wage is None) == (self.seconds is None),
            "Give --wage and --seconds together: the least pay for an hour, and how long a label takes.",
        )
        require(self.wage is None or 0 <= self.wage <= _MOST, f"--wage is pay for an hour: 0 or more, not {self.wage}.")
        require(
            self.seconds is None or 0 < self.seconds <= _MOST,
            f"--seconds is how long a label takes: more than 0, not {self.seconds}.",
        )

    @property
    def least_fixed_pay(self) -> float:
        return (self.wage or 0) * (self.seconds or 0) / 3600

    def cost(self, option: Option, pay_per_label: float) -> float:
        return (1 + self.fee) * pay_per_label * option.label_count + self.gold_cost * option.gold


@dataclass(frozen=True, eq=False)
class Plan:
    """Pay per label is fixed_pay + bonus × (score − its lowest value), as `pay` works it out."""

    option: Option
    effort: Check  # at this plan's bonus
    terms: Terms

    def at_bonus(self, bonus: float) -> "Plan":
        return replace(self, effort=self.effort.at_bonus(min(_rounded_up(bonus), _MOST)))

    @property
    def bonus(self) -> float:
        return self.effort.game.contract.bonus

    @cached_property
    def fixed_pay(self) -> float:
        return _rounded_up(max(-self.surplus(sure=True), self.terms.least_fixed_pay))

    def surplus(self, sure: bool = False) -> float:
        """What the bonus alone leaves the worst-off group, after effort and risk. `sure` gives a lower bound."""
        effort, seen, game = self.effort, self.effort.measurement, self.effort.game
        own = game.names.index("effort")
        unpaid = seen.lowest + sure * effort.critical * seen.score_se[:, own]
        return float((effort.utility[:, own] - game.contract.pay(unpaid))[game.free[effort.group]].min())

    @property
    def bonus_per_label(self) -> float:
        return float(self.bonus * self.effort.measurement.headroom[0])

    @property
    def pay_per_label(self) -> float:
        return self.fixed_pay + self.bonus_per_label

    @property
    def cost(self) -> float:
        return self.terms.cost(self.option, self.pay_per_label)

    @cached_property
    def scenario(self) -> Scenario:
        base = float(f"{self.fixed_pay - self.bonus * self.effort.measurement.lowest.mean():.8g}")
        return self.option.scenario.changed({"mechanism.bonus": self.bonus, "mechanism.base": base})

    def row(self) -> dict[str, Any]:
        labels = self.option.label_count
        return self.option.row() | {
            "bonus": self.bonus,
            "fixed_pay": self.fixed_pay,
            "pay_per_label": self.pay_per_label,
            "pay_spread": self.bonus * self.effort.measurement.spread,
            "cost_per_task": self.cost / self.effort.game.world.tasks,
            "cost": self.cost,
            "fixed_total": self.fixed_pay * labels,
            "bonus_total": self.bonus_per_label * labels,
            "fee_total": self.terms.fee * self.pay_per_label * labels,
            "gold_total": self.terms.gold_cost * self.option.gold,
        }


def _rounded_up(amount: float) -> float:
    """To three significant digits, which a worker can be told; never below 0."""
    if amount <= 1e-12:
        return 0.0
    unit = 10.0 ** (math.floor(math.log10(amount)) - 2)
    return float(f"{math.ceil(amount / unit - 1e-9) * unit:.3g}")
