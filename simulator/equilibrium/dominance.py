"""Strategies that another beats in every profile tried. That it does so in the rest is inferred, not proved."""

from collections.abc import Iterable

import numpy as np

from simulator.arrays import TIE, Bools
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game

_QUICK_REPLICATIONS = 32  # a judgement: few enough to test many plans, and enough to show a clear lead


def beats(game: Game, checks: Iterable[Check]) -> Bools:
    """[G, winner, loser]: whether one strategy surely leads another beyond the tolerance, in all these profiles."""
    strategies = len(game.strategies)
    always_leads = np.ones((len(game.groups), strategies, strategies), dtype=bool)
    for check in checks:
        utility = check.utility_samples
        lead = utility[..., :, None] - utility[..., None, :]  # [replication, role, winner, loser]
        # The claim needs every one of these tests to pass, so their intervals need no widening.
        critical = critical_value(game.precision.confidence, len(utility))
        least_lead = lead.mean(axis=0) - critical * standard_error(lead)
        leads = least_lead > check.tolerance[..., None] + TIE
        # A group may have several roles, and the lead must show in each.
        np.logical_and.at(always_leads, check.group, leads)
    return always_leads


def undominated(game: Game, checks: Iterable[Check]) -> Space:
    """The game's profiles, without the strategies that another open one beats in all of these checks."""
    whole = Space.of(game)
    beats_and_is_open = beats(game, checks) & whole.open[..., None]
    dominated = beats_and_is_open.any(axis=1)
    return Space(whole.sizes, whole.open & ~dominated)


def effort_beats_all(game: Game, checks: Iterable[Check]) -> bool:
    """Whether effort beats every other choice of every free group, in all of these profiles."""
    effort = game.names.index("effort")
    rivals = Space.of(game).open & game.free[:, None]
    rivals[:, effort] = False
    beaten_by_effort = beats(game, checks)[:, effort]
    return bool(beaten_by_effort[rivals].all())


def effort_is_dominant(table: PayoffTable) -> bool:
    """A quick test, on crowds that play alike, that are half at effort, or that play everything evenly."""
    game = table.game
    space = Space.of(game)
    effort = game.names.index("effort")
    half_at_effort = [space.only((effort, other)).even() for other in space.contested]
    divided_crowds = [*half_at_effort, space.even()]
    replications = min(_QUICK_REPLICATIONS, game.precision.replications)

    # The divided crowds are simulated only if effort wins in those that play alike.
    for profiles in (space.alike(), divided_crowds):
        checks = table.checks(profiles, replications, "Testing whether effort is dominant")
        if not effort_beats_all(game, checks):
            return False
    return True
