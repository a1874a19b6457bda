"""Telling the user, before a long search starts, how long it will take and what would be quicker."""

import math

from simulator.equilibrium.duration import seconds_to_search
from simulator.errors import InputError
from simulator.parallel import on_one_thread
from simulator.scenario.scenario import Scenario
from simulator.spelling import option

_MINUTE = 60
_HOUR = 3600
_LONG = 2 * _MINUTE  # a judgement of how long someone waits without wondering whether the command has hung

# Three workers are the fewest among whom each is judged by a pair of others, and below 20 replications an interval
# says too little to be worth having.
_FEW_WORKERS = 3
_FEW_REPLICATIONS = 20


def notice_of_long_search(scenario: Scenario, exhaustive: bool, jobs: int) -> str | None:
    """A few sentences, or None if the search should be quick."""
    seconds = on_one_thread(seconds_to_search, scenario.game, exhaustive) / jobs
    if seconds < _LONG:
        return None
    opening = f"This search will take roughly {_duration(seconds)}."
    overrides = _smaller_settings(scenario)
    if not overrides:
        return f"{opening} The command run is far quicker, and checks the main profiles alone."
    return f"{opening} For a quicker look at a simpler game, add {option('overrides', overrides)}."


def _duration(seconds: float) -> str:
    """To one significant figure, since the estimate deserves no more."""
    if seconds > 2 * _HOUR:
        return f"{_to_one_figure(seconds / _HOUR):,.0f} hours"
    return f"{_to_one_figure(seconds / _MINUTE):,.0f} minutes"


def _to_one_figure(amount: float) -> float:
    return float(f"{amount:.1g}")


def _smaller_settings(scenario: Scenario) -> list[str]:
    """Those of a few ways to save time that would change this scenario, and that it allows."""
    game = scenario.game
    wanted = []
    workers_per_group = math.ceil(_FEW_WORKERS / len(game.groups))
    if min(group.count for group in game.groups) > workers_per_group:
        wanted.append(f"workers.count={workers_per_group}")
    if game.precision.replications > _FEW_REPLICATIONS:
        wanted.append(f"equilibrium.replications={_FEW_REPLICATIONS}")
    # Beyond two classes, training takes nearly all of a batch's time, unless it is by least squares.
    if game.world.classes > 2 and game.mechanism.reference.needs_features:
        wanted.append("mechanism.learner=ridge")

    allowed = []
    for override in wanted:
        try:
            smaller = scenario.changed([override])
        except InputError:
            continue
        if smaller.settings != scenario.settings:
            allowed.append(override)
            scenario = smaller
    return allowed
