"""From a scenario to advice for the requester: the cheapest plan, the evidence for it, and the plans that lost."""

from dataclasses import dataclass
from itertools import compress

from simulator.planning.accuracy import Accuracy, ceiling
from simulator.planning.design.costs import flat_cost
from simulator.planning.design.coverage import Coverages
from simulator.planning.design.plan import Plan
from simulator.planning.design.presets import Presets
from simulator.planning.design.pricing import Pricing
from simulator.planning.design.rejections import Rejections, rejections_of
from simulator.planning.design.search import Search, Winner
from simulator.planning.design.starts import play_starts
from simulator.planning.design.terms import Goal, Terms
from simulator.planning.design.trials import Trials
from simulator.planning.design.workforces import workforces_of
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.summaries.design import LeavingOut, ReachSummary


@dataclass(frozen=True)
class Recommendation:
    """The winning plan, with what the requester should know about it."""

    winner: Winner
    reach: ReachSummary
    runners_up: list[Plan]  # these are priced, but have had no trials
    leaving_out: LeavingOut | None  # None where no test could tell the workers apart
    in_waves: Plan | None  # a cheaper plan with waves, if they were not allowed and there is one
    flat_cost: float | None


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
    choices = [Coverages(workforce, goal.accuracy, terms.max_labels, runner) for workforce in workforces_of(scenario)]
    search = Search(choices, presets.usable.values(), Trials(goal, Pricing(terms, runner)))
    winner = search.winner()

    # Weighing the winner against other choices makes the search go on, so its own findings are taken first.
    rejections = rejections_of(search, winner)
    accuracies = [accuracy for coverages in choices for accuracy in coverages.accuracies.values()]

    recommendation = None
    if winner is not None:
        recommendation = Recommendation(
            winner=winner,
            reach=_reach(search, winner),
            # A runner-up has not been searched for other equilibria, so it cannot be offered as having none.
            runners_up=[] if goal.unique else search.runners_up(winner),
            leaving_out=_leaving_out(search, winner.plan),
            in_waves=None if goal.waves else _in_waves(search, winner.plan),
            flat_cost=flat_cost(choices, terms, goal.waves),
        )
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
    reach = winner.confirmation.reach
    fault = None
    if reach is None:
        # The plan is known to be fragile. All the starts are played, to show how fragile it is.
        reach = play_starts(search.trials.runner.table(plan.miniature), stop_if_fragile=False)
        fault = search.faults.get(plan.setup) or search.preset_faults.get(plan.setup.preset)
    return ReachSummary(
        starts=len(reach.endings),
        to_effort=len(reach.endings) - reach.losses.total(),
        other_ends=dict(reach.losses.most_common()),
        dominant=reach.dominant,
        fault=None if fault is None else fault.reason,
    )


def _leaving_out(search: Search, plan: Plan) -> LeavingOut | None:
    """Weigh the winner against hiring without a test or, if it has no test, against hiring with one."""
    untested, *tested = search.choices
    if not tested:
        return None
    setup = plan.setup
    has_test = setup.workforce.test is not None
    other_choices = [untested] if has_test else tested
    alternative = search.roughly_cheapest(
        [family for family in search.families if family.preset == setup.preset and family.coverages in other_choices]
    )

    if has_test:
        workforce = setup.workforce
    else:
        workforce = tested[0].workforce if alternative is None else alternative.setup.workforce
    pool_groups = compress(workforce.pool.game.groups, workforce.thinned)
    return LeavingOut(
        groups=workforce.names(workforce.thinned),
        workers=sum(group.count for group in pool_groups),
        left_out=has_test,
        # The alternative has had no trials, and the search has shown that nothing costs less than the winner.
        other_cost=None if alternative is None else max(alternative.cost, plan.cost),
        accuracy_with_everyone=untested.accuracy(setup.coverage).value,
    )


def _in_waves(search: Search, plan: Plan) -> Plan | None:
    """The cheapest plan in waves for the winner's workforce, if it costs less than the winner."""
    coverages = plan.setup.coverages
    in_waves = search.cheapest_untried(search.families_for(coverages, coverages.in_waves))
    return in_waves if in_waves is not None and in_waves.cost < plan.cost else None
