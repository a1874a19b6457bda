"""The tests that a priced plan must pass, the quickest first."""

from dataclasses import dataclass, field
from enum import Enum

from simulator.equilibrium.dominance import effort_is_dominant
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.table import chunks
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.design.options import Option
from simulator.planning.design.plan import Plan
from simulator.planning.design.starts import HARDEST, Reach, reach, scattered
from simulator.planning.design.withholding import withheld
from simulator.runner import Runner, fewer_replications, for_scanning

_SELDOM = 0.05  # of batches, for `pay` to withhold money


class Demand(Enum):
    """What a plan must do for effort. Each is made only if no plan meets the one before."""

    REACHED = "best response leads a crowd to it"
    DOMINANT = "it is best whatever others do, though a worker may not learn that from a few batches"
    HOLDS = "nobody gains by leaving it"


@dataclass(frozen=True)
class Fault:
    reason: str
    fragile: bool = False  # effort holds, but a crowd may well do something else
    final: bool = False  # no higher bonus would mend it
    by_luck: bool = False  # in workers' scores, which may hide that effort is dominant


@dataclass(frozen=True)
class Confirmation:
    """A winner at full length, on random numbers that the search never saw."""

    plan: Plan
    accuracy: Accuracy
    least_utility: float


@dataclass(frozen=True)
class Trials:
    runner: Runner
    target: float
    unique: bool
    reached: dict[tuple[Option, float, int | None], Reach] = field(default_factory=dict)

    def withholding(self, option: Option) -> Fault | None:
        calls = [(withheld, option.scenario.game, part) for part in chunks(fewer_replications(option.scenario, 10), 20)]
        seen = [doubt for part in self.runner.each("Rehearsing pay", calls) for doubt in part]
        return Fault("pay would often withhold the bonus", final=True) if sum(seen) > _SELDOM * len(seen) else None

    def behaviour(self, plan: Plan, demand: Demand, quick: bool = False) -> Fault | None:
        """A `quick` test can show a fault, but not that there is none."""
        table = self.runner.table(plan.scenario)
        if demand is Demand.DOMINANT and not effort_is_dominant(table):
            return Fault("effort is not shown to be best whatever others do", fragile=True)
        if demand is Demand.REACHED and (share := scattered(table, quick)):
            return Fault(
                f"luck in their scores tempts {share:.0%} of workers away from effort", fragile=True, by_luck=True
            )
        if self.unique or demand is Demand.REACHED:
            for rival in self._rivals(plan):
                if self.runner.table(for_scanning(plan.scenario)).check(rival).verdict != "fails":
                    return Fault(f"{rival} is not shown to fail", fragile=not self.unique)
        if demand is Demand.REACHED and (found := self.reach(plan, HARDEST if quick else None)).fragile:
            end = found.lost.most_common(1)[0][0]
            return Fault(f"crowds from random starts end in {'a mix of ' * (' + ' in end)}{end}", fragile=True)
        if self.unique and not quick:
            equilibria = find_equilibria(table)
            if equilibria.only_effort != "holds":
                return Fault("effort is not shown to be the only equilibrium", final=equilibria.unique_bonus is None)
        return None

    def reach(self, plan: Plan, most: int | None = None) -> Reach:
        if (key := (plan.option, plan.bonus, most)) not in self.reached:
            self.reached[key] = reach(self.runner.table(plan.scenario), most)
        return self.reached[key]

    def confirm(self, plan: Plan) -> Confirmation | Fault:
        fresh = plan.scenario.changed({"seed": plan.scenario.game.reseeded().seed})
        (effort,), (accuracy,) = self.runner.checks("Confirming", [(fresh, "effort")], [(answer_accuracy, fresh)])
        again = Plan(plan.option, effort, plan.terms)
        utility = plan.fixed_pay + again.surplus()
        faults = {
            "the answers miss the target": accuracy.value < self.target,
            "effort is not shown to hold": effort.verdict != "holds",
            "workers lose by taking part": utility < -1e-12,
        }
        for reason in (reason for reason, found in faults.items() if found):
            return Fault(f"on fresh random numbers, {reason}", final=accuracy.value < self.target)
        return Confirmation(again, accuracy, utility)

    def _rivals(self, plan: Plan) -> list[str]:
        """The strategies that must fail when everyone plays them. Random starts seldom come near such a crowd."""
        game = plan.effort.game
        if self.unique:
            return sorted((name for name in game.deviations if name != "effort"), key=lambda name: name != "permuted")
        return [name for name in game.deviations if name == "shortcut" or name in game.world.opponents]
