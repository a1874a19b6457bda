"""The tests that a priced plan must pass. The quickest come first, and the first fault ends them."""

from dataclasses import dataclass, field
from enum import Enum

from simulator.equilibrium.dominance import effort_is_dominant
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.table import chunks
from simulator.errors import require
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.planning.design.starts import Reach, play_starts, share_tempted_by_luck
from simulator.planning.design.withholding import withheld
from simulator.runner import Runner, fewer_replications, for_scanning
from simulator.spelling import option

# `pay` may withhold the money in this share of batches. It is the customary 5%, since some false alarms must happen.
_MOST_WITHHELD = 0.05
_REHEARSAL_DIVISOR = 10  # pay is rehearsed on a tenth of the replications, which is enough to see a common fault
_REHEARSALS_PER_CALL = 20


@dataclass(frozen=True)
class Goal:
    """What the requester asks of a plan."""

    accuracy: float  # the share of the best answers that must be right
    unique: bool = False  # whether effort must be the only equilibrium

    def __post_init__(self) -> None:
        require(
            0 < self.accuracy <= 1,
            f"{option('accuracy')} is a share of tasks: write 0.95 for 95%, not {self.accuracy:g}.",
        )


class Demand(Enum):
    """What a plan must do for effort. Each demand is made only if no plan meets the one before."""

    REACHED = "best response leads a crowd to it"
    DOMINANT = "it is best whatever others do, though a worker may not learn that from a few batches"
    HOLDS = "nobody gains by leaving it"


@dataclass(frozen=True)
class Fault:
    """Why a plan fell."""

    reason: str
    fragile: bool = False  # effort holds, but a crowd may well do something else
    at_any_bonus: bool = False  # no higher bonus would mend it
    by_luck: bool = False  # noise in the workers' scores is the cause, and that may hide that effort is dominant


@dataclass(frozen=True)
class Confirmation:
    """A plan as measured again with all the replications, on random numbers that the search never saw."""

    plan: Plan
    accuracy: Accuracy
    least_utility: float  # for a label, of the worst-off free group


@dataclass(frozen=True)
class Trials:
    goal: Goal
    runner: Runner
    _reaches: dict[tuple[Setup, float, bool], Reach] = field(default_factory=dict)  # by setup, bonus and quickness

    def judge(self, plan: Plan, demand: Demand) -> Confirmation | Fault:
        """Test how a crowd behaves under the plan, and if nothing is wrong, measure the plan afresh."""
        fault = self.behaviour_fault(plan, demand)
        if fault is not None:
            return fault
        return self._confirm(plan)

    def withholding_fault(self, setup: Setup) -> Fault | None:
        """Rehearse `pay` on honest batches, since workers cannot count on a bonus that is often withheld."""
        batch_count = fewer_replications(setup.scenario, _REHEARSAL_DIVISOR)
        calls = [(withheld, setup.scenario.game, numbers) for numbers in chunks(batch_count, _REHEARSALS_PER_CALL)]
        withheld_count = sum(sum(outcomes) for outcomes in self.runner.each("Rehearsing pay", calls))
        if withheld_count > _MOST_WITHHELD * batch_count:
            return Fault("pay would often withhold the bonus", at_any_bonus=True)
        return None

    def behaviour_fault(self, plan: Plan, demand: Demand, quick: bool = False) -> Fault | None:
        """The first way in which the plan misses the demand. A `quick` test can show a fault, but not rule one out."""
        fault = None
        if demand is Demand.DOMINANT:
            fault = self._dominance_fault(plan)
        if demand is Demand.REACHED:
            fault = self._luck_fault(plan, quick)
        if fault is None and (demand is Demand.REACHED or self.goal.unique):
            fault = self._rival_fault(plan)
        if fault is None and demand is Demand.REACHED:
            fault = self._starts_fault(plan, quick)
        if fault is None and self.goal.unique and not quick:
            fault = self._uniqueness_fault(plan)
        return fault

    def reach(self, plan: Plan, quick: bool = False) -> Reach:
        """Where crowds end from random starts. It is remembered, so that the winner's can be reported."""
        key = (plan.setup, plan.bonus, quick)
        if key not in self._reaches:
            self._reaches[key] = play_starts(self.runner.table(plan.scenario), only_hardest=quick)
        return self._reaches[key]

    def _dominance_fault(self, plan: Plan) -> Fault | None:
        if effort_is_dominant(self.runner.table(plan.scenario)):
            return None
        return Fault("effort is not shown to be best whatever others do", fragile=True)

    def _luck_fault(self, plan: Plan, quick: bool) -> Fault | None:
        tempted = share_tempted_by_luck(self.runner.table(plan.scenario), quick)
        if tempted is None:
            return None
        reason = f"luck in their scores tempts {tempted:.0%} of workers away from effort"
        return Fault(reason, fragile=True, by_luck=True)

    def _rival_fault(self, plan: Plan) -> Fault | None:
        for rival in self._rivals(plan):
            everyone_plays_it = self.runner.table(for_scanning(plan.scenario)).check(rival)
            if everyone_plays_it.verdict != "fails":
                return Fault(f"{rival} is not shown to fail", fragile=not self.goal.unique)
        return None

    def _rivals(self, plan: Plan) -> list[str]:
        """The strategies that must fail when everyone plays them. Random starts seldom come near such a crowd."""
        game = plan.effort.game
        if not self.goal.unique:
            return [name for name in game.deviations if name == "shortcut" or name in game.world.opponents]
        rivals = [name for name in game.deviations if name != "effort"]
        # Permuted labels agree as well as honest ones, so that rival is the likeliest to hold and is tried first.
        return sorted(rivals, key=lambda name: name != "permuted")

    def _starts_fault(self, plan: Plan, quick: bool) -> Fault | None:
        reach = self.reach(plan, quick)
        if not reach.fragile:
            return None
        ((commonest_end, _),) = reach.losses.most_common(1)
        if " + " in commonest_end:
            commonest_end = f"a mix of {commonest_end}"
        return Fault(f"crowds from random starts end in {commonest_end}", fragile=True)

    def _uniqueness_fault(self, plan: Plan) -> Fault | None:
        equilibria = find_equilibria(self.runner.table(plan.scenario))
        if equilibria.only_effort == "holds":
            return None
        return Fault("effort is not shown to be the only equilibrium", at_any_bonus=equilibria.unique_bonus is None)

    def _confirm(self, plan: Plan) -> Confirmation | Fault:
        """The cheapest of many plans may owe its place to luck, which a new seed takes away."""
        fresh = plan.scenario.changed({"seed": plan.scenario.game.reseeded().seed})
        (effort,), (accuracy,) = self.runner.checks("Confirming", [(fresh, "effort")], [(answer_accuracy, fresh)])
        remeasured = Plan(plan.setup, effort, plan.terms)
        least_utility = plan.fixed_pay + remeasured.surplus()

        if accuracy.value < self.goal.accuracy:
            return Fault("on fresh random numbers, the answers miss the target", at_any_bonus=True)
        if not remeasured.effort_holds:
            return Fault("on fresh random numbers, effort is not shown to hold")
        if least_utility < -1e-12:
            return Fault("on fresh random numbers, workers lose by taking part")
        return Confirmation(remeasured, accuracy, least_utility)
