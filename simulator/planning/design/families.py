"""A family is the setups that differ only in their coverage.

More labels are taken never to hurt. So the member with the most labels, called the richest, speaks for them all: what
it cannot do none can, and none buys effort for less a label. One rough simulation then rules out many setups.
"""

from dataclasses import dataclass
from functools import cached_property

from simulator.planning.design.coverage import Coverages
from simulator.planning.design.plan import Plan
from simulator.planning.design.pricing import Pricing
from simulator.planning.design.setups import Setup


@dataclass(frozen=True, eq=False)
class Family:
    setups: list[Setup]  # from the fewest labels to the most
    pricing: Pricing

    @property
    def preset(self) -> str:
        return self.setups[0].preset

    @property
    def coverages(self) -> Coverages:
        return self.setups[0].coverages

    @cached_property
    def richest(self) -> Setup | None:
        """None if no member is possible."""
        return next((setup for setup in reversed(self.setups) if setup.is_possible), None)

    @cached_property
    def richest_plan(self) -> Plan | None:
        """The richest setup, roughly priced, or None if no bonus buys effort under it."""
        return None if self.richest is None else self.pricing.rough(self.richest)

    @property
    def least_pay(self) -> float | None:
        """The least that any member could pay for a label and buy effort, or None if no bonus buys it."""
        if self.richest is not None and self.richest.scenario.game.minds_risk:
            return 0.0  # more labels put more money at risk, so the richest member sets no bound
        if self.richest_plan is None:
            return None
        return self.pricing.terms.wage_per_label + self.richest_plan.bonus_per_label
