"""A family is the setups that differ only in their coverage.

More labels are taken never to hurt. So the member with the most labels, called the richest, speaks for them all: what
it cannot do none can, and none buys effort for less a label. One rough simulation then rules out many setups.
"""

from dataclasses import dataclass
from functools import cached_property

from simulator.planning.design.coverage import Coverages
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

    @property
    def gold(self) -> int:
        return self.setups[0].gold

    def differs_only_in_gold(self, other: "Family") -> bool:
        if self.preset != other.preset or self.coverages is not other.coverages:
            return False
        return [setup.coverage for setup in self.setups] == [setup.coverage for setup in other.setups]

    @cached_property
    def richest(self) -> Setup | None:
        """None if no member is possible."""
        return next((setup for setup in reversed(self.setups) if setup.is_possible), None)

    @cached_property
    def least_pay(self) -> float | None:
        """Roughly the least that any member could pay for a label and buy effort, or None if no bonus buys it."""
        if self.richest is None:
            return None
        if self.richest.scenario.game.minds_risk:
            return 0.0  # more labels put more money at risk, so the richest member sets no bound
        plan = self.pricing.rough(self.richest)
        return None if plan is None else self.pricing.terms.wage_per_label + plan.bonus_per_label
