"""The search for the cheapest plan that passes its trials.

Each setup goes through ever slower steps: a bound on its cost, its accuracy, its price, and then its trials. Between
steps it waits until nothing else could be cheaper, so most setups never reach the slow ones.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check
from simulator.planning.design.best_first import Candidate, cheapest
from simulator.planning.design.coverage import coverages_of
from simulator.planning.design.families import Family, families_of
from simulator.planning.design.plan import Plan, Terms
from simulator.planning.design.setups import Setup, setups_by_gold
from simulator.planning.design.trials import Confirmation, Demand, Fault, Trials
from simulator.planning.design.workforces import Coverage, Workforce
from simulator.runner import for_scanning
from simulator.scenario.scenario import Scenario

# A plan starts this far above the upper bound of the least bonus. It is a judgement, which costs a little and makes
# it likely that effort holds again on fresh random numbers.
_SAFETY_FACTOR = 1.05
# A plan that fails a trial is tried at these multiples of its bonus. They are judgements: the first steps are small,
# since a step that overshoots is money wasted, and the later ones are large, since each takes a trial.
_RAISES = (1, 1.25, 1.5, 2, 3, 5, 10)


@dataclass(frozen=True)
class Winner:
    plan: Plan
    confirmation: Confirmation
    demand: Demand  # the strongest that any plan met


@dataclass(frozen=True)
class Estimate:
    """A setup that is accurate enough, and a rough lower bound on what it would cost."""

    setup: Setup
    cost: float


class Search:
    """It keeps what it learns of every setup, so that the requester can be told why the others lost."""

    def __init__(
        self, workforces: list[Workforce], presets: Collection[Scenario], trials: Trials, terms: Terms
    ) -> None:
        self.trials = trials
        self.terms = terms
        self.runner = trials.runner
        self.priced: dict[Setup, Plan] = {}  # each at the least bonus that safely buys effort
        self.faults: dict[Setup, Fault] = {}  # the latest reason for which each setup fell
        self.inaccurate: list[tuple[Workforce, Coverage]] = []
        self._family_faults: dict[tuple[Family, Demand], Fault | None] = {}  # None where a family passed its test

        alike_setups: list[list[Setup]] = []
        for workforce in workforces:
            coverages = coverages_of(workforce, trials.goal.accuracy, self.runner)
            self.inaccurate += [(workforce, coverage) for coverage in coverages.inaccurate]
            for preset in presets:
                alike_setups += setups_by_gold(workforce, preset, coverages.promising)
        self.families = families_of(alike_setups, self.runner, terms)

    def winner(self) -> Winner | None:
        """The cheapest plan that passes its trials, under the strongest demand that any plan meets."""
        for demand in Demand:
            families = self.families
            if demand is Demand.DOMINANT:
                # Dominant effort that a crowd did not reach can only have been hidden from it by luck.
                families = [family for family in families if self._fell_by_luck(family)]
            candidates = [self._candidate(family, setup, demand) for family in families for setup in family.setups]
            winner = cheapest(candidates)
            if winner is not None:
                return winner
        return None

    def least_cost(self, preset: str, workforces: list[Workforce]) -> Estimate | None:
        """The cheapest setup with this preset and any of these workforces. Pricing and trials could only add to it."""
        candidates = []
        for family in self.families:
            if family.richest.preset == preset and family.richest.workforce in workforces:
                candidates += [self._rough_candidate(family, setup) for setup in family.setups]
        return cheapest(candidates)

    def runners_up(self, winner: Winner) -> list[Plan]:
        """The dearer plans in which effort holds and against which nothing is known, from the cheapest."""
        ruled_out = {winner.plan.setup, *self.faults}
        for (family, _), fault in self._family_faults.items():
            if fault is not None:
                ruled_out.update(family.setups)
        untried = [plan for setup, plan in self.priced.items() if setup not in ruled_out]
        dearer = [plan for plan in untried if plan.cost >= winner.plan.cost]
        return sorted(dearer, key=lambda plan: plan.cost)

    def _candidate(self, family: Family, setup: Setup, demand: Demand) -> Candidate[Winner]:
        """Take one setup through all the steps. Each `yield` of a cost waits until nothing else could be cheaper."""
        for bound in self._cost_bounds(family, setup):
            yield bound
            if self._family_faults.get((family, demand)) is not None:
                return  # while this setup waited, its whole family was ruled out
        if not self._is_worth_pricing(family, setup):
            return
        plan = self._price(setup)
        if plan is None:
            return
        yield plan.cost
        yield from self._try_rising_bonuses(family, plan, demand)

    def _rough_candidate(self, family: Family, setup: Setup) -> Candidate[Estimate]:
        """Take one setup through the steps that come before pricing."""
        closest_bound = 0.0
        for closest_bound in self._cost_bounds(family, setup):
            yield closest_bound
        if self._is_worth_pricing(family, setup):
            yield Estimate(setup, closest_bound)

    def _cost_bounds(self, family: Family, setup: Setup) -> Iterator[float]:
        """Two lower bounds on a setup's cost. The first needs no simulation, and the second needs its family's."""
        least_pay = max(_mean_effort_cost(setup.workforce), self.terms.wage_per_label)
        yield self.terms.cost(setup, least_pay)
        if family.least_pay is not None:
            yield self.terms.cost(setup, max(least_pay, family.least_pay))

    def _is_worth_pricing(self, family: Family, setup: Setup) -> bool:
        if family.least_pay is None:
            self.faults[family.richest] = _no_bonus_buys_effort(family.richest_plan.effort)
            return False
        if not setup.is_possible:
            return False
        if setup.workforce.reaches(self.trials.goal.accuracy, setup.coverage, self.runner):
            return True
        if (setup.workforce, setup.coverage) not in self.inaccurate:
            self.inaccurate.append((setup.workforce, setup.coverage))
        return False

    def _price(self, setup: Setup) -> Plan | None:
        """The setup at the least bonus that safely buys effort, if there is one."""
        (effort,) = self.runner.check_all("Pricing plans", [for_scanning(setup.scenario)], "effort")
        least_bonus = effort_price(effort).min_bonus_high
        if least_bonus is not None:
            plan = Plan(setup, effort, self.terms).at_bonus(_SAFETY_FACTOR * least_bonus)
            if plan.effort_holds:
                return self.priced.setdefault(setup, plan)
        self.faults[setup] = _no_bonus_buys_effort(effort)
        return None

    def _try_rising_bonuses(self, family: Family, priced: Plan, demand: Demand) -> Candidate[Winner]:
        """Put a plan through its trials at ever higher bonuses, each in its turn by cost, until one passes."""
        setup = priced.setup
        first_bonus = _first_bonus(priced)
        raised = [priced.at_bonus(first_bonus * multiple) for multiple in _RAISES]
        plans = [plan for plan in raised if plan.effort_holds]

        # Two faults would be the same at every bonus, so they are looked for first.
        highest_bonus = max(plan.bonus for plan in [priced, *plans])
        fault = self._family_fault(family, demand, highest_bonus, first_bonus)
        if fault is None:
            fault = self.trials.withholding_fault(setup)
        if fault is not None:
            self.faults[setup] = fault
            return

        for plan in plans:
            yield plan.cost
            outcome = self.trials.judge(plan, demand)
            if isinstance(outcome, Confirmation):
                yield Winner(plan, outcome, demand)
                return
            fault = outcome
            if plan.bonus > first_bonus:
                fault = _even_with(fault, _times_the_bonus(plan.bonus / first_bonus))
            self.faults[setup] = fault
            if fault.at_any_bonus:
                return

    def _family_fault(self, family: Family, demand: Demand, highest_bonus: float, first_bonus: float) -> Fault | None:
        """A fault that even the family's richest member shows at the highest bonus. Each family is tested once."""
        if (family, demand) not in self._family_faults:
            best_case = family.richest_plan.at_bonus(highest_bonus)
            fault = None
            if best_case.effort.verdict != "fails":
                fault = self.trials.behaviour_fault(best_case, demand, quick=True)
            if fault is not None:
                fault = _even_with(fault, f"{_times_the_bonus(best_case.bonus / first_bonus)} and more labels")
            self._family_faults[family, demand] = fault
        return self._family_faults[family, demand]

    def _fell_by_luck(self, family: Family) -> bool:
        return any(self.faults[setup].by_luck for setup in family.setups if setup in self.faults)


