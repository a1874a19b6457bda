"""From a scenario to advice for the requester: the cheapest plan, the evidence for it, and the plans that lost."""

from dataclasses import dataclass

from simulator.planning.accuracy import Accuracy, ceiling
from simulator.planning.design.plan import Plan, Terms
from simulator.planning.design.presets import Presets
from simulator.planning.design.rejections import Rejections, rejections_of
from simulator.planning.design.search import Search, Winner
from simulator.planning.design.starts import Reach, play_starts
from simulator.planning.design.trials import Demand, Goal, Trials
from simulator.planning.design.workforces import Workforce, workforces_of
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.summaries.design import LeavingOut, ReachSummary


@dataclass(frozen=True)
class Recommendation:
    """The winning plan, with what the requester should know about it."""

    winner: Winner
    reach: ReachSummary
    leaving_out: LeavingOut | None  # None where no group could have been left out
    runners_up: list[Plan]  # these are priced, but have had no trials


@dataclass(frozen=True)
class Advice:
    goal: Goal
    terms: Terms
    recommendation: Recommendation | None  # None if no plan meets the goal
    rejections: Rejections
    best_accuracy: Accuracy  # of all that the search measured
    ceiling: Accuracy


def advise(scenario: Scenario, presets: Presets, goal: Goal, terms: Terms, runner: Runner) -> Advice:
    """Search for the cheapest plan, and then gather the evidence on it."""
    workforces = workforces_of(scenario)
    search = Search(workforces, presets.usable.values(), Trials(goal, runner), terms)
    winner = search.winner()

    # Weighing the winner against another workforce makes the search go on, so its own findings are taken first.
    rejections = rejections_of(search, winner)
    accuracies = [accuracy for workforce in workforces for accuracy in workforce.accuracies.values()]

    recommendation = None
    if winner is not None:
        # A runner-up has not been searched for other equilibria, so it cannot be offered as having none.
        runners_up = [] if goal.unique else search.runners_up(winner)
        reach = _reach(search, winner)
        leaving_out = _leaving_out(search, winner, workforces)
        recommendation = Recommendation(winner, reach, leaving_out, runners_up)
    return Advice(
        goal=goal,
        terms=terms,
        recommendation=recommendation,
        rejections=rejections,
        best_accuracy=max(accuracies, key=lambda accuracy: accuracy.value),
        ceiling=ceiling(scenario, accuracies),
    )


def _reach(search: Search, winner: Winner) -> ReachSummary:
    """Where crowds end under the winner, from random starts."""
    plan = winner.plan
    fault = None
    match winner.demand:
        case Demand.REACHED:
            reach = search.trials.reach(plan)
        case Demand.DOMINANT:
            reach = Reach([], dominant=True)
        case Demand.HOLDS:
            # The plan is known to be fragile. All the starts are played, to show how fragile it is.
            reach = play_starts(search.runner.table(plan.scenario), stop_if_fragile=False)
            fault = search.faults.get(plan.setup)
    return ReachSummary(
        starts=len(reach.endings),
        to_effort=len(reach.endings) - reach.losses.total(),
        other_ends=dict(reach.losses.most_common()),
        dominant=reach.dominant,
        fault=None if fault is None else fault.reason,
    )


def _leaving_out(search: Search, winner: Winner, workforces: list[Workforce]) -> LeavingOut | None:
    """Weigh the winner against hiring everyone or, if it does hire everyone, against leaving the least skilled out."""
    everyone, *smaller_workforces = workforces
    if not smaller_workforces:
        return None

    setup = winner.plan.setup
    hires_everyone = setup.workforce is everyone
    if hires_everyone:
        alternative = search.least_cost(setup.preset, smaller_workforces)
        smaller = smaller_workforces[0] if alternative is None else alternative.setup.workforce
    else:
        alternative = search.least_cost(setup.preset, [everyone])
        smaller = setup.workforce

    other_cost = None
    if alternative is not None:
        # The estimate is only a lower bound, and the search has shown that nothing costs less than the winner.
        other_cost = max(alternative.cost, winner.plan.cost)
    return LeavingOut(
        groups=list(smaller.left_out),
        workers=everyone.scenario.game.worker_count - smaller.scenario.game.worker_count,
        left_out=not hires_everyone,
        other_cost=other_cost,
        accuracy_with_everyone=everyone.accuracy(setup.coverage, search.runner).value,
    )
