"""Options that differ only in their assignment. More labels help, so what the richest cannot do, none can."""

from dataclasses import dataclass
from functools import cached_property

from simulator.equilibrium.bonuses import bonus_range
from simulator.planning.design.options import Option
from simulator.planning.design.plan import Plan, Terms
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Family:
    options: list[Option]  # from the fewest labels to the most; the last is possible
    runner: Runner
    terms: Terms

    @cached_property
    def rough(self) -> Scenario:
        return for_scanning(self.options[-1].scenario, 16)

    @cached_property
    def richest(self) -> Plan:
        """Roughly measured, and at no bonus in particular."""
        return Plan(self.options[-1], self.runner.check_all("Screening presets", [self.rough], "effort")[0], self.terms)

    @cached_property
    def least_pay(self) -> float | None:
        """For a label, or None if no bonus buys effort."""
        if self.rough.game.minds_risk:
            return 0.0  # more labels put more money at risk, so they need not help
        span = bonus_range(self.richest.effort, 0) or bonus_range(self.richest.effort, -1)
        return self.terms.least_fixed_pay + self.richest.at_bonus(span.low).bonus_per_label if span else None


def families(alike: list[list[Option]], runner: Runner, terms: Terms) -> list[Family]:
    found = []
    for options in alike:
        if count := next((n for n in range(len(options), 0, -1) if options[n - 1].possible), 0):
            found.append(Family(options[:count], runner, terms))
    # Nearly all will be needed, so they share the cores. Gold for everyone can make a vast batch, so that waits.
    runner.check_all("Screening presets", [one.rough for one in found if not one.options[0].shares_gold], "effort")
    return found