def _mean_effort_cost(workforce: Workforce) -> float:
    """The cost of the effort that a plan must buy, for an average label. No plan can pay less."""
    game = workforce.scenario.game
    return sum(group.cost * group.count for group in game.groups if group.plays is None) / game.worker_count


def _first_bonus(priced: Plan) -> float:
    """The bonus from which the raises start."""
    if priced.bonus > 0:
        return priced.bonus
    # Effort that costs nothing holds without a bonus, but it takes one to draw a crowd to it.
    # The raises then end at the scenario's own bonus, or at 1 if it has none.
    last_bonus = priced.setup.scenario.game.contract.bonus or 1
    return last_bonus / _RAISES[-1]


def _no_bonus_buys_effort(effort: Check) -> Fault:
    """The fault names the deviation whose score may come nearest to effort's, or beat it by most."""
    measurement = effort.measurement
    highest_lead = measurement.lead + effort.critical * measurement.lead_se  # [group, S]
    lead_by_strategy = np.where(effort.deviations, highest_lead, -np.inf).max(axis=0)
    rival = effort.game.names[lead_by_strategy.argmax()]
    return Fault(f"no bonus is shown to buy effort in place of {rival}")


def _times_the_bonus(multiple: float) -> str:
    nearest_quarter = round(4 * multiple) / 4  # rounding a bonus up leaves its multiple slightly off
    return f"{nearest_quarter:g} times the bonus"


def _even_with(fault: Fault, advantage: str) -> Fault:
    return replace(fault, reason=f"{fault.reason}, even with {advantage}")
