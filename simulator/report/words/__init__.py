"""A result in plain words, for the terminal and the page alike."""

from collections.abc import Callable

from simulator.report.words import crowds, scenarios, sweeps
from simulator.report.words.phrases import Story
from simulator.store.result import Result

_TELLERS: dict[str, Callable[[Result], Story]] = {
    "run": scenarios.run,
    "compare": scenarios.compare,
    "claims": scenarios.claims,
    "basins": scenarios.basins,
    "sweep": sweeps.sweep,
    "pay": crowds.pay,
    "fit": crowds.fit,
    "design": crowds.design,
}


def story_of(result: Result) -> Story:
    return _TELLERS[result.summary["command"]](result)
