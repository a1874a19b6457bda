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


def verdict(scenario: Scenario, progress: Progress | None = None) -> str:
    """What `run` says of effort, on a quarter of its replications."""
    effort_only = for_scanning(scenario).changed({"equilibrium.profiles": ["effort"], "dynamics.rounds": 0})
    return story(run(effort_only, jobs=1, progress=progress)).answer[0]


def state(moment: Moment) -> str:
    classes, earnings = moment.game.world.classes, moment.earnings
    ranked = sorted(zip(moment.shares[-1], moment.game.names, strict=True), key=lambda pair: -pair[0])
    mix = series(f"{share:.0%} are {doing(name, classes)}" for share, name in ranked[:3] if share)
    best = doing(max(earnings, key=earnings.__getitem__), classes)
    outlook = "Nobody would gain by switching." if moment.rounds[-1].settled else f"On average, {best} pays best."
    return f"In round {moment.number}, {mix}. {outlook}"
