"""The tests that a priced plan must pass. The quickest come first, and the first fault ends them."""

from dataclasses import dataclass, field
from enum import Enum

from simulator.equilibrium.dominance import effort_is_dominant
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.table import chunks
from simulator.equilibrium.verdict import ROUNDING
from simulator.planning.accuracy import Accuracy, answer_accuracy
from simulator.planning.design.plan import Plan
from simulator.planning.design.presets import checks_against_truth_alone
from simulator.planning.design.pricing import Pricing
from simulator.planning.design.setups import Setup
from simulator.planning.design.starts import Reach, play_starts, share_tempted_by_luck
from simulator.planning.design.terms import Goal
from simulator.planning.design.withholding import withheld
from simulator.runner import Runner, fewer_replications, for_scanning

# `pay` may withhold the money in this share of batches. It is the customary 5%, since some false alarms must happen.
_MOST_WITHHELD = 0.05
_REHEARSAL_DIVISOR = 10  # pay is rehearsed on a tenth of the replications, which is enough to see a common fault
_REHEARSALS_PER_CALL = 20


class Demand(Enum):
    """What a plan must do for effort. Each demand is made only if no plan meets the one before."""

    REACHED = "it is best whatever others do, or else best response leads a crowd to it"
    HOLDS = "nobody gains by leaving it"


@dataclass(frozen=True)
class Fault:
    """Why a plan fell."""

    reason: str
    fragile: bool = False  # effort holds, but a crowd may well do something else
    at_any_bonus: bool = False  # no higher bonus would mend it


@dataclass(frozen=True)
class Confirmation:
    """A plan as measured again, on random numbers that the search never saw."""

    plan: Plan
    accuracy: Accuracy
    reach: Reach | None  # None if the plan was not asked to lead a crowd to effort

    @property
    def least_utility(self) -> float:
        """What a label leaves the worst-off free group."""
        return self.plan.fixed_pay + float(self.plan.utilities().min())


