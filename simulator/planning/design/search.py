"""A best-first search: always work on whatever could still turn out cheapest."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from simulator.equilibrium.prices import price_of_effort
from simulator.equilibrium.verdict import Check
from simulator.planning.design.crowds import Hired
from simulator.planning.design.families import Family, families
from simulator.planning.design.options import Assignment, Option, assignment_row, assignments, options_of
from simulator.planning.design.plan import Plan, Terms
from simulator.planning.design.trials import Confirmation, Demand, Fault, Trials
from simulator.runner import for_scanning
from simulator.scenario.scenario import Scenario

T = TypeVar("T")

_SAFETY = 1.05  # over the upper bound of the least bonus
_RAISES = (1, 1.25, 1.5, 2, 3, 5, 10)  # of that bonus
_INACCURATE = "the answers are not shown to be accurate enough"


@dataclass(frozen=True)
class Winner:
    plan: Plan
    confirmation: Confirmation
    demand: Demand


class Search:
    def __init__(self, crowds: list[Hired], presets: Collection[Scenario], trials: Trials, terms: Terms) -> None:
        self.trials, self.terms = trials, terms
        self.priced: dict[Option, Plan] = {}  # each at the least bonus that buys effort
        self.faults: dict[Option, Fault] = {}
        self.inaccurate: dict[tuple[Hired, Assignment], None] = {}
        self.hopeless: dict[tuple[Family, Demand], Fault | None] = {}
        alike: list[list[Option]] = []
        for crowd in crowds:
            usable, short = assignments(crowd, trials.runner, trials.target)
            self.inaccurate |= {(crowd, one): None for one in short}
            alike += [options for preset in presets for options in options_of(crowd, preset, usable)]
        self.families = families(alike, trials.runner, terms)

    def winner(self) -> Winner | None:
        """The cheapest plan that passes its trials, under the strongest demand that any meets."""
        for demand in Demand:
            tried = [family for family in self.families if demand is not Demand.DOMINANT or self._unlucky(family)]
            if found := _cheapest(self._tried(f, option, demand) for f in tried for option in f.options):
                return found
        return None

    def _unlucky(self, family: Family) -> bool:
        return any(self.faults[option].by_luck for option in family.options if option in self.faults)

    def least_cost(self, preset: str, crowds: list[Hired]) -> tuple[Option, float] | None:
        """Roughly, with no pricing or trials, which could only add to it."""
        families = [f for f in self.families if f.options[0].crowd in crowds and f.options[0].preset == preset]
        return _cheapest(self._bounded(family, option) for family in families for option in family.options)

    def _bounded(self, family: Family, option: Option) -> Iterator[float | tuple[Option, float]]:
        """Ever closer lower bounds on its cost. The last comes with the option, if that is still worth pricing."""
        groups, assignment = option.crowd.scenario.game.groups, (option.overlap, option.copies)
        effort_cost = sum(g.cost * g.count for g in groups if not g.plays) / sum(g.count for g in groups)
        least = max(effort_cost, self.terms.least_fixed_pay)
        yield self.terms.cost(option, least)
        if family.least_pay is None:
            self.faults[family.richest.option] = _unbought(family.richest.effort)
            return
        yield (cost := self.terms.cost(option, max(least, family.least_pay)))
        if not option.possible:
            return
        if option.crowd.measure(self.trials.runner, assignment)[0].simulated_low < self.trials.target:
            self.inaccurate[option.crowd, assignment] = None
            return
        yield option, cost

    def _tried(self, family: Family, option: Option, demand: Demand) -> Iterator[float | Winner]:
        for step in self._bounded(family, option):
            if not isinstance(step, tuple):
                yield step
                if self.hopeless.get((family, demand)):
                    return
            elif plan := self._price(option):
                yield plan.cost
                yield from self._raised(family, plan, demand)

    def _price(self, option: Option) -> Plan | None:
        (effort,) = self.trials.runner.check_all("Pricing plans", [for_scanning(option.scenario)], "effort")
        least = price_of_effort(effort)["min_bonus_high"]
        plan = None if least is None else Plan(option, effort, self.terms).at_bonus(_SAFETY * least)
        if plan is None or plan.effort.verdict != "holds":
            self.faults[option] = _unbought(effort)
            return None
        return self.priced.setdefault(option, plan)

    def _raised(self, family: Family, least: Plan, demand: Demand) -> Iterator[float | Winner]:
        """Try the plan at ever higher bonuses, each in its turn by cost."""
        option, trials = least.option, self.trials
        # Free effort needs no bonus to hold, but it takes one to draw a crowd to it.
        unit = least.bonus or (option.scenario.game.contract.bonus or 1) / _RAISES[-1]
        plans = [plan for plan in (least.at_bonus(unit * k) for k in _RAISES) if plan.effort.verdict == "holds"]
        if (family, demand) not in self.hopeless:
            top = family.richest.at_bonus(max(plan.bonus for plan in [least, *plans]))
            found = None if top.effort.verdict == "fails" else trials.behaviour(top, demand, quick=True)
            self.hopeless[family, demand] = found and _despite(found, top.bonus / unit, " and more labels")
        if fault := self.hopeless[family, demand] or trials.withholding(option):
            self.faults[option] = fault
            return
        for plan in plans:
            yield plan.cost
            outcome = trials.behaviour(plan, demand) or trials.confirm(plan)
            if isinstance(outcome, Confirmation):
                yield Winner(plan, outcome, demand)
                return
            self.faults[option] = _despite(outcome, plan.bonus / unit) if plan.bonus > unit else outcome
            if outcome.final:
                return

    def rejected(self, winner: Winner | None) -> list[dict[str, Any]]:
        """The priced plans come first, from the cheapest. The winner is among them at any bonus that it outgrew."""
        rows = [
            (self.priced.get(option) or option).row() | {"reason": "fragile: " * fault.fragile + fault.reason}
            for option, fault in self.faults.items()
            if not (winner and option == winner.plan.option and winner.plan.bonus == self.priced[option].bonus)
        ]
        rows.sort(key=lambda row: row.get("cost", float("inf")))
        return rows + [assignment_row(crowd, one) | {"reason": _INACCURATE} for crowd, one in self.inaccurate]

    def untried(self, winner: Winner) -> list[Plan]:
        """Dearer plans in which effort holds, and that nothing is known against."""
        doomed = {option for (family, _), fault in self.hopeless.items() if fault for option in family.options}
        plans = [plan for option, plan in self.priced.items() if option not in doomed and option not in self.faults]
        dearer = [plan for plan in plans if plan.option != winner.plan.option and plan.cost >= winner.plan.cost]
        return sorted(dearer, key=lambda plan: plan.cost)


def _unbought(effort: Check) -> Fault:
    """It names the deviation whose score comes nearest to effort's, or beats it."""
    seen = effort.measurement
    nearness = np.where(effort.deviations, seen.lead + effort.critical * seen.lead_se, -np.inf).max(axis=0)
    return Fault(f"no bonus is shown to buy effort in place of {effort.game.names[nearness.argmax()]}")


def _despite(fault: Fault, times: float, more: str = "") -> Fault:
    return replace(fault, reason=f"{fault.reason}, even with {round(4 * times) / 4:g} times the bonus{more}")


def _cheapest(candidates: Iterable[Iterator[float | T]]) -> T | None:
    """Each candidate yields lower bounds on its cost until it ends or yields a result. Only the lowest goes on."""
    queue = [(0.0, order, candidate) for order, candidate in enumerate(candidates)]
    while queue:
        _, order, candidate = heapq.heappop(queue)
        step = next(candidate, None)
        if isinstance(step, float | int):
            heapq.heappush(queue, (step, order, candidate))
        elif step is not None:
            return step
    return None
