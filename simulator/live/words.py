"""What the page says."""

from dataclasses import dataclass

from simulator.live.controls import in_page_words
from simulator.live.crowd import Moment
from simulator.report.words.phrases import cell, doing, series
from simulator.report.words.run import story
from simulator.runner import Progress, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.run import run

INTRODUCTION = (
    "Each round, the workers label fresh tasks and are paid. Then some of them switch to whatever would have paid "
    "best. To make an effort is to look at a task, at a cost. To shirk is to answer without looking. A permuted "
    "worker looks, and then gives another answer. Gold tasks are those whose answers the requester knows."
)
_MOST_NAMED = 3  # strategies in one sentence; the picture shows the rest
_COLLAPSED = 0.5  # a crowd in which a smaller share of the free workers try is said to have given up effort


@dataclass(frozen=True)
class Verdict:
    """What `run` says of the profile in which everyone makes an effort."""

    headline: str
    outcome: str  # "holds", "fails" or "inconclusive"
    critical_cost: float | None
    least_bonus: float | None


def verdict(scenario: Scenario, progress: Progress | None = None) -> Verdict:
    """Check effort on a quarter of the scenario's replications."""
    effort_only = for_scanning(scenario).changed({"equilibrium.profiles": ["effort"], "dynamics.rounds": 0})
    result = run(effort_only, jobs=1, progress=progress)
    summary = result.summary
    headline = story(result).answer[0]
    return Verdict(headline, summary["effort"]["verdict"], summary["critical_cost"], summary["min_bonus"])


def warnings(scenario: Scenario) -> list[str]:
    return [in_page_words(warning) for warning in scenario.warnings]


def hint(verdict: Verdict, moment: Moment) -> str:
    """Something to try that works from where this crowd stands."""
    critical_cost = verdict.critical_cost
    cost_decides = critical_cost is not None and critical_cost > 0
    if verdict.outcome == "fails":
        if cost_decides and verdict.least_bonus is not None:
            return (
                f"Lower the cost of effort below {cell(critical_cost, 2)}, or raise the bonus above "
                f"{cell(verdict.least_bonus, 2)}, and see whether the crowd makes an effort."
            )
        return "No bonus buys effort under this mechanism, because something else pays better. Try another mechanism."

    if _has_given_up(moment):
        return (
            "The verdict is about a crowd in which everyone else tries. This crowd has left that state, and here "
            "effort does not pay a worker who tries alone. Press Reset, or choose a mechanism that checks workers "
            "against gold tasks, such as spot_check."
        )
    if not cost_decides:
        return "Press Play, and watch which strategy the workers move to."
    return (
        f"Press Play, and raise the cost of effort above {cell(critical_cost, 2)}: effort collapses. "
        "Then lower the cost again, and see whether effort comes back."
    )


def _has_given_up(moment: Moment) -> bool:
    """Whether few workers try, and effort is not what would pay them best."""
    effort = moment.game.strategy_indices["effort"]
    share_trying = (moment.latest.plays[moment.free] == effort).mean()
    return bool(share_trying < _COLLAPSED) and _best_strategy(moment) != "effort"


def _best_strategy(moment: Moment) -> str:
    earnings = moment.earnings
    return max(earnings, key=lambda strategy: earnings[strategy])


def state(moment: Moment) -> str:
    """What the workers are doing in the latest round, and whether something else would pay better."""
    return f"In round {moment.number}, {_commonest_strategies(moment)}. {_outlook(moment)}"


def _commonest_strategies(moment: Moment) -> str:
    classes = moment.game.world.classes
    shares = dict(zip(moment.game.names, moment.shares[-1], strict=True))
    played = [strategy for strategy, share in shares.items() if share > 0]
    played.sort(key=lambda strategy: shares[strategy], reverse=True)
    return series(f"{shares[strategy]:.0%} are {doing(strategy, classes)}" for strategy in played[:_MOST_NAMED])


def _outlook(moment: Moment) -> str:
    if moment.latest.settled:
        return "Nobody would gain by switching."
    over_whom = "Averaged over the groups" if moment.averages_groups else "On average"
    return f"{over_whom}, {doing(_best_strategy(moment), moment.game.world.classes)} pays best."
