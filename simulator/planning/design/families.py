"""A family is the setups that differ only in their coverage.

More labels are taken never to hurt. So the member with the most labels, called the richest, speaks for them all: what
it cannot do none can, and none buys effort for less a label. One rough simulation then rules out many setups.
"""

from dataclasses import dataclass
from functools import cached_property

from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.intervals import LOWER, MEASURED
from simulator.planning.design.plan import Plan, Terms
from simulator.planning.design.setups import Setup
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario

# The screen uses a sixteenth of the replications. That is a judgement: it need only order the work, and be quick.
_SCREEN_DIVISOR = 16
_SCREENING = "Screening presets"


@dataclass(frozen=True, eq=False)
class Family:
    setups: list[Setup]  # from the fewest labels to the most; the last is possible
    runner: Runner
    terms: Terms

    @property
    def richest(self) -> Setup:
        return self.setups[-1]

    @cached_property
    def rough_scenario(self) -> Scenario:
        return for_scanning(self.richest.scenario, _SCREEN_DIVISOR)

    @cached_property
    def richest_plan(self) -> Plan:
        """The richest setup, roughly measured. Its bonus is still the scenario's, so choose one with `at_bonus`."""
        (effort,) = self.runner.check_all(_SCREENING, [self.rough_scenario], "effort")
        return Plan(self.richest, effort, self.terms)

    @cached_property
    def least_pay(self) -> float | None:
        """The least that any member could pay for a label and buy effort, or None if no bonus buys it."""
        if self.rough_scenario.game.minds_risk:
            return 0.0  # more labels put more money at risk, so the richest member sets no bound
        effort = self.richest_plan.effort
        bonuses = bonus_range(effort, MEASURED)
        if bonuses is None:
            bonuses = bonus_range(effort, LOWER)  # a rough measurement gets the benefit of the doubt
        if bonuses is None:
            return None
        return self.terms.wage_per_label + self.richest_plan.at_bonus(bonuses.low).bonus_per_label


def families_of(alike_setups: list[list[Setup]], runner: Runner, terms: Terms) -> list[Family]:
    """Make a family of each list of setups, up to the last member that is possible."""
    families = []
    for setups in alike_setups:
        members = list(setups)
        while members and not members[-1].is_possible:
            members.pop()
        if members:
            families.append(Family(members, runner, terms))

    # Nearly every family will be screened, so they share the cores here, and the runner remembers the results.
    # Gold for every worker can make a vast batch, so those families wait until they are needed.
    quick_to_screen = [family.rough_scenario for family in families if not family.richest.shares_gold]
    runner.check_all(_SCREENING, quick_to_screen, "effort")
    return families
