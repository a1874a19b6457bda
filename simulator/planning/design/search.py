"""The search for the cheapest plan that passes its trials.

Each setup goes through ever slower steps: bounds on its cost, its accuracy, its price, and then its trials. Between
steps it waits until nothing else could be cheaper, so most setups never reach the slow ones.
"""

from collections.abc import Collection, Generator
from dataclasses import dataclass, replace

from simulator.planning.design.best_first import Candidate, cheapest
from simulator.planning.design.costs import costs_of
from simulator.planning.design.coverage import Coverage, Coverages
from simulator.planning.design.families import Family
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup, setups_by_gold
from simulator.planning.design.trials import Confirmation, Demand, Fault, Trials
from simulator.scenario.scenario import Scenario

# A plan that fails a trial is tried at these multiples of its bonus. They are judgements: the first steps are small,
# since a step that overshoots is money wasted, and the later ones are large, since each takes a trial.
_RAISES = (1, 1.25, 1.5, 2, 3, 5, 10)


@dataclass(frozen=True)
class Winner:
    confirmation: Confirmation
    demand: Demand  # the strongest that any plan met

    @property
    def plan(self) -> Plan:
        return self.confirmation.plan


class Search:
    """It keeps what it learns of every setup, so that the requester can be told why the others lost."""

    def __init__(self, choices: list[Coverages], presets: Collection[Scenario], trials: Trials) -> None:
        self.choices = choices  # for each workforce, from the one that needs no test
        self.presets = presets
        self.trials = trials
        self.pricing = trials.pricing
        self.priced: dict[Setup, Plan] = {}  # each at the least bonus that buys effort
        self.faults: dict[Setup, Fault] = {}  # the latest reason for which each setup fell
        self.preset_faults: dict[str, Fault | None] = {}  # None where a preset passed its screening
        self._ruled_out: set[Family] = set()
        self.families: list[Family] = []
        for coverages in choices:
            self.families += self.families_for(coverages, coverages.promising(trials.goal.waves))

    def families_for(self, coverages: Coverages, chosen: list[Coverage]) -> list[Family]:
        """A family of one workforce's chosen coverages, for each preset and amount of gold."""
        families = []
        for preset in self.presets:
            families += [Family(setups, self.pricing) for setups in setups_by_gold(coverages, preset, chosen) if setups]
        return families

    def winner(self) -> Winner | None:
        """The cheapest plan that passes its trials, under the strongest demand that any plan meets."""
        for demand in Demand:
            winner = cheapest(
                self._candidate(family, setup, demand) for family in self.families for setup in family.setups
            )
            if winner is not None:
                return winner
        return None

    def cheapest_untried(self, families: list[Family]) -> Plan | None:
        """The cheapest plan in these families under which effort holds. Trials could only add to its cost."""

        def candidate(family: Family, setup: Setup) -> Candidate[Plan]:
            yield self._floor(setup)
            plan = yield from self._priced(family, setup)
            if plan is not None:
                yield plan

        return cheapest(candidate(family, setup) for family in families for setup in family.setups)

    def roughly_cheapest(self, families: list[Family]) -> Plan | None:
        """The same at rough prices, which are quick and err on the low side."""

        def candidate(setup: Setup) -> Candidate[Plan]:
            yield self._floor(setup)
            if setup.is_possible and setup.is_accurate and (plan := self.pricing.rough(setup)) is not None:
                yield plan.cost
                yield plan

        return cheapest(candidate(setup) for family in families for setup in family.setups)

    def runners_up(self, winner: Winner) -> list[Plan]:
        """The dearer plans in which effort holds and against which nothing is known, from the cheapest."""
        ruled_out = {winner.plan.setup, *self.faults}
        untried = [plan for setup, plan in self.priced.items() if setup not in ruled_out]
        dearer = [plan for plan in untried if plan.cost >= winner.plan.cost]
        return sorted(dearer, key=lambda plan: plan.cost)

    def _candidate(self, family: Family, setup: Setup, demand: Demand) -> Candidate[Winner]:
        """Take one setup through all the steps. Each `yield` of a cost waits until nothing else could be cheaper."""
        yield self._floor(setup)
        if demand is Demand.REACHED and not self._survives_screening(setup):
            return
        plan = yield from self._priced(family, setup)
        if plan is None:
            return
        # No contract would mend these faults, so they are looked for first.
        fault = self.trials.accuracy_fault(setup) or self.trials.withholding_fault(plan)
        if fault is not None:
            self.faults[setup] = fault
            return
        capped = self.pricing.cheaper_with_cap(plan)
        if capped is not None and isinstance(outcome := self.trials.judge(capped, demand), Confirmation):
            yield Winner(outcome, demand)
        else:
            yield from self._try_rising_bonuses(plan, demand)

    def _floor(self, setup: Setup) -> float:
        """A bonus is never negative, so to beat guessing it must cover the whole cost of effort, on top of the wage."""
        return self._cost_at(setup, self.pricing.terms.wage_per_label + setup.workforce.effort_cost)

    def _cost_at(self, setup: Setup, pay_per_label: float) -> float:
        return costs_of(setup, self.pricing.terms, pay_per_label, bonus_per_label=0.0).total

    def _priced(self, family: Family, setup: Setup) -> Generator[float, None, Plan | None]:
        """Yield ever closer bounds on a setup's cost, and return its plan if it is accurate and buys effort."""
        if not setup.is_possible:
            return None
        for bounding_family in (self._with_most_gold(family), family):
            if bounding_family.least_pay is None:
                self._rule_out(bounding_family)
                return None
            yield self._cost_at(setup, bounding_family.least_pay)
        if family in self._ruled_out or not setup.is_accurate:
            return None

        plan = self.pricing.safe(setup)
        if plan is None:
            self.faults[setup] = self._no_bonus_buys_effort(setup)
            if self.pricing.safe(family.richest or setup) is None:
                self._rule_out(family)
            return None
        self.priced[setup] = plan
        yield plan.cost
        return plan

    def _rule_out(self, family: Family) -> None:
        """No bonus buys effort under the family's richest setup, and so none is sought under the others."""
        assert family.richest is not None
        if family not in self._ruled_out:
            self.faults[family.richest] = self._no_bonus_buys_effort(family.richest)
            self._ruled_out.add(family)

    def _with_most_gold(self, family: Family) -> Family:
        """The family that differs only in having the most gold, which is taken never to raise the pay for a label."""
        alike = [other for other in self.families if other.differs_only_in_gold(family) and other.richest is not None]
        return max(alike, key=lambda other: other.gold, default=family)

    def _best_setup(self, preset: str) -> Setup | None:
        """The preset at its best: with the most skilled workers and the most gold, which are taken never to hurt."""
        families = [family for family in self.families if family.preset == preset]
        families.sort(key=lambda family: (family.coverages.workforce.mean_skill, family.gold), reverse=True)
        return next((family.richest for family in families if family.richest is not None), None)

    def _survives_screening(self, setup: Setup) -> bool:
        """Screen each preset once. If it fails, its first sound setup is priced, to show what has been passed over."""
        if setup.preset not in self.preset_faults:
            if not setup.is_possible or not setup.is_accurate:
                return False
            fault = self._fault_at_best(setup.preset)
            self.preset_faults[setup.preset] = fault
            if fault is not None:
                self.faults[setup] = fault
                if (plan := self.pricing.rough(setup)) is not None:
                    self.priced[setup] = plan
        return self.preset_faults[setup.preset] is None

    def _fault_at_best(self, preset: str) -> Fault | None:
        """A way in which crowds miss effort even under the preset's best setup, at the highest bonus."""
        best_setup = self._best_setup(preset)
        # A threshold can leave a crowd that starts badly with no reason to improve, so the best case has none.
        linear = None if best_setup is None else self.pricing.linear(best_setup)
        if linear is None:
            return None
        best_case = linear.at_bonus(_RAISES[-1] * _first_bonus(linear))
        if best_case.effort.verdict == "fails":
            return None
        fault = self.trials.behaviour_fault(best_case, Demand.REACHED, quick=True)
        return None if fault is None else _even_with(fault, f"{_RAISES[-1]} times the bonus and more labels")

    def _try_rising_bonuses(self, priced: Plan, demand: Demand) -> Candidate[Winner]:
        """Put a plan through its trials at ever higher bonuses, each in its turn by cost, until one passes."""
        setup = priced.setup
        first_bonus = _first_bonus(priced)
        for multiple in _RAISES:
            plan = priced.at_bonus(multiple * first_bonus)
            if not plan.effort_holds:
                continue
            yield plan.cost
            outcome = self.trials.judge(plan, demand)
            if isinstance(outcome, Confirmation):
                yield Winner(outcome, demand)
                return
            self.faults[setup] = outcome if multiple == 1 else _even_with(outcome, f"{multiple:g} times the bonus")
            if outcome.at_any_bonus:
                return

    def _no_bonus_buys_effort(self, setup: Setup) -> Fault:
        return Fault(f"no bonus is shown to buy effort in place of {self.pricing.strongest_rival(setup)}")


def _first_bonus(priced: Plan) -> float:
    """The bonus from which the raises start."""
    if priced.bonus > 0:
        return priced.bonus
    # Effort that costs nothing holds without a bonus, but it takes one to draw a crowd to it.
    # The raises then end at the scenario's own bonus, or at 1 if it has none.
    last_bonus = priced.setup.scenario.game.contract.bonus or 1
    return last_bonus / _RAISES[-1]


def _even_with(fault: Fault, advantage: str) -> Fault:
    return replace(fault, reason=f"{fault.reason}, even with {advantage}")