@dataclass(frozen=True)
class Trials:
    goal: Goal
    pricing: Pricing
    _reaches: dict[tuple[Plan, bool], Reach] = field(default_factory=dict)  # by plan and quickness
    _accuracies: dict[Setup, Accuracy] = field(default_factory=dict)

    @property
    def runner(self) -> Runner:
        return self.pricing.runner

    def judge(self, plan: Plan, demand: Demand) -> Confirmation | Fault:
        """Test how a crowd behaves under the plan, and if nothing is wrong, measure the plan afresh."""
        fault = self.behaviour_fault(plan, demand)
        if fault is not None:
            return fault
        return self._confirm(plan, self._reach(plan) if demand is Demand.REACHED else None)

    def accuracy_fault(self, setup: Setup) -> Fault | None:
        if self._fresh_accuracy(setup).value < self.goal.accuracy:
            return Fault("with its own gold and on fresh random numbers, the answers miss the target")
        return None

    def _fresh_accuracy(self, setup: Setup) -> Accuracy:
        """The search's forecasts leave out shared gold, whose labels can change how far each worker is trusted."""
        if setup not in self._accuracies:
            call = (answer_accuracy, setup.scenario.changed({"seed": _new_seed(setup)}))
            (self._accuracies[setup],) = self.runner.each("Confirming", [call])
        return self._accuracies[setup]

    def withholding_fault(self, plan: Plan) -> Fault | None:
        """Rehearse `pay` on honest batches, since workers cannot count on a bonus that is often withheld."""
        batch_count = fewer_replications(plan.miniature, _REHEARSAL_DIVISOR)
        calls = [(withheld, plan.miniature.game, numbers) for numbers in chunks(batch_count, _REHEARSALS_PER_CALL)]
        withheld_count = sum(sum(outcomes) for outcomes in self.runner.each("Rehearsing pay", calls))
        if withheld_count > _MOST_WITHHELD * batch_count:
            return Fault("pay would often withhold the bonus", at_any_bonus=True)
        return None

    def behaviour_fault(self, plan: Plan, demand: Demand, quick: bool = False) -> Fault | None:
        """The first way in which the plan misses the demand. A `quick` test can show a fault, but not rule one out."""
        # Where effort is dominant, only noise could lead simulated workers elsewhere, and no money is spent on that.
        must_be_led = demand is Demand.REACHED and not self._is_dominant(plan)
        fault = None
        if must_be_led:
            fault = self._luck_fault(plan, quick)
        if fault is None and (must_be_led or self.goal.unique):
            fault = self._rival_fault(plan)
        if fault is None and must_be_led:
            fault = self._starts_fault(plan, quick)
        if fault is None and self.goal.unique and not quick:
            fault = self._uniqueness_fault(plan)
        return fault

    def _is_dominant(self, plan: Plan) -> bool:
        """Whether effort, which holds under this plan, is also best whatever the other workers do."""
        game = plan.miniature.game
        if checks_against_truth_alone(game):
            return True
        # Without gold, nothing tells effort from a guess once everybody else guesses.
        return game.mechanism.needs_gold and effort_is_dominant(self.runner.table(plan.miniature))

    def _reach(self, plan: Plan, quick: bool = False) -> Reach:
        """Where crowds end from random starts. It is remembered, so that the winner's can be reported."""
        if self._is_dominant(plan):
            return Reach([], dominant=True)
        if (plan, quick) not in self._reaches:
            self._reaches[plan, quick] = play_starts(self.runner.table(plan.miniature), only_hardest=quick)
        return self._reaches[plan, quick]

    def _luck_fault(self, plan: Plan, quick: bool) -> Fault | None:
        tempted = share_tempted_by_luck(self.runner.table(plan.miniature), quick)
        if tempted is None:
            return None
        reason = f"luck in their scores tempts {tempted:.0%} of workers away from effort"
        return Fault(reason, fragile=True)

    def _rival_fault(self, plan: Plan) -> Fault | None:
        for rival in self._rivals(plan):
            everyone_plays_it = self.runner.table(for_scanning(plan.miniature)).check(rival)
            if everyone_plays_it.verdict != "fails":
                return Fault(f"{rival} is not shown to fail", fragile=not self.goal.unique)
        return None

    def _rivals(self, plan: Plan) -> list[str]:
        """The strategies that must fail when everyone plays them. Random starts seldom come near such a crowd."""
        game = plan.miniature.game
        # Where effort holds, a crowd that searches for its best tactic comes too close to effort to be shown to fail.
        rivals = [name for name in game.deviations if name not in ("effort", game.searched)]
        if not self.goal.unique:
            return [name for name in rivals if name == "shortcut" or name in game.world.opponents]
        # Permuted labels agree as well as honest ones, so that rival is the likeliest to hold and is tried first.
        return sorted(rivals, key=lambda name: name != "permuted")

    def _starts_fault(self, plan: Plan, quick: bool) -> Fault | None:
        reach = self._reach(plan, quick)
        if not reach.fragile:
            return None
        ((commonest_end, _),) = reach.losses.most_common(1)
        if " + " in commonest_end:
            commonest_end = f"a mix of {commonest_end}"
        return Fault(f"crowds from random starts end in {commonest_end}", fragile=True)

    def _uniqueness_fault(self, plan: Plan) -> Fault | None:
        equilibria = find_equilibria(self.runner.table(plan.miniature))
        if equilibria.only_effort == "holds":
            return None
        return Fault("effort is not shown to be the only equilibrium", at_any_bonus=equilibria.unique_bonus is None)

    def _confirm(self, plan: Plan, reach: Reach | None) -> Confirmation | Fault:
        """The cheapest of many plans may owe its place to luck, which a new seed takes away."""
        remeasured = self.pricing.afresh(plan, _new_seed(plan.setup))
        if not remeasured.effort_holds:
            return Fault("on fresh random numbers, effort is not shown to hold")
        if plan.fixed_pay + remeasured.surplus() < -ROUNDING:
            return Fault("on fresh random numbers, workers lose by taking part")
        return Confirmation(remeasured, self._fresh_accuracy(plan.setup), reach)


def _new_seed(setup: Setup) -> int:
    return setup.scenario.game.reseeded().seed
