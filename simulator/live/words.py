"""What the page says."""

from simulator.live.crowd import Moment
from simulator.report.words.phrases import doing, series
from simulator.report.words.run import story
from simulator.runner import Progress, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.run import run

HINT = (
    "Press ▶, raise the cost of effort until effort collapses, and lower it again. "
    "If effort does not come back, try a mechanism with gold tasks, such as anchored."
)
_MOST_NAMED = 3  # strategies in one sentence; the picture shows the rest


def verdict(scenario: Scenario, progress: Progress | None = None) -> str:
    """What `run` says of effort, on a quarter of its replications."""
    effort_only = for_scanning(scenario).changed({"equilibrium.profiles": ["effort"], "dynamics.rounds": 0})
    result = run(effort_only, jobs=1, progress=progress)
    return story(result).answer[0]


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
    earnings = moment.earnings
    best = max(earnings, key=lambda strategy: earnings[strategy])
    return f"On average, {doing(best, moment.game.world.classes)} pays best."
